/* Any text gives records that keep the promises of lib/model, or an error. */
#include "format/perfstat/perfstat.h"
#include "tests/fuzz/fuzz.h"

#include <stdlib.h>

static void check_snapshot(const struct pt_record *record, uint64_t *time_ns)
{
    const struct pt_schema *schema = record->schema;
    const struct pt_snapshot *snapshot = &record->snapshot;
    if (snapshot->time_ns < *time_ns || snapshot->count != schema->series.len)
        abort();
    *time_ns = snapshot->time_ns;
    for (size_t i = 0; i < snapshot->count; i++) {
        const struct pt_series *series = &schema->series.at[i];
        if (series->event >= schema->events.len || series->place >= schema->places.len ||
            schema->events.at[series->event].flags & PT_EVENT_NOT_SUPPORTED ||
            snapshot->states[i] & ~(PT_LOADED | PT_INCOMPLETE))
            abort();
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct pt_read_options options = {0};
    struct pt_input input;
    pt_input_init_memory(&input, data, size);
    struct pt_source *source = NULL;
    struct pt_error *error = pt_perfstat_reader_create(&input, &options, &source);
    uint64_t time_ns = 0;
    for (struct pt_record record; !error;) {
        error = source->next(source, &record);
        if (error || record.kind == PT_RECORD_NONE)
            break;
        if (record.kind == PT_RECORD_BEGIN)
            time_ns = 0;
        if (record.kind == PT_RECORD_SNAPSHOT)
            check_snapshot(&record, &time_ns);
    }
    pt_error_destroy(error);
    pt_source_destroy(source);
    pt_input_deinit(&input);
    return 0;
}
