#include "record/file_repack.h"

#include "format/tape/tape.h"
#include "record/file_check.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

/* With another group or access list, the same mode would let other people in. */
static int copy_access(int from, int to)
{
    static const char name[] = "system.posix_acl_access";
    char list[4096];
    struct stat status;
    if (fstat(from, &status))
        return -1;
    if (status.st_mode & (S_IRWXG | S_IRWXO)) {
        ssize_t size = fgetxattr(from, name, list, sizeof list);
        if (size < 0 && errno == ERANGE)
            return -1;
        fremovexattr(to, name);
        if (fchown(to, (uid_t)-1, status.st_gid) ||
            (size > 0 && fsetxattr(to, name, list, (size_t)size, 0)))
            return -1;
    }
    return fchmod(to, status.st_mode & ALLPERMS);
}

static struct pt_error *write_packed(struct file *file, struct pending_file *packed)
{
    if (pending_file_create(packed, file->path))
        return pt_fail_errno(errno, "cannot create a file beside it");
    PT_TRY(pt_tape_repack(file->open.fd, file->start, packed->fd, file->name, file->filter));
    if (copy_access(file->open.fd, packed->fd) || fdatasync(packed->fd))
        return pt_fail_errno(errno, "cannot write its copy");
    PT_TRY(file_check_content(file));
    if (pending_file_replace(packed, file->path, file->open.fd))
        return errno == ESTALE ? NULL : pt_fail_errno(errno, "cannot replace it");
    if (dup3(packed->fd, file->open.fd, O_CLOEXEC) < 0)
        return pt_fail_errno(errno, "cannot keep its copy open");
    file->head_size = 0;
    file_track(file);
    return NULL;
}

struct pt_error *file_repack(struct file *file)
{
    struct stat status;
    if (fstat(file->open.fd, &status) || status.st_nlink > 1 || status.st_uid != geteuid())
        return NULL;
    struct pending_file packed;
    struct pt_error *error = write_packed(file, &packed);
    pending_file_close(&packed);
    return error;
}
