/*
 * Cuts the input into lines, and parses each in the layout that fits it best. Saved output has
 * often been through a terminal, a log or a mail, so colour codes, time stamps and quoting are
 * removed first. Binary data is dropped, and noted as possible damage.
 */
#pragma once

#include "format/perfstat/line.h"
#include "lib/base/buf.h"
#include "lib/base/input.h"

enum {
    PT_STAT_MOST_LINE_BYTES = 1 << 16
};

/* Zeroed but for `input`, it is at the start. */
struct pt_stat_lines {
    struct pt_input *input;
    bool live; /* take what has arrived, without waiting to fill a buffer */

    /* The latest line. Its text lasts until the next one. */
    struct pt_stat_line line;
    struct span text, content; /* without what a mail or a log put before it */
    uint64_t number;
    bool unterminated, too_long;
    bool binary; /* it has bytes that are no text; `text` is what follows the last of them */
    bool erased; /* they are a long stretch, as a lost page of a file leaves */

    size_t taken;     /* bytes of the input that it stands for */
    uint64_t endings; /* of the lines before the next one */
    struct span rest; /* further JSON objects on the line */
    bool after_return, after_blank;
    enum pt_stat_layout layout; /* of the latest counter */
    struct pt_stat_context context;
    char prefix[128]; /* what a log put before the latest title */
    struct pt_buf clean;
};

void pt_stat_lines_deinit(struct pt_stat_lines *lines);
struct pt_error *pt_stat_lines_next(struct pt_stat_lines *lines);
/* Its first step, which sets `text` and parses nothing. At the end, `taken` is 0. */
struct pt_error *pt_stat_lines_cut(struct pt_stat_lines *lines);
/*
 * Looks ahead for a line of which `test` gives something other than 0, and returns that, or 0, and
 * the offset up to which the answer holds. The latest line stays as it is.
 */
struct pt_error *pt_stat_lines_look_ahead(struct pt_stat_lines *lines,
                                          char (*test)(const struct pt_stat_line *line),
                                          char *answer, uint64_t *end);
