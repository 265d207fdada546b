/*
 * What every page is made of: its head and foot, and numbers for people. All text goes through
 * html_put, so that a name from a recording stays text.
 */
#pragma once

#include "lib/base/number.h"
#include "report/info/properties.h"
#include "report/render/out.h"

/*
 * A printf in which %s is escaped and cut to a sane length. Of the rest it knows %u, %d, %x,
 * %zu, %llx, %% and the conversions of a double.
 */
void html_put(struct pt_buf *buf, const char *format, ...) PT_PRINTF(2);
/* A quoted JSON string that is safe in a script element. */
void html_json_text(struct pt_buf *buf, const char *text);
/* A JSON number with this many significant digits, in few bytes; null unless finite. */
void html_json_number(struct pt_buf *buf, double value, int digits);
void html_integer(struct pt_buf *buf, long value);
/* The same for a count: a whole number exactly, and any other to five decimals or more. */
void html_json_count(struct pt_buf *buf, double count);

struct html_number {
    char text[PT_NUMBER_BYTES];
};

/* Three digits and an SI prefix, such as "1.25 M". */
struct html_number html_short(double value);
/* With grouped digits, as in the text report; "" unless finite. */
struct html_number html_real(double value);
struct html_number html_count(uint64_t count);
/* The least of 1, 2 and 5 times a power of ten that is at least `value`; 0 for 0. */
double html_round_up(double value);

/*
 * Opens the document, with its heading and the warnings so far. `kind` is the command; `about` may
 * be NULL.
 */
void html_begin(struct out *out, const char *kind, const char *title,
                const struct properties *about);
void html_end(struct pt_buf *buf);
/* " · " and a stretch of a run: on the wall clock, unless `epoch_ns` is 0. */
void html_window(struct pt_buf *buf, uint64_t epoch_ns, uint64_t start_ns, uint64_t end_ns);
/* One headline figure, with a `caveat` or "". Tiles go in a <div class="tiles">. */
void html_tile(struct pt_buf *buf, const char *value, const char *unit, const char *label,
               const char *caveat);
/* The rows of a properties, as a list; to a limit, which it states if it is met. */
void html_properties(struct pt_buf *buf, const struct properties *properties);
/* Says how many things a page has no room for, if any, and how to see them. */
void html_omitted(struct pt_buf *buf, uint64_t count, const char *what, const char *advice);
