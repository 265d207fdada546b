#include "report/bench/progress.h"

#include "lib/base/clock.h"
#include "lib/base/parse.h"
#include "lib/base/text.h"
#include "report/diff/words.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define REDRAW_NS (100 * PT_MS)
#define ERASE_LINE "\r\033[K"
/* A line that is too long for the terminal is cut off, or it could not be erased. */
#define NO_WRAP "\033[?7l"
#define WRAP "\033[?7h"

enum {
    BAR_WIDTH = 20
};

void bench_progress_init(struct bench_progress *progress, bool wanted)
{
    const char *terminal = getenv("TERM");
    *progress = (struct bench_progress){wanted && isatty(STDERR_FILENO) &&
                                        !(terminal && !strcmp(terminal, "dumb"))};
}

bool bench_progress_is_due(const struct bench_progress *progress)
{
    return progress->enabled && pt_clock_ns(CLOCK_MONOTONIC) >= progress->due_ns;
}

void bench_progress_show(struct bench_progress *progress, const char *text, double share)
{
    if (!progress->enabled)
        return;
    size_t filled = (size_t)(fmin(share, 1) * BAR_WIDTH);
    struct pt_buf line = {0};
    pt_buf_repeat(&line, '#', filled);
    pt_buf_repeat(&line, '.', BAR_WIDTH - filled);
    pt_buf_puts(&line, "] ");
    pt_escape(&line, text, PT_ESCAPE_TERMINAL);
    /* The cursor goes back, so that a message from the recorder starts at the left. */
    fprintf(stderr, ERASE_LINE NO_WRAP "[%s" WRAP "\r", pt_buf_text(&line));
    pt_buf_deinit(&line);
    progress->shown = true;
}

/* The row that the rounds go on for. */
static const struct diff_row *leading_row(const struct diff_result *result)
{
    PT_EACH (row, &result->rows)
        if (row->gated)
            return row;
    return diff_result_duration(result);
}

void bench_progress_show_round(struct bench_progress *progress, uint64_t round, double share,
                               const diff_results *results)
{
    const struct diff_result *result = results->at;
    while (result < results->at + results->len - 1 && !result->wants_rounds)
        result++;
    const struct diff_row *row = leading_row(result);
    struct pt_buf text = {0};
    pt_buf_printf(&text, "round %" PRIu64, round);
    if (row && result->one_case) {
        pt_buf_puts(&text, ": ");
        diff_add_seconds(&text, row->sides[DIFF_BASE].mean, row->sides[DIFF_BASE].mean);
    } else if (row) {
        pt_buf_printf(&text, ": %s ", row->name);
        diff_add_change(&text, row->change_pct);
        pt_buf_byte(&text, ' ');
        diff_add_interval(&text, row);
        pt_buf_printf(&text, " in '%s'", result->case_name);
    }
    bench_progress_show(progress, pt_buf_text(&text), share);
    pt_buf_deinit(&text);
    progress->due_ns = pt_clock_ns(CLOCK_MONOTONIC) + REDRAW_NS;
}

void bench_progress_clear(struct bench_progress *progress)
{
    if (progress->shown)
        fputs(ERASE_LINE, stderr);
    progress->shown = false;
}
