#include "lib/linux/small_file.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The bytes read, or a negative errno. */
static long read_some(int fd, void *bytes, size_t size)
{
    ssize_t got = read(fd, bytes, size);
    return got < 0 ? -errno : got;
}

/* A descriptor, or a negative errno. */
static int open_named(const char *format, va_list args)
{
    char path[PATH_MAX];
    if (vsnprintf(path, sizeof path, format, args) >= PATH_MAX)
        return -ENAMETOOLONG;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    return fd < 0 ? -errno : fd;
}

int pt_read_text(struct pt_buf *text, const char *path_format, ...)
{
    enum {
        STEP = 4096,
        MOST_BYTES = 16 << 20
    };
    va_list args;
    va_start(args, path_format);
    int fd = open_named(path_format, args);
    va_end(args);
    text->len = 0;
    if (fd < 0)
        return fd;
    long got;
    do {
        char *room = pt_buf_room(text, STEP);
        got = room ? read_some(fd, room, STEP) : -ENOMEM;
        text->len += (size_t)PT_MAX(got, 0);
    } while ((got > 0 || got == -EINTR) && text->len < MOST_BYTES);
    close(fd);
    while (text->len && isspace((unsigned char)text->at[text->len - 1]))
        text->len--;
    pt_buf_text(text);
    return (int)PT_MIN(got, 0);
}

/* It allocates nothing, or running out of memory would pass for a missing file. */
bool pt_read_int(int64_t *value, const char *path_format, ...)
{
    va_list args;
    va_start(args, path_format);
    int fd = open_named(path_format, args);
    va_end(args);
    if (fd < 0)
        return false;
    char text[64] = "", *end;
    size_t size = 0;
    long got;
    do {
        got = read_some(fd, text + size, sizeof text - 1 - size);
        size += (size_t)PT_MAX(got, 0);
    } while (got > 0 || got == -EINTR);
    close(fd);
    int64_t number = strtoll(text, &end, 10);
    if (got < 0 || end == text || end[strspn(end, " \t\n")])
        return false;
    *value = number;
    return true;
}
