/*
 * Many small allocations that are freed together. An arena takes memory from malloc in chunks and
 * hands out pieces, which never move and cannot be freed one by one. A zeroed arena is empty.
 */
#pragma once

#include "lib/base/error.h"

struct pt_arena {
    struct pt_arena_chunk *newest;
};

void pt_arena_deinit(struct pt_arena *arena);
/* Zeroed and aligned for any type; NULL when out of memory. */
void *pt_arena_alloc(struct pt_arena *arena, size_t size);
/* A NUL-terminated copy; NULL when out of memory. */
char *pt_arena_copy(struct pt_arena *arena, const void *bytes, size_t size);
char *pt_arena_printf(struct pt_arena *arena, const char *format, ...) PT_PRINTF(2);
/* Points `*text` at a copy of itself. NULL becomes "". */
struct pt_error *pt_arena_keep(struct pt_arena *arena, const char **text);
