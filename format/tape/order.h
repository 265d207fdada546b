/*
 * Checks that each file header and block is where it belongs, by its recording's id and its
 * sequence number. A block that was repeated or moved still has valid checksums, and if it were
 * believed, it could end a segment early or begin a run that never happened. When a block is not
 * the expected one, the piece after it shows whether it is misplaced or others are missing.
 */
#pragma once

#include "format/tape/scanner.h"

/* Zeroed, it is at the start of a file. */
struct pt_order {
    bool known; /* there has been a recording, which the rest is about */
    bool ended; /* by its end block */
    uint32_t id;
    uint32_t sequence; /* of the block that is due */
};

struct pt_order_verdict {
    bool misplaced;    /* the piece is to be passed over */
    const char *fault; /* what is wrong with it or before it, or NULL */
};

/* Checks the piece that the scanner is at, and takes it as read unless it is misplaced. */
struct pt_error *pt_order_check(struct pt_order *order, struct pt_scanner *scanner,
                                const struct pt_piece *piece, struct pt_order_verdict *verdict);
