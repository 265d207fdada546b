/*
 * Entropy-codes a column's residuals. It tries the Rice coder and the adaptive coder on the first
 * rows, and chooses between them and their settings by the sizes that result.
 */
#pragma once

#include "format/codec/adaptive.h"
#include "lib/base/buf.h"

/* Zeroed, it is ready. */
struct pt_packer {
    bool quick; /* it tries less */
    struct pt_bit_writer classes[2], raw[2];
};

void pt_packer_deinit(struct pt_packer *packer);
/*
 * Sets the plan's coding fields and appends its streams. The slower coder is used only where it
 * saves more than `least_saving` of the size.
 */
void pt_pack(struct pt_packer *packer, struct pt_plan *plan, uint64_t *residuals, size_t lanes,
             size_t rows, double least_saving, struct pt_buf *out);
