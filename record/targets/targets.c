#include "record/targets/targets.h"

#include "lib/base/parse.h"
#include "lib/model/facts.h"
#include "lib/pmu/topology.h"
#include "record/targets/attach.h"
#include "record/targets/descendants.h"
#include "record/targets/descriptors.h"
#include "record/targets/parts.h"
#include "record/targets/request.h"
#include "record/targets/usage_check.h"
#include "record/targets/watch.h"

#include <errno.h>

enum {
    EXIT_GRACE_NS = 20 * PT_MS, /* for processes that end together with the command */
    /* Carrying the series of ended threads through snapshots this often costs a new segment. */
    MOST_CARRIED_SERIES = 1 << 15,
    MOST_WAITING_SERIES = 1 << 16
};

struct pt_targets {
    struct pt_counting counting;
    struct pt_watch watch;
    struct pt_presence presence;
    struct pt_usage_check usage_check;
    bool command_ended, outlived;
    uint64_t ended_ns; /* or 0 */
    PT_VEC(struct pt_part *) parts;
    struct pt_sampled_ticks ticks;
    uint64_t reads, sampled_ticks, skew_ns, carried_series; /* in this segment */
};

static struct pt_error *check_online(const pt_ints *wanted, const pt_ints *online)
{
    PT_EACH (cpu, wanted) {
        if (pt_list_has(online, *cpu))
            continue;
        struct pt_buf text = {0};
        pt_print_list(&text, online);
        struct pt_error *error = pt_fail(PT_ERROR_USAGE, "CPU %d is not among those online (%s)",
                                         *cpu, pt_buf_text(&text));
        pt_buf_deinit(&text);
        return error;
    }
    return NULL;
}

/* A cgroup is probed through a whole CPU: its own faults would pass for missing events. */
static struct pt_error *probe_cpus(const struct pt_targets_request *request,
                                   struct pt_event_list *list, const struct pt_log *log)
{
    pt_ints online = {0};
    struct pt_error *error = pt_topology_list(list->kernel, "online", &online);
    if (!error)
        error = check_online(&request->cpus, &online);
    const pt_ints *cpus = request->cpus.len ? &request->cpus : &online;
    const struct pt_target target = {
        .cpu = cpus->len ? cpus->at[0] : 0, .tid = PT_ANY, .cgroup_fd = PT_ANY};
    if (!error)
        error = pt_event_list_probe(list, &target, log);
    pt_vec_deinit(&online);
    return error;
}

/* No sysctl gives access to another user's task, so say that before the probe suggests one. */
static struct pt_error *check_access(struct pt_kernel *kernel, const pt_ints *ids)
{
    PT_EACH (id, ids) {
        struct perf_event_attr attr = pt_dummy_attr();
        int fd = kernel->open(kernel, &attr, *id, PT_ANY, -1, 0);
        if (fd == -EACCES)
            return pt_dummy_error(kernel, EACCES, *id, PT_ANY);
        if (fd >= 0)
            kernel->close(kernel, fd);
    }
    return NULL;
}

static struct pt_error *probe_tasks(const struct pt_targets_request *request,
                                    struct pt_event_list *list, const struct pt_log *log)
{
    PT_TRY(check_access(list->kernel, &request->pids));
    PT_TRY(check_access(list->kernel, &request->tids));
    PT_TRY(pt_descendants_advise(list->kernel, request, log));
    const struct pt_target target = {
        .cpu = PT_ANY, .tid = 0, .cgroup_fd = PT_ANY, .inherit = !request->no_inherit};
    return pt_event_list_probe(list, &target, log);
}

