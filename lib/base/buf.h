/*
 * A growing buffer for building bytes or text. If it runs out of memory it sets `failed` and
 * ignores what is added later, so a caller can add many pieces and check once, at the end. The
 * content has no NUL until pt_buf_text() adds one. A zeroed buffer is empty.
 */
#pragma once

#include "lib/base/error.h"

struct pt_buf {
    char *at;
    size_t len, cap;
    bool failed;
};

void pt_buf_deinit(struct pt_buf *buf);
struct pt_error *pt_buf_check(const struct pt_buf *buf);
/* Room for `size` more bytes and a NUL, not yet counted in `len`; NULL after a failure. */
char *pt_buf_room(struct pt_buf *buf, size_t size);
/* The content as a C string; "" after a failure. */
const char *pt_buf_text(struct pt_buf *buf);

void pt_buf_add(struct pt_buf *buf, const void *bytes, size_t size);
void pt_buf_byte(struct pt_buf *buf, uint8_t byte);
void pt_buf_puts(struct pt_buf *buf, const char *text);
void pt_buf_printf(struct pt_buf *buf, const char *format, ...) PT_PRINTF(2);
void pt_buf_repeat(struct pt_buf *buf, char byte, size_t count);
/* The low `size` bytes of `value`, little-endian. */
void pt_buf_le(struct pt_buf *buf, uint64_t value, size_t size);
/* Unsigned LEB128. */
void pt_buf_varint(struct pt_buf *buf, uint64_t value);

static inline uint64_t pt_zigzag(uint64_t value)
{
    return (value << 1) ^ (0 - (value >> 63));
}

static inline uint64_t pt_unzigzag(uint64_t value)
{
    return (value >> 1) ^ (0 - (value & 1));
}
