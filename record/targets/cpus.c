/*
 * Counts on whole CPUs, for -a, -C and -G, and counts the uncore events beside any target. Each CPU
 * has a set of counters for itself, and one for each cgroup. When a CPU comes back online or a
 * cgroup is created again, its counters are reopened and its series go on; intervals that lack
 * counts are marked as incomplete. For series of tasks, the sets go to attribution.h instead.
 */
#include "lib/base/parse.h"
#include "lib/pmu/topology.h"
#include "record/targets/cgroup_watch.h"
#include "record/targets/counter_set.h"
#include "record/targets/descriptors.h"
#include "record/targets/hotplug_probe.h"
#include "record/targets/parts.h"
#include "record/targets/request.h"

#include <errno.h>

enum {
    LOOK_EVERY_NS = 20 * PT_MS /* for CPUs that have come online */
};

struct cpu {
    int number;
    struct pt_hotplug_probe probe;      /* closed while offline */
    bool rejoined;                      /* part of the way into this interval */
    bool grouped, whole;                /* some counters are a group; all have just been read */
    uint32_t incident;                  /* that is still going on, or PT_NONE */
    PT_VEC(struct pt_counter_set) sets; /* one for each scope */
};

/* What is counted on every CPU. */
struct scope {
    struct pt_target target;
    const char *cgroup;
    bool missed; /* its cgroup was made again, and ran uncounted in this interval */
    bool broken; /* the new one could not be opened */
};

struct cpus {
    struct pt_part part;
    struct pt_counting *counting;
    struct pt_attribution *attribution; /* takes every scope but the first; or NULL */
    PT_VEC(struct scope) scopes;
    PT_VEC(struct cpu) list;
    pt_ints online, absent; /* `absent` are wanted, but have not been online yet */
    uint64_t next_look_ns;
    struct pt_cgroup_watch cgroup_watch;
    size_t cgroup_poll; /* its index in `counting->polls` */
};

static bool is_online(const struct cpu *cpu)
{
    return cpu->probe.count;
}

/* Whether a CPU is only there to count the uncore events of a socket that -C touches. */
static bool is_uncore_only(const struct cpus *cpus, int cpu)
{
    const pt_ints *asked = &cpus->counting->request->cpus;
    return asked->len && !pt_list_has(asked, cpu);
}

static size_t scopes_on(const struct cpus *cpus, int cpu)
{
    return is_uncore_only(cpus, cpu) ? 1 : cpus->scopes.len;
}

/* How many of a CPU's sets are series themselves. */
static size_t own_sets(const struct cpus *cpus, const struct cpu *cpu)
{
    return cpus->attribution ? 1 : cpu->sets.len;
}

static struct pt_target target_on(const struct cpus *cpus, size_t scope, int cpu)
{
    struct pt_target target = cpus->scopes.at[scope].target;
    target.cpu = cpu;
    target.uncore_only |= is_uncore_only(cpus, cpu);
    return target;
}

static size_t counters_on(const struct cpus *cpus, int cpu)
{
    size_t count = 0;
    for (size_t i = 0; i < scopes_on(cpus, cpu); i++) {
        const struct pt_target target = target_on(cpus, i, cpu);
        size_t counters = pt_counters_descriptors(cpus->counting->list, &target);
        count += counters + (counters && target.sampler ? PT_ATTRIBUTION_DESCRIPTORS : 0);
    }
    return count;
}

static struct pt_error *open_counter_set(struct cpus *cpus, struct cpu *cpu, size_t index)
{
    const struct scope *scope = &cpus->scopes.at[index];
    const struct pt_target target = target_on(cpus, index, cpu->number);
    struct pt_counter_set *set = &cpu->sets.at[index];
    if (target.sampler)
        PT_TRY(pt_attribution_disconnect(cpus->attribution, set, cpu->number));
    struct pt_error *error = pt_counter_set_open(set, cpus->counting->list, &target);
    if (!error && target.sampler && set->cells.len)
        error = pt_attribution_connect(cpus->attribution, set, &target, (uint32_t)index - 1);
    if (error && *scope->cgroup && pt_error_errno(error) == ENOENT) {
        pt_error_destroy(error);
        return pt_fail(PT_ERROR_UNSUPPORTED,
                       "the kernel does not count in cgroup '%s': it is gone, or has no perf_event "
                       "controller (enable any controller in its parent's cgroup.subtree_control)",
                       scope->cgroup);
    }
    return *scope->cgroup ? pt_error_at(error, "cgroup '%s'", scope->cgroup) : error;
}

