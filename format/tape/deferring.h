/*
 * Gives a block's snapshots without their readings, and fetches those that the reader then asks for
 * (struct pt_deferred). The readings of a block's last snapshot are the next block's row 0, so
 * where a window covers several blocks in a row, none of them is decoded.
 */
#pragma once

#include "format/codec/lazy_decoder.h"
#include "format/tape/block.h"

/* Zeroed, and then initialised, it has no block. */
struct pt_deferring {
    struct pt_deferred deferred;
    bool on;   /* the readings of the latest block are deferred */
    bool owed; /* those of the snapshot given last are */

    const struct pt_read_options *options;
    struct pt_thread_pool *pool;
    const char *name;
    /* A block that turns out to be malformed must not displace the one before it. */
    struct pt_lazy_decoder decoders[2], *decoder;
    uint32_t first_position; /* of the decoder's row 0 */
};

/* All is borrowed. */
void pt_deferring_init(struct pt_deferring *deferring, const struct pt_read_options *options,
                       struct pt_thread_pool *pool, const char *name);
void pt_deferring_deinit(struct pt_deferring *deferring);
/* Takes a block that directly follows the last snapshot given, and sets `on`. */
struct pt_error *pt_deferring_start(struct pt_deferring *deferring, const struct pt_block *block,
                                    struct pt_cursor payload, const struct pt_schema *schema);
/* The snapshot at this position in the segment, from 1, without its readings. */
struct pt_snapshot pt_deferring_snapshot(const struct pt_deferring *deferring, uint32_t position);
/* What lets the reader fetch the readings of that snapshot. */
const struct pt_deferred *pt_deferring_offer(struct pt_deferring *deferring, uint32_t position);
