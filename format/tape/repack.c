/*
 * Rewrites a finished recording in long blocks. The recorder flushes about once a second so that a
 * crash loses little, but short blocks compress badly. Repacking reads every record and writes it
 * again; earlier recordings in the same file are copied byte for byte.
 */
#include "format/tape/tape.h"
#include "lib/base/output.h"

static struct pt_error *copy_bytes(struct pt_input *input, uint64_t size, int fd)
{
    while (input->offset < size) {
        PT_TRY(pt_input_peek(input, 64 << 10));
        size_t part = PT_MIN(input->ready, size - input->offset);
        if (!part)
            return pt_fail(PT_ERROR_DATA, "%s has been cut short", input->name);
        PT_TRY(pt_write_all(fd, input->at, part, input->name));
        PT_TRY(pt_input_skip(input, part));
    }
    return NULL;
}

static struct pt_error *copy_records(struct pt_source *source, struct pt_tape_filter filter,
                                     struct pt_sink *sink)
{
    struct pt_record record;
    do {
        PT_TRY(source->next(source, &record));
        if (filter.apply)
            PT_TRY(filter.apply(filter.context, &record));
        PT_TRY(sink->put(sink, &record));
    } while (record.kind != PT_RECORD_NONE);
    return NULL;
}

static struct pt_error *rewrite(struct pt_input *input, int fd, struct pt_tape_filter filter)
{
    const struct pt_read_options everything = {0};
    struct pt_source *source = NULL;
    struct pt_sink *sink = NULL;
    struct pt_error *error = pt_tape_reader_create(input, &everything, &source);
    if (!error)
        error = pt_tape_writer_create(fd, input->name, false, &sink);
    if (!error)
        error = copy_records(source, filter, sink);
    if (!error && (source->health.damaged || source->health.unfinished))
        error = pt_fail(PT_ERROR_DATA, "%s is damaged or unfinished", input->name);
    pt_sink_destroy(sink);
    pt_source_destroy(source);
    return error;
}

struct pt_error *pt_tape_repack(int from, uint64_t offset, int to, const char *name,
                                struct pt_tape_filter filter)
{
    struct pt_input input;
    struct pt_error *error = pt_input_init_file(&input, from, name);
    if (!error)
        error = copy_bytes(&input, offset, to);
    if (!error)
        error = rewrite(&input, to, filter);
    pt_input_deinit(&input);
    return error;
}