struct pt_error *pt_targets_probe(const struct pt_targets_request *request,
                                  struct pt_event_list *list, const struct pt_log *log)
{
    PT_TRY(pt_descriptors_require(list->instances.len));
    bool lists_tasks = pt_request_counts_cpus(request) ? pt_request_separates_tasks(request)
                                                       : pt_request_names_tasks(request);
    if (list->kernel->foreign_procfs && lists_tasks)
        return pt_fail(PT_ERROR_UNSUPPORTED,
                       "cannot list threads, because /proc is not that of this pid namespace: "
                       "mount one (unshare --mount-proc), or record from outside the namespace");
    PT_TRY((pt_request_counts_cpus(request) ? probe_cpus : probe_tasks)(request, list, log));
    if (!request->quiet && pt_event_list_lacks_pmu(list))
        pt_warn(log, "this machine has no hardware counters (no PMU), as is usual in a virtual "
                     "machine.\nIt can count CPU time and page faults (-e task-clock,page-faults),"
                     "\nand for root also context switches and system calls "
                     "(-e cs,raw_syscalls:sys_enter)");
    return NULL;
}

static struct pt_error *open_tasks(struct pt_targets *targets, struct pt_part **part)
{
    struct pt_counting *counting = &targets->counting;
    const struct pt_targets_request *request = counting->request;
    if (pt_request_follows_command(request))
        PT_TRY(pt_usage_check_init(&targets->usage_check, counting));
    PT_TRY(pt_presence_init(&targets->presence, counting));
    PT_TRY((pt_request_separates_tasks(request) ? pt_threads_open : pt_tasks_open)(counting, part));
    return pt_attach(counting, *part, &targets->presence);
}

static struct pt_error *learn_topology(struct pt_counting *counting)
{
    pt_ints online = {0};
    struct pt_error *error = pt_topology_list(counting->kernel, "online", &online);
    if (!error)
        error = pt_counting_learn_cpus(counting, &online);
    pt_vec_deinit(&online);
    return error;
}

static struct pt_error *open_parts(struct pt_targets *targets)
{
    struct pt_counting *counting = &targets->counting;
    bool uncore = false;
    PT_EACH (instance, &counting->list->instances)
        uncore |= instance->uncore;
    PT_TRY(learn_topology(counting));
    PT_TRY(pt_cgroups_init(&counting->cgroups, counting->kernel, &counting->request->cgroups,
                           counting->request->cgroup_patterns));
    if (!counting->request->quiet)
        pt_cgroups_warn_of_nesting(&counting->cgroups, counting->log);
    PT_TRY(pt_watch_init(&targets->watch, counting));
    bool on_cpus = pt_request_counts_cpus(counting->request);
    bool two = on_cpus ? pt_request_separates_tasks(counting->request) : uncore;
    PT_TRY(pt_vec_resize(&targets->parts, two ? 2 : 1));
    struct pt_part **parts = targets->parts.at;
    struct pt_attribution *attribution = NULL;
    if (!on_cpus) {
        PT_TRY(open_tasks(targets, &parts[0]));
        return two ? pt_cpus_open(counting, NULL, NULL, &parts[1]) : NULL;
    }
    if (two)
        PT_TRY(pt_attribution_open(counting, &parts[1], &attribution));
    /* A timer runs only while its cgroup does, and cannot join a group of uncore events. */
    bool may_sample = counting->request->tick_ns && !two && !uncore &&
                      !counting->request->cgroups.len && !counting->request->samples;
    PT_TRY(pt_cpus_open(counting, attribution, may_sample ? &targets->ticks : NULL, &parts[0]));
    if (may_sample)
        pt_sampled_ticks_map(&targets->ticks, counting->request->tick_ns);
    return NULL;
}

struct pt_error *pt_targets_open(const struct pt_targets_request *request,
                                 const struct pt_event_list *list, const struct pt_log *log,
                                 struct pt_targets **result)
{
    struct pt_targets *targets = calloc(1, sizeof *targets);
    if (!targets)
        return pt_fail_memory();
    targets->counting = (struct pt_counting){.request = request,
                                             .list = list,
                                             .kernel = list->kernel,
                                             .log = log,
                                             .descriptors = list->held.len};
    targets->ticks.counting = &targets->counting;
    struct pt_error *error = open_parts(targets);
    if (error)
        pt_targets_close(targets);
    else
        *result = targets;
    return error;
}

