#include "format/outline.h"

#include "format/open.h"
#include "format/rotated.h"
#include "lib/model/range.h"

#include <errno.h>

struct reading {
    const char *path;
    const struct pt_outline_visitor *visitor;
    struct pt_read_options options;
    struct pt_outline outline;
    uint64_t intervals_before; /* in the file's earlier segments */
    bool started;              /* the segment has had a time */
    bool done;
};

static void add_time(struct reading *reading, uint64_t time_ns)
{
    struct pt_outline *outline = &reading->outline;
    outline->start_ns = reading->started ? PT_MIN(outline->start_ns, time_ns) : time_ns;
    outline->end_ns = PT_MAX(outline->end_ns, time_ns);
    reading->started = true;
}

static struct pt_error *take(struct reading *reading, const struct pt_record *record,
                             const struct pt_health *health)
{
    if (record->kind == PT_RECORD_BEGIN) {
        reading->outline = (struct pt_outline){
            .schema = record->schema, .rotated = pt_rotated_wrote(reading->path, record->schema)};
        reading->started = false;
        struct pt_range cut;
        /* A later segment's first block is passed over, so only its schema tells its start. */
        if (reading->options.from_ns &&
            (pt_range_get(record->schema, &cut) || !record->schema->part))
            add_time(reading, cut.from_ns);
    }
    if (record->kind == PT_RECORD_SNAPSHOT) {
        if (!reading->started && !(record->snapshot.flags & PT_SNAPSHOT_BASE))
            add_time(reading, 0);
        add_time(reading, record->snapshot.time_ns);
        /* The reader now passes over the other blocks, and tells where they end. */
        if (!(record->schema->flags & PT_SCHEMA_HAS_SAMPLES))
            reading->options.from_ns = UINT64_MAX;
    }
    for (size_t i = 0; record->kind == PT_RECORD_SAMPLES && i < record->sample_count; i++)
        add_time(reading, record->samples[i].time_ns);
    bool enough = reading->visitor->start_only && reading->started;
    reading->done = enough || record->kind == PT_RECORD_NONE;
    if (!enough && record->kind != PT_RECORD_END)
        return NULL;
    reading->outline.intervals = health->snapshots - reading->intervals_before;
    reading->intervals_before = health->snapshots;
    const struct pt_outline_visitor *visitor = reading->visitor;
    PT_TRY(visitor->visit(visitor->context, &reading->outline));
    reading->done |= visitor->enough && *visitor->enough;
    return NULL;
}

static struct pt_error *unless_unreadable(struct pt_error *error)
{
    enum pt_error_kind kind = error ? pt_error_kind(error) : PT_ERROR_MEMORY;
    if (kind == PT_ERROR_MEMORY || (kind == PT_ERROR_SYSTEM && pt_error_errno(error) != ENOENT))
        return error;
    pt_error_destroy(error);
    return NULL;
}

static struct pt_error *read_all(struct reading *reading, struct pt_source *source)
{
    while (!reading->done) {
        struct pt_record record;
        struct pt_error *error = source->next(source, &record);
        if (error)
            return unless_unreadable(error);
        PT_TRY(take(reading, &record, &source->health));
    }
    return NULL;
}

struct pt_error *pt_outline_file(const char *path, enum pt_decimal_mark decimal_mark,
                                 const struct pt_outline_visitor *visitor)
{
    struct stat status;
    if (!strcmp(path, "-") || (!stat(path, &status) && !S_ISREG(status.st_mode)))
        return pt_fail(PT_ERROR_USAGE, "%s can be read only once",
                       strcmp(path, "-") ? path : "standard input");
    struct reading reading = {
        path, visitor, {.decimal_mark = decimal_mark, .wants = pt_wants_no_series}};
    reading.options.from_ns = visitor->ends_only ? UINT64_MAX : 0;
    struct pt_input input;
    struct pt_source *source = NULL;
    struct pt_error *error = pt_input_init(&input, path);
    if (!error)
        error = pt_source_over(&input, &reading.options, &source);
    error = error ? unless_unreadable(error) : read_all(&reading, source);
    pt_source_destroy(source);
    pt_input_deinit(&input);
    return error;
}
