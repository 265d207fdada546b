#include "record/file.h"

#include "format/tape/tape.h"
#include "lib/base/parse.h"
#include "lib/pmu/kernel.h"
#include "record/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* docs/record.md says what a power cut loses, from these two. */
#define SYNC_EVERY_NS (4 * PT_SECOND)
#define SYNC_AT_END_AFTER_NS PT_SECOND

struct old_path {
    char text[PATH_MAX + sizeof ".old"];
};

static struct old_path old_path(const struct file *file)
{
    struct old_path old;
    snprintf(old.text, sizeof old.text, "%s.old", file->path);
    return old;
}

static uint64_t now_ns(void)
{
    struct pt_kernel real = pt_kernel_real();
    return real.now_ns(&real);
}

static bool leads_to(const char *path, int fd, struct stat *status)
{
    struct stat named;
    return !stat(path, &named) && !fstat(fd, status) && named.st_dev == status->st_dev &&
           named.st_ino == status->st_ino;
}

bool file_is_stdout(const char *path)
{
    struct stat status;
    return !strcmp(path, "-") ||
           (leads_to(path, STDOUT_FILENO, &status) && !S_ISCHR(status.st_mode));
}

static struct pt_error *open_stream(struct file *file, bool standard)
{
    /* A named pipe blocks until it has a reader. */
    sigset_t before;
    signals_give_way(&before);
    file->fd = standard ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
                        : open(file->name, O_WRONLY | O_CLOEXEC | O_NOCTTY);
    int number = errno;
    signals_take_back(&before);
    if (!strcmp(file->name, "-"))
        file->name = "standard output";
    if (file->fd < 0)
        return pt_fail_errno(number, "cannot write %s", file->name);
    if (isatty(file->fd))
        return pt_fail(PT_ERROR_USAGE, "a recording is binary, and %s is a terminal", file->name);
    return NULL;
}

static struct pt_error *check_recording(const struct file *file)
{
    struct pt_input input;
    bool found = false;
    struct pt_error *error = pt_input_init(&input, file->path);
    if (!error)
        error = pt_tape_sniff(&input, false, &found);
    pt_input_deinit(&input);
    if (!error && !found)
        error = pt_fail(PT_ERROR_USAGE, "cannot append to %s: it is not a perftape recording",
                        file->name);
    return error;
}

/* With --append, the file that was opened may have been repacked and replaced since. */
static struct pt_error *lock(struct file *file)
{
    struct stat status;
    if ((flock(file->fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK) ||
        !leads_to(file->path, file->fd, &status))
        return pt_fail(PT_ERROR_USAGE, "another recorder is writing %s", file->name);
    file->start = (uint64_t)status.st_size;
    return NULL;
}

static struct pt_error *open_existing(struct file *file)
{
    file->fd = open(file->path, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (file->fd < 0)
        return pt_fail_errno(errno, "cannot write %s", file->name);
    PT_TRY(lock(file));
    if (!file->start)
        fchmod(file->fd, PT_TAPE_MODE);
    return file->start ? check_recording(file) : NULL;
}

static struct pt_error *create(struct file *file, bool displace)
{
    /* Renaming over a file makes ext4 write the renamed one out first. */
    if (displace)
        unlink(old_path(file).text);
    if (displace && rename(file->path, old_path(file).text))
        return pt_fail_errno(errno, "cannot rename %s to %s.old", file->name, file->name);
    file->displaced = displace;
    file->fd = open(displace ? file->path : file->name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                    PT_TAPE_MODE);
    if (file->fd < 0 || (!displace && !realpath(file->name, file->path)))
        return pt_fail_errno(errno, "cannot create %s", file->name);
    file->created = true;
    return lock(file);
}

struct pt_error *file_open(struct file *file, const char *name, enum file_mode mode)
{
    *file = (struct file){.fd = -1, .name = name};
    file->opened_ns = file->synced_ns = now_ns();
    struct stat status;
    if (mode != FILE_NEW && file_is_stdout(name))
        return open_stream(file, true);
    if (mode == FILE_NEW || stat(name, &status))
        return create(file, false);
    if (!S_ISREG(status.st_mode))
        return open_stream(file, false);
    if (!realpath(name, file->path))
        return pt_fail_errno(errno, "cannot write %s", name);
    /* An empty file, as from mktemp, is not worth a FILE.old. */
    bool reuse = !status.st_size && status.st_uid == geteuid();
    return mode == FILE_APPEND || reuse ? open_existing(file) : create(file, true);
}

void file_close(struct file *file)
{
    pt_error_destroy(worker_wait(&file->syncer));
    if (file->fd >= 0)
        close(file->fd);
    file->fd = -1;
}

void file_undo(struct file *file)
{
    struct stat status;
    if (file->displaced && file->fd < 0)
        rename(old_path(file).text, file->path);
    if (!leads_to(file->path, file->fd, &status) || ftruncate(file->fd, (off_t)file->start))
        return;
    if (file->displaced)
        rename(old_path(file).text, file->path);
    else if (file->created)
        unlink(file->path);
}

/* Some file systems cannot sync a folder, and a recording is no worse for trying. */
static void sync_folder(const struct file *file)
{
    char path[PATH_MAX];
    int fd = open(dirname(memcpy(path, file->path, sizeof path)), O_RDONLY | O_CLOEXEC);
    if (fd >= 0) {
        fsync(fd);
        close(fd);
    }
}

static struct pt_error *sync_file(void *context)
{
    struct file *file = context;
    /* Pipes and devices have nothing to sync. */
    if (fdatasync(file->fd) && errno != EINVAL && errno != EROFS)
        return pt_fail_errno(errno, "cannot write %s", file->name);
    if (file->created && !file->listed)
        sync_folder(file);
    file->listed = true;
    return NULL;
}

struct pt_error *file_written(struct file *file)
{
    uint64_t now = now_ns();
    if (now - file->synced_ns < SYNC_EVERY_NS || worker_busy(&file->syncer))
        return NULL;
    PT_TRY(worker_wait(&file->syncer));
    file->synced_ns = now;
    worker_start(&file->syncer, sync_file, file);
    return NULL;
}

/* Repacking replaces the file, so it must still be ours, and nobody else's. */
static struct pt_error *repack_file(const struct file *file)
{
    struct stat status;
    if (!leads_to(file->path, file->fd, &status) || status.st_nlink > 1 ||
        status.st_uid != geteuid())
        return NULL;
    PT_TRY(pt_tape_repack(file->path, file->start));
    if (!file->created)
        chmod(file->path, status.st_mode & ALLPERMS);
    /* Or a later --append could go to a file that a power cut takes away. */
    sync_folder(file);
    return NULL;
}

struct pt_error *file_finish(struct file *file, bool repack, const struct pt_log *log)
{
    PT_TRY(worker_wait(&file->syncer));
    if (now_ns() - file->opened_ns >= SYNC_AT_END_AFTER_NS)
        PT_TRY(sync_file(file));
    struct pt_error *error = repack ? repack_file(file) : NULL;
    if (error)
        pt_warn(log, "%s is complete, but could not be made smaller: %s", file->name,
                pt_error_message(error));
    pt_error_destroy(error);
    return NULL;
}

uint64_t file_size(const struct file *file)
{
    struct stat status;
    return stat(file->path, &status) ? 0 : (uint64_t)status.st_size;
}
