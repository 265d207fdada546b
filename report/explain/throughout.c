#include "report/explain/throughout.h"

#include <string.h>

/* If a series has most of its total in a quarter of the time, that is a burst, and no condition. */
static bool held_throughout(const struct explain_timeline *timeline,
                            const struct condition *condition)
{
    PT_EACH (row, &timeline->context.rows) {
        if (strcmp(row->name, condition->name) != 0)
            continue;
        double seconds = 0, low_seconds = 0;
        PT_EACH (point, &row->points) {
            seconds += point->seconds;
            low_seconds += pt_point_mean(*point) < condition->value / 4 ? point->seconds : 0;
        }
        return low_seconds <= seconds / 3;
    }
    return true;
}

static struct pt_error *add_condition(const struct conditions *conditions, const char *host,
                                      const struct condition *condition,
                                      struct explain_result *result, explain_rows *rows)
{
    struct explain_row row = {.shape = EXPLAIN_CONDITION,
                              .timeline = PT_NONE,
                              .scope = condition->scope,
                              .name = condition->name,
                              .unit = condition->unit,
                              .id = {PT_NONE, PT_NONE},
                              .known = known_series("", true),
                              .usual = __builtin_nan(""),
                              .value = condition->value,
                              .importance = 0.5 + condition->severity,
                              .matters = true,
                              .text = condition->text,
                              .advice = condition->advice};
    size_t timelines = 0, held = 0;
    PT_EACH (timeline, &result->timelines) {
        if (strcmp(timeline->host ? timeline->host : "", host) != 0 && result->timelines.len > 1)
            continue;
        held += held_throughout(timeline, condition);
        row.timeline = timelines++ || !timeline->span.end_ns
                           ? PT_NONE
                           : (uint32_t)(timeline - result->timelines.at);
        row.span = timeline->span;
    }
    if (2 * held < timelines)
        return NULL;
    if (conditions->hosts.len > 1)
        row.scope = host;
    PT_TRY(pt_arena_keep(&result->arena, &row.scope));
    PT_TRY(pt_arena_keep(&result->arena, &row.name));
    PT_TRY(pt_arena_keep(&result->arena, &row.text));
    return pt_vec_push(rows, row);
}

struct pt_error *throughout_find(const struct conditions *conditions, struct explain_result *result,
                                 explain_rows *rows)
{
    PT_EACH (host, &conditions->hosts)
        for (size_t i = 0; i < CONDITIONS; i++)
            if (host->list[i].holds)
                PT_TRY(add_condition(conditions, host->host, &host->list[i], result, rows));
    return NULL;
}
