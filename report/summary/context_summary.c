#include "report/summary/context_summary.h"

#include "lib/base/parse.h"
#include "lib/model/facts.h"

#include <math.h>
#include <string.h>

/* The recorder reads the context no more often than this. */
#define CONTEXT_PERIOD_NS (100 * PT_MS)
/* The kernel counts the machine's CPU time in hundredths, and fewer than ten say little. */
#define LEAST_CPU_SECONDS 0.1
/* Smaller shares are not worth a reader's attention. */
#define NOTABLE 0.05

struct pt_error *context_query_over_time(const struct pt_schema *schema, uint64_t window_ns,
                                         struct pt_keys *unmatched, struct pt_query *query)
{
    /* A window needs a reading at each end. */
    if (PT_MAX(window_ns, schema->period_ns) < CONTEXT_PERIOD_NS)
        window_ns = CONTEXT_PERIOD_NS;
    *query = (struct pt_query){.intervals = !window_ns,
                               .window_ns = window_ns,
                               .context = true,
                               .unmatched = unmatched,
                               .metrics.none = true};
    return pt_vec_push(&query->events, "host.*");
}

const char *context_topic_name(enum context_topic topic)
{
    static const char *const names[] = {"machine", "tasks", "cgroup", "memory"};
    return names[topic];
}

/* NULL if it has no value. */
static const struct pt_cell *cell_of(const struct pt_frame *frame, const char *name)
{
    PT_EACH (row, &frame->rows)
        if (pt_row_is_context(row) && !strcmp(row->name, name) && pt_cell_has_value(row->cell))
            return row->cell;
    return NULL;
}

/* Per second of the time that its readings cover. NaN if it has no value. */
static double rate_of(const struct pt_frame *frame, const char *name)
{
    const struct pt_cell *cell = cell_of(frame, name);
    if (!cell)
        return NAN;
    double seconds = (double)frame->duration_ns / PT_SECOND * cell->coverage;
    return seconds > 0 ? cell->value / seconds : NAN;
}

static bool is_partial(const struct pt_frame *frame, const char *name)
{
    const struct pt_cell *cell = cell_of(frame, name);
    return cell && cell->incident == PT_CAUSE_CONTEXT_LOST;
}

static const char *at_least(const struct pt_frame *frame, const char *name)
{
    return is_partial(frame, name) ? "at least " : "";
}

static void next_part(struct pt_buf *line)
{
    pt_buf_puts(line, line->len ? "; " : "");
}

static void add_bytes(struct pt_buf *line, double bytes)
{
    static const char *const units[] = {"KiB", "MiB", "GiB", "TiB"};
    size_t unit = 0;
    for (bytes /= 1024; bytes >= 1024 && unit + 1 < PT_COUNT(units); bytes /= 1024)
        unit++;
    pt_buf_printf(line, "%.*f %s", bytes < 10 ? 1 : 0, bytes, units[unit]);
}

/* `names` are those of the CPU, memory and I/O pressures. */
static void add_stalls(struct pt_buf *line, const struct pt_frame *frame,
                       const char *const names[3])
{
    static const char *const causes[] = {"a CPU", "memory", "I/O"};
    bool first = true;
    for (size_t i = 0; i < PT_COUNT(causes); i++) {
        double share = rate_of(frame, names[i]);
        if (!(share >= NOTABLE) || frame->duration_ns < 50 * PT_MS)
            continue;
        if (first)
            next_part(line);
        pt_buf_printf(line,
                      first ? "some task waited %.0f%% of the time for %s" : ", %.0f%% for %s",
                      100 * fmin(share, 1), causes[i]);
        first = false;
    }
}

static void describe_machine(struct pt_buf *line, const struct pt_frame *frame)
{
    double busy = rate_of(frame, "host.cpu_busy"), stolen = rate_of(frame, "host.cpu_steal");
    double all =
        busy + stolen + rate_of(frame, "host.cpu_idle") + rate_of(frame, "host.cpu_iowait");
    /* The mean of many short runs is as good as one long one. */
    if (all * (double)frame->duration_ns / PT_SECOND * frame->runs >= LEAST_CPU_SECONDS) {
        pt_buf_printf(line, "%.0f%% busy", 100 * busy / all);
        if (stolen / all >= NOTABLE)
            pt_buf_printf(line, ", %.0f%% stolen by the hypervisor", 100 * stolen / all);
    }
    add_stalls(line, frame,
               (const char *[]){"host.cpu_pressure", "host.memory_pressure", "host.io_pressure"});
}

static void describe_tasks(struct pt_buf *line, const struct pt_frame *frame)
{
    double running = rate_of(frame, "task.cpu_time"), waiting = rate_of(frame, "task.run_wait");
    const char *run_bound = at_least(frame, "task.cpu_time");
    const char *wait_bound = at_least(frame, "task.run_wait");
    if (isnan(running))
        return;
    if (running + fmax(waiting, 0) > 1 + NOTABLE) {
        pt_buf_printf(line, "%s%.2f threads running", run_bound, running);
        if (!isnan(waiting))
            pt_buf_printf(line, " and %s%.2f waiting for a CPU", wait_bound, waiting);
        pt_buf_puts(line, ", on average");
        return;
    }
    pt_buf_printf(line, "running %s%.0f%% of the time", run_bound, 100 * fmin(running, 1));
    if (isnan(waiting))
        return;
    pt_buf_printf(line, ", waiting for a CPU %s%.0f%%", wait_bound, 100 * fmin(waiting, 1));
    /* Some kernels count throttled time as waiting, and some do not. */
    double throttled = fmax(rate_of(frame, "cgroup.throttled"), 0);
    double asleep = fmax(1 - running - fmax(waiting, throttled), 0);
    if (!*wait_bound && !*run_bound)
        pt_buf_printf(line, ", asleep %.0f%%", 100 * asleep);
    else if (asleep >= NOTABLE)
        pt_buf_puts(line, ", otherwise asleep");
}

