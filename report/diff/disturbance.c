#include "report/diff/disturbance.h"

#include "lib/base/parse.h"
#include "lib/stats/median.h"

#include <string.h>

/* A run is unusually long from this many robust standard deviations, and this share, too long. */
#define DEVIATIONS 3
#define SHARE 0.1

/* A throttled or stalled task also waits for a CPU, so the particular causes come first. */
static const struct {
    const char *name, *text;
} causes[] = {
    {"cgroup.throttled", "throttling"},
    {"host.cpu_steal", "time stolen by the hypervisor"},
    {"host.memory_pressure", "a lack of memory"},
    {"host.io_pressure", "waiting for I/O"},
    {"task.run_wait", "waiting for a CPU"},
    {"host.cpu_pressure", "other load on the CPUs"},
};

enum {
    CAUSES = PT_COUNT(causes),
    ELAPSED = CAUSES,
    FEWEST_RUNS = 5,
    MOST_NAMED = 8
};

/* A delay that is unknown is 0, so that it is never given as the cause. */
struct diff_delays {
    uint32_t round;
    double seconds[CAUSES + 1];
};

static struct pt_error *add_frame(void *context, const struct pt_frame *frame)
{
    struct diff_disturbance *self = context;
    struct diff_delays run = {frame->run, {[ELAPSED] = (double)frame->duration_ns / PT_SECOND}};
    PT_EACH (row, &frame->rows)
        for (size_t i = 0; i < CAUSES; i++)
            if (pt_cell_has_value(row->cell) && !strcmp(row->name, causes[i].name))
                run.seconds[i] = row->cell->value;
    return pt_vec_push(&self->runs, run);
}

struct pt_error *diff_disturbance_attach(struct diff_disturbance *self,
                                         const struct pt_schema *schema, struct pt_sink *replay)
{
    if (!schema->context.len)
        return NULL;
    for (size_t i = 0; i < CAUSES; i++)
        PT_TRY(pt_vec_push(&self->names, causes[i].name));
    const struct pt_query query = {.per_run = true,
                                   .events = self->names,
                                   .unmatched = &self->unmatched,
                                   .metrics.none = true};
    return pt_replay_add(replay, &query, (struct pt_frame_sink){add_frame, self}, NULL);
}

void diff_disturbance_deinit(struct diff_disturbance *self)
{
    pt_vec_deinit(&self->runs);
    pt_vec_deinit(&self->names);
    pt_keys_deinit(&self->unmatched);
}

struct usual {
    double seconds[CAUSES + 1];
    double leeway; /* of the elapsed time */
};

static struct pt_error *find_usual(const struct diff_disturbance *self, struct usual *usual)
{
    size_t count = self->runs.len;
    double *values = calloc(count, sizeof *values);
    if (!values)
        return pt_fail_memory();
    for (size_t what = 0; what <= ELAPSED; what++) {
        for (size_t i = 0; i < count; i++)
            values[i] = self->runs.at[i].seconds[what];
        usual->seconds[what] = pt_median(values, count);
    }
    double elapsed = usual->seconds[ELAPSED];
    usual->leeway = fmax(DEVIATIONS * pt_median_spread(values, count, elapsed), SHARE * elapsed);
    free(values);
    return NULL;
}

/* CAUSES if it was not disturbed. */
static size_t cause_of(const struct diff_delays *run, const struct usual *usual)
{
    double excess = run->seconds[ELAPSED] - usual->seconds[ELAPSED];
    size_t cause = excess > usual->leeway ? 0 : CAUSES;
    while (cause < CAUSES && run->seconds[cause] - usual->seconds[cause] < excess / 2)
        cause++;
    return cause;
}

static void add_rounds(struct pt_buf *text, const struct diff_disturbance *self,
                       const struct usual *usual, size_t cause)
{
    size_t count = 0;
    PT_EACH (run, &self->runs) {
        if (cause_of(run, usual) != cause || count++ >= MOST_NAMED)
            continue;
        pt_buf_printf(text, "%s%u", count > 1 ? ", " : text->len ? "; " : "", run->round);
    }
    if (count > MOST_NAMED)
        pt_buf_printf(text, " and %zu more", count - MOST_NAMED);
    if (count)
        pt_buf_printf(text, " (%s)", causes[cause].text);
}

struct pt_error *diff_disturbance_report(const struct diff_disturbance *self, enum diff_side side,
                                         struct diff_result *result)
{
    struct usual usual;
    if (self->runs.len < FEWEST_RUNS)
        return NULL;
    PT_TRY(find_usual(self, &usual));
    struct pt_buf rounds = {0};
    for (size_t cause = 0; cause < CAUSES; cause++)
        add_rounds(&rounds, self, &usual, cause);
    struct pt_error *error = pt_buf_check(&rounds);
    if (!error && rounds.len)
        error = diff_result_say(result, &result->remarks,
                                "Disturbed rounds of '%s', which are part of the result: %s.",
                                result->sides[side].label, pt_buf_text(&rounds));
    pt_buf_deinit(&rounds);
    return error;
}
