#include "report/bench/rounds.h"

#include "lib/base/clock.h"
#include "lib/base/output.h"
#include "lib/model/facts.h"

static bool is_over(const struct bench_rounds *self)
{
    return self->stopped || self->plan->failure.status;
}

/* One of the commands around the timed ones. */
static struct pt_error *run_helper(struct bench_rounds *self, size_t index,
                                   enum bench_command which)
{
    static const char *const options[] = {
        [BENCH_SETUP] = "--setup", [BENCH_PREPARE] = "--prepare", [BENCH_CLEANUP] = "--cleanup"};
    struct step_reply reply;
    PT_TRY(bench_recorder_run(self->recorder, self->cases, index, which, 0, &reply));
    self->stopped |= reply.stopped;
    if (!reply.status || reply.stopped)
        return NULL;
    return pt_fail(PT_ERROR_USAGE, "%s ended with status %d for '%s'%s", options[which],
                   reply.status, self->cases->list.at[index].name,
                   self->options->show_output ? "" : "; --show-output may show why");
}

static void shuffle(pt_ints *order)
{
    for (size_t i = 0; i < order->len; i++) {
        size_t other = pt_random_id() % (i + 1);
        order->at[i] = order->at[other];
        order->at[other] = (int)i;
    }
}

/* Round 0 is a warm-up. Sets how many runs were made. */
static struct pt_error *run_cases(struct bench_rounds *self, uint32_t round, size_t *runs)
{
    shuffle(&self->order);
    for (*runs = 0; *runs < self->order.len && !is_over(self); ++*runs) {
        size_t index = (size_t)self->order.at[*runs];
        struct step_reply reply;
        PT_TRY(run_helper(self, index, BENCH_PREPARE));
        PT_TRY(bench_recorder_run(self->recorder, self->cases, index, BENCH_TIMED, round, &reply));
        self->stopped |= reply.stopped;
        if (reply.status && !self->stopped && !self->options->ignore_failure)
            self->plan->failure = (struct diff_failure){self->cases->list.at[index].name, round,
                                                        (uint64_t)reply.status};
    }
    return NULL;
}

/* A round with a failed run is saved, so that the file shows the failure, but is not compared. */
static struct pt_error *collect(struct bench_rounds *self, size_t runs)
{
    PT_TRY(bench_recorder_write(self->recorder));
    for (size_t run = 0; run < runs;) {
        struct pt_record record;
        PT_TRY(bench_recorder_next(self->recorder, &record));
        if (!is_over(self))
            PT_TRY(diff_cases_put(self->comparison, (size_t)self->order.at[run], &record));
        run += record.kind == PT_RECORD_END && pt_fact(record.schema, PT_FACT_EXIT_STATUS);
    }
    self->count += !is_over(self);
    return NULL;
}

/* The share of the way to the nearer bound, which is 1 if another round would pass it. */
static double share_used(const struct bench_rounds *self)
{
    const struct bench_bounds *bounds = &self->options->bounds;
    double count = (double)self->count;
    double next_ns =
        (double)(pt_clock_ns(CLOCK_MONOTONIC) - self->started_ns) * (count + 1) / count;
    double of_time = fmin(next_ns / (double)bounds->most_ns, count / (double)bounds->fewest_rounds);
    return fmax(count / (double)bounds->most_rounds, of_time);
}

/* The first look also shows whether the gates and formulas make sense. */
static struct pt_error *look(struct bench_rounds *self, bool *enough)
{
    const struct bench_bounds *bounds = &self->options->bounds;
    double used = share_used(self);
    bool may_stop = self->count >= bounds->early_rounds,
         show = bench_progress_is_due(&self->progress);
    *enough = used >= 1;
    if (*enough || !(may_stop || show || self->count == 1))
        return NULL;
    diff_results results = {0};
    struct pt_error *error = diff_cases_look(self->comparison, &results);
    *enough = !error && may_stop && !diff_results_want_rounds(&results);
    if (!error && show)
        bench_progress_show_round(&self->progress, self->count, used, &results);
    diff_results_deinit(&results);
    return error;
}

static struct pt_error *measure(struct bench_rounds *self)
{
    size_t runs;
    for (uint64_t i = 0; i < self->options->warmups && !is_over(self); i++) {
        bench_progress_show(&self->progress, "warming up",
                            (double)i / (double)self->options->warmups);
        PT_TRY(run_cases(self, 0, &runs));
    }
    bench_progress_show(&self->progress, "first round", 0);
    self->started_ns = pt_clock_ns(CLOCK_MONOTONIC);
    for (bool enough = false; !enough && !is_over(self);) {
        PT_TRY(run_cases(self, (uint32_t)self->count + 1, &runs));
        if (!self->stopped)
            PT_TRY(collect(self, runs));
        if (!is_over(self))
            PT_TRY(look(self, &enough));
    }
    return NULL;
}

/* The result is still good if this fails. */
static void clean_up(struct bench_rounds *self, size_t cases)
{
    for (size_t i = 0; i < cases && !self->recorder->gone; i++) {
        struct pt_error *error = run_helper(self, i, BENCH_CLEANUP);
        if (error)
            pt_warn(&self->log, "%s", pt_error_message(error));
        pt_error_destroy(error);
    }
}

struct pt_error *bench_rounds_run(struct bench_rounds *self)
{
    struct pt_error *error = pt_vec_resize(&self->order, self->cases->list.len);
    bench_progress_init(&self->progress, !self->options->show_output);
    size_t ready = 0;
    while (!error && !self->stopped && ready < self->cases->list.len)
        error = run_helper(self, ready++, BENCH_SETUP);
    if (!error)
        error = measure(self);
    bench_progress_clear(&self->progress);
    clean_up(self, ready);
    pt_vec_deinit(&self->order);
    return error;
}
