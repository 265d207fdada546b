/*
 * Reads a large block of a file and works out its checksum, on several threads. Checking every byte
 * is most of the work where blocks are not decoded, so the next block is read into a second buffer
 * while the caller deals with this one.
 */
#pragma once

#include "format/tape/block.h"
#include "lib/base/input.h"
#include "lib/base/thread_pool.h"

enum {
    PT_READ_AHEAD_MOST_PARTS = 16
};

/* Set the first two, and zero the rest. */
struct pt_read_ahead {
    struct pt_input *input;
    struct pt_thread_pool *pool;

    struct pt_block block;
    uint64_t offset; /* of the block */
    size_t parts;    /* 0 if it has no block */
    struct pt_buf bytes;
    uint32_t sums[PT_READ_AHEAD_MOST_PARTS];
    atomic_bool failed;
};

void pt_read_ahead_deinit(struct pt_read_ahead *ahead);
/* Whether a block there is large enough for this, and was in the file when it was opened. */
bool pt_read_ahead_suits(const struct pt_input *input, const struct pt_block *block,
                         uint64_t offset);
/* Begins to read such a block, unless it has already. */
struct pt_error *pt_read_ahead_start(struct pt_read_ahead *ahead, const struct pt_block *block,
                                     uint64_t offset);
/*
 * The input is at that block. If it was read and is intact, this makes it ready there. Otherwise
 * nothing changes, and reading it in the usual way finds out what is wrong.
 */
bool pt_read_ahead_finish(struct pt_read_ahead *ahead);
