/*
 * Describes one cache line that is to be shown. Its sites are merged by offset, instruction and
 * thread, and get the names of their variables, functions and source lines.
 */
#pragma once

#include "lib/base/buf.h"
#include "report/c2c/source.h"
#include "report/c2c/tally.h"

/* Set the first two members and zero the rest. */
struct c2c_builder {
    const struct c2c_tally *tally;
    struct c2c_result *result;
    struct c2c_sources sources;
    struct pt_buf text;
    PT_VEC(uint32_t) sites;
};

void c2c_builder_deinit(struct c2c_builder *builder);
/* Appends "name-tid" to `text`. */
void c2c_builder_add_thread(struct c2c_builder *builder, uint32_t thread);
/* Moves `text` into the result's strings. */
struct pt_error *c2c_builder_take_text(struct c2c_builder *builder, const char **text);

struct c2c_site_key c2c_site_key(const struct c2c_tally *tally, uint32_t site);
/* The line's sites are a list of indexes plus 1, from `first_site` through `next_site`. */
struct pt_error *c2c_line_fill(struct c2c_builder *builder, struct c2c_line *line,
                               uint32_t first_site, const uint32_t *next_site);
/*
 * Tells false sharing from true, by who touched and who wrote each offset. It sets the line's
 * `verdict` and `thread_count`, and appends the evidence.
 */
struct pt_error *c2c_judge(struct c2c_line *line, struct pt_buf *evidence);
