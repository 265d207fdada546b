#include "report/stat/recorder.h"

#include "lib/base/vec.h"
#include "record/child.h"
#include "record/entry.h"
#include "report/cli/cli.h"
#include "report/cli/programs.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    /* Once the recorder has ended, a request to stop leaves this long to finish printing. */
    PATIENCE_SECONDS = 5
};

static const int stop_requests[] = {SIGINT, SIGTERM, SIGQUIT, SIGHUP};

/* For the handler. It is 0 from before the recorder is reaped, when its id can be used again. */
static volatile sig_atomic_t recorder;

static void pass_on(int number, siginfo_t *from, void *context)
{
    (void)context;
    int saved = errno;
    siginfo_t ended = {0};
    /* The terminal signals the recorder too, but tells only a session's leader of a hang-up. */
    bool has_it = from->si_code == SI_KERNEL && !(number == SIGHUP && getsid(0) == getpid());
    if (!recorder || waitid(P_PID, (id_t)recorder, &ended, WEXITED | WNOHANG | WNOWAIT) ||
        ended.si_pid)
        alarm(PATIENCE_SECONDS);
    else if (!has_it)
        kill(recorder, number);
    errno = saved;
}

/* It could do no more than this program: it has no privileges, and is no script that gets some. */
static bool is_ordinary(const char *path)
{
    char start[SELFMAG];
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool binary = read(fd, start, SELFMAG) == SELFMAG && !memcmp(start, ELFMAG, SELFMAG);
    close(fd);
    return binary && !child_gains_privileges(path);
}

static _Noreturn void become_recorder(char *path, const struct pt_buf *words, const int ends[2],
                                      bool without_exec)
{
    /* This copy stays open through an exec, and is none of the standard three. */
    char option[32];
    snprintf(option, sizeof option, "--stat-fd=%d", fcntl(ends[1], F_DUPFD, STDERR_FILENO + 1));
    close(ends[0]);
    close(ends[1]);
    char **argv = calloc(words->len + 3, sizeof *argv);
    if (argv) {
        int argc = 0;
        argv[argc++] = path;
        argv[argc++] = option;
        for (char *word = words->at; word < words->at + words->len; word += strlen(word) + 1)
            argv[argc++] = word;
        if (without_exec) {
            prctl(PR_SET_NAME, CLI_RECORDER_NAME);
            _exit(recorder_main(argc, argv));
        }
        execv(path, argv);
    }
    cli_fail(pt_fail_errno(errno, "cannot run %s", path));
    _exit(STATUS_FAILED);
}

static void catch_signals(void)
{
    const struct sigaction action = {.sa_sigaction = pass_on, .sa_flags = SA_SIGINFO | SA_RESTART};
    for (size_t i = 0; i < PT_COUNT(stop_requests); i++)
        sigaction(stop_requests[i], &action, NULL);
    /* Dying of these would end the command and the recording. They become errors of the write. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

static struct pt_error *start(const struct pt_buf *words, bool may_skip_exec, pid_t *pid)
{
    struct cli_programs programs;
    PT_TRY(cli_find_programs(&programs));
    bool without_exec = may_skip_exec && is_ordinary(programs.recorder);
    int ends[2];
    if (pipe2(ends, O_CLOEXEC))
        return pt_fail_errno(errno, "cannot start the recorder");
    sigset_t held, before;
    sigemptyset(&held);
    for (size_t i = 0; i < PT_COUNT(stop_requests); i++)
        sigaddset(&held, stop_requests[i]);
    sigprocmask(SIG_BLOCK, &held, &before);
    signal(SIGCHLD, SIG_DFL);
    recorder = *pid = fork();
    struct pt_error *error = *pid < 0 ? pt_fail_errno(errno, "cannot start the recorder") : NULL;
    if (*pid > 0)
        catch_signals();
    sigprocmask(SIG_SETMASK, &before, NULL);
    if (!*pid)
        become_recorder(programs.recorder, words, ends, without_exec);
    close(ends[1]);
    if (ends[0] != STDIN_FILENO) {
        dup2(ends[0], STDIN_FILENO);
        close(ends[0]);
    }
    return error;
}

struct pt_error *stat_recorder_start(const struct pt_buf *words, pid_t *pid)
{
    return start(words, false, pid);
}

struct pt_error *stat_recorder_start_quickly(const struct pt_buf *words, pid_t *pid)
{
    return start(words, true, pid);
}

int stat_recorder_wait(pid_t pid)
{
    close(STDIN_FILENO);
    siginfo_t ended;
    if (TEMP_FAILURE_RETRY(waitid(P_PID, (id_t)pid, &ended, WEXITED | WNOWAIT)))
        return STATUS_FAILED;
    recorder = 0;
    waitpid(pid, NULL, 0);
    return ended.si_code == CLD_EXITED ? ended.si_status : 128 + ended.si_status;
}
