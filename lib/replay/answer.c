#include "lib/replay/answer.h"

#include "lib/base/parse.h"
#include "lib/model/facts.h"

#include <math.h>
#include <string.h>

struct pt_error *pt_answer_grow(struct pt_answer *answer)
{
    const struct pt_schema *schema = answer->input->schema;
    uint64_t revision = answer->catalog.revision;
    PT_TRY(pt_catalog_grow(&answer->catalog, schema));
    answer->stale_rows |= revision != answer->catalog.revision;
    return pt_layout_grow(&answer->layout, &answer->query, &answer->catalog, schema);
}

/* Looks for an incident in the window's time from `start_ns` on, unless it has one. */
static struct pt_error *find_incident(struct pt_answer *answer, struct pt_window_sums *window,
                                      uint64_t start_ns)
{
    if (window->incident || (!window->open && answer->query.from_ns))
        return NULL;
    return pt_incident_index_find(&answer->input->incidents, answer->input->schema, start_ns,
                                  window->end_ns, &window->incident);
}

static struct pt_error *fold(struct pt_answer *answer)
{
    if (!answer->pending)
        return NULL;
    answer->pending = false;
    struct pt_window_sums *window = &answer->windows.at[answer->current];
    PT_TRY(pt_shared_deltas_catch_up(answer->shared));
    PT_TRY(pt_window_sums_add(window, &answer->shared->deltas, &answer->layout,
                              answer->input->schema, answer->query.no_scale));
    answer->shared->folded = true;
    /* A phase's own stretches come before the other phases' that lie between them. */
    return answer->query.per_phase ? find_incident(answer, window, window->stretch_ns) : NULL;
}

static struct pt_frame frame_of(const struct pt_answer *answer, const struct pt_window_sums *window)
{
    const struct pt_query *query = &answer->query;
    const struct pt_schema *schema = answer->input->schema;
    struct pt_frame frame = {
        .run = answer->input->timeline.run,
        .runs = 1,
        .phase = window->phase,
        .case_name = pt_fact(schema, PT_FACT_CASE),
        .has_time = window->open && !(schema->flags & PT_SCHEMA_NO_TIME),
        .whole_run = !pt_query_over_time(query) && !query->per_phase && !query->from_ns &&
                     !query->until_ns && !answer->input->run.headless &&
                     !pt_fact(schema, PT_FACT_CUT),
        .unfinished = answer->input->run.unfinished,
        /* Marks made during a gap are lost, so in totals its time may belong to any phase. */
        .has_gap = pt_query_over_time(query) ? answer->gap_ns < window->end_ns
                                             : answer->input->run.has_gap,
        .incident = window->incident,
        .on_clock = answer->input->run.on_clock && pt_can_be_on_clock(schema),
        .host = pt_fact(schema, PT_FACT_HOSTNAME),
        .epoch_ns = schema->flags & PT_SCHEMA_MEAN ? 0 : schema->epoch_ns,
        .start_ns = window->start_ns,
        .end_ns = window->end_ns,
        .duration_ns = window->duration_ns,
        .intervals = window->intervals,
        .duration_stddev_ns = -1,
        .schema = schema,
        .ids = answer->input->ids,
    };
    uint64_t ppm;
    if (schema->flags & PT_SCHEMA_MEAN) {
        frame.run = query->per_run || answer->runs ? frame.run : 0;
        if (schema->mean_runs && pt_fact_number(schema, PT_FACT_ELAPSED_SPREAD, &ppm))
            frame.duration_stddev_ns =
                (double)frame.duration_ns * (double)ppm / 1e6 * sqrt(schema->mean_runs);
    }
    return frame;
}

/* There can be millions. An assignment would be a string instruction, which is slow to start. */
static __attribute__((noinline)) void copy_frame(struct pt_frame *to, const struct pt_frame *from)
{
    memmove(to, from, sizeof *to);
}

static struct pt_error *send_frame(void *context, struct pt_frame *frame)
{
    struct pt_answer *answer = context;
    if (!pt_finisher_keep_shown(&answer->finisher, frame))
        return NULL;
    if (answer->stale_rows)
        PT_TRY(pt_frame_rows_list(&answer->rows, frame, &answer->catalog, answer->runs != NULL));
    answer->stale_rows = false;
    frame->rows.at = answer->rows.list.at;
    frame->rows.len = answer->rows.list.len;
    return answer->out.put(answer->out.context, frame);
}

