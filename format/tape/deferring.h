/*
 * Gives a block's snapshots without their readings, and fetches those that the reader then asks for
 * (struct pt_deferred). The readings of a block's last snapshot are row 0 of the next, so a block
 * that lies within a window is never decoded. Any other is read from the file a second time.
 */
#pragma once

#include "format/codec/lazy_decoder.h"
#include "format/tape/block.h"
#include "lib/base/input.h"

/* Set the first three, and zero the rest. */
struct pt_deferring {
    const struct pt_input *input;
    const struct pt_read_options *options;
    struct pt_thread_pool *pool;

    bool on; /* the readings of the latest block are deferred */
    struct pt_lazy_decoder current, next;
    bool has_next;
    struct pt_block block;
    uint64_t offset; /* of its header */
    struct pt_buf stored, plain;
    struct pt_deferred deferred;
};

void pt_deferring_deinit(struct pt_deferring *deferring);
/*
 * Takes the block at the input's offset, and sets `on`. It directly `follows` the last snapshot
 * that was given with its readings, or with deferred ones.
 */
struct pt_error *pt_deferring_start(struct pt_deferring *deferring, const struct pt_block *block,
                                    bool follows, struct pt_cursor payload,
                                    const struct pt_schema *schema);
/* Takes row 0 from the block after it, before that is started. */
struct pt_error *pt_deferring_look_ahead(struct pt_deferring *deferring,
                                         const struct pt_block *block, struct pt_cursor payload,
                                         const struct pt_schema *schema);

/* Positions are those of the segment's snapshots, from 1. This gives one without its readings. */
struct pt_snapshot pt_deferring_snapshot(const struct pt_deferring *deferring, uint32_t position);
/* How many snapshots after that one can be given as one, if they must all end before a time. */
uint32_t pt_deferring_alike(const struct pt_deferring *deferring, uint32_t position,
                            uint64_t until_ns);
/* What lets the reader fetch the readings at that position, where so many intervals end. */
const struct pt_deferred *pt_deferring_offer(struct pt_deferring *deferring, uint32_t position,
                                             uint32_t intervals);
