/* The counters of one CPU, thread or cgroup, as series that survive failed reads and reopening. */
#pragma once

#include "record/targets/board.h"

struct pt_bank_cell {
    uint32_t instance, series;
    uint8_t state;
    uint8_t carried; /* state bits from a read between snapshots, for the next snapshot's */
    bool resuming;   /* the next good read is where it counts from */
    struct pt_reading reading; /* the last that was loaded, with `base` added */
    struct pt_reading base; /* what was counted before reopening, less what pauses had; it wraps */
};

/* Zeroed, it has no cells. */
struct pt_bank {
    struct pt_counters *counters; /* NULL while closed */
    const struct pt_event_list *list;
    bool paused;
    PT_VEC(struct pt_bank_cell) cells;
    PT_VEC(struct pt_reading) raw;
    PT_VEC(uint8_t) raw_states;
};

/* Opens it disabled. One that was open before carries on from its last readings. */
struct pt_error *pt_bank_open(struct pt_bank *bank, const struct pt_event_list *list,
                              const struct pt_target *target);
/*
 * Opens it on a task, paused. The kernel's switch would miss threads that are being born, so these
 * counters are on for good, from now or from the exec, and pt_bank_pause() stands in for it.
 */
struct pt_error *pt_bank_open_running(struct pt_bank *bank, const struct pt_event_list *list,
                                      const struct pt_target *target);
/* Keeps the cells, which are incomplete from this interval until it is opened again. */
void pt_bank_close(struct pt_bank *bank);
void pt_bank_deinit(struct pt_bank *bank);

/* A closed bank ignores this. */
struct pt_error *pt_bank_enable(struct pt_bank *bank, bool on);
/* Reads the counters, and leaves out all that they count while it is paused. */
void pt_bank_pause(struct pt_bank *bank, bool paused);
/* Allocates nothing. Returns whether every cell is up to date. */
bool pt_bank_read(struct pt_bank *bank);
/* A read between snapshots, which no later one can make up for. It tries for longer. */
void pt_bank_read_between(struct pt_bank *bank);
/* The same, to bring the run's last snapshot up to date. */
void pt_bank_read_again(struct pt_bank *bank);

bool pt_bank_is_behind(const struct pt_bank *bank);

/* Adds a series for each cell, and publishes them. */
struct pt_error *pt_bank_describe(struct pt_bank *bank, struct pt_board *board, uint32_t place);
void pt_bank_publish(const struct pt_bank *bank, struct pt_board *board);
