/* The counters of one CPU, thread or cgroup, as series that survive failed reads and reopening. */
#pragma once

#include "record/targets/board.h"

struct pt_bank_cell {
    uint32_t instance, series;
    uint8_t state;
    struct pt_reading reading; /* the last that was loaded, with `base` added */
    struct pt_reading base;    /* what was counted before reopening */
};

/* Zeroed, it has no cells. */
struct pt_bank {
    struct pt_counters *counters; /* NULL while closed */
    PT_VEC(struct pt_bank_cell) cells;
    PT_VEC(struct pt_reading) raw;
    PT_VEC(uint8_t) raw_states;
};

/* Opens it disabled. One that was open before carries on from its last readings. */
struct pt_error *pt_bank_open(struct pt_bank *bank, const struct pt_event_list *list,
                              const struct pt_target *target);
/* Keeps the cells, which are incomplete from this interval until it is opened again. */
void pt_bank_close(struct pt_bank *bank);
void pt_bank_deinit(struct pt_bank *bank);

/* A closed bank ignores this. */
struct pt_error *pt_bank_enable(struct pt_bank *bank, bool on);
/* Allocates nothing. Returns whether every cell is up to date. */
bool pt_bank_read(struct pt_bank *bank);

/* Adds a series for each cell, and publishes them. */
struct pt_error *pt_bank_describe(struct pt_bank *bank, struct pt_board *board, uint32_t place);
void pt_bank_publish(const struct pt_bank *bank, struct pt_board *board);
