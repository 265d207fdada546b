#include "record/file.h"

#include "format/tape/tape.h"
#include "lib/base/clock.h"
#include "lib/base/output.h"
#include "lib/base/parse.h"
#include "lib/base/path.h"
#include "record/file_check.h"
#include "record/file_repack.h"
#include "record/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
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

bool file_is_stdout(const char *path)
{
    struct stat status;
    return !strcmp(path, "-") || (pt_path_leads_to(path, STDOUT_FILENO) &&
                                  !fstat(STDOUT_FILENO, &status) && !S_ISCHR(status.st_mode));
}

static struct pt_error *open_stream(struct file *file, bool standard)
{
    /* A named pipe blocks until it has a reader. */
    sigset_t before;
    signals_unblock_stop(&before);
    file->open.fd = standard ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
                             : open(file->name, O_WRONLY | O_CLOEXEC | O_NOCTTY);
    int number = errno;
    signals_restore(&before);
    if (!strcmp(file->name, "-"))
        snprintf(file->name, sizeof file->name, "standard output");
    if (file->open.fd < 0)
        return pt_fail_errno(number, "cannot write %s", file->name);
    if (isatty(file->open.fd))
        return pt_fail(PT_ERROR_USAGE, "a recording is binary, and %s is a terminal", file->name);
    struct stat status;
    file->redirected = !fstat(file->open.fd, &status) && S_ISREG(status.st_mode) && status.st_nlink;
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

static struct pt_error *open_existing(struct file *file)
{
    file->open.fd = open(file->path, O_RDWR | O_APPEND | O_CLOEXEC);
    if (file->open.fd < 0)
        return pt_fail_errno(errno, "cannot write %s", file->name);
    /* With --append, the file that was opened may have been repacked and replaced since. */
    if ((flock(file->open.fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK) ||
        !pt_path_leads_to(file->path, file->open.fd))
        return pt_fail(PT_ERROR_USAGE, "another recorder is writing %s", file->name);
    file->start = (uint64_t)lseek(file->open.fd, 0, SEEK_END);
    file_track(file);
    return file->start ? check_recording(file) : pt_make_private(file->open.fd, file->name);
}

/* For a file that does not exist yet, only the folder can be resolved. */
static struct pt_error *set_new_name(struct file *file, const char *name)
{
    snprintf(file->name, sizeof file->name, "%s", name);
    if (!realpath(pt_path_folder(name).text, file->path))
        return pt_fail_errno(errno, "cannot create %s", name);
    size_t size = strlen(file->path), room = sizeof file->path - size;
    if ((size_t)snprintf(file->path + size, room, "/%s", basename(name)) >= room)
        return pt_fail_errno(ENAMETOOLONG, "cannot create %s", name);
    return NULL;
}

static struct pt_error *create(struct file *file)
{
    file->unpublished = true;
    if (pending_file_create(&file->open, file->path))
        return pt_fail_errno(errno, "cannot create %s", file->name);
    return NULL;
}

void file_adopt(struct file *file, int fd, const char *name)
{
    *file = (struct file){.open.fd = fd, .named_fd = -1};
    file->opened_ns = file->synced_ns = pt_clock_ns(CLOCK_MONOTONIC);
    snprintf(file->name, sizeof file->name, "%s", name);
}

struct pt_error *file_open(struct file *file, const char *name, enum file_mode mode)
{
    file_adopt(file, -1, name);
    file->mode = mode;
    struct stat status;
    if (mode != FILE_NEW && file_is_stdout(name))
        return open_stream(file, true);
    if (mode == FILE_NEW || stat(name, &status)) {
        PT_TRY(set_new_name(file, name));
        return create(file);
    }
    if (!S_ISREG(status.st_mode))
        return open_stream(file, false);
    if (!realpath(name, file->path))
        return pt_fail_errno(errno, "cannot write %s", name);
    /* An empty file, as from mktemp, is not worth a FILE.old. */
    bool reuse = !status.st_size && status.st_uid == geteuid();
    return mode == FILE_APPEND || reuse ? open_existing(file) : create(file);
}

static struct pt_error *rename_to_old(struct file *file)
{
    struct stat status;
    if (lstat(file->path, &status) || !S_ISREG(status.st_mode))
        return NULL;
    const struct old_path old = old_path(file);
    /* Renaming over a file makes ext4 write the renamed one out first. */
    if (pt_path_has_writer(old.text))
        rename_to_free_name(old.text, file_spare_name(file->path).text);
    else
        unlink(old.text);
    if (rename_to_free_name(file->path, old.text))
        return pt_fail_errno(errno, "cannot rename %s to %s.old", file->name, file->name);
    file->renamed_to_old = true;
    return NULL;
}

struct pt_error *file_publish(struct file *file, const char *name)
{
    PT_TRY(file_check_content(file));
    if (file->mode == FILE_NEW)
        PT_TRY(set_new_name(file, name));
    if (file->mode == FILE_REPLACE)
        PT_TRY(rename_to_old(file));
    if (pending_file_publish(&file->open, file->path)) {
        int number = errno;
        if (file->mode != FILE_NEW && pt_path_has_writer(file->path))
            return pt_fail(PT_ERROR_USAGE, "another recorder is writing %s", file->name);
        return pt_fail_errno(number, "cannot create %s", file->name);
    }
    file->unpublished = false;
    file->created = true;
    file_track(file);
    return NULL;
}

void file_close(struct file *file)
{
    pt_error_destroy(worker_wait(&file->syncer));
    pending_file_close(&file->open);
    if (file->named_fd >= 0)
        close(file->named_fd);
    file->named_fd = -1;
}

void file_undo(struct file *file)
{
    if (file->renamed_to_old && file->unpublished)
        rename_to_free_name(old_path(file).text, file->path);
    if (file->changed_by_other || !pt_path_leads_to(file->path, file->open.fd))
        return;
    if (file->renamed_to_old)
        rename(old_path(file).text, file->path);
    else if (file->created && !file->start)
        unlink(file->path);
    else
        (void)!ftruncate(file->open.fd, (off_t)file->start);
}

/* Some file systems cannot sync a folder, and a recording is no worse for trying. */
static void sync_folder(const struct file *file)
{
    int fd = open(pt_path_folder(file->path).text, O_RDONLY | O_CLOEXEC);
    if (fd >= 0) {
        fsync(fd);
        close(fd);
    }
}

static struct pt_error *sync_file(void *context)
{
    struct file *file = context;
    /* Pipes and devices have nothing to sync. */
    if (fdatasync(file->open.fd) && errno != EINVAL && errno != EROFS)
        return pt_fail_errno(errno, "cannot write %s", file->name);
    if (file->created && !file->folder_synced)
        sync_folder(file);
    file->folder_synced = true;
    return NULL;
}

struct pt_error *file_written(struct file *file)
{
    if (*file->path && !file->head_size)
        PT_TRY(file_check_content(file));
    uint64_t now = pt_clock_ns(CLOCK_MONOTONIC);
    if (now - file->synced_ns < SYNC_EVERY_NS || worker_busy(&file->syncer))
        return NULL;
    PT_TRY(worker_wait(&file->syncer));
    file->synced_ns = now;
    worker_start(&file->syncer, sync_file, file);
    return NULL;
}

struct pt_error *file_finish(struct file *file, bool repack, const struct pt_log *log)
{
    PT_TRY(worker_wait(&file->syncer));
    if (pt_clock_ns(CLOCK_MONOTONIC) - file->opened_ns >= SYNC_AT_END_AFTER_NS)
        PT_TRY(sync_file(file));
    PT_TRY(file_check(file, log));
    if (!repack || !*file->path)
        return NULL;
    struct pt_error *failure = file_repack(file), *error = file_check(file, log);
    /* Otherwise a power cut could undo the replacement, and lose what --append adds later. */
    sync_folder(file);
    if (failure && !error)
        pt_warn(log, "%s is complete, but could not be made smaller: %s", file->name,
                pt_error_message(failure));
    pt_error_destroy(failure);
    return error;
}

uint64_t file_size(const struct file *file)
{
    struct stat status;
    return !*file->path || fstat(file->open.fd, &status) ? 0 : (uint64_t)status.st_size;
}
