/*
 * A picture with a palette, written as a data address. Heat maps use it, because a shape for each
 * cell would make a page far too large.
 */
#pragma once

#include "lib/base/buf.h"

struct png {
    uint32_t width, height;
    const uint8_t *rows;     /* each a 0, and then `width` indexes in the palette */
    uint8_t palette[256][3]; /* the first colour is transparent */
};

/* Appends it as a data: address. */
struct pt_error *png_write_address(struct pt_buf *buf, const struct png *png);