/* The hotplug probe comes first, so that it sees all that happens to the counters. */
static struct pt_error *add_cpu(struct cpus *cpus, int number)
{
    PT_TRY(pt_vec_push(&cpus->list, (struct cpu){.number = number, .incident = PT_NONE}));
    struct cpu *cpu = &cpus->list.at[cpus->list.len - 1];
    PT_TRY(pt_vec_resize(&cpu->sets, scopes_on(cpus, number)));
    PT_TRY(pt_hotplug_probe_open(&cpu->probe, cpus->counting->kernel, number));
    for (size_t i = 0; i < cpu->sets.len; i++) {
        PT_TRY(open_counter_set(cpus, cpu, i));
        PT_EACH (cell, &cpu->sets.at[i].cells) {
            const struct pt_instance *instance =
                &cpus->counting->list->instances.at[cell->instance];
            cpu->grouped |= !instance->leads && !instance->uncore;
        }
    }
    return NULL;
}

static void deinit_cpu(struct cpus *cpus, struct cpu *cpu)
{
    PT_EACH (set, &cpu->sets)
        pt_counter_set_deinit(set);
    pt_vec_deinit(&cpu->sets);
    pt_hotplug_probe_close(&cpu->probe, cpus->counting->kernel);
}

static struct pt_error *begin_incident(struct pt_counting *counting, struct cpu *cpu,
                                       uint64_t start_ns)
{
    return pt_counting_add_incident(
        counting,
        (struct pt_incident){PT_INCIDENT_OFFLINE, cpu->number, start_ns, counting->now_ns, 0},
        &cpu->incident);
}

static void extend_incident(struct pt_counting *counting, const struct cpu *cpu)
{
    if (cpu->incident == PT_NONE)
        return;
    counting->schema->incidents.at[cpu->incident].end_ns = counting->now_ns;
    counting->schema->revision++;
}

static struct pt_error *describe_cpu(struct cpus *cpus, struct cpu *cpu)
{
    for (size_t i = 0; i < own_sets(cpus, cpu); i++) {
        if (!cpu->sets.at[i].cells.len)
            continue;
        struct pt_place place = PT_PLACE_ANYWHERE;
        place.cpu = cpu->number;
        place.cgroup = cpus->scopes.at[i].cgroup;
        uint32_t index;
        PT_TRY(pt_counting_add_place(cpus->counting, place, &index));
        PT_TRY(pt_counter_set_describe(&cpu->sets.at[i], cpus->counting, index));
    }
    return is_online(cpu) ? NULL : begin_incident(cpus->counting, cpu, cpus->counting->now_ns);
}

static struct pt_error *describe(struct pt_part *part)
{
    struct cpus *cpus = (struct cpus *)part;
    PT_EACH (cpu, &cpus->list)
        PT_TRY(describe_cpu(cpus, cpu));
    return NULL;
}

static void end_segment(struct pt_part *part)
{
    struct cpus *cpus = (struct cpus *)part;
    PT_EACH (cpu, &cpus->list)
        extend_incident(cpus->counting, cpu);
}

static struct pt_error *enable_cpu(const struct cpus *cpus, struct cpu *cpu, bool on)
{
    for (size_t i = 0; i < own_sets(cpus, cpu); i++)
        PT_TRY(pt_counter_set_enable(&cpu->sets.at[i], on));
    return NULL;
}

static struct pt_error *enable(struct pt_part *part, bool on)
{
    PT_EACH (cpu, &((struct cpus *)part)->list)
        PT_TRY(enable_cpu((struct cpus *)part, cpu, on));
    return NULL;
}

static void read_all(struct pt_part *part)
{
    PT_EACH (cpu, &((struct cpus *)part)->list) {
        cpu->whole = true;
        PT_EACH (set, &cpu->sets)
            cpu->whole &= pt_counter_set_read(set);
    }
}

static struct pt_error *disconnect_cpu(struct cpus *cpus, struct cpu *cpu)
{
    for (size_t i = own_sets(cpus, cpu); i < cpu->sets.len; i++)
        PT_TRY(pt_attribution_disconnect(cpus->attribution, &cpu->sets.at[i], cpu->number));
    return NULL;
}

