#include "lib/replay/window_sums.h"

#include "lib/replay/context_sums.h"

/* What late and lost counts make of a series' stretch. */
static uint32_t doubts(const struct pt_sum *sum, const struct pt_deltas *deltas, size_t i,
                       int32_t pid)
{
    uint8_t marks = deltas->marks.at[i];
    if (marks & PT_INCOMPLETE)
        return pid > 0 ? PT_SUM_MISPLACED : PT_SUM_MISSING;
    bool began_behind = marks & PT_BEHIND, ends_behind = deltas->states.at[i] & PT_BEHIND;
    if (began_behind && sum->flags & PT_SUM_WAS_OWED)
        return ends_behind ? PT_SUM_OWED : 0;
    if (!(marks & (PT_LOADED | PT_SHIFTED)))
        return 0;
    if (began_behind)
        return marks & PT_SHIFTED ? PT_SUM_MISPLACED : PT_SUM_BEGAN_BEHIND;
    return marks & PT_SHIFTED && ends_behind ? PT_SUM_OWED : 0;
}

/* A stretch that is only a gap leaves the levels as they were last known. */
static void begin_stretch(struct pt_window_sums *window, bool counted)
{
    uint32_t unread = counted ? PT_SUM_LEVEL_UNREAD : 0;
    PT_EACH (sum, &window->slots) {
        uint32_t flags = sum->flags;
        sum->flags &= ~(PT_SUM_OWED | PT_SUM_WAS_OWED | unread);
        sum->level_interval = 0;
        if (flags & PT_SUM_OWED)
            sum->flags |= window->joins && !(flags & PT_SUM_BEGAN_BEHIND) ? PT_SUM_WAS_OWED
                                                                          : PT_SUM_MISPLACED;
    }
}

/* What a gauge's series adds. A level is that of the last interval in which any series was read. */
static uint64_t level_to_add(struct pt_sum *sum, uint64_t level, uint64_t interval)
{
    if (interval > sum->level_interval) {
        sum->count = sum->raw = 0;
        sum->level_interval = interval;
    }
    return interval == sum->level_interval ? level : 0;
}

static void add_series(struct pt_sum *sum, const struct pt_deltas *deltas,
                       const struct pt_schema *schema, size_t i, bool no_scale)
{
    const struct pt_series *series = &schema->series.at[i];
    uint8_t marks = deltas->marks.at[i];
    int32_t pid = schema->places.at[series->place].pid;
    if (!pid && marks & PT_LOADED)
        sum->flags |= PT_SUM_HAS_REMAINDER;
    sum->flags |= doubts(sum, deltas, i, pid) | (marks & PT_ROUNDED ? PT_SUM_SCALED : 0) |
                  (marks & PT_RUNNING_DERIVED ? PT_SUM_RUNNING_DERIVED : 0) |
                  (marks & PT_CORE_TIME_HIDDEN ? PT_SUM_CORE_TIME_HIDDEN : 0);
    struct pt_level level = deltas->levels.at[i];
    if (level.existed == deltas->intervals &&
        level.existed > PT_MAX(level.read, deltas->window_after))
        sum->flags |= PT_SUM_LEVEL_UNREAD;
    if (!deltas->loads.at[i])
        return;
    uint32_t flags = schema->events.at[series->event].flags;
    struct pt_reading delta = deltas->sums.at[i];
    if (flags & PT_EVENT_GAUGE)
        delta.value = level_to_add(sum, delta.value, level.read);
    pt_sum_add(sum, delta, flags, no_scale);
    sum->loads += deltas->loads.at[i];
    sum->spread = series->spread;
    sum->series++;
}

struct pt_error *pt_window_sums_add_subtotals(struct pt_window_sums *window,
                                              const struct pt_subtotal *subtotals, size_t count)
{
    PT_TRY(pt_vec_resize(&window->slots, count));
    for (size_t i = 0; i < count; i++) {
        const struct pt_subtotal *part = &subtotals[i];
        struct pt_sum *sum = &window->slots.at[i];
        uint32_t flags = part->flags;
        if (part->running)
            flags |= PT_SUM_COUNTED | (part->running < part->enabled ? PT_SUM_SCALED : 0);
        if (!flags)
            continue;
        sum->raw += part->raw;
        sum->enabled += part->enabled;
        sum->running += part->running;
        sum->loads++;
        sum->series++;
        sum->spread = -1;
        pt_sum_count(sum, part->count, flags);
    }
    return NULL;
}

