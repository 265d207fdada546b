/*
 * Where a command's result goes: standard output, or a file that appears whole or not at all.
 * Renderers append to its buffer, which is written out now and then.
 */
#pragma once

#include "lib/base/buf.h"
#include "lib/base/keys.h"
#include "lib/base/options.h"
#include "lib/base/output.h"
#include "lib/base/text.h"

enum out_format {
    OUT_TEXT,
    OUT_CSV,
    OUT_JSON,
    OUT_MARKDOWN,
    OUT_HTML
};

struct out_options {
    enum out_format format;
    const char *path; /* NULL or "-": standard output */
};

/* --format and -o. */
struct pt_option_group out_option_group(struct out_options *options);

enum out_style {
    OUT_PLAIN,
    OUT_BOLD,
    OUT_DIM,
    OUT_RED,
    OUT_GREEN,
    OUT_YELLOW,
    OUT_CYAN
};

struct out {
    struct pt_buf buf; /* append to it, and drain it now and then */
    struct pt_output file;
    bool colour;
    struct pt_keys warnings; /* the first different ones on standard error, for a page to repeat */
};

/* Close it even after a failure. */
struct pt_error *out_init(struct out *out, const char *path);
/* Finishes the output unless there was an `error`, frees it, and returns the first error. */
struct pt_error *out_close(struct out *out, struct pt_error *error);
struct pt_error *out_flush(struct out *out);
/* Flushes if enough has built up. */
struct pt_error *out_drain(struct out *out);

void out_keep_warning(struct out *out, const char *message);

/* Text made safe for a terminal, padded to `width`: on the right if that is negative. */
void out_text(struct out *out, const char *text, int width, enum out_style style);
/* Drops the spaces at the end of the line, and ends it. */
void out_end_line(struct out *out);