/* The scopes of a window that is complete. */
struct window_scopes {
    struct pt_answer *answer;
    const struct pt_window_sums *window;
    struct pt_frame frame; /* what they have in common */
};

static const struct pt_layout_scope *scope_at(const struct pt_answer *answer, uint32_t index)
{
    return &answer->layout.scopes.at[answer->layout.order.at[index]];
}

static struct pt_error *load_scope(void *context, uint32_t index, struct pt_frame *frame,
                                   bool *exists)
{
    const struct window_scopes *scopes = context;
    struct pt_answer *answer = scopes->answer;
    const struct pt_layout_scope *scope = scope_at(answer, index);
    copy_frame(frame, &scopes->frame);
    PT_TRY(pt_finisher_prepare(&answer->finisher, frame));
    *exists = pt_window_sums_cells(scopes->window, &answer->layout, scope, &answer->catalog, frame,
                                   answer->finisher.event_cells.at);
    frame->scope = scope->label;
    frame->place = scope->place;
    frame->unplaced = scope->stray;
    if (*exists)
        pt_finisher_evaluate(&answer->finisher, frame);
    return NULL;
}

static struct pt_error *load_others(void *context, const uint32_t *indices, size_t count,
                                    struct pt_frame *frame)
{
    const struct window_scopes *scopes = context;
    struct pt_answer *answer = scopes->answer;
    *frame = scopes->frame;
    pt_frame_name_others(frame);
    PT_TRY(pt_finisher_prepare(&answer->finisher, frame));
    PT_TRY(pt_vec_resize(&answer->scope_cells, frame->event_count));
    struct pt_cell *cells = answer->scope_cells.at;
    for (size_t i = 0; i < count; i++) {
        const struct pt_layout_scope *scope = scope_at(answer, indices[i]);
        frame->place.cpu_count += scope->place.cpu_count;
        pt_window_sums_cells(scopes->window, &answer->layout, scope, &answer->catalog, frame,
                             cells);
        PT_EACH (event, &frame->used_events) {
            pt_cell_add_scope(&answer->finisher.event_cells.at[*event], &cells[*event]);
            cells[*event].present = false;
        }
    }
    pt_finisher_evaluate(&answer->finisher, frame);
    return NULL;
}

static struct pt_error *hold_scopes(struct pt_answer *answer, const struct pt_scope_list *list)
{
    struct pt_frame frame;
    if (pt_query_ranks(&answer->query)) {
        PT_TRY(load_others(list->context, NULL, 0, &frame));
        PT_TRY(pt_runs_add(answer->runs, &frame, &answer->log));
    }
    for (uint32_t i = 0; i < list->count; i++) {
        bool exists;
        PT_TRY(load_scope(list->context, i, &frame, &exists));
        if (exists)
            PT_TRY(pt_runs_add(answer->runs, &frame, &answer->log));
    }
    return NULL;
}

static struct pt_error *send_window(struct pt_answer *answer, struct pt_window_sums *window)
{
    PT_TRY(find_incident(answer, window, window->start_ns));
    struct window_scopes scopes = {answer, window, frame_of(answer, window)};
    const struct pt_query *query = &answer->query;
    bool joins = scopes.frame.on_clock && query->join_stretches && !pt_query_over_time(query);
    if (joins && !answer->runs)
        PT_TRY(pt_runs_create(&answer->runs));
    bool held = joins || (answer->runs && !query->per_run);
    pt_window_sums_note_counts(window, &answer->layout, &answer->catalog);
    const struct pt_scope_list list = {answer->layout.order.len, load_scope, load_others, &scopes};
    PT_TRY(held ? hold_scopes(answer, &list) : pt_ranking_send(&answer->ranking, &list));
    window->open = false;
    window->incident = 0;
    window->slots.len = window->levels.len = 0;
    return NULL;
}

