#include "lib/base/input.h"

#include "lib/base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    LEAST_READ = 4096,
    LEAST_BUFFER = 64 << 10
};

struct pt_error *pt_input_init(struct pt_input *input, const char *path)
{
    bool standard = !strcmp(path, "-");
    *input = (struct pt_input){.name = standard ? "standard input" : path};
    input->fd =
        standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    if (input->fd < 0 || fstat(input->fd, &status))
        return pt_fail_errno(errno, "cannot open %s", input->name);
    if (S_ISDIR(status.st_mode))
        return pt_fail_errno(EISDIR, "cannot read %s", input->name);
    off_t origin = S_ISREG(status.st_mode) ? lseek(input->fd, 0, SEEK_CUR) : -1;
    input->seekable = origin >= 0;
    if (input->seekable) {
        input->origin = (uint64_t)origin;
        input->size = (uint64_t)PT_MAX(status.st_size - origin, 0);
    }
    return NULL;
}

struct pt_error *pt_input_init_file(struct pt_input *input, int fd, const char *name)
{
    *input = (struct pt_input){.name = name, .seekable = true, .fd = fcntl(fd, F_DUPFD_CLOEXEC, 0)};
    struct stat status;
    if (input->fd < 0 || fstat(input->fd, &status))
        return pt_fail_errno(errno, "cannot read %s", name);
    input->size = (uint64_t)status.st_size;
    return NULL;
}

void pt_input_init_memory(struct pt_input *input, const void *bytes, size_t size)
{
    *input = (struct pt_input){
        .name = "memory", .at = bytes, .ready = size, .size = size, .seekable = true, .fd = -1};
}

void pt_input_deinit(struct pt_input *input)
{
    if (input->fd >= 0)
        close(input->fd);
    free(input->buffer);
    *input = (struct pt_input){.fd = -1};
}

/* Leaves room after the ready bytes. */
static struct pt_error *make_room(struct pt_input *input, size_t want)
{
    size_t used = input->buffer ? (size_t)(input->at - input->buffer) : 0;
    /* A large read starts from the front, so that no more memory is touched than it needs. */
    if (used + want <= input->capacity && (want < LEAST_BUFFER || input->ready > LEAST_READ * 2))
        return NULL;
    if (used)
        input->at = memmove(input->buffer, input->at, input->ready);
    /* Half the buffer is spare, so that sliding through it costs linear time. */
    size_t sure = input->seekable ? PT_MIN(want, input->size) : 0;
    size_t capacity = PT_MAX(LEAST_BUFFER, PT_MAX(sure, PT_MIN(want, input->ready)) * 2);
    if (capacity <= input->capacity)
        return NULL;
    uint8_t *buffer = realloc(input->buffer, capacity);
    if (!buffer)
        return pt_fail_memory();
    input->at = input->buffer = buffer;
    input->capacity = capacity;
    return NULL;
}

struct pt_error *pt_input_peek(struct pt_input *input, size_t want)
{
    while (input->fd >= 0 && input->ready < want) {
        PT_TRY(make_room(input, want));
        size_t used = (size_t)(input->at - input->buffer) + input->ready;
        /* A file may be about to seek; a pipe gives what it has, and all of that is needed. */
        size_t size = PT_MIN(input->capacity - used,
                             want - input->ready + (input->seekable ? LEAST_READ : LEAST_BUFFER));
        bool more = true;
        if (!input->seekable && input->pipe_wait.call)
            PT_TRY(input->pipe_wait.call(input->pipe_wait.context, input->fd, &more));
        if (!more)
            break;
        off_t where = (off_t)(input->origin + input->offset + input->ready);
        ssize_t got = input->seekable ? pread(input->fd, input->buffer + used, size, where)
                                      : read(input->fd, input->buffer + used, size);
        if (got < 0 && errno != EINTR)
            return pt_fail_errno(errno, "cannot read %s", input->name);
        if (got > 0)
            input->ready += (size_t)got;
        else if (!got && !(input->seekable && input->wait && input->wait(input->wait_context)))
            break;
    }
    return NULL;
}

int pt_input_read_at(const struct pt_input *input, uint64_t offset, void *bytes, size_t size)
{
    if (input->fd < 0 && offset + size > input->size)
        return ENODATA;
    if (input->fd < 0)
        memcpy(bytes, input->at - input->offset + offset, size);
    for (size_t done = 0; input->fd >= 0 && done < size;) {
        ssize_t got = pread(input->fd, (char *)bytes + done, size - done,
                            (off_t)(input->origin + offset + done));
        if (!got || (got < 0 && errno != EINTR))
            return got ? errno : ENODATA;
        done += got > 0 ? (size_t)got : 0;
    }
    return 0;
}

void pt_input_trade_buffer(struct pt_input *input, struct pt_buf *buffer, size_t size)
{
    const struct pt_buf old = {.at = (char *)input->buffer, .cap = input->capacity};
    input->at = input->buffer = (uint8_t *)buffer->at;
    input->capacity = buffer->cap;
    input->ready = size;
    *buffer = old;
}

static void consume(struct pt_input *input, size_t size)
{
    if (!size)
        return;
    input->at += size;
    input->ready -= size;
    input->offset += size;
    if (!input->ready && input->buffer)
        input->at = input->buffer;
}

struct pt_error *pt_input_skip(struct pt_input *input, uint64_t size)
{
    if (size > input->ready && input->offset <= input->size && size <= input->size - input->offset)
        return pt_input_seek(input, input->offset + size);
    while (size > input->ready) {
        size -= input->ready;
        consume(input, input->ready);
        PT_TRY(pt_input_peek(input, PT_MIN(size, LEAST_BUFFER)));
        if (!input->ready)
            return NULL;
    }
    consume(input, size);
    return NULL;
}

struct pt_error *pt_input_seek(struct pt_input *input, uint64_t offset)
{
    if (!input->seekable)
        return pt_fail(PT_ERROR_USAGE, "%s is a pipe: save it to a file first", input->name);
    if (offset > INT64_MAX / 2)
        return pt_fail(PT_ERROR_DATA, "%s points far beyond its end", input->name);
    if (input->fd < 0) {
        offset = PT_MIN(offset, input->size);
        if (input->size)
            input->at = input->at - input->offset + offset;
        input->ready = input->size - offset;
    } else {
        input->at = input->buffer;
        input->ready = 0;
    }
    input->offset = offset;
    return NULL;
}

static struct pt_error *copy_rest(struct pt_input *input, int fd)
{
    do {
        PT_TRY(pt_write_all(fd, input->at, input->ready, "a temporary file"));
        consume(input, input->ready);
        PT_TRY(pt_input_peek(input, LEAST_BUFFER));
    } while (input->ready);
    return NULL;
}

struct pt_error *pt_input_spool(struct pt_input *input)
{
    if (input->seekable)
        return NULL;
    FILE *file = tmpfile();
    int fd = file ? fcntl(fileno(file), F_DUPFD_CLOEXEC, 0) : -1, number = errno;
    if (file)
        fclose(file);
    if (fd < 0)
        return pt_fail_errno(number, "cannot create a temporary file for %s", input->name);
    uint64_t start = input->offset;
    struct pt_error *error = copy_rest(input, fd);
    close(input->fd);
    input->fd = fd;
    input->seekable = true;
    input->origin = 0 - start;
    input->size = input->offset;
    return error ? error : pt_input_seek(input, start);
}

bool pt_path_is_pipe(const char *path)
{
    struct stat status;
    return !strcmp(path, "-") || (!stat(path, &status) && pt_is_pipe(status.st_mode));
}