void pt_targets_close(struct pt_targets *targets)
{
    if (!targets)
        return;
    PT_EACH (part, &targets->parts)
        if (*part)
            (*part)->close(*part);
    pt_vec_deinit(&targets->parts);
    pt_sampled_ticks_deinit(&targets->ticks);
    pt_presence_deinit(&targets->presence);
    pt_usage_check_deinit(&targets->usage_check);
    pt_watch_deinit(&targets->watch);
    pt_counting_deinit(&targets->counting);
    free(targets);
}

const struct pt_cgroups *pt_targets_cgroups(const struct pt_targets *targets)
{
    return &targets->counting.cgroups;
}

struct pt_error *pt_targets_describe(struct pt_targets *targets, struct pt_schema *schema)
{
    targets->reads = targets->sampled_ticks = targets->skew_ns = targets->carried_series = 0;
    if (pt_targets_cpu_wide(targets->counting.request))
        schema->flags |= PT_SCHEMA_CPU_WIDE;
    PT_TRY(pt_request_describe(targets->counting.request, schema));
    PT_TRY(pt_counting_begin(&targets->counting, schema));
    PT_EACH (part, &targets->parts)
        PT_TRY((*part)->describe(*part));
    return NULL;
}

bool pt_targets_want_segment(const struct pt_targets *targets)
{
    size_t gone = targets->counting.gone_series;
    return (targets->carried_series > MOST_CARRIED_SERIES && gone > targets->counting.series / 2) ||
           targets->counting.waiting_series > MOST_WAITING_SERIES;
}

struct pt_error *pt_targets_end_segment(struct pt_targets *targets)
{
    PT_EACH (part, &targets->parts)
        if ((*part)->end_segment)
            (*part)->end_segment(*part);
    pt_counting_close_lacks(&targets->counting);
    if (!targets->reads)
        return NULL;
    if (targets->sampled_ticks)
        PT_TRY(pt_fact_set_number(targets->counting.schema, PT_FACT_SAMPLED_TICKS,
                                  targets->sampled_ticks));
    return pt_fact_set_number(targets->counting.schema, PT_FACT_READ_SKEW_NS,
                              targets->skew_ns / targets->reads);
}

struct pt_error *pt_targets_start(struct pt_targets *targets, uint64_t origin_ns)
{
    targets->counting.origin_ns = origin_ns;
    targets->counting.ever_paused = targets->counting.request->start_disabled;
    return targets->counting.ever_paused ? NULL : pt_targets_enable(targets, true);
}

struct pt_error *pt_targets_enable(struct pt_targets *targets, bool on)
{
    struct pt_counting *counting = &targets->counting;
    PT_EACH (part, &targets->parts)
        PT_TRY((*part)->enable(*part, on));
    counting->on = on;
    counting->ever_on |= on;
    counting->on_since_read |= on;
    counting->ever_paused |= !on;
    return NULL;
}

const struct pollfd *pt_targets_descriptors(const struct pt_targets *targets, size_t *count)
{
    *count = targets->counting.polls.len;
    return targets->counting.polls.at;
}

struct pt_error *pt_targets_service(struct pt_targets *targets)
{
    PT_EACH (part, &targets->parts)
        if ((*part)->service)
            PT_TRY((*part)->service(*part));
    bool news;
    PT_TRY(pt_watch_service(&targets->watch, &news));
    return news ? pt_presence_update(&targets->presence, 0) : NULL;
}

bool pt_targets_ended(const struct pt_targets *targets)
{
    return targets->watch.list.len && !targets->watch.living;
}

struct pt_error *pt_targets_check_command(struct pt_targets *targets, const struct rusage *usage)
{
    targets->command_ended = usage && pt_request_follows_command(targets->counting.request);
    if (!targets->usage_check.counting)
        return NULL;
    PT_TRY(pt_targets_service(targets));
    return pt_usage_check_finish(&targets->usage_check, usage);
}

