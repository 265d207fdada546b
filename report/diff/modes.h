/*
 * Finds an event that was counted in one mode here and in another there, such as "cycles" and
 * "cycles:u". A formula takes whichever it finds, so its values would not mean the same.
 */
#pragma once

#include "report/diff/names.h"
#include "report/diff/result.h"

/* Set `names` and zero the rest. */
struct diff_modes {
    struct diff_names *names;
    PT_VEC(struct diff_event_modes) events; /* by the `base` of their identity */
    PT_VEC(uint32_t) here;                  /* those of the segment that is being added */
    bool unlike;
    /* The first such event, and the two ways in which it was counted. */
    struct diff_identity clash[2];
    enum diff_side clash_sides[2];
};

void diff_modes_deinit(struct diff_modes *modes);
/* Takes the final schema of each segment. */
struct pt_error *diff_modes_add(struct diff_modes *modes, enum diff_side side,
                                const struct pt_schema *schema);
/* Adds a warning if they are `unlike`. */
struct pt_error *diff_modes_report(const struct diff_modes *modes, struct diff_result *result);
