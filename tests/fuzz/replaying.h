/* What the fuzzers of recordings do with one: replay it, in a way that its size picks. */
#pragma once

#include "format/tape/tape.h"
#include "lib/base/parse.h"
#include "lib/replay/replay.h"
#include "tests/fuzz/fuzz.h"

#include <math.h>

static struct pt_error *check_frame(void *context, const struct pt_frame *frame)
{
    for (size_t i = 0; i < frame->event_count; i++)
        if (pt_cell_has_value(&frame->event_cells[i]) && !isfinite(frame->event_cells[i].value))
            abort();
    if (frame->end_ns < frame->start_ns && frame->runs == 1)
        abort();
    /* A few bytes can honestly hold millions of rows. */
    return ++*(size_t *)context > 3000 ? pt_fail(PT_ERROR_LIMIT, "enough") : NULL;
}

static uint64_t half_a_minute(void *context)
{
    (void)context;
    return 30 * PT_SECOND;
}

static inline void replay_bytes(const void *bytes, size_t size, size_t choice)
{
    static const struct pt_query queries[] = {
        {0},
        {.scope = PT_SCOPE_CPU},
        {.window_ns = 20 * PT_SECOND, .from_ns = 3 * PT_SECOND},
        {.intervals = true},
        {.scope = PT_SCOPE_THREAD, .per_phase = true},
        {.scope = PT_SCOPE_CORE, .window_ns = PT_SECOND, .per_phase = true},
        {.scope = PT_SCOPE_CGROUP, .window_ns = 3 * PT_SECOND, .context = true},
        {.per_phase = true, .context = true},
        {.scope = PT_SCOPE_HOST, .from_ns = PT_SECOND, .until_ns = 3 * PT_SECOND, .per_run = true},
    };
    struct pt_input input;
    struct pt_read_options options = {0};
    struct pt_source *source = NULL;
    struct pt_sink *replay = NULL;
    size_t frames = 0;
    pt_input_init_memory(&input, bytes, size);
    struct pt_error *error =
        pt_replay_create(&queries[choice % PT_COUNT(queries)], NULL,
                         (struct pt_frame_sink){check_frame, &frames}, &replay);
    /* As the sparklines and the charts of a page do. */
    const struct pt_query second = {.intervals = true,
                                    .coarse = {choice & 16 ? half_a_minute : NULL}};
    if (!error && choice & 32)
        error = pt_replay_add(replay, &second, (struct pt_frame_sink){check_frame, &frames}, NULL);
    if (!error && choice % PT_COUNT(queries))
        pt_replay_hint(replay, &options);
    if (!error)
        error = pt_tape_reader_create(&input, &options, &source);
    if (!error)
        error = pt_copy_records(source, replay);
    pt_error_destroy(error);
    pt_source_destroy(source);
    pt_sink_destroy(replay);
}
