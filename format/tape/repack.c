#include "format/tape/tape.h"
#include "lib/base/output.h"

static struct pt_error *copy_bytes(struct pt_input *input, uint64_t size, struct pt_output *output)
{
    while (input->offset < size) {
        PT_TRY(pt_input_peek(input, 64 << 10));
        size_t part = PT_MIN(input->ready, size - input->offset);
        if (!part)
            return pt_fail(PT_ERROR_DATA, "%s has been cut short", input->name);
        PT_TRY(pt_write_all(output->fd, input->at, part, output->name));
        PT_TRY(pt_input_skip(input, part));
    }
    return NULL;
}

static struct pt_error *rewrite(struct pt_input *input, struct pt_output *output)
{
    const struct pt_read_options everything = {0};
    struct pt_source *source = NULL;
    struct pt_sink *sink = NULL;
    struct pt_error *error = pt_tape_reader_create(input, &everything, &source);
    if (!error)
        error = pt_tape_writer_create(output->fd, output->name, false, &sink);
    if (!error)
        error = pt_pump(source, sink);
    if (!error && (source->health.damaged || source->health.unfinished))
        error = pt_fail(PT_ERROR_DATA, "%s is damaged or unfinished", input->name);
    pt_sink_destroy(sink);
    pt_source_destroy(source);
    return error ? error : pt_output_commit(output);
}

struct pt_error *pt_tape_repack(const char *path, uint64_t offset)
{
    struct pt_input input;
    struct pt_output output = {.fd = -1};
    struct pt_error *error = pt_input_init(&input, path);
    if (!error)
        error = pt_output_init(&output, path, PT_TAPE_MODE);
    if (!error)
        error = copy_bytes(&input, offset, &output);
    if (!error)
        error = rewrite(&input, &output);
    pt_output_deinit(&output);
    pt_input_deinit(&input);
    return error;
}
