#include "tests/support/tapes.h"

#include "format/open.h"
#include "format/tape/tape.h"
#include "tests/support/check.h"
#include "tests/support/script.h"

#include <sys/mman.h>
#include <unistd.h>

void tape_from_script(const char *script, struct pt_buf *tape)
{
    int fd = memfd_create("tape", 0);
    struct pt_sink *sink;
    assert_ok(pt_tape_writer_create(fd, "memory", false, &sink));
    assert_ok(script_play(script, sink));
    pt_sink_destroy(sink);
    off_t size = lseek(fd, 0, SEEK_END);
    assert_int_equal(pread(fd, pt_buf_room(tape, size), size, 0), size);
    tape->len += size;
    close(fd);
}

struct pt_error *tape_play(const void *bytes, size_t size, const struct pt_read_options *options,
                           struct pt_sink *sink, struct pt_health *health)
{
    struct pt_input input;
    struct pt_source *source;
    pt_input_init_memory(&input, bytes, size);
    PT_TRY(pt_source_over(&input, options, &source));
    struct pt_error *error = pt_copy_records(source, sink);
    *health = source->health;
    pt_source_destroy(source);
    return error;
}
