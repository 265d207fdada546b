#include "record/file_check.h"

#include "lib/base/output.h"
#include "lib/base/path.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

struct pt_path file_spare_name(const char *path)
{
    struct pt_path spare;
    const char *name = basename(path);
    snprintf(spare.text, sizeof spare.text, "%.*s%.200s.saved-%08x", (int)(name - path), path, name,
             (unsigned)pt_random_id());
    return spare;
}

void file_track(struct file *file)
{
    if (file->named_fd >= 0)
        close(file->named_fd);
    file->named_fd = open(file->path, O_PATH | O_CLOEXEC);
}

/* Whether the size is what the recorder's own writes have made it. */
static bool has_own_size(int fd)
{
    struct stat status;
    return !fstat(fd, &status) && status.st_size == lseek(fd, 0, SEEK_CUR);
}

/* A write just after a truncation restores the size, but leaves zeros where the header was. */
static struct pt_error *compare_head(struct file *file, bool *same)
{
    uint8_t head[sizeof file->head];
    ssize_t size = TEMP_FAILURE_RETRY(pread(file->open.fd, head, sizeof head, (off_t)file->start));
    if (size < 0)
        return pt_fail_errno(errno, "cannot read %s", file->name);
    *same = !memcmp(head, file->head, PT_MIN((size_t)size, file->head_size)) && (!size || *head);
    if (*same && (size_t)size > file->head_size)
        memcpy(file->head, head, file->head_size = (size_t)size);
    return NULL;
}

struct pt_error *file_check_content(struct file *file)
{
    bool same = !file->changed_by_other && has_own_size(file->open.fd);
    if (same)
        PT_TRY(compare_head(file, &same));
    file->changed_by_other = !same;
    if (same)
        return NULL;
    return pt_fail(PT_ERROR_DATA,
                   "another program truncated or wrote to %s while recording, so the recording "
                   "is incomplete (to limit its size, use --rotate and --keep)",
                   file->name);
}

static bool find_moved(struct file *file)
{
    char path[PATH_MAX] = "";
    if (readlink(fd_path(file->named_fd).text, path, sizeof path - 1) < 0 ||
        !pt_path_leads_to(path, file->open.fd))
        return false;
    memcpy(file->path, path, sizeof path);
    return true;
}

static int copy_content(int from, int to)
{
    ssize_t sent;
    for (off_t offset = 0; (sent = sendfile(to, from, &offset, 1 << 30)) > 0;)
        continue;
    return sent ? -1 : fdatasync(to);
}

/* Returns 0 or an errno. */
static int save_as(struct file *file, const char *path)
{
    if (!access(path, F_OK))
        return EEXIST;
    struct pending_file copy;
    bool failed = pending_file_create(&copy, path) || copy_content(file->open.fd, copy.fd) ||
                  pending_file_publish(&copy, path) || !realpath(path, file->path) ||
                  dup3(copy.fd, file->open.fd, O_CLOEXEC) < 0;
    int number = failed ? errno : 0;
    pending_file_close(&copy);
    return number;
}

static struct pt_error *save(struct file *file)
{
    struct pt_path same, spare = file_spare_name(file->path);
    memcpy(same.text, file->path, sizeof same.text);
    /* The last is in the current folder, for when its own is gone. */
    const char *const places[] = {same.text, spare.text, basename(spare.text)};
    int number = -1;
    for (size_t i = 0; number && i < PT_COUNT(places); i++)
        number = save_as(file, places[i]);
    if (number)
        return pt_fail_errno(number, "%s was removed while recording, and no copy can be saved",
                             file->name);
    file->created = true;
    file->folder_synced = false;
    file_track(file);
    return NULL;
}

/* The shell opened this one for writing only, and may share it with other programs. */
static struct pt_error *check_redirected(const struct file *file)
{
    struct stat status;
    if (!fstat(file->open.fd, &status) && status.st_nlink &&
        status.st_size >= lseek(file->open.fd, 0, SEEK_CUR))
        return NULL;
    return pt_fail(PT_ERROR_DATA,
                   "the file that %s leads to was removed or truncated: the recording is lost",
                   file->name);
}

struct pt_error *file_check(struct file *file, const struct pt_log *log)
{
    if (file->redirected)
        return check_redirected(file);
    if (!*file->path || file->unpublished)
        return NULL;
    PT_TRY(file_check_content(file));
    if (pt_path_leads_to(file->path, file->open.fd) && pt_path_leads_to(file->name, file->open.fd))
        return NULL;
    PT_TRY(worker_wait(&file->syncer));
    bool moved = find_moved(file);
    if (!moved)
        PT_TRY(save(file));
    pt_warn(log, "%s was %s while recording; the recording is now in %s", file->name,
            moved ? "moved" : "removed or replaced", file->path);
    memcpy(file->name, file->path, sizeof file->name);
    file->renamed_to_old = false;
    return NULL;
}
