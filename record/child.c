#include "record/child.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

/* 0, or the errno that an exec would give. */
static int runnable(const char *path)
{
    struct stat status;
    if (stat(path, &status))
        return errno;
    if (S_ISDIR(status.st_mode))
        return EISDIR;
    if (!S_ISREG(status.st_mode))
        return EACCES;
    return access(path, X_OK) ? errno : 0;
}

static int search(const char *name, struct pt_buf *path)
{
    const char *folders = getenv("PATH");
    int found = ENOENT;
    for (const char *at = folders ? folders : "/bin:/usr/bin";; at++) {
        int size = (int)strcspn(at, ":");
        path->len = 0;
        pt_buf_printf(path, "%.*s/%s", size ? size : 1, size ? at : ".", name);
        int number = runnable(pt_buf_text(path));
        if (!number)
            return 0;
        if (number == EACCES && !access(pt_buf_text(path), F_OK))
            found = EACCES;
        at += size;
        if (!*at)
            return found;
    }
}

struct pt_error *child_find(const char *name, struct pt_buf *path)
{
    pt_buf_puts(path, name);
    int number = strchr(name, '/') ? runnable(name) : search(name, path);
    PT_TRY(pt_buf_check(path));
    return number ? pt_fail_errno(number, "cannot run '%s'", name) : NULL;
}

int child_failure_status(const struct pt_error *error)
{
    if (pt_error_kind(error) == PT_ERROR_MEMORY || !pt_error_errno(error))
        return STATUS_FAILED;
    return pt_error_errno(error) == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
}

static _Noreturn void exec_when_released(const struct launch *launch, int release_fd)
{
    if (launch->output_to_stderr)
        dup2(STDERR_FILENO, STDOUT_FILENO);
    if (launch->input_fd)
        dup2(launch->input_fd, STDIN_FILENO);
    for (int fd = STDOUT_FILENO; launch->output_fd && fd <= STDERR_FILENO; fd++)
        dup2(launch->output_fd, fd);
    setrlimit(RLIMIT_NOFILE, &launch->descriptors);
    /* If the recorder is gone, the command never starts. */
    if (read(release_fd, &(char){0}, 1) != 1)
        _exit(STATUS_FAILED);
    /* The stop lets the recorder ask to be told of the exec. */
    if (launch->hold_after_exec && (ptrace(PTRACE_TRACEME, 0, NULL, NULL) || raise(SIGSTOP)))
        _exit(STATUS_FAILED);
    sigprocmask(SIG_SETMASK, &launch->mask, NULL);
    execvp(launch->path, launch->words);
    int number = errno;
    send(release_fd, &number, sizeof number, MSG_NOSIGNAL);
    _exit(number == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN);
}

struct pt_error *child_start(struct child *child, const struct launch *launch)
{
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets))
        return pt_fail_errno(errno, "cannot start '%s'", *launch->words);
    pid_t pid = fork();
    int number = errno;
    if (pid <= 0)
        close(sockets[0]);
    if (!pid)
        exec_when_released(launch, sockets[1]);
    close(sockets[1]);
    if (pid < 0)
        return pt_fail_errno(number, "cannot start '%s'", *launch->words);
    *child = (struct child){.pid = pid, .release_fd = sockets[0], .held = true};
    return NULL;
}

static void reap(struct child *child, int options)
{
    int status;
    if (!child_running(child) || wait4(child->pid, &status, options, &child->usage) != child->pid)
        return;
    child->ended = true;
    child->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    child->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

bool child_gains_privileges(const char *path)
{
    struct stat status;
    return (!stat(path, &status) && status.st_mode & (S_ISUID | S_ISGID)) ||
           getxattr(path, "security.capability", NULL, 0) > 0;
}

/* False if the traced child ends instead. Signals that come meanwhile are passed on. */
static bool run_to_exec(pid_t pid)
{
    siginfo_t info;
    while (!waitid(P_PID, (id_t)pid, &info, WEXITED | WNOWAIT) && info.si_code == CLD_TRAPPED) {
        if (info.si_status >> 8 == PTRACE_EVENT_EXEC)
            return true;
        ptrace(PTRACE_SETOPTIONS, pid, NULL, (long)(PTRACE_O_TRACEEXEC | PTRACE_O_EXITKILL));
        ptrace(PTRACE_CONT, pid, NULL, (long)(info.si_status == SIGSTOP ? 0 : info.si_status));
    }
    return false;
}

struct pt_error *child_load(struct child *child, const struct launch *launch)
{
    const char *name = *launch->words;
    if (geteuid() && child_gains_privileges(launch->path))
        return pt_fail(
            PT_ERROR_UNSUPPORTED,
            "'%s' would run without its privileges, because finding a symbol in it takes "
            "ptrace: record as root",
            name);
    int number = 0;
    child->loaded = send(child->release_fd, "", 1, MSG_NOSIGNAL) == 1 && run_to_exec(child->pid);
    bool failed = !child->loaded && read(child->release_fd, &number, sizeof number) > 0;
    close(child->release_fd);
    child->held = child->loaded;
    if (child->loaded)
        return NULL;
    reap(child, 0);
    if (failed)
        return pt_fail_errno(number, "cannot run '%s'", name);
    if (child->status != STATUS_FAILED)
        return pt_fail(PT_ERROR_USAGE, "'%s' was killed before it started", name);
    return pt_fail(PT_ERROR_UNSUPPORTED,
                   "finding a symbol in '%s' takes ptrace, which is forbidden here, or in use by a "
                   "debugger: start the program yourself, and attach with -p",
                   name);
}

struct pt_error *child_release(struct child *child, const char *name)
{
    if (!child->held)
        return NULL;
    if (child->loaded) {
        /* This fails only if it has been killed, which waiting for it will show. */
        ptrace(PTRACE_DETACH, child->pid, NULL, NULL);
        child->held = false;
        return NULL;
    }
    int number = 0;
    bool failed = send(child->release_fd, "", 1, MSG_NOSIGNAL) == 1 &&
                  read(child->release_fd, &number, sizeof number) == sizeof number;
    close(child->release_fd);
    child->held = false;
    if (!failed)
        return NULL;
    reap(child, 0);
    return pt_fail_errno(number, "cannot run '%s'", name);
}

void child_cancel(struct child *child)
{
    if (!child->held)
        return;
    if (child->loaded)
        kill(child->pid, SIGKILL);
    else
        close(child->release_fd);
    child->held = false;
    reap(child, 0);
}

void child_check(struct child *child)
{
    if (child_running(child) && child->before_wait.call) {
        siginfo_t info = {0};
        if (waitid(P_PID, (id_t)child->pid, &info, WEXITED | WNOHANG | WNOWAIT) || !info.si_pid)
            return;
        child->before_wait.call(child->before_wait.context);
    }
    reap(child, WNOHANG);
}

void child_stop(struct child *child, const char *why)
{
    child_check(child);
    if (child_running(child) && !kill(child->pid, SIGTERM))
        child->stopped_by = why;
}

void child_pass_on(const struct child *child, const struct caught *caught)
{
    if (!child_running(child))
        return;
    if (!caught->whole_group || getpgid(child->pid) != getpgrp())
        kill(child->pid, caught->number);
}
