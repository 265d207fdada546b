/* Any text as a formula, over events with every kind of name. A value must be finite. */
#include "lib/replay/replay.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/script.h"

#include <math.h>
#include <stdio.h>

static const char recording[] =
    "fact cpu_id Example-6-8F-1\nfact note.requests 10\nfact user_time_ns 5\ncpu 0\n"
    "event task-clock unit=msec decimals=6\nevent page-faults\nevent cycles:u\n"
    "event cpu_core/cycles/\nevent cpu_core/instructions/\nevent cpu_atom/cycles/\n"
    "event cpu/loads.all,cmask=1/u\nevent uncore_imc_0/reads/\nevent uncore_imc_1/reads/\n"
    "event sched:sched_switch\ngrid\nsnap 1 1 2 3 4 5 ? 7 8 9 0\n";

static struct pt_error *check(void *context, const struct pt_frame *frame)
{
    (void)context;
    for (size_t i = 0; i < frame->metric_count; i++) {
        const struct pt_cell *cell = &frame->metric_cells[i];
        if (pt_cell_has_value(cell) ? !isfinite(cell->value) : cell->present && !cell->reason)
            abort();
    }
    return NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *formula;
    if (asprintf(&formula, "x=%.*s", (int)size, size ? (const char *)data : "") < 0)
        return 0;
    const char *formulas[] = {formula};
    const struct pt_query query = {.per_run = true, .metrics.formulas = {formulas, 1, 1}};
    struct pt_sink *replay = NULL;
    struct pt_error *error =
        pt_replay_create(&query, NULL, (struct pt_frame_sink){check, NULL}, &replay);
    pt_error_destroy(error ? error : script_play(recording, replay));
    pt_sink_destroy(replay);
    free(formula);
    return 0;
}
