/*
 * The gates of --fail-on. A gate fails only when a change is surely beyond its limit. Where counts
 * are missing, or the interval cannot tell, it is not judged.
 */
#pragma once

#include "report/diff/result.h"

struct diff_limit {
    const char *text; /* borrowed; the name is its first `name_size` bytes */
    size_t name_size;
    int direction; /* 1 forbids a rise, -1 a fall */
    double pct;    /* not negative */
};

typedef PT_VEC(struct diff_limit) diff_limits;

/* An option's setter: appends "NAME=+5%" to a diff_limits. */
struct pt_error *diff_set_limit(void *limits, const char *argument);
/* A gate asks for the context that it names: appends those names, which are kept in the arena. */
struct pt_error *diff_find_gated_context(const diff_limits *limits, struct pt_arena *arena,
                                         pt_strings *names);
bool diff_is_beyond(const struct diff_limit *limit, double change_pct);
/* Sets `rows` to the indexes of those that a gate's name means; it fails if there are none. */
struct pt_error *diff_find_gated_rows(const struct diff_result *result, const char *name,
                                      pt_ints *rows);
/*
 * Adds a gate for each limit, over all the rows of its name; it is an error if there are none.
 * None passes if the result has doubts. Sets the `gated` of those rows.
 */
struct pt_error *diff_check_limits(const diff_limits *limits, struct diff_result *result);
