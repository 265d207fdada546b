/*
 * Writes a recording's counts again as a recorder at a hundred times the period would: a block for
 * each snapshot, and a repack at the end. The jitter and the counts stay as they were.
 *
 * usage: slow_down IN OUT
 */
#include "format/open.h"
#include "format/tape/tape.h"
#include "lib/base/output.h"
#include "tests/support/check.h"

#include <fcntl.h>
#include <unistd.h>

static void stretch(struct pt_record *record, uint64_t extra_ns, struct pt_reading *readings)
{
    struct pt_snapshot *snapshot = &record->snapshot;
    for (size_t i = 0; i < snapshot->count; i++) {
        const struct pt_event *event =
            &record->schema->events.at[record->schema->series.at[i].event];
        readings[i] = snapshot->readings[i];
        readings[i].value += strcmp(event->unit, "msec") ? 0 : extra_ns;
        readings[i].enabled += extra_ns;
        readings[i].running += extra_ns;
    }
    snapshot->time_ns += extra_ns;
    snapshot->readings = readings;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    struct pt_source *source;
    struct pt_sink *sink;
    int fd = open(argv[2], O_WRONLY | O_CREAT | O_TRUNC, PT_TAPE_MODE);
    assert_ok(
        pt_source_open((const char *const *)argv + 1, 1, &(struct pt_read_options){0}, &source));
    assert_ok(pt_tape_writer_create(fd, argv[2], true, &sink));
    PT_VEC(struct pt_reading) readings = {0};
    struct pt_record record;
    uint64_t extra_ns = 0;
    do {
        assert_ok(source->next(source, &record));
        if (record.kind == PT_RECORD_SNAPSHOT) {
            assert_ok(pt_vec_resize(&readings, record.snapshot.count));
            stretch(&record, extra_ns += 99 * record.schema->period_ns, readings.at);
        }
        assert_ok(sink->put(sink, &record));
        assert_ok(pt_tape_flush(sink));
    } while (record.kind != PT_RECORD_NONE);
    pt_vec_deinit(&readings);
    pt_sink_destroy(sink);
    pt_source_destroy(source);
    close(fd);
    struct pt_output packed;
    assert_ok(pt_output_init(&packed, argv[2], PT_TAPE_MODE));
    assert_ok(
        pt_tape_repack(open(argv[2], O_RDONLY), 0, packed.fd, argv[2], (struct pt_tape_filter){0}));
    assert_ok(pt_output_commit(&packed));
    pt_output_deinit(&packed);
    return 0;
}
