#include "lib/replay/sheet.h"

struct pt_error *pt_sheet_add(struct pt_sheet *sheet, const struct pt_deltas *deltas,
                              const struct pt_layout *layout, const struct pt_schema *schema,
                              bool no_scale)
{
    PT_TRY(pt_vec_resize(&sheet->sums, layout->slots.len));
    for (size_t i = 0; i < layout->slot_of_series.len; i++) {
        uint32_t slot = layout->slot_of_series.at[i];
        if (slot == PT_NONE)
            continue;
        struct pt_sum *sum = &sheet->sums.at[slot];
        const struct pt_series *series = &schema->series.at[i];
        if (pt_deltas_inexact(deltas, i))
            sum->flags |= PT_SUM_MISSING;
        if (!deltas->loads.at[i])
            continue;
        pt_sum_add(sum, deltas->sums.at[i], schema->events.at[series->event].flags, no_scale);
        sum->loads += deltas->loads.at[i];
        sum->series++;
        sum->spread = series->spread;
    }
    return NULL;
}

bool pt_sheet_cells(const struct pt_sheet *sheet, const struct pt_layout *layout,
                    const struct pt_layout_scope *scope, const struct pt_catalog *catalog,
                    const struct pt_schema *schema, struct pt_cell *cells)
{
    /* Only threads come and go: any other scope has its rows even when nothing was read. */
    bool lasting = scope->place.tid < 0 && !*scope->place.thread, any = lasting;
    for (uint32_t i = scope->first_slot; i != PT_NONE; i = layout->slots.at[i].next) {
        uint32_t event = layout->slots.at[i].event;
        if (i < sheet->sums.len && sheet->sums.at[i].flags)
            cells[event] = pt_sum_cell(&sheet->sums.at[i], &catalog->events.at[event], schema);
        else if (lasting)
            cells[event] = PT_CELL(PT_NOT_COUNTED);
        any |= cells[event].present;
    }
    for (size_t i = 0; i < catalog->events.len && any && !scope->stray; i++)
        if (catalog->events.at[i].flags & PT_EVENT_NOT_SUPPORTED &&
            catalog->listings.at[i].in_run && !cells[i].present)
            cells[i] = PT_CELL(PT_NOT_SUPPORTED);
    return any;
}
