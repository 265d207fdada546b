#include "format/tape/assemble.h"

static bool never_changes(const struct pt_column *column)
{
    return pt_plan_is_constant(&column->plan) && !column->plan.constant;
}

void pt_assemble_bases(struct pt_lanes_view bundle, struct pt_row_view to)
{
    const struct pt_column *columns = bundle.columns;
    for (size_t lane = 0; lane < columns->lanes; lane++) {
        to.states[bundle.series[lane]] = columns[PT_FIELD_STATE].bases[lane] & PT_STATE_MASK;
        to.readings[bundle.series[lane]] = (struct pt_reading){
            columns[PT_FIELD_VALUE].bases[lane], columns[PT_FIELD_ENABLED].bases[lane],
            columns[PT_FIELD_RUNNING].bases[lane]};
    }
}

void pt_assemble_row(struct pt_lanes_view bundle, size_t row, struct pt_row_view above,
                     struct pt_row_view to)
{
    const struct pt_column *columns = bundle.columns;
    const size_t lanes = columns->lanes, at = row * lanes;
    const uint64_t *values = columns[PT_FIELD_VALUE].x + at,
                   *enabled = columns[PT_FIELD_ENABLED].x + at,
                   *running = columns[PT_FIELD_RUNNING].x + at,
                   *states = columns[PT_FIELD_STATE].x + at;
    for (size_t lane = 0; lane < lanes; lane++) {
        struct pt_reading from = above.readings[bundle.series[lane]];
        to.readings[bundle.series[lane]] = (struct pt_reading){
            from.value + values[lane], from.enabled + enabled[lane], from.running + running[lane]};
    }
    if (never_changes(&columns[PT_FIELD_STATE]))
        return;
    for (size_t lane = 0; lane < lanes; lane++)
        to.states[bundle.series[lane]] =
            (above.states[bundle.series[lane]] + states[lane]) & PT_STATE_MASK;
}

bool pt_assemble_is_plain(struct pt_lanes_view bundle)
{
    const struct pt_column *columns = bundle.columns;
    uint64_t odd = !never_changes(&columns[PT_FIELD_STATE]);
    for (size_t lane = 0; lane < columns->lanes; lane++) {
        odd |= columns[PT_FIELD_STATE].bases[lane] ^ PT_LOADED;
        /* Higher up, a small delta could be a counter that wraps round, and so goes backwards. */
        for (int field = PT_FIELD_ENABLED; field < PT_FIELDS; field++)
            odd |= columns[field].bases[lane] >> 63;
    }
    return !odd;
}

bool pt_assemble_subtotals(struct pt_lanes_view bundle, size_t rows,
                           const struct pt_grouping *grouping, struct pt_subtotal *subtotals)
{
    const struct pt_column *columns = bundle.columns;
    const size_t lanes = columns->lanes, stride = grouping->count;
    for (size_t lane = 0; lane < lanes; lane++) {
        uint32_t group = grouping->groups[bundle.series[lane]];
        const uint64_t *values = columns[PT_FIELD_VALUE].x + lane,
                       *enabled = columns[PT_FIELD_ENABLED].x + lane,
                       *running = columns[PT_FIELD_RUNNING].x + lane;
        for (size_t row = 0, i = 0; row < rows && group != PT_NONE; row++, i += lanes)
            if (!pt_subtotal_add(&subtotals[row * stride + group],
                                 (struct pt_reading){values[i], enabled[i], running[i]}))
                return false;
    }
    return true;
}
