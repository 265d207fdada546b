#include "report/history/cases.h"

#include "lib/model/facts.h"

#include <inttypes.h>

struct cell {
    struct diff_tally tally;
    uint32_t modes; /* as in a diff_entry */
};

struct case_point {
    PT_VEC(struct cell) cells; /* for the entries that there were by then */
    struct diff_endings endings;
    const char *build; /* the id of its first run's; equal ones have one address */
    bool several_builds;
    const char *flaw;
};

struct history_case {
    struct history_shared *shared;
    const char *name;
    struct diff_matching matching;
    PT_VEC(struct case_point) points;

    /* Of the open point: */
    struct pt_sink *replay;
    size_t open;
    struct diff_collector collector;
    struct pt_keys unmatched;
    bool has_events;
};

void history_shared_deinit(struct history_shared *shared)
{
    pt_row_ids_deinit(&shared->ids);
    diff_names_deinit(&shared->names);
    pt_keys_deinit(&shared->unmatched);
    pt_vec_deinit(&shared->misses);
}

struct pt_error *history_shared_check(const struct history_shared *shared)
{
    for (size_t i = 0; i < shared->misses.len; i++)
        if (shared->misses.at[i] == shared->replays)
            return pt_fail(PT_ERROR_USAGE,
                           "no event of any point matches '%s'; without -e, all are listed",
                           shared->unmatched.list.at[i].bytes);
    return NULL;
}

struct pt_error *history_case_create(struct history_shared *shared, const char *name,
                                     struct history_case **created)
{
    if (!(*created = malloc(sizeof **created)))
        return pt_fail_memory();
    **created = (struct history_case){shared, name, {&shared->names, &shared->ids}};
    return NULL;
}

void history_case_destroy(struct history_case *self)
{
    pt_sink_destroy(self->replay);
    PT_EACH (point, &self->points) {
        PT_EACH (cell, &point->cells)
            diff_tally_deinit(&cell->tally);
        pt_vec_deinit(&point->cells);
    }
    pt_vec_deinit(&self->points);
    pt_keys_deinit(&self->unmatched);
    diff_matching_deinit(&self->matching);
    free(self);
}

/* Exchanges the open point's tallies with those of the entries, which are otherwise empty. */
static struct pt_error *exchange(struct history_case *self)
{
    struct case_point *point = &self->points.at[self->open];
    PT_TRY(pt_vec_resize(&point->cells, self->matching.entries.len));
    for (size_t i = 0; i < point->cells.len; i++) {
        struct diff_entry *entry = &self->matching.entries.at[i];
        struct cell cell = point->cells.at[i];
        point->cells.at[i] = (struct cell){entry->sides[DIFF_BASE], entry->modes};
        entry->sides[DIFF_BASE] = cell.tally;
        entry->modes = cell.modes;
    }
    return NULL;
}

static struct pt_error *add_build(struct history_case *self, const char *build)
{
    struct case_point *point = &self->points.at[self->open];
    if (!build)
        return NULL;
    PT_TRY(pt_keys_intern(&self->matching.strings, &build, &(uint32_t){0}));
    point->build = point->build ? point->build : build;
    point->several_builds |= point->build != build;
    return NULL;
}

static struct pt_error *hear(void *context, const struct pt_announcement *announcement)
{
    struct history_case *self = context;
    const struct pt_schema *schema = announcement->schema;
    const struct pt_query *query = &self->shared->query;
    uint64_t status;
    self->has_events |= schema->events.len > 0;
    if (announcement->kind != PT_SEGMENT_ENDS)
        return NULL;
    PT_TRY(add_build(self, pt_fact(schema, PT_FACT_BUILD_ID)));
    if (!pt_fact_number(schema, PT_FACT_EXIT_STATUS, &status))
        return NULL;
    bool cut = query->from_ns || query->until_ns || pt_fact(schema, PT_FACT_CUT);
    diff_endings_add(&self->points.at[self->open].endings, DIFF_BASE, schema, status,
                     cut ? UINT64_MAX : announcement->end_ns);
    return NULL;
}

static struct pt_error *open_point(struct history_case *self, size_t point)
{
    PT_TRY(pt_vec_resize(&self->points, PT_MAX(self->points.len, point + 1)));
    self->open = point;
    self->has_events = false;
    self->collector =
        (struct diff_collector){&self->matching, DIFF_BASE, self->shared->query, .resources = true};
    self->collector.query.unmatched = &self->unmatched;
    const struct pt_query query = diff_collector_query(&self->collector);
    PT_TRY(pt_replay_create(&query, self->shared->log,
                            (struct pt_frame_sink){diff_collect_frame, &self->collector},
                            &self->replay));
    PT_TRY(exchange(self));
    return pt_replay_listen(self->replay, (struct pt_listener){hear, self});
}

struct pt_error *history_case_put(struct history_case *self, size_t point,
                                  const struct pt_record *record)
{
    if (!self->replay)
        PT_TRY(open_point(self, point));
    return self->replay->put(self->replay, record);
}

static struct pt_error *count_misses(struct history_case *self)
{
    struct history_shared *shared = self->shared;
    shared->replays++;
    PT_EACH (name, &self->unmatched.list) {
        uint32_t number;
        PT_TRY(pt_keys_add(&shared->unmatched, name->bytes, name->size, &number));
        PT_TRY(pt_vec_resize(&shared->misses, shared->unmatched.list.len));
        shared->misses.at[number]++;
    }
    return NULL;
}

