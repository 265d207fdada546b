#include "record/draft.h"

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

int draft_create(struct draft *draft, const char *path)
{
    /* A file without a name leaves nothing behind after kill -9, but NFS and FAT have none. */
    *draft = (struct draft){
        open(pt_path_folder(path).text, O_TMPFILE | O_RDWR | O_CLOEXEC, PT_TAPE_MODE)};
    if (!pt_path_leads_to(fd_path(draft->fd).text, draft->fd)) {
        draft_close(draft);
        pt_temporary_name(path, draft->temporary);
        draft->fd = open(draft->temporary, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, PT_TAPE_MODE);
    }
    if (draft->fd < 0) {
        *draft->temporary = '\0';
        return -1;
    }
    flock(draft->fd, LOCK_EX);
    return 0;
}

static int link_unnamed(const struct draft *draft, const char *path)
{
    return linkat(AT_FDCWD, fd_path(draft->fd).text, AT_FDCWD, path, AT_SYMLINK_FOLLOW);
}

int draft_publish(struct draft *draft, const char *path)
{
    if (*draft->temporary ? rename_to_free_name(draft->temporary, path) : link_unnamed(draft, path))
        return -1;
    *draft->temporary = '\0';
    return 0;
}

static int exchange(const struct draft *draft, const char *path)
{
    return renameat2(AT_FDCWD, draft->temporary, AT_FDCWD, path, RENAME_EXCHANGE);
}

int draft_replace(struct draft *draft, const char *path, int old_fd)
{
    if (!*draft->temporary) {
        pt_temporary_name(path, draft->temporary);
        if (link_unnamed(draft, draft->temporary)) {
            *draft->temporary = '\0';
            return -1;
        }
    }
    if (pt_path_leads_to(path, old_fd)) {
        /* Unlike a rename, an exchange can be taken back if another file has just arrived. */
        if (exchange(draft, path))
            return errno == EINVAL ? rename(draft->temporary, path) : -1;
        if (pt_path_leads_to(draft->temporary, old_fd))
            return 0;
        if (exchange(draft, path))
            *draft->temporary = '\0'; /* not ours to remove */
    }
    errno = ESTALE;
    return -1;
}

void draft_close(struct draft *draft)
{
    if (*draft->temporary)
        unlink(draft->temporary);
    if (draft->fd >= 0)
        close(draft->fd);
    *draft = (struct draft){.fd = -1};
}