void pt_targets_set_end(struct pt_targets *targets, uint64_t time_ns)
{
    targets->ended_ns = time_ns;
}

bool pt_targets_outlived(const struct pt_targets *targets)
{
    return targets->outlived;
}

/* What was to be counted has ended, but what it started may go on, and that is not in the total. */
static struct pt_error *look_for_survivors(struct pt_targets *targets)
{
    struct pt_counting *counting = &targets->counting;
    if (!counting->on || !pt_presence_any(&targets->presence))
        return NULL;
    PT_TRY(pt_presence_update(&targets->presence,
                              counting->origin_ns + counting->now_ns + EXIT_GRACE_NS));
    targets->outlived = pt_presence_any(&targets->presence);
    counting->waited = !targets->outlived;
    if (targets->outlived)
        pt_counting_lack_since(counting, PT_INCIDENT_STILL_RUNNING, counting->before_ns);
    return NULL;
}

/* Moves on to a snapshot whose readings were taken between those times on the kernel's clock. */
static void begin_snapshot(struct pt_targets *targets, uint64_t first_ns, uint64_t last_ns)
{
    struct pt_counting *counting = &targets->counting;
    targets->reads++;
    targets->carried_series += counting->gone_series;
    targets->skew_ns += last_ns - first_ns;
    counting->before_ns = counting->now_ns;
    counting->now_ns = first_ns + (last_ns - first_ns) / 2 - counting->origin_ns;
}

static struct pt_error *take_sampled_ticks(struct pt_targets *targets,
                                           const struct pt_tick_plan *plan, uint64_t read_start_ns,
                                           uint64_t read_end_ns)
{
    uint64_t first_ns, last_ns;
    for (uint64_t left = plan->most_sampled;
         left && pt_sampled_ticks_next(&targets->ticks, plan, read_start_ns, &first_ns, &last_ns);
         left--) {
        begin_snapshot(targets, first_ns, last_ns);
        targets->sampled_ticks++;
        PT_TRY(plan->take(plan->context, targets->counting.now_ns));
    }
    return pt_sampled_ticks_settle(&targets->ticks, plan, read_start_ns, read_end_ns);
}

uint64_t pt_targets_ticks_until_read(struct pt_targets *targets, const struct pt_tick_plan *plan)
{
    return pt_sampled_ticks_until_read(&targets->ticks, plan);
}

struct pt_error *pt_targets_read(struct pt_targets *targets, const struct pt_tick_plan *plan,
                                 bool last, uint64_t *time_ns)
{
    struct pt_counting *counting = &targets->counting;
    PT_TRY(pt_presence_update(&targets->presence, 0));
    if (plan)
        pt_sampled_ticks_start(&targets->ticks, plan);
    uint64_t first_ns = counting->kernel->now_ns(counting->kernel);
    PT_EACH (part, &targets->parts)
        (*part)->read(*part);
    uint64_t last_ns = counting->kernel->now_ns(counting->kernel);
    if (plan)
        PT_TRY(take_sampled_ticks(targets, plan, first_ns, last_ns));
    begin_snapshot(targets, first_ns, last_ns);
    if (targets->ended_ns > counting->before_ns)
        counting->now_ns = targets->ended_ns;
    *time_ns = counting->now_ns;
    if (last &&
        (targets->command_ended || (!counting->request->command && pt_targets_ended(targets))))
        PT_TRY(look_for_survivors(targets));
    PT_EACH (part, &targets->parts)
        PT_TRY((*part)->publish(*part, last));
    PT_TRY(pt_counting_record_lacks(counting));
    counting->on_since_read = counting->on;
    return NULL;
}

void pt_targets_fill(const struct pt_targets *targets, struct pt_reading *readings, uint8_t *states)
{
    pt_counting_fill(&targets->counting, readings, states);
}
