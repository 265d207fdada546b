/* The public reader: replay, turned round so that the caller pulls the rows. */
#include "format/api/row.h"
#include "format/api/run_list.h"
#include "format/file_list.h"
#include "format/open.h"
#include "lib/replay/replay.h"

#include <string.h>

struct pt_reader {
    pt_strings paths;
    struct pt_query query;
    struct pt_log log;
    struct pt_arena settings;
    struct pt_buf early_warnings; /* from opening, when nobody could listen yet; each has its NUL */

    struct pt_source *source;
    struct pt_sink *replay;
    bool started, over;
    struct pt_row_list rows; /* those that the last record gave */
    size_t next;
    struct pt_run_list runs;
};

static void pass_warning(void *context, const char *message)
{
    struct pt_reader *reader = context;
    if (reader->started)
        pt_warn(&reader->log, "%s", message);
    else
        pt_buf_add(&reader->early_warnings, message, strlen(message) + 1);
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
    pt_row_list_deinit(&reader->rows);
    pt_run_list_deinit(&reader->runs);
    pt_arena_deinit(&reader->settings);
    pt_buf_deinit(&reader->early_warnings);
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
    reader->query.when.dated = false;
    return NULL;
}

struct pt_error *pt_reader_set_clock(struct pt_reader *reader, uint64_t from_ns, uint64_t until_ns)
{
    PT_TRY(check_unstarted(reader));
    if (from_ns || until_ns) {
        PT_TRY(pt_reader_set_time(reader, from_ns, until_ns));
        reader->query.when.dated = true;
    }
    reader->query.when.clock = true;
    return NULL;
}

struct pt_error *pt_reader_add_context(struct pt_reader *reader)
{
    PT_TRY(check_unstarted(reader));
    reader->query.context = true;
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

/* A source leaves out the rotated files that a range does not need, but only as it is opened. */
static struct pt_error *reopen_for_range(struct pt_reader *reader)
{
    const pt_strings *paths = &reader->paths;
    struct pt_file_list files;
    struct pt_error *error = pt_file_list_init(&files, paths->at, paths->len);
    bool several = files.paths.len > 1;
    pt_file_list_deinit(&files);
    if (error || !several || pt_path_is_pipe(paths->at[0]))
        return error;
    struct pt_read_options options = {.log = {pass_warning, reader}};
    pt_query_hint_time(&reader->query, &options);
    struct pt_source *source;
    reader->early_warnings.len = 0;
    PT_TRY(pt_source_open(paths->at, paths->len, &options, &source));
    pt_source_destroy(reader->source);
    reader->source = source;
    return NULL;
}

static struct pt_error *pass_early_warnings(struct pt_reader *reader)
{
    const struct pt_buf *early = &reader->early_warnings;
    for (size_t at = 0; at < early->len; at += strlen(early->at + at) + 1)
        pass_warning(reader, early->at + at);
    return pt_buf_check(early);
}

static struct pt_error *start_replay(struct pt_reader *reader)
{
    reader->started = true;
    if (reader->query.when.dated)
        PT_TRY(reopen_for_range(reader));
    PT_TRY(pass_early_warnings(reader));
    PT_TRY(pt_replay_create(&reader->query, &(struct pt_log){pass_warning, reader},
                            (struct pt_frame_sink){pt_row_list_add_frame, &reader->rows},
                            &reader->replay));
    pt_replay_hint(reader->replay, pt_source_options(reader->source));
    return NULL;
}

/* Reads until there are rows, or else to the end. */
static struct pt_error *read_records(struct pt_reader *reader)
{
    while (!reader->rows.list.len && !reader->over) {
        struct pt_record record;
        PT_TRY(reader->source->next(reader->source, &record));
        reader->over = record.kind == PT_RECORD_NONE;
        if (reader->replay)
            PT_TRY(reader->replay->put(reader->replay, &record));
        PT_TRY(pt_run_list_put(&reader->runs, &record));
    }
    return NULL;
}

static struct pt_error *refill(struct pt_reader *reader)
{
    if (!reader->started)
        PT_TRY(start_replay(reader));
    pt_row_list_clear(&reader->rows);
    reader->next = 0;
    return read_records(reader);
}

struct pt_error *pt_reader_next(struct pt_reader *reader, const struct pt_row **row)
{
    struct pt_row_list *rows = &reader->rows;
    struct pt_error *error = reader->next == rows->list.len ? refill(reader) : NULL;
    if (error) {
        reader->over = true;
        rows->list.len = reader->next = 0;
    }
    *row = reader->next < rows->list.len ? &rows->list.at[reader->next++] : NULL;
    return error;
}

struct pt_error *pt_reader_scan(struct pt_reader *reader)
{
    PT_TRY(check_unstarted(reader));
    reader->started = true;
    pt_source_options(reader->source)->wants = pt_wants_no_series;
    struct pt_error *error = pass_early_warnings(reader);
    if (!error)
        error = read_records(reader);
    reader->over = true;
    return error;
}

int pt_reader_was_whole(const struct pt_reader *reader)
{
    return !reader->source->health.damaged && !reader->source->health.unfinished;
}

unsigned pt_reader_runs(const struct pt_reader *reader)
{
    return (unsigned)reader->runs.first_fact.len;
}

int pt_reader_fact_at(const struct pt_reader *reader, unsigned run, size_t index, const char **key,
                      const char **value)
{
    const struct pt_fact fact = pt_run_list_fact(&reader->runs, run, index);
    if (!fact.key)
        return 0;
    *key = fact.key;
    *value = fact.value;
    return 1;
}

const char *pt_reader_fact(const struct pt_reader *reader, unsigned run, const char *key)
{
    const char *found, *value;
    for (size_t i = 0; pt_reader_fact_at(reader, run, i, &found, &value); i++)
        if (!strcmp(found, key))
            return value;
    return NULL;
}

int pt_reader_event_at(const struct pt_reader *reader, size_t index, const char **name,
                       const char **unit, unsigned *traits)
{
    if (index >= reader->runs.events.len)
        return 0;
    const struct pt_known_event *event = &reader->runs.events.at[index];
    *name = event->name;
    *unit = event->unit;
    *traits = event->traits;
    return 1;
}
