/*
 * A bounds-checked reader for bytes that cannot be trusted. A read past the end gives zeros and
 * sets `failed`, and so does every read after it. A parser can therefore read a whole structure and
 * check once, as long as it checks before it acts on a length or an index.
 */
#pragma once

#include "lib/base/error.h"

#include <string.h>

struct pt_cursor {
    const uint8_t *at;
    size_t left;
    bool failed;
};

static inline struct pt_cursor pt_cursor_over(const void *bytes, size_t size)
{
    return (struct pt_cursor){bytes, size, false};
}

/* The next `size` bytes, or NULL. */
static inline const uint8_t *pt_cursor_bytes(struct pt_cursor *cursor, uint64_t size)
{
    if (cursor->failed || size > cursor->left) {
        cursor->failed = true;
        cursor->left = 0;
        return NULL;
    }
    const uint8_t *bytes = cursor->at;
    if (size) {
        cursor->at += size;
        cursor->left -= size;
    }
    return bytes;
}

/* A cursor over the next `size` bytes; failed if they are not there. */
static inline struct pt_cursor pt_cursor_take(struct pt_cursor *cursor, uint64_t size)
{
    const uint8_t *bytes = pt_cursor_bytes(cursor, size);
    return (struct pt_cursor){bytes, cursor->failed ? 0 : size, cursor->failed};
}

/* A little-endian number of up to 8 bytes. */
static inline uint64_t pt_cursor_le(struct pt_cursor *cursor, size_t size)
{
    const uint8_t *bytes = pt_cursor_bytes(cursor, size);
    uint64_t value = 0;
    for (size_t i = 0; bytes && i < size; i++)
        value |= (uint64_t)bytes[i] << 8 * i;
    return value;
}

static inline uint64_t pt_cursor_varint(struct pt_cursor *cursor)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        const uint8_t *byte = pt_cursor_bytes(cursor, 1);
        if (!byte)
            break;
        value |= (uint64_t)(*byte & 0x7f) << shift;
        if (*byte < 0x80)
            return value;
    }
    cursor->failed = true;
    return 0;
}

/* A string up to its NUL; "" if there is no NUL. */
static inline const char *pt_cursor_text(struct pt_cursor *cursor)
{
    size_t size = cursor->left ? strnlen((const char *)cursor->at, cursor->left) : 0;
    const char *text = (const char *)pt_cursor_bytes(cursor, size + 1);
    return text ? text : "";
}