struct pt_error *pt_window_sums_add(struct pt_window_sums *window, const struct pt_deltas *deltas,
                                    const struct pt_layout *layout, const struct pt_schema *schema,
                                    bool no_scale)
{
    begin_stretch(window, deltas->intervals > deltas->window_after);
    PT_TRY(pt_vec_resize(&window->slots, layout->slots.len));
    window->subtotals.len = 0;
    PT_TRY(pt_vec_resize(&window->subtotals, layout->slots.len));
    const uint32_t *plain = layout->plain_slot_of_series.at, *slots = layout->slot_of_series.at;
    const struct pt_reading *sums = deltas->sums.at;
    const uint8_t *marks = deltas->marks.at;
    struct pt_subtotal *subtotals = window->subtotals.at;
    for (size_t i = 0, count = layout->slot_of_series.len; i < count; i++) {
        if (plain[i] != PT_NONE && marks[i] == PT_LOADED &&
            pt_subtotal_add(&subtotals[plain[i]], sums[i]))
            continue;
        if (slots[i] != PT_NONE)
            add_series(&window->slots.at[slots[i]], deltas, schema, i, no_scale);
    }
    return pt_window_sums_add_subtotals(window, subtotals, layout->slots.len);
}

struct pt_error *pt_window_sums_add_levels(struct pt_window_sums *window,
                                           const struct pt_layout *layout,
                                           const struct pt_snapshot *snapshot, uint64_t counted_ns)
{
    PT_TRY(pt_vec_resize(&window->levels, layout->slots.len));
    PT_EACH (series, &layout->level_series) {
        struct pt_level_sum *level = &window->levels.at[layout->slot_of_series.at[*series]];
        uint8_t state = *series < snapshot->count ? snapshot->states[*series] : 0;
        if (state & PT_LOADED)
            pt_level_sum_add(level, pt_context_value(snapshot->readings[*series].value, 0));
        level->lacks |= state && !(state & PT_LOADED);
    }
    PT_EACH (slot, &layout->level_slots) {
        struct pt_level_sum *level = &window->levels.at[*slot];
        /* A sum that lacks a series is no low, and a thread has no level before it is born. */
        level->has_parts &= !level->lacks;
        pt_level_sum_end_interval(level, level->has_parts ? counted_ns : 0);
    }
    return NULL;
}

void pt_window_sums_add_gap(struct pt_window_sums *window)
{
    PT_EACH (sum, &window->slots)
        if (sum->flags)
            sum->flags |= PT_SUM_MISSING;
}

/*
 * Whether the scope has its rows even when none of its series existed. Threads come and go; over
 * time so do CPUs and cgroups, which a schema can name long before they appear.
 */
static bool is_lasting(const struct pt_layout_scope *scope, const struct pt_query *query)
{
    if (pt_query_over_time(query))
        return query->scope == PT_SCOPE_ALL || query->scope == PT_SCOPE_HOST;
    return scope->place.tid < 0 && !*scope->place.thread;
}

void pt_window_sums_note_counts(const struct pt_window_sums *window, const struct pt_layout *layout,
                                struct pt_catalog *catalog)
{
    bool unsure = false;
    PT_EACH (event, &catalog->of_run) {
        struct pt_listing *listing = &catalog->listings.at[*event];
        unsure |= listing->zero == PT_ZERO_IS_PASSING && !listing->has_counted;
        listing->level_interval = 0;
    }
    PT_EACH (slot, &layout->level_slots) {
        uint64_t *last = &catalog->listings.at[layout->slots.at[*slot].event].level_interval;
        if (*slot < window->slots.len)
            *last = PT_MAX(*last, window->slots.at[*slot].level_interval);
    }
    for (size_t i = 0; unsure && i < window->slots.len; i++)
        catalog->listings.at[layout->slots.at[i].event].has_counted |=
            window->slots.at[i].count > 0;
    PT_EACH (total, &catalog->totals.list)
        for (size_t type = 0; total->event != PT_NONE && type < catalog->totals.types.list.len;
             type++)
            if (total->parts[type] != PT_NONE)
                catalog->listings.at[total->event].has_counted |=
                    catalog->listings.at[total->parts[type]].has_counted;
}

static bool is_false_zero(const struct pt_catalog *catalog, uint32_t event,
                          const struct pt_frame *frame, const struct pt_cell *cells)
{
    const struct pt_listing *listing = &catalog->listings.at[event];
    return cells[event].present && !cells[event].count &&
           pt_zero_is_false(&cells[event], listing->zero, listing->has_counted, frame->whole_run);
}

static void reject_zeros(const struct pt_catalog *catalog, struct pt_cell *cells)
{
    PT_EACH (event, &catalog->of_run) {
        if (catalog->events.at[*event].flags & PT_EVENT_TOTAL)
            cells[*event].present = false;
        else if (cells[*event].present)
            pt_zero_reject(&cells[*event], catalog->listings.at[*event].zero);
    }
    pt_core_totals_fill(&catalog->totals, catalog->events.at, cells);
}

