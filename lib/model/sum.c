#include "lib/model/sum.h"

#include <math.h>

static enum pt_status status_of(uint32_t flags)
{
    if (flags & (PT_SUM_MISSING | PT_SUM_MISPLACED | PT_SUM_OWED | PT_SUM_LEVEL_UNREAD))
        return flags & PT_SUM_COUNTED ? PT_PARTIAL : PT_NOT_COUNTED;
    if (flags & PT_SUM_SCALED)
        return PT_SCALED;
    return flags & PT_SUM_COUNTED ? PT_MEASURED : PT_IDLE;
}

static double real(pt_u128 number)
{
    return number >> 63 ? (double)number : (double)(int64_t)number;
}

void pt_sum_cell(const struct pt_sum *sum, const struct pt_event *event,
                 const struct pt_schema *schema, struct pt_cell *cell)
{
    /* There can be millions of these, and copying is quicker than clearing. */
    static const struct pt_cell blanks[] = {{0}, PT_CELL_FIELDS(PT_MEASURED)};
    *cell = blanks[sum->flags != 0];
    if (!sum->flags)
        return;
    bool printed = event->flags & PT_EVENT_PRINTED;
    cell->status = status_of(sum->flags);
    cell->exact = event->scale == 0 || event->scale == 1;
    cell->decimals = (uint8_t)event->decimals;
    cell->count = sum->count;
    cell->value = pt_event_value(event, sum->count);
    cell->has_raw = !printed && sum->loads;
    cell->has_running =
        printed ? sum->running && !(sum->flags & PT_SUM_RUNNING_DERIVED) : cell->has_raw;
    cell->raw = sum->raw;
    cell->enabled = sum->enabled;
    cell->running = sum->running;
    if (cell->status == PT_NOT_COUNTED)
        cell->coverage = 0;
    else if (printed && sum->loads)
        cell->coverage = fmax(0, 1 - real(sum->enabled) / (double)sum->loads / PT_PRINTED_WHOLE);
    else if (sum->running < sum->enabled && !(event->flags & PT_EVENT_NEVER_SCALE))
        cell->coverage = real(sum->running) / real(sum->enabled);
    if (cell->has_raw)
        cell->able_ns = real(event->flags & PT_EVENT_NEVER_SCALE ? sum->running : sum->enabled);
    else if (sum->running && cell->coverage > 0)
        cell->able_ns = real(sum->running) / cell->coverage;
    if (sum->flags & PT_SUM_CORE_TIME_HIDDEN)
        pt_cell_explain(cell, PT_CAUSE_CORE_TIME_HIDDEN);

    if (schema->flags & PT_SCHEMA_MEAN) {
        cell->runs = schema->mean_runs;
        /* The spread of a sum does not follow from the spreads of its parts. */
        if (sum->series == 1 && sum->spread >= 0 && sum->spread < 1e100)
            cell->stderr_of_mean = fabs(sum->spread * cell->value);
        if (cell->stderr_of_mean >= 0 && cell->runs)
            cell->stddev = cell->stderr_of_mean * sqrt(cell->runs);
    }
}

void pt_cell_add(struct pt_cell *sum, const struct pt_cell *part)
{
    if (!sum->present) {
        *sum = *part;
        return;
    }
    bool had = pt_cell_has_value(sum), has = pt_cell_has_value(part);
    if (!had || !has) {
        uint32_t incident = sum->incident ? sum->incident : part->incident;
        if (has)
            *sum = *part;
        sum->status = had || has ? PT_PARTIAL : PT_MIN(sum->status, part->status);
        pt_cell_explain(sum, incident);
        return;
    }
    enum pt_status weaker = PT_MAX(sum->status, part->status);
    sum->status = weaker == PT_IDLE ? PT_MIN(sum->status, part->status) : weaker;
    pt_cell_explain(sum, part->incident);
    sum->exact &= part->exact && sum->decimals == part->decimals &&
                  !__builtin_add_overflow(sum->count, part->count, &sum->count);
    sum->level_ended &= part->level_ended;
    sum->has_raw &= part->has_raw;
    sum->has_running &= part->has_running;
    sum->value += part->value;
    sum->range = (struct pt_level_range){
        sum->range.low + part->range.low, sum->range.mean + part->range.mean,
        sum->range.high + part->range.high, fmin(sum->range.weight, part->range.weight)};
    sum->raw += part->raw;
    sum->enabled += part->enabled;
    sum->running += part->running;
    sum->coverage = sum->has_raw && sum->running < sum->enabled && sum->status != PT_MEASURED
                        ? (double)sum->running / (double)sum->enabled
                        : fmin(sum->coverage, part->coverage);
    sum->able_ns = sum->able_ns < 0 || part->able_ns < 0 ? -1 : sum->able_ns + part->able_ns;
    sum->runs = 0;
    sum->stddev = sum->stderr_of_mean = -1;
}
