#include "lib/base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define TEMPORARY_SUFFIX ".01234567.tmp"

struct pt_error *pt_write_all(int fd, const void *bytes, size_t size, const char *name)
{
    for (size_t done = 0; done < size;) {
        ssize_t wrote = write(fd, (const char *)bytes + done, size - done);
        if (wrote < 0 && errno != EINTR)
            return pt_fail_errno(errno, "cannot write %s", name);
        done += (size_t)PT_MAX(wrote, 0);
    }
    return NULL;
}

uint64_t pt_random_id(void)
{
    uint64_t id;
    /* Early in boot there is no entropy yet, and a recorder must not wait for it. */
    if (getrandom(&id, sizeof id, GRND_NONBLOCK) != sizeof id) {
        struct timespec now;
        clock_gettime(CLOCK_REALTIME, &now);
        id = (uint64_t)now.tv_nsec ^ (uint64_t)now.tv_sec << 30 ^ (uint64_t)getpid() << 44;
    }
    return id ? id : 1;
}

void pt_temporary_name(const char *target, char temporary[PATH_MAX])
{
    const char *name = basename(target);
    int size = (int)PT_MIN(strlen(name), NAME_MAX - strlen("." TEMPORARY_SUFFIX));
    snprintf(temporary, PATH_MAX, "%.*s.%.*s.%08x.tmp", (int)(name - target), target, size, name,
             (unsigned)pt_random_id());
}

bool pt_temporary_target(const char *path, char target[PATH_MAX])
{
    const char *name = basename(path);
    if (*name != '.' || strlen(name) <= strlen("." TEMPORARY_SUFFIX))
        return false;
    const char *suffix = name + strlen(name) - strlen(TEMPORARY_SUFFIX);
    snprintf(target, PATH_MAX, "%.*s%.*s", (int)(name - path), path, (int)(suffix - name - 1),
             name + 1);
    return *suffix == '.' && strspn(suffix + 1, "0123456789abcdef") == 8 &&
           !strcmp(suffix + 9, ".tmp");
}

bool pt_has_writer(int fd)
{
    if (flock(fd, LOCK_SH | LOCK_NB))
        return errno == EWOULDBLOCK;
    flock(fd, LOCK_UN);
    return false;
}

bool pt_path_has_writer(const char *path)
{
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool locked = pt_has_writer(fd);
    close(fd);
    return locked;
}

struct pt_error *pt_make_private(int fd, const char *name)
{
    struct stat status;
    if (fstat(fd, &status) || (S_ISREG(status.st_mode) && status.st_mode & (S_IRWXG | S_IRWXO) &&
                               fchmod(fd, S_IRUSR | S_IWUSR)))
        return pt_fail_errno(errno, "cannot keep others from reading %s (choose another file)",
                             name);
    return NULL;
}

static struct pt_error *create_beside(struct pt_output *output, bool exists, mode_t mode)
{
    /* Through a symbolic link, it is the file that is replaced. */
    output->target = exists ? realpath(output->name, NULL) : strdup(output->name);
    if (!output->target)
        return pt_fail_errno(errno, "cannot create %s", output->name);
    char *temporary = malloc(PATH_MAX);
    if (!temporary)
        return pt_fail_memory();
    pt_temporary_name(output->target, temporary);
    output->fd = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (output->fd < 0) {
        struct pt_error *error = pt_fail_errno(errno, "cannot create %s", output->name);
        free(temporary);
        return error;
    }
    output->temporary = temporary;
    flock(output->fd, LOCK_EX);
    return NULL;
}

struct pt_error *pt_output_init(struct pt_output *output, const char *path, mode_t mode)
{
    bool standard = !strcmp(path, "-");
    *output = (struct pt_output){.fd = -1, .name = standard ? "standard output" : path};
    struct stat status;
    bool exists = !standard && !stat(path, &status);
    if (standard)
        output->fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    else if (exists && !S_ISREG(status.st_mode))
        output->fd = open(path, O_WRONLY | O_CLOEXEC);
    else
        return create_beside(output, exists, mode);
    return output->fd < 0 ? pt_fail_errno(errno, "cannot write %s", output->name) : NULL;
}

struct pt_error *pt_output_commit(struct pt_output *output)
{
    if (!output->temporary)
        return NULL;
    if (fdatasync(output->fd) || rename(output->temporary, output->target))
        return pt_fail_errno(errno, "cannot write %s", output->name);
    free(output->temporary);
    output->temporary = NULL;
    return NULL;
}

void pt_output_deinit(struct pt_output *output)
{
    if (output->fd >= 0)
        close(output->fd);
    if (output->temporary)
        unlink(output->temporary);
    free(output->temporary);
    free(output->target);
    *output = (struct pt_output){.fd = -1};
}