static bool has_several_cgroups(const struct pt_schema *schema)
{
    size_t count = 0;
    PT_EACH (series, &schema->context)
        count += !strcmp(series->name, "cgroup.throttled");
    return count > 1;
}

/* It has a line only if something of its own held it back. */
static void describe_cgroup(struct pt_buf *line, const struct pt_frame *frame, bool has_tasks)
{
    double throttled = rate_of(frame, "cgroup.throttled");
    const char *limit = pt_fact(frame->schema, PT_FACT_CPU_LIMIT);
    const char *bound = at_least(frame, "cgroup.throttled");
    if (throttled >= 0.005 && throttled <= 1)
        pt_buf_printf(line, "throttled %s%.0f%% of the time", bound, 100 * throttled);
    else if (throttled > 1)
        pt_buf_printf(line, "throttled on %s%.2f CPUs, on average", bound, throttled);
    if (line->len && limit && strspn(limit, "0123456789."))
        pt_buf_printf(line, ", by a limit of %.20s CPU%s", limit, strcmp(limit, "1") ? "s" : "");
    if (!has_tasks && !has_several_cgroups(frame->schema))
        add_stalls(line, frame,
                   (const char *[]){"cgroup.cpu_pressure", "cgroup.memory_pressure",
                                    "cgroup.io_pressure"});
}

static void describe_memory(struct pt_buf *line, const struct pt_frame *frame, bool has_tasks)
{
    const struct pt_cell *own = cell_of(frame, has_tasks ? "task.rss" : "cgroup.memory");
    const struct pt_cell *available = cell_of(frame, "host.mem_available");
    if (own) {
        add_bytes(line, own->range.mean);
        pt_buf_printf(line, " %s on average, ", has_tasks ? "resident" : "in the cgroup");
        add_bytes(line, own->range.high);
        pt_buf_puts(line, " at the highest");
    }
    if (available && (own || !has_tasks)) {
        next_part(line);
        add_bytes(line, available->range.low);
        pt_buf_puts(line, " available at the lowest");
    }
    static const struct {
        const char *name, *words;
    } troubles[] = {{"host.swap_in", "swapped in"},
                    {"host.swap_out", "swapped out"},
                    {"host.oom_kills", "killed for lack of memory"}};
    for (size_t i = 0; i < PT_COUNT(troubles); i++) {
        const struct pt_cell *cell = cell_of(frame, troubles[i].name);
        if (!cell || !(cell->value > 0))
            continue;
        next_part(line);
        if (strstr(troubles[i].name, "swap"))
            add_bytes(line, cell->value);
        else
            pt_buf_printf(line, "%.3g process%s", cell->value, cell->value == 1 ? "" : "es");
        pt_buf_printf(line, " %s", troubles[i].words);
    }
}

static struct pt_error *add_frame(void *context, const struct pt_frame *frame)
{
    struct context_summary *summary = context;
    struct pt_buf *lines = summary->lines;
    /* Several machines have no state in common. */
    if (summary->hosts++) {
        for (int topic = 0; topic < CONTEXT_TOPICS; topic++)
            lines[topic].len = 0;
        memset(summary->conditions, 0, sizeof summary->conditions);
        return NULL;
    }
    conditions_judge(frame, summary->conditions);
    bool has_tasks = cell_of(frame, "task.cpu_time");
    describe_machine(&lines[CONTEXT_OF_MACHINE], frame);
    describe_tasks(&lines[CONTEXT_OF_TASKS], frame);
    describe_cgroup(&lines[CONTEXT_OF_CGROUP], frame, has_tasks);
    describe_memory(&lines[CONTEXT_OF_MEMORY], frame, has_tasks);
    for (int topic = 0; topic < CONTEXT_TOPICS; topic++) {
        pt_buf_text(&lines[topic]);
        PT_TRY(pt_buf_check(&lines[topic]));
    }
    return NULL;
}

/* An input without a context is spared the query. */
static struct pt_error *hear(void *context, const struct pt_announcement *announcement)
{
    struct context_summary *summary = context;
    struct pt_sink *replay = summary->replay;
    summary->replay = NULL;
    if (!replay || !announcement->schema->context.len)
        return NULL;
    return pt_replay_add(replay, &summary->query, (struct pt_frame_sink){add_frame, summary}, NULL);
}

struct pt_error *context_summary_attach(struct context_summary *summary,
                                        const struct pt_query *query, struct pt_sink *replay)
{
    if (pt_query_over_time(query) || query->per_run || query->per_phase)
        return NULL;
    summary->replay = replay;
    summary->query = (struct pt_query){.scope = PT_SCOPE_HOST,
                                       .context = true,
                                       .unmatched = &summary->unmatched,
                                       .metrics.none = true};
    PT_TRY(pt_vec_push(&summary->query.events, "host.*"));
    return pt_replay_listen(replay, (struct pt_listener){hear, summary});
}

void context_summary_deinit(struct context_summary *summary)
{
    for (int topic = 0; topic < CONTEXT_TOPICS; topic++)
        pt_buf_deinit(&summary->lines[topic]);
    pt_vec_deinit(&summary->query.events);
    pt_keys_deinit(&summary->unmatched);
}
