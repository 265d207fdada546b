/*
 * The kernel reuses thread ids, so two threads of a run can have one label, such as "worker-812".
 * The first keeps it, and a later one is shown as "worker-812, born at 1.5 s".
 */
#pragma once

#include "lib/base/buf.h"
#include "lib/base/keys.h"
#include "lib/model/frame.h"

/* Zeroed, it has seen no thread. */
struct pt_namesakes {
    struct pt_keys labels;
    PT_VEC(uint64_t) first_births; /* for each of `labels` */
    struct pt_buf text;
};

/* Leaves it empty. */
void pt_namesakes_deinit(struct pt_namesakes *namesakes);
/* Sets `label` to the frame's own `scope`, or else to a text that lasts until the next call. */
struct pt_error *pt_namesakes_label(struct pt_namesakes *namesakes, const struct pt_frame *frame,
                                    const char **label);