/* The events that the scope has no counts of, and their totals over the types of core. */
static void add_not_counted(const struct pt_layout *layout, const struct pt_layout_scope *scope,
                            const struct pt_catalog *catalog, uint32_t incident,
                            struct pt_cell *cells)
{
    struct pt_cell nothing = PT_CELL(PT_NOT_COUNTED);
    pt_cell_explain(&nothing, incident);
    for (uint32_t i = scope->first_slot; i != PT_NONE; i = layout->slots.at[i].next)
        if (!cells[layout->slots.at[i].event].present)
            cells[layout->slots.at[i].event] = nothing;
    PT_EACH (total, &catalog->totals.list)
        for (size_t type = 0; total->event != PT_NONE && type < PT_COUNT(total->parts); type++)
            if (!cells[total->event].present && total->parts[type] != PT_NONE &&
                cells[total->parts[type]].present)
                cells[total->event] = nothing;
}

/*
 * It does not matter to a sum over all tasks that some counts are in the remainder, or came late.
 * Where only the run's last snapshot has a remainder, that holds only for the whole run.
 */
static struct pt_sum settle(struct pt_sum sum, const struct pt_query *query,
                            const struct pt_frame *frame)
{
    bool all_tasks = query->scope == PT_SCOPE_ALL || query->scope == PT_SCOPE_HOST ||
                     query->scope == PT_SCOPE_CGROUP;
    bool adds_up = frame->schema->flags & PT_SCHEMA_TASKS_ADD_UP || frame->whole_run;
    if (all_tasks && adds_up && !frame->has_gap && sum.flags & PT_SUM_HAS_REMAINDER)
        sum.flags &= ~(uint32_t)(PT_SUM_MISPLACED | PT_SUM_OWED);
    return sum;
}

bool pt_window_sums_cells(const struct pt_window_sums *window, const struct pt_layout *layout,
                          const struct pt_layout_scope *scope, const struct pt_catalog *catalog,
                          const struct pt_frame *frame, struct pt_cell *cells)
{
    bool lasting = is_lasting(scope, catalog->query), any = lasting;
    bool some_absent = false, false_zero = false;
    for (uint32_t i = scope->first_slot; i != PT_NONE; i = layout->slots.at[i].next) {
        uint32_t event = layout->slots.at[i].event;
        if (i >= window->slots.len || !window->slots.at[i].flags) {
            some_absent = true;
            continue;
        }
        const struct pt_sum sum = settle(window->slots.at[i], catalog->query, frame);
        const struct pt_event *what = &catalog->events.at[event];
        if (pt_event_is_in_context_table(what->flags))
            cells[event] = pt_context_cell(&sum, what);
        else
            pt_sum_cell(&sum, what, frame->schema, &cells[event]);
        if (i < window->levels.len && layout->slots.at[i].is_level &&
            !(what->flags & PT_EVENT_THINNED))
            cells[event].range = pt_level_sum_range(&window->levels.at[i], what);
        bool unread = window->slots.at[i].flags & (PT_SUM_OWED | PT_SUM_LEVEL_UNREAD);
        if (what->flags & PT_EVENT_OF_PROCESS && !frame->has_gap)
            pt_cell_explain(&cells[event],
                            unread ? PT_CAUSE_CONTEXT_UNREAD : PT_CAUSE_CONTEXT_LOST);
        pt_cell_explain(&cells[event], window->incident);
        cells[event].level_ended =
            sum.level_interval < catalog->listings.at[event].level_interval &&
            !(sum.flags & PT_SUM_LEVEL_UNREAD);
        false_zero |= is_false_zero(catalog, event, frame, cells);
        any = true;
    }
    pt_core_totals_fill(&catalog->totals, catalog->events.at, cells);
    PT_EACH (total, &catalog->totals.list)
        false_zero |= total->event != PT_NONE && is_false_zero(catalog, total->event, frame, cells);
    if (false_zero)
        reject_zeros(catalog, cells);
    if (lasting && some_absent)
        add_not_counted(layout, scope, catalog, window->incident, cells);
    for (size_t i = 0; i < catalog->of_run.len && any && !scope->stray; i++) {
        uint32_t event = catalog->of_run.at[i];
        if (catalog->events.at[event].flags & PT_EVENT_NOT_SUPPORTED && !cells[event].present)
            cells[event] = PT_CELL(PT_NOT_SUPPORTED);
    }
    return any;
}
