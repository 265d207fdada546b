#include "record/signals.h"

#include <errno.h>
#include <sys/signalfd.h>
#include <unistd.h>

static sigset_t stop_requests(void)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGINT);
    sigaddset(&set, SIGTERM);
    sigaddset(&set, SIGQUIT);
    /* nohup is obeyed. */
    struct sigaction hangup;
    if (sigaction(SIGHUP, NULL, &hangup) || hangup.sa_handler != SIG_IGN)
        sigaddset(&set, SIGHUP);
    return set;
}

struct pt_error *signals_open(struct signals *signals)
{
    sigset_t taken = stop_requests();
    sigaddset(&taken, SIGCHLD);
    /* These two become errors of the write that caused them. */
    sigset_t blocked = taken;
    sigaddset(&blocked, SIGPIPE);
    sigaddset(&blocked, SIGXFSZ);
    sigprocmask(SIG_BLOCK, &blocked, &signals->original);
    /* A script's background job inherits INT ignored, and is still stopped with kill -INT. */
    signal(SIGINT, SIG_DFL);
    signal(SIGCHLD, SIG_DFL);
    signals->fd = signalfd(-1, &taken, SFD_CLOEXEC | SFD_NONBLOCK);
    return signals->fd < 0 ? pt_fail_errno(errno, "cannot catch signals") : NULL;
}

void signals_close(struct signals *signals)
{
    if (signals->fd >= 0)
        close(signals->fd);
    signals->fd = -1;
}

bool signals_next(const struct signals *signals, struct caught *caught)
{
    struct signalfd_siginfo info;
    if (signals->fd < 0 || read(signals->fd, &info, sizeof info) != sizeof info)
        return false;
    /* When a terminal hangs up, only the leader of its session is told. */
    bool alone = info.ssi_signo == SIGHUP && getsid(0) == getpid();
    *caught = (struct caught){(int)info.ssi_signo, info.ssi_code == SI_KERNEL && !alone};
    return true;
}

void signals_unblock_stop(sigset_t *before)
{
    const sigset_t set = stop_requests();
    pthread_sigmask(SIG_UNBLOCK, gettid() == getpid() ? &set : NULL, before);
}

void signals_restore(const sigset_t *before)
{
    pthread_sigmask(SIG_SETMASK, before, NULL);
}
