#include "record/targets/bank.h"

enum {
    MOST_READS_BETWEEN = 40
};

static bool is_gauge(const struct pt_event_list *list, const struct pt_bank_cell *cell)
{
    return list->events.at[list->instances.at[cell->instance].event].event.flags & PT_EVENT_GAUGE;
}

static struct pt_error *adopt(struct pt_bank *bank, const struct pt_event_list *list,
                              const struct pt_counters *counters)
{
    size_t count = pt_counters_count(counters);
    if (bank->cells.len && bank->cells.len != count)
        return pt_fail(PT_ERROR_UNSUPPORTED, "it no longer has the same counters");
    PT_TRY(pt_vec_resize(&bank->raw, count));
    PT_TRY(pt_vec_resize(&bank->raw_states, count));
    PT_TRY(pt_vec_resize(&bank->cells, count));
    for (size_t i = 0; i < count; i++) {
        struct pt_bank_cell *cell = &bank->cells.at[i];
        cell->instance = pt_counters_instance(counters, i);
        cell->base = cell->reading;
        if (is_gauge(list, cell))
            cell->base.value = 0;
    }
    return NULL;
}

struct pt_error *pt_bank_open(struct pt_bank *bank, const struct pt_event_list *list,
                              const struct pt_target *target)
{
    struct pt_counters *counters;
    PT_TRY(pt_counters_open(list, target, &counters));
    struct pt_error *error = adopt(bank, list, counters);
    pt_counters_close(error ? counters : bank->counters);
    if (!error)
        bank->counters = counters;
    bank->list = list;
    return error;
}

struct pt_error *pt_bank_open_running(struct pt_bank *bank, const struct pt_event_list *list,
                                      const struct pt_target *target)
{
    PT_TRY(pt_bank_open(bank, list, target));
    bank->paused = true;
    return target->enable_on_exec ? NULL : pt_bank_enable(bank, true);
}

void pt_bank_close(struct pt_bank *bank)
{
    pt_counters_close(bank->counters);
    bank->counters = NULL;
    PT_EACH (cell, &bank->cells)
        cell->state = (cell->state & PT_LOADED) | PT_INCOMPLETE;
}

void pt_bank_deinit(struct pt_bank *bank)
{
    pt_bank_close(bank);
    pt_vec_deinit(&bank->cells);
    pt_vec_deinit(&bank->raw);
    pt_vec_deinit(&bank->raw_states);
}

struct pt_error *pt_bank_enable(struct pt_bank *bank, bool on)
{
    return bank->counters ? pt_counters_enable(bank->counters, on) : NULL;
}

static void update_cell(const struct pt_bank *bank, struct pt_bank_cell *cell,
                        struct pt_reading raw, uint8_t state)
{
    /* The kernel goes on counting, so a later read can make up for this one. */
    bool late = !(state & PT_LOADED) || state & PT_BEHIND;
    if (cell->resuming) {
        /* A read that comes after the pause has ended leaves out the start of this interval. */
        cell->state = PT_LOADED | PT_INCOMPLETE;
        cell->resuming = late;
        cell->base = (struct pt_reading){
            is_gauge(bank->list, cell) ? 0 : cell->reading.value - raw.value,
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
static bool update_cells(struct pt_bank *bank)
{
    bool whole = true;
    pt_counters_read(bank->counters, bank->raw.at, bank->raw_states.at);
    for (size_t i = 0; i < bank->cells.len; i++) {
        struct pt_bank_cell *cell = &bank->cells.at[i];
        update_cell(bank, cell, bank->raw.at[i], bank->raw_states.at[i]);
        whole &= !(cell->state & PT_BEHIND) && !cell->resuming;
    }
    return whole;
}

bool pt_bank_read(struct pt_bank *bank)
{
    bool reads = bank->counters && !bank->paused;
    bool whole = reads ? update_cells(bank) : bank->counters != NULL;
    PT_EACH (cell, &bank->cells) {
        if (!reads)
            cell->state = bank->counters ? PT_LOADED : PT_INCOMPLETE;
        cell->state |= cell->carried;
        cell->carried = 0;
    }
    return whole;
}

static void update_cells_patiently(struct pt_bank *bank)
{
    for (int reads = 1; !update_cells(bank) && reads < MOST_READS_BETWEEN; reads++)
        continue;
}

void pt_bank_read_between(struct pt_bank *bank)
{
    if (!bank->counters || bank->paused)
        return;
    update_cells_patiently(bank);
    PT_EACH (cell, &bank->cells) {
        cell->carried |= cell->state & (PT_SHIFTED | PT_INCOMPLETE);
        cell->carried |= cell->state & PT_BEHIND ? PT_INCOMPLETE : 0;
    }
}

bool pt_bank_is_behind(const struct pt_bank *bank)
{
    PT_EACH (cell, &bank->cells)
        if (cell->state & PT_BEHIND)
            return true;
    return false;
}

void pt_bank_read_again(struct pt_bank *bank)
{
    PT_EACH (cell, &bank->cells)
        cell->carried = cell->state & (PT_SHIFTED | PT_INCOMPLETE);
    pt_bank_read_between(bank);
    PT_EACH (cell, &bank->cells)
        cell->state |= cell->carried;
}

void pt_bank_pause(struct pt_bank *bank, bool paused)
{
    if (!bank->counters || paused == bank->paused)
        return;
    pt_bank_read_between(bank);
    bank->paused = paused;
    PT_EACH (cell, &bank->cells)
        cell->resuming = !paused;
    if (paused)
        return;
    update_cells_patiently(bank);
    PT_EACH (cell, &bank->cells)
        cell->state = PT_LOADED;
}

struct pt_error *pt_bank_describe(struct pt_bank *bank, struct pt_board *board, uint32_t place)
{
    PT_EACH (cell, &bank->cells)
        PT_TRY(pt_board_add_series(board, cell->instance, place, &cell->series));
    pt_bank_publish(bank, board);
    return NULL;
}

void pt_bank_publish(const struct pt_bank *bank, struct pt_board *board)
{
    PT_EACH (cell, &bank->cells)
        pt_board_set(board, cell->series, cell->reading, cell->state);
}
