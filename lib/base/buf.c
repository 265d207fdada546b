#include "lib/base/buf.h"

#include "lib/base/vec.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void pt_buf_deinit(struct pt_buf *buf)
{
    free(buf->at);
    *buf = (struct pt_buf){0};
}

struct pt_error *pt_buf_check(const struct pt_buf *buf)
{
    return buf->failed ? pt_fail_memory() : NULL;
}

char *pt_buf_room(struct pt_buf *buf, size_t size)
{
    if (size >= buf->cap - buf->len && !buf->failed)
        buf->failed = size > SIZE_MAX / 2 || pt_vec_reserve(buf, buf->len + size + 1);
    return buf->failed ? NULL : buf->at + buf->len;
}

const char *pt_buf_text(struct pt_buf *buf)
{
    char *end = pt_buf_room(buf, 0);
    if (!end)
        return "";
    *end = '\0';
    return buf->at;
}

void pt_buf_add(struct pt_buf *buf, const void *bytes, size_t size)
{
    char *room = pt_buf_room(buf, size);
    if (!room || !size)
        return;
    memcpy(room, bytes, size);
    buf->len += size;
}

void pt_buf_byte(struct pt_buf *buf, uint8_t byte)
{
    pt_buf_add(buf, &byte, 1);
}

void pt_buf_puts(struct pt_buf *buf, const char *text)
{
    pt_buf_add(buf, text, strlen(text));
}

void pt_buf_vprintf(struct pt_buf *buf, const char *format, va_list args)
{
    va_list again;
    va_copy(again, args);
    /* Most texts fit the room that there is, and are then formatted only once. */
    char *room = pt_buf_room(buf, 0);
    size_t spare = room ? buf->cap - buf->len : 0;
    size_t size = (size_t)vsnprintf(room, spare, format, args);
    if (size >= spare && (room = pt_buf_room(buf, size)))
        vsnprintf(room, size + 1, format, again);
    va_end(again);
    buf->len += room ? size : 0;
}

void pt_buf_printf(struct pt_buf *buf, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    pt_buf_vprintf(buf, format, args);
    va_end(args);
}

void pt_buf_repeat(struct pt_buf *buf, char byte, size_t count)
{
    char *room = pt_buf_room(buf, count);
    if (!room)
        return;
    memset(room, byte, count);
    buf->len += count;
}

void pt_buf_le(struct pt_buf *buf, uint64_t value, size_t size)
{
    uint8_t bytes[8];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (uint8_t)(value >> 8 * i);
    pt_buf_add(buf, bytes, size);
}

void pt_buf_varint(struct pt_buf *buf, uint64_t value)
{
    uint8_t bytes[10];
    size_t size = 0;
    for (; value >= 0x80; value >>= 7)
        bytes[size++] = (uint8_t)(value | 0x80);
    bytes[size++] = (uint8_t)value;
    pt_buf_add(buf, bytes, size);
}
