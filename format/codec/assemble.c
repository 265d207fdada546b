#include "format/codec/assemble.h"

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
    if (pt_plan_is_zero(&columns[PT_FIELD_STATE].plan))
        return;
    for (size_t lane = 0; lane < lanes; lane++)
        to.states[bundle.series[lane]] =
            (above.states[bundle.series[lane]] + states[lane]) & PT_STATE_MASK;
}

void pt_assemble_growth(struct pt_lanes_view bundle, size_t rows, struct pt_reading *readings)
{
    const size_t lanes = bundle.columns->lanes;
    uint64_t sums[PT_FIELDS][PT_MOST_LANES];
    for (int field = PT_FIELD_ENABLED; field < PT_FIELDS; field++) {
        const uint64_t *x = bundle.columns[field].x;
        memset(sums[field], 0, lanes * sizeof *x);
        for (size_t row = 0; row < rows; row++, x += lanes) {
#pragma omp simd
            for (size_t lane = 0; lane < lanes; lane++)
                sums[field][lane] += x[lane];
        }
    }
    for (size_t lane = 0; lane < lanes; lane++) {
        struct pt_reading *reading = &readings[bundle.series[lane]];
        reading->value += sums[PT_FIELD_VALUE][lane];
        reading->enabled += sums[PT_FIELD_ENABLED][lane];
        reading->running += sums[PT_FIELD_RUNNING][lane];
    }
}

bool pt_assemble_is_plain(struct pt_lanes_view bundle)
{
    const struct pt_column *columns = bundle.columns;
    uint64_t odd = !pt_plan_is_zero(&columns[PT_FIELD_STATE].plan);
    for (size_t lane = 0; lane < columns->lanes; lane++) {
        odd |= columns[PT_FIELD_STATE].bases[lane] ^ PT_LOADED;
        /* Higher up, a small delta could be a counter that wraps round, and so goes backwards. */
        for (int field = PT_FIELD_ENABLED; field < PT_FIELDS; field++)
            odd |= columns[field].bases[lane] >> 63;
    }
    return !odd;
}

/* Adds one row of the chosen lanes. */
static bool add_lanes(const struct pt_column *columns, size_t at, const uint8_t *lanes,
                      size_t count, struct pt_subtotal *subtotal)
{
    const uint64_t *values = columns[PT_FIELD_VALUE].x + at,
                   *enabled = columns[PT_FIELD_ENABLED].x + at,
                   *running = columns[PT_FIELD_RUNNING].x + at;
    uint64_t raw_sum = 0, enabled_sum = 0, running_sum = 0, count_sum = 0, sizes = 0;
    for (size_t i = 0; i < count; i++) {
        struct pt_reading delta = {values[lanes[i]], enabled[lanes[i]], running[lanes[i]]};
        uint64_t product;
        /* pt_subtotal_add, with the commonest case kept in registers. */
        if (__builtin_expect(delta.running - 1 >= delta.enabled ||
                                 __builtin_mul_overflow(delta.value, delta.enabled, &product),
                             0)) {
            if (!pt_subtotal_add(subtotal, delta))
                return false;
            continue;
        }
        uint64_t scaled = product / delta.running;
        raw_sum += delta.value;
        enabled_sum += delta.enabled;
        running_sum += delta.running;
        count_sum += scaled;
        sizes |= scaled | delta.enabled;
    }
    subtotal->raw += raw_sum;
    subtotal->enabled += enabled_sum;
    subtotal->running += running_sum;
    subtotal->count += count_sum;
    return !(sizes >> PT_SMALL_BITS);
}

bool pt_assemble_subtotals(struct pt_lanes_view bundle, size_t rows,
                           const struct pt_grouping *grouping, struct pt_subtotal *subtotals)
{
    const size_t width = bundle.columns->lanes;
    for (uint64_t left = ~0ULL >> (64 - width); left;) {
        uint32_t group = grouping->groups[bundle.series[__builtin_ctzll(left)]];
        uint8_t lanes[PT_MOST_LANES];
        size_t count = 0;
        for (size_t lane = 0; lane < width; lane++) {
            if (grouping->groups[bundle.series[lane]] == group) {
                lanes[count++] = (uint8_t)lane;
                left &= ~(1ULL << lane);
            }
        }
        for (size_t row = 0; row < rows && group != PT_NONE; row++)
            if (!add_lanes(bundle.columns, row * width, lanes, count,
                           &subtotals[row * grouping->count + group]))
                return false;
    }
    return true;
}