static struct pt_error *close_offline_cpu(struct cpus *cpus, struct cpu *cpu)
{
    struct pt_counting *counting = cpus->counting;
    PT_TRY(disconnect_cpu(cpus, cpu));
    PT_EACH (set, &cpu->sets)
        pt_counter_set_close(set);
    pt_hotplug_probe_close(&cpu->probe, counting->kernel);
    pt_warn(counting->log, "CPU %d went offline; counting resumes when it returns", cpu->number);
    uint64_t since_ns = cpu->sets.at->unread_since_ns;
    return begin_incident(counting, cpu, since_ns ? since_ns : counting->before_ns);
}

/* Trouble with one CPU is no reason to stop recording the others. */
static struct pt_error *warn_and_continue(struct pt_counting *counting, struct pt_error *error)
{
    if (!error || pt_error_kind(error) == PT_ERROR_MEMORY)
        return error;
    if (pt_error_errno(error) != ENODEV)
        pt_warn(counting->log, "%s", pt_error_message(error));
    pt_error_destroy(error);
    return NULL;
}

/* No task runs on a CPU that is offline, so tasks lack counts only around its return. */
static void note_uncounted_tasks(struct cpus *cpus)
{
    if (!cpus->attribution || !cpus->counting->on_since_read)
        return;
    pt_counting_lack_since(cpus->counting, PT_INCIDENT_CPU_JOINED, cpus->counting->before_ns);
    for (uint32_t i = 1; i < cpus->scopes.len; i++)
        pt_attribution_miss(cpus->attribution, i - 1);
}

static struct pt_error *rejoin(struct cpus *cpus, struct cpu *cpu)
{
    cpu->rejoined = true;
    note_uncounted_tasks(cpus);
    if (cpus->attribution)
        PT_TRY(pt_attribution_add_cpu(cpus->attribution, cpu->number));
    return enable_cpu(cpus, cpu, cpus->counting->on);
}

static struct pt_error *reopen_cpu(struct cpus *cpus, struct cpu *cpu)
{
    pt_error_destroy(pt_hotplug_probe_open(&cpu->probe, cpus->counting->kernel, cpu->number));
    if (!is_online(cpu))
        return NULL;
    for (size_t i = 0; i < cpu->sets.len; i++)
        PT_TRY(warn_and_continue(cpus->counting, open_counter_set(cpus, cpu, i)));
    extend_incident(cpus->counting, cpu);
    cpu->incident = PT_NONE;
    return rejoin(cpus, cpu);
}

static struct pt_error *add_new_cpu(struct cpus *cpus, int number)
{
    struct pt_counting *counting = cpus->counting;
    size_t known = cpus->list.len;
    PT_TRY(pt_counting_learn_cpus(counting, &(pt_ints){&number, 1, 1}));
    counting->descriptors += counters_on(cpus, number) + PT_HOTPLUG_PROBE_SIZE;
    pt_descriptors_allow(counting->descriptors);
    struct pt_error *error = add_cpu(cpus, number);
    if (error) {
        if (cpus->list.len > known) {
            error = pt_error_first(error, disconnect_cpu(cpus, &cpus->list.at[known]));
            deinit_cpu(cpus, &cpus->list.at[--cpus->list.len]);
        }
        return error;
    }
    struct cpu *cpu = &cpus->list.at[known];
    PT_TRY(describe_cpu(cpus, cpu));
    return rejoin(cpus, cpu);
}

static struct pt_error *look_for_cpus(struct cpus *cpus)
{
    PT_TRY(pt_topology_list(cpus->counting->kernel, "online", &cpus->online));
    PT_EACH (cpu, &cpus->list)
        if (!is_online(cpu) && pt_list_has(&cpus->online, cpu->number))
            PT_TRY(reopen_cpu(cpus, cpu));
    for (size_t i = cpus->absent.len; i--;) {
        int number = cpus->absent.at[i];
        if (!pt_list_has(&cpus->online, number))
            continue;
        struct pt_error *error = add_new_cpu(cpus, number);
        /* It is listed a moment before it can count. */
        if (!error || pt_error_errno(error) != ENODEV)
            cpus->absent.at[i] = cpus->absent.at[--cpus->absent.len];
        PT_TRY(warn_and_continue(cpus->counting, error));
    }
    return NULL;
}