struct pt_error *history_case_close(struct history_case *self, bool failed)
{
    if (!self->replay)
        return NULL;
    struct pt_error *error =
        failed ? NULL
               : self->replay->put(self->replay, &(struct pt_record){.kind = PT_RECORD_NONE});
    if (!failed && !error && self->has_events)
        error = count_misses(self);
    pt_sink_destroy(self->replay);
    self->replay = NULL;
    pt_keys_deinit(&self->unmatched);
    self->unmatched = (struct pt_keys){0};
    return pt_error_first(exchange(self), error);
}

static uint32_t runs_that(const struct case_point *point, enum diff_ending ending)
{
    return point->endings.sides[DIFF_BASE][ending].runs;
}

/* A command may always end with some status, or always be stopped. Else it did other work. */
static struct pt_error *judge_endings(struct history_case *self, struct history *history)
{
    static const char *const verbs[DIFF_ENDINGS] = {[DIFF_STOPPED] = "was stopped by the recorder",
                                                    [DIFF_FAILED] = "failed",
                                                    [DIFF_NOT_STARTED] = "could not be started",
                                                    [DIFF_KILLED] = "was killed by a signal"};
    const struct diff_endings *first = NULL;
    bool differ = false, finishes = false;
    PT_EACH (point, &self->points) {
        if (!point->endings.any || runs_that(point, DIFF_KILLED) ||
            runs_that(point, DIFF_NOT_STARTED))
            continue;
        first = first ? first : &point->endings;
        differ |= point->endings.differ || point->endings.first_status != first->first_status;
        finishes |= runs_that(point, DIFF_SUCCEEDED) > 0;
    }
    history->always_fails |= first && first->first_status && !differ;
    const bool flawed[DIFF_ENDINGS] = {false, finishes, differ, true, true};
    PT_EACH (point, &self->points) {
        for (int ending = DIFF_KILLED; ending > DIFF_SUCCEEDED && !point->flaw; ending--) {
            if (!flawed[ending] || !runs_that(point, ending))
                continue;
            point->flaw =
                pt_arena_printf(&history->arena, "the command %s (status %" PRIu64 ")",
                                verbs[ending], point->endings.sides[DIFF_BASE][ending].status);
            PT_TRY(point->flaw ? NULL : pt_fail_memory());
        }
    }
    return NULL;
}

/* `modes` are those in which the series was counted last. */
static struct pt_error *take_cell(struct cell *cell, uint32_t modes, struct history *history,
                                  struct history_value *value)
{
    const struct diff_tally *tally = &cell->tally;
    PT_TRY(diff_tally_finish(&cell->tally));
    *value =
        (struct history_value){NULL, tally->sample.mean, tally->sample.stddev, tally->sample.runs};
    if (diff_tally_flaw(tally)) {
        struct pt_buf text = {0};
        pt_buf_printf(&text, "it %s", diff_tally_flaw(tally));
        if (tally->reason)
            pt_buf_printf(&text, " (%s)", tally->reason);
        return history_keep(history, &text, &value->flaw);
    }
    if (cell->modes != modes || __builtin_popcount(modes) > 1)
        value->flaw = "its events were counted in other modes";
    return NULL;
}

static struct cell *cell_at(const struct history_case *self, size_t point, size_t entry)
{
    bool has = point < self->points.len && entry < self->points.at[point].cells.len;
    return has ? &self->points.at[point].cells.at[entry] : NULL;
}

static struct pt_error *add_series(const struct history_case *self, size_t entry,
                                   struct history *history)
{
    size_t count = history->points.len;
    struct history_series series = {self->name, self->matching.entries.at[entry].row,
                                    pt_arena_alloc(&history->arena, count * sizeof *series.values)};
    if (!series.values)
        return pt_fail_memory();
    const char **texts[] = {&series.case_name, &series.row.phase, &series.row.scope,
                            &series.row.name, &series.row.unit};
    for (size_t i = 0; i < PT_COUNT(texts); i++)
        PT_TRY(pt_arena_keep(&history->arena, texts[i]));
    uint32_t modes = 0;
    for (size_t i = count; i--;) {
        struct cell *cell = cell_at(self, i, entry);
        struct history_value *value = &series.values[i];
        series.counted |= cell && cell->tally.values.count;
        struct history_point *point = &history->points.at[i];
        value->flaw = point->flaw ? point->flaw : cell ? self->points.at[i].flaw : NULL;
        if (!value->flaw && cell && cell->tally.values.count) {
            modes = modes ? modes : cell->modes;
            PT_TRY(take_cell(cell, modes, history, value));
        }
        point->warning = point->warning ? point->warning : value->flaw;
        if (!value->flaw && !(cell && cell->tally.values.count))
            value->flaw =
                cell && cell->tally.absence ? pt_status_name(cell->tally.absence) : HISTORY_ABSENT;
    }
    return pt_vec_push(&history->series, series);
}

struct pt_error *history_case_report(struct history_case *self, struct history *history)
{
    PT_TRY(judge_endings(self, history));
    size_t newest = history->points.len - 1;
    history->several_builds |= newest < self->points.len && self->points.at[newest].several_builds;
    for (size_t i = 0; i < self->matching.entries.len; i++)
        PT_TRY(add_series(self, i, history));
    PT_EACH (spelling, &self->matching.spellings) {
        struct diff_spelling kept = *spelling;
        PT_TRY(pt_arena_keep(&history->arena, &kept.name));
        PT_TRY(pt_vec_push(&history->spellings, kept));
    }
    return NULL;
}
