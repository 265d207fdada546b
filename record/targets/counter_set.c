#include "record/targets/counter_set.h"

enum {
    MOST_READS_BETWEEN = 40
};

static bool is_gauge(const struct pt_event_list *list, const struct pt_counter_set_cell *cell)
{
    return list->events.at[list->instances.at[cell->instance].event].event.flags & PT_EVENT_GAUGE;
}

static struct pt_error *take_counters(struct pt_counter_set *set, const struct pt_event_list *list,
                                      const struct pt_counters *counters)
{
    size_t count = pt_counters_count(counters);
    if (set->cells.len && set->cells.len != count)
        return pt_fail(PT_ERROR_UNSUPPORTED, "it no longer has the same counters");
    PT_TRY(pt_vec_resize(&set->raw, count));
    PT_TRY(pt_vec_resize(&set->raw_states, count));
    PT_TRY(pt_vec_resize(&set->cells, count));
    for (size_t i = 0; i < count; i++) {
        struct pt_counter_set_cell *cell = &set->cells.at[i];
        cell->instance = pt_counters_instance(counters, i);
        cell->base = cell->reading;
        if (is_gauge(list, cell))
            cell->base.value = 0;
    }
    return NULL;
}

struct pt_error *pt_counter_set_open(struct pt_counter_set *set, const struct pt_event_list *list,
                                     const struct pt_target *target)
{
    struct pt_counters *counters;
    PT_TRY(pt_counters_open(list, target, &counters));
    struct pt_error *error = take_counters(set, list, counters);
    pt_counters_close(error ? counters : set->counters);
    if (!error)
        set->counters = counters;
    set->openings += !error;
    set->list = list;
    return error;
}

struct pt_error *pt_counter_set_open_running(struct pt_counter_set *set,
                                             const struct pt_event_list *list,
                                             const struct pt_target *target)
{
    PT_TRY(pt_counter_set_open(set, list, target));
    set->paused = true;
    return target->enable_on_exec ? NULL : pt_counter_set_enable(set, true);
}

void pt_counter_set_close(struct pt_counter_set *set)
{
    pt_counters_close(set->counters);
    set->counters = NULL;
    PT_EACH (cell, &set->cells)
        cell->state = (cell->state & PT_LOADED) | PT_INCOMPLETE;
}

void pt_counter_set_deinit(struct pt_counter_set *set)
{
    pt_counter_set_close(set);
    pt_vec_deinit(&set->cells);
    pt_vec_deinit(&set->raw);
    pt_vec_deinit(&set->raw_states);
}

struct pt_error *pt_counter_set_enable(struct pt_counter_set *set, bool on)
{
    return set->counters ? pt_counters_enable(set->counters, on) : NULL;
}

static void update_cell(const struct pt_counter_set *set, struct pt_counter_set_cell *cell,
                        struct pt_reading raw, uint8_t state)
{
    /* The kernel goes on counting, so a later read can make up for this one. */
    bool late = !(state & PT_LOADED) || state & PT_BEHIND;
    if (cell->resuming) {
        /* A read that comes after the pause has ended leaves out the start of this interval. */
        cell->state = PT_LOADED | PT_INCOMPLETE;
        cell->resuming = late;
        cell->base = (struct pt_reading){
            is_gauge(set->list, cell) ? 0 : cell->reading.value - raw.value,
            cell->reading.enabled - raw.enabled, cell->reading.running - raw.running};
    } else if (late) {
        cell->state = (state & PT_LOADED) | PT_LATE;
    } else {
        struct pt_reading base = cell->base;
        cell->reading = (struct pt_reading){base.value + raw.value, base.enabled + raw.enabled,
                                            base.running + raw.running};
        cell->state = state | (cell->state & PT_BEHIND ? PT_SHIFTED : 0);
    }
}

/* Returns whether every cell is up to date. */
static bool update_cells(struct pt_counter_set *set)
{
    bool whole = true;
    pt_counters_read(set->counters, set->raw.at, set->raw_states.at);
    for (size_t i = 0; i < set->cells.len; i++) {
        struct pt_counter_set_cell *cell = &set->cells.at[i];
        update_cell(set, cell, set->raw.at[i], set->raw_states.at[i]);
        whole &= !(cell->state & PT_BEHIND) && !cell->resuming;
    }
    return whole;
}

bool pt_counter_set_read(struct pt_counter_set *set)
{
    bool reads = set->counters && !set->paused;
    bool whole = reads ? update_cells(set) : set->counters != NULL;
    PT_EACH (cell, &set->cells) {
        if (!reads)
            cell->state = set->counters ? PT_LOADED : PT_INCOMPLETE;
        cell->state |= cell->carried;
        cell->carried = 0;
    }
    return whole;
}

static void update_cells_retrying(struct pt_counter_set *set)
{
    for (int reads = 1; !update_cells(set) && reads < MOST_READS_BETWEEN; reads++)
        continue;
}

/* A read between snapshots, which no later one can make up for. */
static void read_between(struct pt_counter_set *set)
{
    if (!set->counters || set->paused)
        return;
    update_cells_retrying(set);
    PT_EACH (cell, &set->cells) {
        cell->carried |= cell->state & (PT_SHIFTED | PT_INCOMPLETE);
        cell->carried |= cell->state & PT_BEHIND ? PT_INCOMPLETE : 0;
    }
}

void pt_counter_set_mark_lost(struct pt_counter_set *set)
{
    PT_EACH (cell, &set->cells) {
        cell->state |= PT_INCOMPLETE;
        cell->carried |= PT_INCOMPLETE;
    }
}

bool pt_counter_set_is_behind(const struct pt_counter_set *set)
{
    PT_EACH (cell, &set->cells)
        if (cell->state & PT_BEHIND)
            return true;
    return false;
}

void pt_counter_set_read_again(struct pt_counter_set *set)
{
    PT_EACH (cell, &set->cells)
        cell->carried = cell->state & (PT_SHIFTED | PT_INCOMPLETE);
    read_between(set);
    PT_EACH (cell, &set->cells)
        cell->state |= cell->carried;
}

void pt_counter_set_pause(struct pt_counter_set *set, bool paused)
{
    if (!set->counters || paused == set->paused)
        return;
    read_between(set);
    set->paused = paused;
    PT_EACH (cell, &set->cells)
        cell->resuming = !paused;
    if (paused)
        return;
    update_cells_retrying(set);
    PT_EACH (cell, &set->cells)
        cell->state = PT_LOADED;
}

struct pt_error *pt_counter_set_describe(struct pt_counter_set *set, struct pt_counting *counting,
                                         uint32_t place)
{
    PT_EACH (cell, &set->cells)
        PT_TRY(pt_counting_add_series(counting, cell->instance, place, &cell->series));
    pt_counter_set_publish(set, counting);
    return NULL;
}

void pt_counter_set_publish(const struct pt_counter_set *set, struct pt_counting *counting)
{
    PT_EACH (cell, &set->cells)
        pt_counting_set(counting, cell->series, cell->reading, cell->state);
}
