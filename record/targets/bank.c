#include "record/targets/bank.h"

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
        if (list->events.at[pt_counters_event(counters, i)].event.flags & PT_EVENT_GAUGE)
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
    if (error)
        pt_counters_close(counters);
    else
        bank->counters = counters;
    return error;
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

bool pt_bank_read(struct pt_bank *bank)
{
    if (!bank->counters) {
        PT_EACH (cell, &bank->cells)
            cell->state = PT_INCOMPLETE;
        return false;
    }
    bool whole = true;
    pt_counters_read(bank->counters, bank->raw.at, bank->raw_states.at);
    for (size_t i = 0; i < bank->cells.len; i++) {
        struct pt_bank_cell *cell = &bank->cells.at[i];
        if (!(bank->raw_states.at[i] & PT_LOADED)) {
            /* The kernel goes on counting, so a later read can make up for this one. */
            cell->state = PT_LATE;
            whole = false;
            continue;
        }
        struct pt_reading raw = bank->raw.at[i], base = cell->base;
        cell->reading = (struct pt_reading){base.value + raw.value, base.enabled + raw.enabled,
                                            base.running + raw.running};
        cell->state = bank->raw_states.at[i] | (cell->state & PT_BEHIND ? PT_SHIFTED : 0);
        whole &= !(cell->state & PT_BEHIND);
    }
    return whole;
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
