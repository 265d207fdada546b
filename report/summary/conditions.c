#include "report/summary/conditions.h"

#include "lib/base/parse.h"
#include "lib/model/event_name.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define MIB 1048576.0
/* The context of a shorter run is mostly the rounding of the kernel's figures. */
#define LEAST_SECONDS 0.2

enum {
    FEWEST_CPUS = 3,
    HOT_CPU = CONDITIONS - 1,
};

/* The figure that a rule judges, and the series that shows it. */
struct measure {
    double figure; /* NaN if the input lacks it */
    const char *name;
    double value;
};

static struct measure rate_of(const struct pt_frame *frame, const char *name)
{
    PT_EACH (row, &frame->rows) {
        if (!pt_row_is_context(row) || strcmp(row->name, name) != 0 ||
            !pt_cell_has_value(row->cell))
            continue;
        double seconds = (double)frame->duration_ns / PT_SECOND * row->cell->coverage;
        if (seconds * PT_MAX(frame->runs, 1) >= LEAST_SECONDS)
            return (struct measure){row->cell->value / seconds, name, row->cell->value / seconds};
    }
    return (struct measure){NAN, name, NAN};
}

static struct measure either(struct measure first, struct measure second)
{
    return isnan(first.figure) ? second : first;
}

static struct measure throttled(const struct pt_frame *frame)
{
    struct measure measure = rate_of(frame, "cgroup.throttled");
    measure.figure = measure.figure > 1 ? 1 : measure.figure;
    return measure;
}

/* Of the time in which the tasks had work to do. Throttling has a rule of its own. */
static struct measure waiting(const struct pt_frame *frame)
{
    struct measure wait = rate_of(frame, "task.run_wait");
    double for_cpu = wait.value - fmax(throttled(frame).value, 0);
    wait.figure = for_cpu / fmax(wait.value + rate_of(frame, "task.cpu_time").value, 0.2);
    if (isnan(wait.figure) && throttled(frame).figure >= 0.05)
        return wait;
    return either(
        wait, either(rate_of(frame, "cgroup.cpu_pressure"), rate_of(frame, "host.cpu_pressure")));
}

/* Only a CPU that has work can have time stolen. */
static struct measure stolen(const struct pt_frame *frame)
{
    struct measure steal = rate_of(frame, "host.cpu_steal");
    steal.figure /= fmax(steal.value + rate_of(frame, "host.cpu_busy").value, 0.5);
    return steal;
}

static struct measure swapping(const struct pt_frame *frame)
{
    struct measure in = rate_of(frame, "host.swap_in"), out = rate_of(frame, "host.swap_out");
    struct measure larger = in.value > out.value ? in : out;
    larger.figure = (in.value + out.value) / MIB;
    return larger;
}

static struct measure disk(const struct pt_frame *frame)
{
    return either(rate_of(frame, "cgroup.io_pressure"), rate_of(frame, "host.io_pressure"));
}

static bool ends_with(const char *name, const char *ending)
{
    const char *at = strcasestr(name, ending);
    return at && (!at[strlen(ending)] || strchr("/:", at[strlen(ending)]));
}

static struct measure bottleneck(const struct pt_frame *frame)
{
    static const char *const names[] = {"frontend_bound", "bad_speculation", "backend_bound"};
    struct measure worst = {NAN};
    PT_EACH (row, &frame->rows) {
        bool is_share =
            row->metric && !row->metric->depth && *row->unit == '%' && pt_cell_has_value(row->cell);
        for (size_t i = 0; is_share && i < PT_COUNT(names); i++)
            if (ends_with(row->name, names[i]) && !(row->cell->value / 100 <= worst.figure))
                worst = (struct measure){row->cell->value / 100, row->name, row->cell->value};
    }
    return worst;
}

/* The share of the time in which the event was not counted. */
static struct measure multiplexed(const struct pt_frame *frame)
{
    struct measure worst = {NAN};
    PT_EACH (row, &frame->rows) {
        const struct pt_cell *cell = row->cell;
        if (row->event && cell->present && cell->status == PT_SCALED &&
            !(1 - cell->coverage <= worst.figure))
            worst = (struct measure){1 - cell->coverage, row->name, 100 * cell->coverage};
    }
    return worst;
}

