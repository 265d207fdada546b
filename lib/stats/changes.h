/*
 * Finds where a series of evenly spaced values changed by more than its noise. A burst or a dip
 * comes back to the level before it, and a shift stays. What repeats is taken out first, and a
 * burst is usual too if those like it come regularly, or all the time.
 */
#pragma once

#include "lib/base/vec.h"

enum pt_shape {
    PT_BURST,
    PT_DIP,
    PT_SHIFT
};

/* It covers the values from `first` up to `end`. A shift ends at the next one. */
struct pt_found_change {
    enum pt_shape shape;
    size_t first, end;
    size_t usual_first, usual_end; /* values beside it that have the usual level */
    double usual, value;           /* the means before and during it, without bursts inside */
    double noise;                  /* the typical distance of a value from the usual level */
    size_t alike; /* how often the series goes as far for as long, if that is many times; else 0 */
    bool is_regular; /* it is usual, and was kept only for `keeps_regular` */
};

typedef PT_VEC(struct pt_found_change) pt_found_changes;

struct pt_change_search {
    const double *values; /* finite */
    size_t count;
    double risk;        /* the accepted chance of finding anything in noise alone */
    double grain;       /* the step between values that are possible, such as one count; or 0 */
    bool never_repeats; /* the order is not that of a clock, so nothing is taken as periodic */
    bool keeps_regular; /* also the bursts and dips that come regularly, if they are few */
};

/* Replaces `changes`, which end up in order of their starts. */
struct pt_error *pt_find_changes(const struct pt_change_search *search, pt_found_changes *changes);