static struct pt_error *close_window(struct pt_answer *answer)
{
    PT_TRY(fold(answer));
    PT_TRY(send_window(answer, &answer->windows.at[0]));
    if (!answer->stale_layout)
        return NULL;
    /* Threads of earlier segments are dropped, or memory would grow with the length. */
    answer->stale_layout = false;
    pt_layout_deinit(&answer->layout);
    return pt_layout_grow(&answer->layout, &answer->query, &answer->catalog, answer->input->schema);
}

static void drop_windows(struct pt_answer *answer)
{
    PT_EACH (window, &answer->windows) {
        pt_vec_deinit(&window->slots);
        pt_vec_deinit(&window->subtotals);
        pt_vec_deinit(&window->levels);
    }
    answer->windows.len = 0;
    pt_keys_deinit(&answer->phases);
}

struct pt_error *pt_answer_end_run(struct pt_answer *answer)
{
    const struct pt_query *query = &answer->query;
    if (answer->windows.len && !answer->has_cpu)
        PT_TRY(pt_layout_check(&answer->layout, query, answer->input->schema));
    PT_EACH (window, &answer->windows) {
        /* Marks made during a gap are lost, so any named phase may have run in it. */
        if (answer->input->run.has_gap && !pt_query_over_time(query) && window->phase &&
            *window->phase)
            pt_window_sums_add_gap(window);
        /* A run without snapshots still has totals, which say that nothing was counted. */
        bool blank =
            window == answer->windows.at && !pt_query_over_time(query) && !query->per_phase;
        if (window->open || blank)
            PT_TRY(send_window(answer, window));
    }
    drop_windows(answer);
    pt_layout_deinit(&answer->layout);
    answer->current = 0;
    answer->has_cpu = false;
    return NULL;
}

struct pt_error *pt_answer_begin_segment(struct pt_answer *answer)
{
    bool new_run = !answer->windows.len;
    answer->stale_layout = !new_run;
    answer->stale_rows = true;
    pt_catalog_begin(&answer->catalog, new_run);
    pt_layout_begin(&answer->layout);
    pt_context_sums_deinit(&answer->context);
    return new_run ? pt_vec_resize(&answer->windows, 1) : NULL;
}

/* A CPU that was asked for may come online later, so that check waits for the end of the run. */
static struct pt_error *check_layout(struct pt_answer *answer)
{
    answer->has_cpu |= answer->layout.has_cpu;
    if (!answer->layout.has_cpu && answer->input->schema->flags & PT_SCHEMA_CPU_WIDE)
        return NULL;
    return pt_layout_check(&answer->layout, &answer->query, answer->input->schema);
}

struct pt_error *pt_answer_end_segment(struct pt_answer *answer)
{
    const struct pt_schema *schema = answer->input->schema;
    PT_TRY(check_layout(answer));
    PT_TRY(fold(answer));
    /* A window can outlast the segment, whose incidents are about to go. */
    for (size_t i = 0; schema->incidents.len && i < answer->windows.len; i++)
        if (answer->windows.at[i].open)
            PT_TRY(find_incident(answer, &answer->windows.at[i], answer->windows.at[i].start_ns));
    PT_EACH (event, &schema->events) {
        if (answer->query.no_scale && event->flags & PT_EVENT_PRINTED && !answer->warned_printed) {
            pt_warn(&answer->log,
                    "perf had scaled these values already; --no-scale cannot undo it");
            answer->warned_printed = true;
        }
    }
    /* Facts that came at the end may matter to metrics. */
    answer->finisher.bound = 0;
    answer->stale_rows = true;
    return NULL;
}

/* Points `current` at the one that takes the interval, and sends or folds what is over. */
static struct pt_error *choose_window(struct pt_answer *answer, uint64_t window, uint32_t phase)
{
    const struct pt_query *query = &answer->query;
    bool over_time = pt_query_over_time(query);
    bool named = query->per_phase || (over_time && !query->window_ns && !query->coarse.most);
    if (answer->pending && window == answer->window && (!named || phase == answer->phase))
        return NULL;
    PT_TRY(fold(answer));
    const char *name = !named ? NULL : phase ? answer->input->schema->phases.at[phase - 1] : "";
    const struct pt_window_sums *first = &answer->windows.at[0];
    if (over_time && first->open &&
        (window != answer->window || (name && strcmp(name, first->phase) != 0)))
        PT_TRY(close_window(answer));
    uint32_t number = 0;
    if (over_time && answer->phases.list.len > PT_MOST_PHASES)
        pt_keys_deinit(&answer->phases);
    if (name)
        PT_TRY(pt_keys_intern(&answer->phases, &name, &number));
    answer->current = over_time ? 0 : number;
    if (answer->current >= answer->windows.len)
        PT_TRY(pt_vec_resize(&answer->windows, answer->current + 1));
    answer->windows.at[answer->current].phase = name;
    answer->window = window;
    answer->phase = phase;
    return NULL;
}

