#include "record/pending_file.h"

#include "format/tape/tape.h"
#include "lib/base/output.h"
#include "lib/base/path.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

struct fd_path fd_path(int fd)
{
    struct fd_path path;
    snprintf(path.text, sizeof path.text, "/proc/self/fd/%d", fd);
    return path;
}

int rename_to_free_name(const char *from, const char *to)
{
    if (!renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE))
        return 0;
    /* NFS takes no flags. */
    if (errno != EINVAL)
        return -1;
    if (access(to, F_OK))
        return rename(from, to);
    errno = EEXIST;
    return -1;
}

int pending_file_create(struct pending_file *file, const char *path)
{
    /* A file without a name leaves nothing behind after kill -9, but NFS and FAT have none. */
    *file = (struct pending_file){
        open(pt_path_folder(path).text, O_TMPFILE | O_RDWR | O_CLOEXEC, PT_TAPE_MODE)};
    if (!pt_path_leads_to(fd_path(file->fd).text, file->fd)) {
        pending_file_close(file);
        pt_temporary_name(path, file->temporary);
        file->fd = open(file->temporary, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, PT_TAPE_MODE);
    }
    if (file->fd < 0) {
        *file->temporary = '\0';
        return -1;
    }
    flock(file->fd, LOCK_EX);
    return 0;
}

static int link_unnamed(const struct pending_file *file, const char *path)
{
    return linkat(AT_FDCWD, fd_path(file->fd).text, AT_FDCWD, path, AT_SYMLINK_FOLLOW);
}

int pending_file_publish(struct pending_file *file, const char *path)
{
    if (*file->temporary ? rename_to_free_name(file->temporary, path) : link_unnamed(file, path))
        return -1;
    *file->temporary = '\0';
    return 0;
}

static int exchange(const struct pending_file *file, const char *path)
{
    return renameat2(AT_FDCWD, file->temporary, AT_FDCWD, path, RENAME_EXCHANGE);
}

int pending_file_replace(struct pending_file *file, const char *path, int old_fd)
{
    if (!*file->temporary) {
        pt_temporary_name(path, file->temporary);
        if (link_unnamed(file, file->temporary)) {
            *file->temporary = '\0';
            return -1;
        }
    }
    if (pt_path_leads_to(path, old_fd)) {
        /* Unlike a rename, an exchange can be taken back if another file has just arrived. */
        if (exchange(file, path))
            return errno == EINVAL ? rename(file->temporary, path) : -1;
        if (pt_path_leads_to(file->temporary, old_fd))
            return 0;
        if (exchange(file, path))
            *file->temporary = '\0'; /* not ours to remove */
    }
    errno = ESTALE;
    return -1;
}

void pending_file_close(struct pending_file *file)
{
    if (*file->temporary)
        unlink(file->temporary);
    if (file->fd >= 0)
        close(file->fd);
    *file = (struct pending_file){.fd = -1};
}