/* The series go on from the old cgroup's last readings. */
static struct pt_error *reopen_scope(struct cpus *cpus, size_t index)
{
    struct scope *scope = &cpus->scopes.at[index];
    scope->target.cgroup_fd = cpus->counting->cgroups.fds.at[index - 1];
    scope->broken = false;
    PT_EACH (cpu, &cpus->list) {
        if (!is_online(cpu) || index >= cpu->sets.len)
            continue;
        struct pt_counter_set *set = &cpu->sets.at[index];
        pt_counter_set_read(set);
        struct pt_error *error = open_counter_set(cpus, cpu, index);
        if (error)
            pt_counter_set_close(set);
        scope->broken |= error != NULL;
        PT_TRY(warn_and_continue(cpus->counting, error));
        if (!cpus->attribution)
            PT_TRY(pt_counter_set_enable(set, cpus->counting->on));
    }
    return NULL;
}

static struct pt_error *follow_cgroups(struct pt_part *part)
{
    struct cpus *cpus = (struct cpus *)part;
    struct pt_counting *counting = cpus->counting;
    if (!counting->cgroups.list.len)
        return NULL;
    pt_cgroup_watch_read(&cpus->cgroup_watch);
    counting->polls.at[cpus->cgroup_poll].fd = cpus->cgroup_watch.fd;
    for (size_t i = 0; i < counting->cgroups.list.len; i++) {
        enum pt_cgroup_change change = pt_cgroups_refresh(&counting->cgroups, i);
        bool replaced = change == PT_CGROUP_REPLACED;
        if (replaced)
            PT_TRY(reopen_scope(cpus, i + 1));
        bool unheard = cpus->cgroup_watch.fd < 0 && change != PT_CGROUP_SAME;
        bool missed = pt_cgroup_watch_missed(&cpus->cgroup_watch, (uint32_t)i, replaced) || unheard;
        cpus->scopes.at[i + 1].missed |= missed && counting->on_since_read;
    }
    return NULL;
}

static struct pt_error *publish(struct pt_part *part, bool last)
{
    struct cpus *cpus = (struct cpus *)part;
    struct pt_counting *counting = cpus->counting;
    bool any_missing = cpus->absent.len;
    PT_TRY(follow_cgroups(part));
    PT_EACH (cpu, &cpus->list) {
        /* If a group could be read in full, the CPU has not been offline. */
        if (is_online(cpu) && !(cpu->grouped && cpu->whole) &&
            !pt_hotplug_probe_intact(&cpu->probe, counting->kernel))
            PT_TRY(close_offline_cpu(cpus, cpu));
        cpu->sets.at->unread_since_ns = 0;
        for (struct pt_counter_set *set = cpu->sets.at; set < cpu->sets.at + own_sets(cpus, cpu);
             set++) {
            bool missed = cpu->rejoined || cpus->scopes.at[set - cpu->sets.at].missed;
            for (size_t i = 0; missed && i < set->cells.len; i++)
                set->cells.at[i].state |= PT_INCOMPLETE;
            pt_counter_set_publish(set, counting);
        }
        if (cpu->rejoined)
            note_uncounted_tasks(cpus);
        cpu->rejoined = false;
        any_missing |= !is_online(cpu);
    }
    PT_EACH (scope, &cpus->scopes) {
        if (!scope->missed && !scope->broken)
            continue;
        pt_counting_lack_since(counting, PT_INCIDENT_CGROUP_REPLACED, counting->before_ns);
        if (cpus->attribution)
            pt_attribution_miss(cpus->attribution, (uint32_t)(scope - cpus->scopes.at) - 1);
        scope->missed = false;
    }
    /* Tasks' series are marked only once a CPU is seen to be back, so that cannot wait. */
    if (!any_missing || (!cpus->attribution && (last || counting->now_ns < cpus->next_look_ns)))
        return NULL;
    cpus->next_look_ns = counting->now_ns + LOOK_EVERY_NS;
    return look_for_cpus(cpus);
}

static void close_all(struct pt_part *part)
{
    struct cpus *cpus = (struct cpus *)part;
    PT_EACH (cpu, &cpus->list)
        deinit_cpu(cpus, cpu);
    pt_cgroup_watch_deinit(&cpus->cgroup_watch);
    pt_vec_deinit(&cpus->scopes);
    pt_vec_deinit(&cpus->list);
    pt_vec_deinit(&cpus->online);
    pt_vec_deinit(&cpus->absent);
    free(cpus);
}