static void warn_backwards(struct pt_answer *answer, uint64_t time_ns)
{
    const struct pt_schema *schema = answer->input->schema;
    uint32_t series = PT_NONE;
    PT_EACH (one, &answer->shared->deltas.backwards)
        series = answer->layout.slot_of_series.at[*one] == PT_NONE ? series : *one;
    if (answer->warned_backwards || series == PT_NONE)
        return;
    answer->warned_backwards = true;
    pt_warn(&answer->log,
            "%s went backwards at %.6f s; every such interval is left out as not counted",
            schema->events.at[schema->series.at[series].event].name, (double)time_ns / PT_SECOND);
}

/* `window` is NULL if the query has no use for the step. */
static struct pt_error *add_context(struct pt_answer *answer, struct pt_window_sums *window)
{
    const struct pt_position *input = answer->input;
    return answer->layout.has_context
               ? pt_context_sums_add(&answer->context, &answer->layout, &input->record->snapshot,
                                     &input->step, window)
               : NULL;
}

struct pt_error *pt_answer_begin_step(struct pt_answer *answer)
{
    const struct pt_position *input = answer->input;
    PT_TRY(check_layout(answer));
    if (input->step.kind == PT_STEP_SKIP) {
        PT_TRY(add_context(answer, NULL));
        return fold(answer);
    }
    answer->previous = answer->current;
    return choose_window(answer, pt_step_window(&input->step, answer->query.window_ns),
                         input->record->snapshot.phase);
}

static struct pt_error *add_subtotals(struct pt_answer *answer, struct pt_window_sums *window,
                                      const struct pt_subtotal *groups)
{
    answer->subtotals.len = 0;
    PT_TRY(pt_vec_resize(&answer->subtotals, answer->layout.slots.len));
    for (size_t i = 0; i < answer->slot_of_group.len; i++)
        if (answer->slot_of_group.at[i] != PT_NONE)
            pt_subtotal_merge(&answer->subtotals.at[answer->slot_of_group.at[i]], &groups[i]);
    return pt_window_sums_add_subtotals(window, answer->subtotals.at, answer->subtotals.len);
}

/* A coarse query has one window for a whole batch of deferred intervals. */
static bool batch_goes_on(const struct pt_answer *answer)
{
    const struct pt_deferred *deferred = answer->input->record->deferred;
    return deferred && !deferred->ends_batch && !answer->shared->per_interval;
}

struct pt_error *pt_answer_end_step(struct pt_answer *answer)
{
    const struct pt_query *query = &answer->query;
    const struct pt_record *record = answer->input->record;
    const struct pt_step *step = &answer->input->step;
    struct pt_window_sums *window = &answer->windows.at[answer->current];
    PT_TRY(add_context(answer, window));
    if (!window->open) {
        window->start_ns = step->start_ns;
        window->duration_ns = window->intervals = 0;
        answer->gap_ns = UINT64_MAX;
    }
    if (!answer->pending) {
        window->joins = window->open && window->end_ns == step->start_ns;
        window->stretch_ns = step->start_ns;
    }
    window->open = true;
    window->end_ns = step->end_ns;
    window->intervals += record->deferred ? record->deferred->intervals : 1;
    answer->pending = !pt_shared_deltas_are_bypassed(answer->shared, record);
    if (!answer->pending)
        PT_TRY(add_subtotals(answer, window, record->subtotals));
    if (step->kind == PT_STEP_GAP) {
        pt_window_sums_add_gap(window);
        pt_window_sums_add_gap(&answer->windows.at[answer->previous]);
        if (step->end_ns > window->start_ns)
            answer->gap_ns = PT_MIN(answer->gap_ns, step->start_ns);
    } else if (!(record->snapshot.flags & PT_SNAPSHOT_PAUSED)) {
        window->duration_ns += step->end_ns - step->start_ns;
        if (answer->layout.level_series.len)
            PT_TRY(pt_window_sums_add_levels(window, &answer->layout, &record->snapshot,
                                             step->end_ns - step->start_ns));
    }
    if (answer->shared->deltas.backwards.len)
        warn_backwards(answer, step->end_ns);
    /* No later interval can have its midpoint in a window that this one reaches the end of. */
    bool over = query->window_ns
                    ? (step->shift_ns + step->end_ns) / query->window_ns > answer->window
                    : query->intervals && !batch_goes_on(answer);
    return over ? close_window(answer) : NULL;
}

