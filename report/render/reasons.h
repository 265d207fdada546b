/*
 * An incident can explain why thousands of rows lack counts. Text and pages collect the reasons
 * here, and say each once rather than beside every row.
 */
#pragma once

#include "lib/model/frame.h"

/* Zeroed, it has none. Each is a set of kinds of incident, a bit each. */
struct reasons {
    uint64_t seen, said;
};

void reasons_collect(struct reasons *reasons, const struct pt_frame *frame);
/* The next one that has not been said yet, or NULL. */
const char *reasons_next(struct reasons *reasons);
/* What belongs beside the cell itself: its reason, unless that is an incident's. Or NULL. */
const char *reasons_beside(const struct pt_cell *cell);