static const struct rule {
    const char *label;
    struct measure (*measure)(const struct pt_frame *frame);
    double threshold, worst; /* of the figure */
    double factor;           /* turns it into the number in the sentence */
    const char *unit;
    bool of_machine;
    /* Around the number. The series' name comes first if `before` starts with a space. */
    const char *before, *after;
    const char *advice;
} rules[CONDITIONS] = {
    {"starved of CPU", waiting, 0.3, 1, 100, "sec/sec", true,
     "Starved of CPU: work was ready, but waited for a CPU ", "% of the time",
     "Run fewer threads or other programs at once, or add CPUs. 'perftape record -a --per-process' "
     "shows who uses them."},
    {"throttled", throttled, 0.05, 0.5, 100, "sec/sec", true,
     "Throttled: the cgroup's CPU limit stopped its tasks ", "% of the time",
     "Raise the limit (cpu.max, docker --cpus, or the pod's limit), or run fewer threads."},
    {"stolen from", stolen, 0.1, 0.5, 100, "sec/sec", true, "Stolen from: the hypervisor took ",
     "% of the CPU time that this machine wanted",
     "Move to dedicated CPUs or another host, and compare counts rather than times."},
    {"swapping", swapping, 1, 20, 1, "bytes/sec", true, "Swapping: the machine moved ",
     " MiB a second to and from swap",
     "Use less memory, or add some. 'perftape record -a --per-process' shows who holds it."},
    {"waiting on disk", disk, 0.25, 1, 100, "sec/sec", true,
     "Waiting on disk: some task was stalled on I/O ", "% of the time",
     "See the traffic with 'perftape report --context', and check for frequent syncs or a slow "
     "device."},
    {"top-down bottleneck", bottleneck, 0.35, 1.2, 100, "%", false, " is the bottleneck: it took ",
     "% of the pipeline's slots", "Record the next level with 'perftape record -M TopdownL2'."},
    {"too multiplexed", multiplexed, 0.7, 1.5, 100, "%", false,
     " is too multiplexed to trust: it was not counted ", "% of the time",
     "Count fewer events at once. 'perftape check' says how many counters are free."},
    [HOT_CPU] =
        {"one hot CPU", NULL, 4, 20, 1, "/sec", false, " was one hot CPU: it did ",
         " times the work of the average other one",
         "Look for a single busy thread, or for interrupts that all go to it (/proc/interrupts)."},
};

static void judge(const struct rule *rule, struct measure measure, const char *scope,
                  const char *subject, struct condition *condition)
{
    *condition = (struct condition){measure.figure >= rule->threshold,
                                    measure.figure < rule->threshold / 2,
                                    rule->of_machine,
                                    rule->label,
                                    .unit = rule->unit,
                                    .value = measure.value,
                                    .severity = fmin(1, measure.figure / rule->worst),
                                    .advice = rule->advice};
    if (!condition->holds)
        return;
    snprintf(condition->scope, sizeof condition->scope, "%s", scope);
    snprintf(condition->name, sizeof condition->name, "%s", measure.name);
    /* The kernel's clocks and ours differ a little, but a share is at most the whole. */
    double figure = *rule->after == '%' ? fmin(1, measure.figure) : measure.figure;
    snprintf(condition->text, sizeof condition->text, "%.128s%s%.0f%s.",
             *rule->before == ' ' ? subject : "", rule->before, rule->factor * figure, rule->after);
}

void conditions_judge(const struct pt_frame *totals, struct condition list[CONDITIONS])
{
    for (size_t i = 0; i < HOT_CPU; i++) {
        struct measure measure = rules[i].measure(totals);
        judge(&rules[i], measure, "all", measure.name, &list[i]);
    }
}

/* In place of the sentence's full stop. */
static void name_case(struct condition *condition, const char *case_name)
{
    size_t end = strlen(condition->text) - 1;
    snprintf(condition->text + end, sizeof condition->text - end, " (case %.100s).", case_name);
}