struct pt_error *pt_answer_finish(struct pt_answer *answer)
{
    const struct pt_query *query = &answer->query;
    const struct pt_position *input = answer->input;
    /* A query that can do without some events can do without all. */
    if (!input->has_events && query->unmatched)
        return NULL;
    if (!input->has_events && input->has_samples)
        return pt_fail(PT_ERROR_USAGE,
                       "the input holds memory samples, not counts: see perftape c2c");
    PT_TRY(pt_catalog_check(&answer->catalog));
    if (query->context && !input->has_context)
        pt_warn(&answer->log, "the input has no context");
    if (!input->counted && (query->from_ns || query->until_ns))
        pt_warn(&answer->log, "no interval has its midpoint in that time range");
    /* A single run is its own mean, and holding its scopes would take most of the memory. */
    if (input->timeline.run == 1 && answer->windows.len) {
        pt_runs_destroy(answer->runs);
        answer->runs = NULL;
    }
    PT_TRY(pt_answer_end_run(answer));
    if (!answer->runs)
        return NULL;
    pt_catalog_join_runs(&answer->catalog);
    return pt_runs_send(answer->runs, input->schema, &answer->ranking);
}

uint64_t pt_answer_merges_until(const struct pt_answer *answer)
{
    const struct pt_step *step = &answer->input->step;
    uint64_t window_ns = answer->query.window_ns;
    if (answer->shared->per_interval)
        return 0;
    if (!window_ns)
        return UINT64_MAX;
    uint64_t left_ns = window_ns - (step->shift_ns + step->end_ns) % window_ns;
    return step->end_ns + PT_MIN(left_ns, UINT64_MAX - step->end_ns);
}

bool pt_answer_takes_subtotals(const struct pt_answer *answer)
{
    const struct pt_layout *layout = &answer->layout;
    size_t size = layout->slot_of_series.len * sizeof *layout->slot_of_series.at;
    /* A series moves to another scope when its process is renamed. */
    if (answer->query.scope == PT_SCOPE_PROCESS_NAME)
        return false;
    /* A longer window is scaled once, as a whole, which takes the readings at its ends. */
    return answer->query.intervals && !answer->query.window_ns && size && !answer->stale_layout &&
           !memcmp(layout->slot_of_series.at, layout->plain_slot_of_series.at, size);
}

struct pt_error *pt_answer_init(struct pt_answer *answer)
{
    const struct pt_query *query = &answer->query;
    answer->finisher.catalog = &answer->catalog;
    answer->ranking = (struct pt_ranking){&answer->finisher, send_frame, answer};
    PT_TRY(pt_catalog_init(&answer->catalog, query));
    PT_TRY(pt_metrics_create(&query->metrics, &answer->log, &answer->finisher.metrics));
    return query->per_run || pt_query_over_time(query) ? NULL : pt_runs_create(&answer->runs);
}

void pt_answer_deinit(struct pt_answer *answer)
{
    drop_windows(answer);
    pt_vec_deinit(&answer->windows);
    pt_vec_deinit(&answer->slot_of_group);
    pt_vec_deinit(&answer->subtotals);
    pt_vec_deinit(&answer->scope_cells);
    pt_ranking_deinit(&answer->ranking);
    pt_runs_destroy(answer->runs);
    pt_context_sums_deinit(&answer->context);
    pt_frame_rows_deinit(&answer->rows);
    pt_finisher_deinit(&answer->finisher);
    pt_layout_deinit(&answer->layout);
    pt_catalog_deinit(&answer->catalog);
}
