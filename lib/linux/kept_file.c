#include "lib/linux/kept_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

enum {
    STEP = 16 << 10,
    /* The kernel gives whole lines up to a page, so a read below this has reached the end. */
    SHORT_READ = 2048,
    MOST_BYTES = 16 << 20
};

static int read_from_start(int fd, struct pt_buf *text)
{
    ssize_t got;
    do {
        char *room = pt_buf_room(text, STEP);
        if (!room)
            return -ENOMEM;
        got = pread(fd, room, STEP, (off_t)text->len);
        if (got < 0)
            return -errno;
        text->len += (size_t)got;
    } while (got >= SHORT_READ && text->len < MOST_BYTES);
    pt_buf_text(text);
    return 0;
}

int pt_kept_read(struct pt_kept_files *files, struct pt_kept_file *file, const char *path_format,
                 ...)
{
    files->text.len = 0;
    if (file->open) {
        int status = read_from_start(file->fd, &files->text);
        if (status)
            pt_kept_close(files, file);
        return status;
    }
    char path[PATH_MAX];
    va_list args;
    va_start(args, path_format);
    int size = vsnprintf(path, sizeof path, path_format, args);
    va_end(args);
    if (size >= PATH_MAX)
        return -ENAMETOOLONG;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return -errno;
    int status = read_from_start(fd, &files->text);
    if (status || !files->room) {
        close(fd);
        return status;
    }
    files->room--;
    *file = (struct pt_kept_file){true, fd};
    return 0;
}

void pt_kept_close(struct pt_kept_files *files, struct pt_kept_file *file)
{
    if (!file->open)
        return;
    close(file->fd);
    file->open = false;
    files->room++;
}
