#include "record/entry.h"

#include "lib/base/output.h"
#include "record/session.h"
#include "record/targets/namespace.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <unistd.h>

/* Were standard error closed, the recording could take its number, and get the messages. */
static void reserve_standard_descriptors(void)
{
    int fd;
    do
        fd = open("/dev/null", O_RDONLY | O_CLOEXEC);
    while (fd >= 0 && fd <= STDERR_FILENO);
    if (fd >= 0)
        close(fd);
}

static struct pt_error *print_about(struct settings *settings)
{
    struct pt_buf text = {0};
    if (settings->help)
        settings_help(settings, &text);
    else
        pt_buf_puts(&text, "perftape " PT_VERSION "\n");
    struct pt_error *error = pt_buf_check(&text);
    if (!error)
        error = pt_write_all(STDOUT_FILENO, text.at, text.len, "standard output");
    pt_buf_deinit(&text);
    return error;
}

/* The command must not have the pipe, and a killed perftape stat must leave no recorder. */
static struct pt_error *serve_stat(uint64_t fd)
{
    if (fcntl((int)PT_MIN(fd, INT_MAX), F_SETFD, FD_CLOEXEC))
        return pt_fail_errno(errno, "cannot use " STORE_STAT_PIPE);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    return NULL;
}

static struct pt_error *record(struct settings *settings, int *status)
{
    struct pt_kernel kernel = pt_kernel_real();
    struct session session = {.settings = settings, .kernel = &kernel};
    settings->targets.samples = settings->memory.hardware || settings->memory.events.len;
    settings->targets.quiet = settings->quiet;
    reserve_standard_descriptors();
    if (settings->stat_fd)
        PT_TRY(serve_stat(settings->stat_fd));
    char procfs[PT_PROCFS_PATH_BYTES];
    PT_TRY(pt_namespace_find_procfs(&kernel, procfs));
    PT_TRY(signals_open(&session.signals));
    *status = session_record(&session);
    signals_close(&session.signals);
    return NULL;
}

int recorder_main(int argc, char **argv)
{
    struct settings settings;
    int status = 0;
    struct pt_error *error = settings_parse(&settings, argc, argv);
    if (!error)
        error =
            settings.help || settings.version ? print_about(&settings) : record(&settings, &status);
    settings_deinit(&settings);
    if (error)
        console_fail(&(struct console){0}, error);
    return error ? STATUS_FAILED : status;
}
