/*
 * The counters of one CPU, thread or cgroup, as series in the recording. Each counter has a "cell"
 * with its latest reading and state. A series must go on rising even if its counter is reopened, as
 * after CPU hotplug, or goes on counting through a pause, so a cell adds an offset to what the
 * kernel reads. After a failed read, it keeps its last reading and is marked as behind.
 */
#pragma once

#include "record/targets/counting.h"

struct pt_counter_set_cell {
    uint32_t instance, series;
    uint8_t state;
    uint8_t carried; /* state bits from a read between snapshots, for the next snapshot's */
    bool resuming;   /* the next good read is where it counts from */
    struct pt_reading reading; /* the last that was loaded, with `base` added */
    struct pt_reading base;    /* counts before reopening, minus those during pauses; can wrap */
};

/* Zeroed, it has no cells. */
struct pt_counter_set {
    struct pt_counters *counters; /* NULL while closed */
    const struct pt_event_list *list;
    uint32_t openings; /* how often it has been opened */
    bool paused;
    uint64_t unread_since_ns; /* if not 0, snapshots since then have lacked its readings */
    PT_VEC(struct pt_counter_set_cell) cells;
    PT_VEC(struct pt_reading) raw;
    PT_VEC(uint8_t) raw_states;
};

/* Opens it disabled. One that was open before carries on from its last readings. */
struct pt_error *pt_counter_set_open(struct pt_counter_set *set, const struct pt_event_list *list,
                                     const struct pt_target *target);
/*
 * Opens it on a task, paused. Enabling and disabling by ioctl would miss threads that are being
 * born, so these counters stay on, from now or from the exec. Use pt_counter_set_pause() instead.
 */
struct pt_error *pt_counter_set_open_running(struct pt_counter_set *set,
                                             const struct pt_event_list *list,
                                             const struct pt_target *target);
/* Keeps the cells, which are incomplete from this interval until it is opened again. */
void pt_counter_set_close(struct pt_counter_set *set);
void pt_counter_set_deinit(struct pt_counter_set *set);

/* Does nothing if the set is closed. */
struct pt_error *pt_counter_set_enable(struct pt_counter_set *set, bool on);
/* Reads the counters, and leaves out all that they count while it is paused. */
void pt_counter_set_pause(struct pt_counter_set *set, bool paused);
/* Allocates nothing. Returns whether every cell is up to date. */
bool pt_counter_set_read(struct pt_counter_set *set);
/* Brings the run's last snapshot up to date. No later read can, so it tries for longer. */
void pt_counter_set_read_again(struct pt_counter_set *set);

/* After a read: counts are missing from the interval that it ends, and from the next. */
void pt_counter_set_mark_lost(struct pt_counter_set *set);

bool pt_counter_set_is_behind(const struct pt_counter_set *set);

/* Adds a series for each cell, and publishes them. */
struct pt_error *pt_counter_set_describe(struct pt_counter_set *set, struct pt_counting *counting,
                                         uint32_t place);
void pt_counter_set_publish(const struct pt_counter_set *set, struct pt_counting *counting);
