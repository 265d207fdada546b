/* Whatever a perf.data yields must be a stream that the writer of recordings accepts. */
#include "format/perfdata/perfdata.h"
#include "format/tape/tape.h"
#include "tests/fuzz/fuzz.h"

#include <fcntl.h>
#include <unistd.h>

static void check(const struct pt_record *record)
{
    const struct pt_schema *schema = record->schema;
    for (size_t i = 0; record->kind == PT_RECORD_SAMPLES && i < record->sample_count; i++) {
        const struct pt_sample *sample = &record->samples[i];
        if (sample->place >= schema->places.len ||
            PT_MAX(sample->data_map, sample->code_map) > schema->maps.len)
            abort();
    }
    if (record->kind == PT_RECORD_END)
        PT_EACH (series, &schema->series)
            if (series->event >= schema->events.len || series->place >= schema->places.len)
                abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct pt_read_options options = {0};
    struct pt_input input;
    struct pt_source *source = NULL;
    struct pt_sink *sink = NULL;
    int fd = open("/dev/null", O_WRONLY);
    pt_input_init_memory(&input, data, size);
    struct pt_error *error = pt_perfdata_reader_create(&input, &options, &source);
    if (!error)
        error = pt_tape_writer_create(fd, "nowhere", true, &sink);
    for (struct pt_record record = {.kind = PT_RECORD_BEGIN}; !error && record.kind;) {
        if ((error = source->next(source, &record)))
            break;
        check(&record);
        if (sink->put(sink, &record))
            abort();
    }
    pt_error_destroy(error);
    pt_sink_destroy(sink);
    pt_source_destroy(source);
    pt_input_deinit(&input);
    close(fd);
    return 0;
}
