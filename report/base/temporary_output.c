#include "report/base/temporary_output.h"

#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* A copy, because the output frees its own. The name is random, so a late unlink finds nothing. */
static char temporary[PATH_MAX];

static void remove_and_die(int number)
{
    unlink(temporary);
    raise(number);
}

struct pt_error *temporary_output_init(struct pt_output *output, const char *path, mode_t mode)
{
    static const int fatal[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGXCPU, SIGXFSZ};
    struct sigaction action = {.sa_handler = remove_and_die, .sa_flags = SA_RESETHAND}, old;
    sigemptyset(&action.sa_mask);
    for (size_t i = 0; i < PT_COUNT(fatal); i++)
        sigaddset(&action.sa_mask, fatal[i]);
    /* Signals wait while the file is made; not while a FIFO is opened, which can take for ever. */
    struct stat status;
    sigset_t before;
    bool regular = stat(path, &status) || S_ISREG(status.st_mode);
    sigprocmask(SIG_BLOCK, regular ? &action.sa_mask : NULL, &before);
    struct pt_error *error = pt_output_init(output, path, mode);
    if (output->temporary) {
        snprintf(temporary, sizeof temporary, "%s", output->temporary);
        for (size_t i = 0; i < PT_COUNT(fatal); i++)
            if (!sigaction(fatal[i], NULL, &old) && old.sa_handler == SIG_DFL)
                sigaction(fatal[i], &action, NULL);
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
    return error;
}