static struct pt_error *choose_scopes(struct cpus *cpus, bool has_timers)
{
    const struct pt_targets_request *request = cpus->counting->request;
    struct pt_target target = {.tid = PT_ANY,
                               .cgroup_fd = PT_ANY,
                               .monotonic_clock = has_timers || cpus->attribution,
                               .clock_leads = has_timers};
    target.uncore_only =
        request->cgroups.len || !pt_request_counts_cpus(request) || cpus->attribution;
    PT_TRY(pt_vec_push(&cpus->scopes, (struct scope){target, ""}));
    target.uncore_only = false;
    target.sampler = cpus->attribution ? pt_attribution_sampler(cpus->attribution) : NULL;
    if (cpus->attribution && !request->cgroups.len)
        PT_TRY(pt_vec_push(&cpus->scopes, (struct scope){target, ""}));
    const struct pt_cgroups *cgroups = &cpus->counting->cgroups;
    for (size_t i = 0; i < cgroups->fds.len; i++) {
        target.cgroup_fd = cgroups->fds.at[i];
        PT_TRY(pt_vec_push(&cpus->scopes, (struct scope){target, cgroups->list.at[i].name}));
    }
    PT_TRY(pt_cgroup_watch_init(&cpus->cgroup_watch, cgroups));
    cpus->cgroup_poll = cpus->counting->polls.len;
    return cgroups->list.len ? pt_vec_push(&cpus->counting->polls,
                                           (struct pollfd){cpus->cgroup_watch.fd, POLLIN, 0})
                             : NULL;
}

static bool shares_socket(const struct pt_schema *machine, int number, const pt_ints *others)
{
    const struct pt_cpu *cpu = pt_schema_cpu(machine, number);
    PT_EACH (other, &machine->cpus)
        if (cpu && other->socket == cpu->socket && pt_list_has(others, other->number))
            return true;
    return false;
}

static struct pt_error *choose_cpus(const struct pt_counting *counting, pt_ints *wanted)
{
    const pt_ints *asked = &counting->request->cpus;
    if (!asked->len)
        return pt_topology_list(counting->kernel, "present", wanted);
    PT_TRY(pt_event_list_uncore_cpus(counting->list, wanted));
    size_t kept = 0;
    PT_EACH (number, wanted)
        if (!pt_list_has(asked, *number) && shares_socket(&counting->machine, *number, asked))
            wanted->at[kept++] = *number;
    wanted->len = kept;
    PT_EACH (number, asked)
        PT_TRY(pt_vec_push(wanted, *number));
    return NULL;
}

/* Opens those of `absent` that are online, and leaves the rest there. */
static struct pt_error *open_online(struct cpus *cpus)
{
    struct pt_counting *counting = cpus->counting;
    /* A cgroup that is made again is opened before the old one is closed. */
    if (counting->cgroups.fds.len)
        counting->descriptors += counting->cgroups.fds.len + counting->list->instances.len;
    PT_EACH (number, &cpus->absent) {
        size_t count = pt_list_has(&cpus->online, *number) ? counters_on(cpus, *number) : 0;
        counting->descriptors += count ? count + PT_HOTPLUG_PROBE_SIZE : 0;
    }
    PT_TRY(pt_descriptors_require(counting->descriptors));
    size_t left = 0;
    PT_EACH (number, &cpus->absent) {
        if (!counters_on(cpus, *number))
            continue;
        if (pt_list_has(&cpus->online, *number))
            PT_TRY(add_cpu(cpus, *number));
        else
            cpus->absent.at[left++] = *number;
    }
    cpus->absent.len = left;
    return NULL;
}

struct pt_error *pt_cpus_open(struct pt_counting *counting, struct pt_attribution *attribution,
                              struct pt_sampled_ticks *ticks, struct pt_part **part)
{
    struct cpus *cpus = calloc(1, sizeof *cpus);
    if (!cpus)
        return pt_fail_memory();
    cpus->part = (struct pt_part){describe,  enable,         read_all,   publish,
                                  close_all, follow_cgroups, end_segment};
    cpus->cgroup_watch.fd = -1;
    cpus->counting = counting;
    cpus->attribution = attribution;
    *part = &cpus->part;
    PT_TRY(choose_scopes(cpus, ticks));
    PT_TRY(pt_topology_list(counting->kernel, "online", &cpus->online));
    PT_TRY(choose_cpus(counting, &cpus->absent));
    PT_TRY(open_online(cpus));
    /* A CPU coming online must be noticed within a tick, or snapshots would lack it unmarked. */
    for (size_t i = 0; ticks && !cpus->absent.len && i < cpus->list.len; i++)
        PT_TRY(pt_sampled_ticks_add(ticks, cpus->list.at[i].sets.at, cpus->list.at[i].number));
    return NULL;
}
