/* The public reader: replay, turned round so that the caller pulls the rows. */
#include "format/api/row.h"
#include "format/open.h"
#include "lib/replay/replay.h"

#include <string.h>

struct pt_reader {
    pt_strings paths;
    struct pt_query query;
    struct pt_log log;
    struct pt_arena settings;

    struct pt_source *source;
    struct pt_sink *replay;
    bool started, over;
    PT_VEC(struct pt_row) rows; /* those that the last record gave */
    size_t next;
    struct pt_keys text;
};

static void pass_warning(void *context, const char *message)
{
    pt_warn(&((struct pt_reader *)context)->log, "%s", message);
}

void pt_reader_on_warning(struct pt_reader *reader, void (*warn)(void *, const char *),
                          void *context)
{
    reader->log = (struct pt_log){warn, context};
}

static struct pt_error *check_unstarted(const struct pt_reader *reader)
{
    return reader->started ? pt_fail(PT_ERROR_USAGE, "rows are already being read") : NULL;
}

static struct pt_error *add_text(struct pt_reader *reader, pt_strings *list, const char *text)
{
    PT_TRY(check_unstarted(reader));
    PT_TRY(pt_arena_keep(&reader->settings, &text));
    return pt_vec_push(list, text);
}

static struct pt_error *open_files(struct pt_reader *reader, const char *const *paths, size_t count)
{
    if (!count)
        return pt_fail(PT_ERROR_USAGE, "there is no file to read");
    for (size_t i = 0; i < count; i++)
        PT_TRY(add_text(reader, &reader->paths, paths[i]));
    const struct pt_read_options options = {.log = {pass_warning, reader}};
    return pt_source_open(reader->paths.at, count, &options, &reader->source);
}

struct pt_error *pt_reader_open(const char *const *paths, size_t count, struct pt_reader **result)
{
    struct pt_reader *reader = calloc(1, sizeof *reader);
    struct pt_error *error = reader ? open_files(reader, paths, count) : pt_fail_memory();
    *result = error ? NULL : reader;
    if (error)
        pt_reader_close(reader);
    return error;
}

void pt_reader_close(struct pt_reader *reader)
{
    if (!reader)
        return;
    pt_source_destroy(reader->source);
    pt_sink_destroy(reader->replay);
    pt_vec_deinit(&reader->paths);
    pt_vec_deinit(&reader->query.events);
    pt_vec_deinit(&reader->query.metrics.names);
    pt_vec_deinit(&reader->query.metrics.formulas);
    pt_vec_deinit(&reader->rows);
    pt_arena_deinit(&reader->settings);
    pt_keys_deinit(&reader->text);
    free(reader);
}

struct pt_error *pt_reader_set_scope(struct pt_reader *reader, enum pt_scope scope)
{
    PT_TRY(check_unstarted(reader));
    if ((unsigned)scope >= PT_SCOPE_COUNT)
        return pt_fail(PT_ERROR_USAGE, "there is no scope %d", (int)scope);
    reader->query.scope = scope;
    return NULL;
}

struct pt_error *pt_reader_set_split(struct pt_reader *reader, unsigned splits, uint64_t window_ns)
{
    PT_TRY(check_unstarted(reader));
    if (splits >= 2 * PT_SPLIT_PHASES)
        return pt_fail(PT_ERROR_USAGE, "there is no split %#x", splits);
    reader->query.intervals = splits & PT_SPLIT_INTERVALS;
    reader->query.per_run = splits & PT_SPLIT_RUNS;
    reader->query.per_phase = splits & PT_SPLIT_PHASES;
    reader->query.window_ns = window_ns;
    return NULL;
}

struct pt_error *pt_reader_set_time(struct pt_reader *reader, uint64_t from_ns, uint64_t until_ns)
{
    PT_TRY(check_unstarted(reader));
    if (until_ns && until_ns <= from_ns)
        return pt_fail(PT_ERROR_USAGE, "the time range ends before it starts");
    reader->query.from_ns = from_ns;
    reader->query.until_ns = until_ns;
    return NULL;
}

struct pt_error *pt_reader_add_events(struct pt_reader *reader, const char *events)
{
    return add_text(reader, &reader->query.events, events);
}

struct pt_error *pt_reader_add_metric(struct pt_reader *reader, const char *metric)
{
    struct pt_metric_request *metrics = &reader->query.metrics;
    return add_text(reader, strchr(metric, '=') ? &metrics->formulas : &metrics->names, metric);
}

static struct pt_error *add_frame(void *context, const struct pt_frame *frame)
{
    struct pt_reader *reader = context;
    PT_EACH (shown, &frame->rows) {
        if (!shown->cell->present)
            continue;
        struct pt_row row = {*shown->cell,
                             shown->name,
                             shown->unit,
                             frame->scope,
                             .phase = frame->phase ? frame->phase : "",
                             .case_name = frame->case_name ? frame->case_name : "",
                             .run = frame->run,
                             .metric = shown->metric != NULL,
                             .has_time = frame->has_time,
                             .start_ns = frame->start_ns,
                             .end_ns = frame->end_ns};
        const char **texts[] = {&row.name, &row.unit, &row.scope, &row.phase, &row.case_name};
        for (size_t i = 0; i < PT_COUNT(texts); i++)
            PT_TRY(pt_keys_intern(&reader->text, texts[i], &(uint32_t){0}));
        PT_TRY(pt_vec_push(&reader->rows, row));
    }
    return NULL;
}

static struct pt_error *refill(struct pt_reader *reader)
{
    if (!reader->started) {
        reader->started = true;
        PT_TRY(pt_replay_create(&reader->query, &(struct pt_log){pass_warning, reader},
                                (struct pt_frame_sink){add_frame, reader}, &reader->replay));
        pt_replay_hint(reader->replay, pt_source_options(reader->source));
    }
    reader->rows.len = reader->next = 0;
    pt_keys_deinit(&reader->text);
    while (!reader->rows.len && !reader->over) {
        struct pt_record record;
        PT_TRY(reader->source->next(reader->source, &record));
        reader->over = record.kind == PT_RECORD_NONE;
        PT_TRY(reader->replay->put(reader->replay, &record));
    }
    return NULL;
}

struct pt_error *pt_reader_next(struct pt_reader *reader, const struct pt_row **row)
{
    struct pt_error *error = reader->next == reader->rows.len ? refill(reader) : NULL;
    if (error) {
        reader->over = true;
        reader->rows.len = reader->next = 0;
    }
    *row = reader->next < reader->rows.len ? &reader->rows.at[reader->next++] : NULL;
    return error;
}

int pt_reader_was_whole(const struct pt_reader *reader)
{
    return !reader->source->health.damaged && !reader->source->health.unfinished;
}
