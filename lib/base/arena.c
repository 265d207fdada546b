#include "lib/base/arena.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    CHUNK_BYTES = 4000
};

struct pt_arena_chunk {
    struct pt_arena_chunk *older;
    size_t used, size;
    alignas(max_align_t) char bytes[];
};

void pt_arena_deinit(struct pt_arena *arena)
{
    while (arena->newest) {
        struct pt_arena_chunk *chunk = arena->newest;
        arena->newest = chunk->older;
        free(chunk);
    }
}

void *pt_arena_alloc(struct pt_arena *arena, size_t size)
{
    if (size > SIZE_MAX / 2)
        return NULL;
    size = (size + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    struct pt_arena_chunk *chunk = arena->newest;
    if (!chunk || size > chunk->size - chunk->used) {
        size_t room = PT_MAX(size, CHUNK_BYTES);
        chunk = calloc(1, sizeof *chunk + room);
        if (!chunk)
            return NULL;
        chunk->older = arena->newest;
        chunk->size = room;
        arena->newest = chunk;
    }
    chunk->used += size;
    return chunk->bytes + chunk->used - size;
}

char *pt_arena_copy(struct pt_arena *arena, const void *bytes, size_t size)
{
    char *copy = pt_arena_alloc(arena, size + 1);
    return copy && size ? memcpy(copy, bytes, size) : copy;
}

char *pt_arena_printf(struct pt_arena *arena, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, args) + 1;
    va_end(args);
    char *text = pt_arena_alloc(arena, size);
    if (!text)
        return NULL;
    va_start(args, format);
    vsnprintf(text, size, format, args);
    va_end(args);
    return text;
}

struct pt_error *pt_arena_keep(struct pt_arena *arena, const char **text)
{
    const char *copy = *text && **text ? pt_arena_copy(arena, *text, strlen(*text)) : "";
    if (!copy)
        return pt_fail_memory();
    *text = copy;
    return NULL;
}