/* A benchmark has totals for each case. */
static struct pt_error *add_totals(void *context, const struct pt_frame *frame)
{
    struct conditions *conditions = context;
    struct host_conditions judged = {0};
    snprintf(judged.host, sizeof judged.host, "%s", frame->host ? frame->host : "");
    conditions_judge(frame, judged.list);
    conditions->judged++;
    for (size_t i = 0; frame->case_name && i < CONDITIONS; i++)
        if (judged.list[i].holds)
            name_case(&judged.list[i], frame->case_name);
    PT_EACH (host, &conditions->hosts) {
        if (strcmp(host->host, judged.host) != 0)
            continue;
        for (size_t i = 0; i < CONDITIONS; i++)
            if (judged.list[i].holds &&
                (!host->list[i].holds || judged.list[i].severity > host->list[i].severity))
                host->list[i] = judged.list[i];
        return NULL;
    }
    return pt_vec_push(&conditions->hosts, judged);
}

/* A CPU's clock runs while it is idle too, but its cycles and instructions do not. */
static const struct pt_frame_row *find_work(const struct pt_frame *frame, double *least)
{
    static const struct {
        const char *key;
        double least; /* a second, on a CPU that is really busy */
    } events[] = {{"cycles", 5e8},
                  {"ref-cycles", 5e8},
                  {"instructions", 2e8},
                  {"cpu-clock", 500},
                  {"task-clock", 500}};
    for (size_t i = 0; i < PT_COUNT(events); i++) {
        PT_EACH (row, &frame->rows) {
            struct pt_event_name name;
            if (!row->event || !pt_cell_has_value(row->cell))
                continue;
            pt_event_name_parse(&name, row->name, "");
            *least = events[i].least;
            if (!strcmp(name.key, events[i].key) && !*name.pmu)
                return row;
        }
    }
    return NULL;
}

static struct pt_error *add_cpu(void *context, const struct pt_frame *frame)
{
    struct hot_cpu *hot = &((struct conditions *)context)->hot;
    double least;
    const struct pt_frame_row *row = find_work(frame, &least);
    if (!row || !frame->duration_ns || frame->place.cpu < 0 || (hot->count && row->id != hot->id))
        return NULL;
    /* One that lacks counts only looks idle. A gap is the same for all. */
    if (row->cell->status == PT_PARTIAL && !frame->has_gap)
        return NULL;
    double rate = row->cell->value * PT_SECOND / (double)frame->duration_ns;
    hot->id = row->id;
    hot->least = least;
    hot->count++;
    hot->sum += rate;
    if (rate <= hot->highest)
        return NULL;
    hot->highest = rate;
    snprintf(hot->scope, sizeof hot->scope, "%s", frame->scope);
    snprintf(hot->name, sizeof hot->name, "%s", row->name);
    return NULL;
}

/* It is hot only if it did a third of all the work. Hosts and cases would mix their CPUs. */
void conditions_finish(struct conditions *conditions)
{
    const struct hot_cpu *hot = &conditions->hot;
    double others = hot->sum - hot->highest;
    if (conditions->judged != 1 || hot->count < FEWEST_CPUS || hot->highest < hot->least ||
        hot->highest < others / 2)
        return;
    double times = fmin(1000, hot->highest / (others / (hot->count - 1)));
    judge(&rules[HOT_CPU], (struct measure){times, hot->name, hot->highest}, hot->scope, hot->scope,
          &conditions->hosts.at->list[HOT_CPU]);
}

struct pt_error *conditions_attach(struct conditions *conditions, const struct pt_query *query,
                                   struct pt_sink *replay)
{
    /* If events are chosen, the context is not searched, so a burst would pass for a condition. */
    conditions->totals = (struct pt_query){
        .scope = PT_SCOPE_HOST, .context = !query->events.len, .metrics = query->metrics};
    conditions->cpus = (struct pt_query){.scope = PT_SCOPE_CPU, .metrics.none = true};
    PT_TRY(pt_replay_add(replay, &conditions->totals,
                         (struct pt_frame_sink){add_totals, conditions}, NULL));
    return pt_replay_add(replay, &conditions->cpus, (struct pt_frame_sink){add_cpu, conditions},
                         NULL);
}

void conditions_deinit(struct conditions *conditions)
{
    pt_vec_deinit(&conditions->hosts);
}
