/*
 * Values over time in bounded memory. Each interval has a slot of its own until there are too
 * many; from then on neighbours share one, which keeps their least, greatest and mean value.
 */
#pragma once

#include "lib/model/frame.h"

struct strip_slot {
    uint64_t start_ns, end_ns;
};

enum strip_flag {
    STRIP_SCALED = 1 << 0,
    STRIP_MISSING = 1 << 1, /* some or all of the counts */
};

/* Zeroed, it has no value. */
struct strip_point {
    double low, high;
    double sum, seconds; /* of each value times its duration, and of the durations */
    unsigned flags;
};

struct strip_track {
    const char *name, *unit;
    uint32_t event; /* the index in the replay, or PT_NONE for a metric */
    int32_t cpu;
    bool rate;                         /* the values are per second */
    PT_VEC(struct strip_point) points; /* may stop short of the slots */
};

/* Set the limits, and zero the rest. */
struct strip {
    size_t most_tracks, most_slots, most_points;
    PT_VEC(struct strip_slot) slots;
    PT_VEC(struct strip_track) tracks;
    uint64_t grain_ns; /* slots with their midpoint in the same grain are one; 0 until thinned */
    bool full;         /* a track was turned away */
    struct pt_keys keys;
    struct pt_arena arena;
};

void strip_deinit(struct strip *strip);
/* Frames come in order of time. An event becomes a rate, unless it is a level. */
struct pt_error *strip_add(struct strip *strip, const struct pt_frame *frame);
/* Merges slots until the strip takes no more than one part in `parts` of its limits. */
void strip_thin(struct strip *strip, size_t parts);

static inline struct strip_point strip_point(const struct strip_track *track, size_t slot)
{
    return slot < track->points.len ? track->points.at[slot] : (struct strip_point){0};
}

/* NaN if it has no value. */
static inline double strip_mean(struct strip_point point)
{
    return point.seconds > 0 ? point.sum / point.seconds : __builtin_nan("");
}

/* All of a track's points as one. */
struct strip_point strip_whole(const struct strip_track *track);
/* Whether two stretches have their midpoints in the same grain. */
bool strip_same_grain(struct strip_slot a, struct strip_slot b, uint64_t grain_ns);
/* The next coarser grain, for a span that must fit in `most` slots. */
uint64_t strip_next_grain(uint64_t grain_ns, uint64_t span_ns, size_t most);
