/* perftape-record: counts events and writes a recording. */
#include "lib/base/output.h"
#include "record/session.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/syscall.h>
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

/*
 * On a busy machine, Linux 6.12 and later wake a task sooner if it asks for short turns. That gives
 * it no more CPU time and needs no privilege. The command must not inherit it, but resetting on
 * fork would also undo a raised priority, so a recorder that has one is left as it is.
 */
static void ask_for_short_turns(void)
{
    enum {
        RESET_ON_FORK = 1,
        TURN_NS = 100000
    };
    struct {
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t runtime_ns, deadline_ns, period_ns;
    } attr = {0};
    if (syscall(SYS_sched_getattr, 0, &attr, sizeof attr, 0) || attr.policy != SCHED_OTHER ||
        attr.nice < 0)
        return;
    attr.flags = RESET_ON_FORK;
    attr.runtime_ns = TURN_NS;
    syscall(SYS_sched_setattr, 0, &attr, 0);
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

static struct pt_error *record(struct settings *settings, int *status)
{
    struct pt_kernel kernel = pt_kernel_real();
    struct session session = {.settings = settings, .kernel = &kernel};
    reserve_standard_descriptors();
    ask_for_short_turns();
    PT_TRY(signals_open(&session.signals));
    *status = session_record(&session);
    signals_close(&session.signals);
    return NULL;
}

int main(int argc, char **argv)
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
