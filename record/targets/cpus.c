#include "lib/base/parse.h"
#include "lib/pmu/topology.h"
#include "record/targets/bank.h"
#include "record/targets/cgroup_watch.h"
#include "record/targets/descriptors.h"
#include "record/targets/parts.h"
#include "record/targets/sentinel.h"

#include <errno.h>

enum {
    LOOK_EVERY_NS = 20 * PT_MS /* for CPUs that have come online */
};

struct cpu {
    int number;
    struct pt_sentinel sentinel;  /* closed while offline */
    bool rejoined;                /* part of the way into this interval */
    bool grouped, whole;          /* some counters are a group; all have just been read */
    uint32_t incident;            /* that is still going on, or PT_NONE */
    PT_VEC(struct pt_bank) banks; /* one for each scope */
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
    struct pt_board *board;
    PT_VEC(struct scope) scopes;
    PT_VEC(struct cpu) list;
    pt_ints online, absent; /* `absent` are wanted, but have not been online yet */
    uint64_t next_look_ns;
    struct pt_cgroup_watch cgroup_watch;
    size_t cgroup_poll;    /* its place in the board's `polls` */
    PT_VEC(unsigned) made; /* for each cgroup: how many new ones have not been caught */
};

static bool is_online(const struct cpu *cpu)
{
    return cpu->sentinel.count;
}

/* Whether a CPU is only there to count the uncore events of a socket that -C touches. */
static bool is_proxy(const struct cpus *cpus, int cpu)
{
    const pt_ints *asked = &cpus->board->request->cpus;
    return asked->len && !pt_list_has(asked, cpu);
}

static size_t scopes_on(const struct cpus *cpus, int cpu)
{
    return is_proxy(cpus, cpu) ? 1 : cpus->scopes.len;
}

static struct pt_target target_on(const struct cpus *cpus, size_t scope, int cpu)
{
    struct pt_target target = cpus->scopes.at[scope].target;
    target.cpu = cpu;
    target.uncore_only |= is_proxy(cpus, cpu);
    return target;
}

static size_t counters_on(const struct cpus *cpus, int cpu)
{
    size_t count = 0;
    for (size_t i = 0; i < scopes_on(cpus, cpu); i++) {
        const struct pt_target target = target_on(cpus, i, cpu);
        count += pt_counters_descriptors(cpus->board->list, &target);
    }
    return count;
}

static struct pt_error *open_bank(struct cpus *cpus, struct cpu *cpu, size_t index)
{
    const struct scope *scope = &cpus->scopes.at[index];
    const struct pt_target target = target_on(cpus, index, cpu->number);
    struct pt_error *error = pt_bank_open(&cpu->banks.at[index], cpus->board->list, &target);
    if (error && *scope->cgroup && pt_error_errno(error) == ENOENT) {
        pt_error_destroy(error);
        return pt_fail(PT_ERROR_UNSUPPORTED,
                       "the kernel does not count in cgroup '%s': it is gone, or has no perf_event "
                       "controller (enable any controller in its parent's cgroup.subtree_control)",
                       scope->cgroup);
    }
    return *scope->cgroup ? pt_error_at(error, "cgroup '%s'", scope->cgroup) : error;
}

/* The sentinel comes first, so that it witnesses all that happens to the counters. */
static struct pt_error *add_cpu(struct cpus *cpus, int number)
{
    PT_TRY(pt_vec_push(&cpus->list, (struct cpu){.number = number, .incident = PT_NONE}));
    struct cpu *cpu = &cpus->list.at[cpus->list.len - 1];
    PT_TRY(pt_vec_resize(&cpu->banks, scopes_on(cpus, number)));
    PT_TRY(pt_sentinel_open(&cpu->sentinel, cpus->board->kernel, number));
    for (size_t i = 0; i < cpu->banks.len; i++) {
        PT_TRY(open_bank(cpus, cpu, i));
        PT_EACH (cell, &cpu->banks.at[i].cells) {
            const struct pt_instance *instance = &cpus->board->list->instances.at[cell->instance];
            cpu->grouped |= !instance->leads && !instance->uncore;
        }
    }
    return NULL;
}

static void deinit_cpu(struct cpus *cpus, struct cpu *cpu)
{
    PT_EACH (bank, &cpu->banks)
        pt_bank_deinit(bank);
    pt_vec_deinit(&cpu->banks);
    pt_sentinel_close(&cpu->sentinel, cpus->board->kernel);
}

static struct pt_error *begin_incident(struct pt_board *board, struct cpu *cpu, uint64_t start_ns)
{
    return pt_board_add_incident(
        board, (struct pt_incident){PT_INCIDENT_OFFLINE, cpu->number, start_ns, board->now_ns, 0},
        &cpu->incident);
}

static void extend_incident(struct pt_board *board, const struct cpu *cpu)
{
    if (cpu->incident == PT_NONE)
        return;
    board->schema->incidents.at[cpu->incident].end_ns = board->now_ns;
    board->schema->revision++;
}

static struct pt_error *describe_cpu(struct cpus *cpus, struct cpu *cpu)
{
    for (size_t i = 0; i < cpu->banks.len; i++) {
        if (!cpu->banks.at[i].cells.len)
            continue;
        struct pt_place place = PT_PLACE_ANYWHERE;
        place.cpu = cpu->number;
        place.cgroup = cpus->scopes.at[i].cgroup;
        uint32_t index;
        PT_TRY(pt_board_add_place(cpus->board, place, &index));
        PT_TRY(pt_bank_describe(&cpu->banks.at[i], cpus->board, index));
    }
    return is_online(cpu) ? NULL : begin_incident(cpus->board, cpu, cpus->board->now_ns);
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
        extend_incident(cpus->board, cpu);
}

static struct pt_error *enable_cpu(struct cpu *cpu, bool on)
{
    PT_EACH (bank, &cpu->banks)
        PT_TRY(pt_bank_enable(bank, on));
    return NULL;
}

static struct pt_error *enable(struct pt_part *part, bool on)
{
    PT_EACH (cpu, &((struct cpus *)part)->list)
        PT_TRY(enable_cpu(cpu, on));
    return NULL;
}

static void read_all(struct pt_part *part)
{
    PT_EACH (cpu, &((struct cpus *)part)->list) {
        cpu->whole = true;
        PT_EACH (bank, &cpu->banks)
            cpu->whole &= pt_bank_read(bank);
    }
}

static struct pt_error *lose_cpu(struct pt_board *board, struct cpu *cpu)
{
    PT_EACH (bank, &cpu->banks)
        pt_bank_close(bank);
    pt_sentinel_close(&cpu->sentinel, board->kernel);
    pt_warn(board->log, "CPU %d went offline; counting resumes when it returns", cpu->number);
    return begin_incident(board, cpu, board->before_ns);
}

/* Trouble with one CPU is no reason to stop recording the others. */
static struct pt_error *tolerate(struct pt_board *board, struct pt_error *error)
{
    if (!error || pt_error_kind(error) == PT_ERROR_MEMORY)
        return error;
    if (pt_error_errno(error) != ENODEV)
        pt_warn(board->log, "%s", pt_error_message(error));
    pt_error_destroy(error);
    return NULL;
}

static struct pt_error *regain_cpu(struct cpus *cpus, struct cpu *cpu)
{
    pt_error_destroy(pt_sentinel_open(&cpu->sentinel, cpus->board->kernel, cpu->number));
    if (!is_online(cpu))
        return NULL;
    for (size_t i = 0; i < cpu->banks.len; i++)
        PT_TRY(tolerate(cpus->board, open_bank(cpus, cpu, i)));
    extend_incident(cpus->board, cpu);
    cpu->incident = PT_NONE;
    cpu->rejoined = true;
    return enable_cpu(cpu, cpus->board->on);
}

static struct pt_error *welcome_cpu(struct cpus *cpus, int number)
{
    struct pt_board *board = cpus->board;
    size_t known = cpus->list.len;
    PT_TRY(pt_board_learn_cpus(board, &(pt_ints){&number, 1, 1}));
    board->descriptors += counters_on(cpus, number) + PT_SENTINEL_SIZE;
    pt_descriptors_allow(board->descriptors);
    struct pt_error *error = add_cpu(cpus, number);
    if (error) {
        if (cpus->list.len > known)
            deinit_cpu(cpus, &cpus->list.at[--cpus->list.len]);
        return error;
    }
    struct cpu *cpu = &cpus->list.at[known];
    cpu->rejoined = true;
    PT_TRY(describe_cpu(cpus, cpu));
    return enable_cpu(cpu, board->on);
}

static struct pt_error *look_for_cpus(struct cpus *cpus)
{
    PT_TRY(pt_topology_list(cpus->board->kernel, "online", &cpus->online));
    PT_EACH (cpu, &cpus->list)
        if (!is_online(cpu) && pt_list_has(&cpus->online, cpu->number))
            PT_TRY(regain_cpu(cpus, cpu));
    for (size_t i = cpus->absent.len; i--;) {
        int number = cpus->absent.at[i];
        if (!pt_list_has(&cpus->online, number))
            continue;
        struct pt_error *error = welcome_cpu(cpus, number);
        /* It is listed a moment before it can count. */
        if (!error || pt_error_errno(error) != ENODEV)
            cpus->absent.at[i] = cpus->absent.at[--cpus->absent.len];
        PT_TRY(tolerate(cpus->board, error));
    }
    return NULL;
}

/* The series go on from the old cgroup's last readings. */
static struct pt_error *reopen_scope(struct cpus *cpus, size_t index)
{
    struct scope *scope = &cpus->scopes.at[index];
    scope->target.cgroup_fd = cpus->board->cgroups.fds.at[index - 1];
    scope->broken = false;
    PT_EACH (cpu, &cpus->list) {
        if (!is_online(cpu) || index >= cpu->banks.len)
            continue;
        struct pt_bank *bank = &cpu->banks.at[index];
        pt_bank_read(bank);
        struct pt_error *error = open_bank(cpus, cpu, index);
        if (error)
            pt_bank_close(bank);
        scope->broken |= error != NULL;
        PT_TRY(tolerate(cpus->board, error));
        PT_TRY(pt_bank_enable(bank, cpus->board->on));
    }
    return NULL;
}

static struct pt_error *follow_cgroups(struct pt_part *part)
{
    struct cpus *cpus = (struct cpus *)part;
    struct pt_board *board = cpus->board;
    if (!cpus->made.len)
        return NULL;
    pt_cgroup_watch_read(&cpus->cgroup_watch, cpus->made.at);
    board->polls.at[cpus->cgroup_poll].fd = cpus->cgroup_watch.fd;
    for (size_t i = 0; i < cpus->made.len; i++) {
        enum pt_cgroup_change change = pt_cgroups_refresh(&board->cgroups, i);
        bool replaced = change == PT_CGROUP_REPLACED;
        if (replaced)
            PT_TRY(reopen_scope(cpus, i + 1));
        bool unheard = cpus->cgroup_watch.fd < 0 && change != PT_CGROUP_SAME;
        bool missed = unheard || cpus->made.at[i] > replaced ||
                      (replaced && !pt_cgroups_never_ran(&board->cgroups, i));
        cpus->scopes.at[i + 1].missed |= missed && board->on_since_read;
        cpus->made.at[i] = 0;
    }
    return NULL;
}

static struct pt_error *publish(struct pt_part *part, bool last)
{
    struct cpus *cpus = (struct cpus *)part;
    struct pt_board *board = cpus->board;
    bool any_missing = cpus->absent.len;
    PT_TRY(follow_cgroups(part));
    PT_EACH (cpu, &cpus->list) {
        /* A group that was read whole is as good a witness as the sentinel. */
        if (is_online(cpu) && !(cpu->grouped && cpu->whole) &&
            !pt_sentinel_stands(&cpu->sentinel, board->kernel))
            PT_TRY(lose_cpu(board, cpu));
        PT_EACH (bank, &cpu->banks) {
            bool missed = cpu->rejoined || cpus->scopes.at[bank - cpu->banks.at].missed;
            for (size_t i = 0; missed && i < bank->cells.len; i++)
                bank->cells.at[i].state |= PT_INCOMPLETE;
            pt_bank_publish(bank, board);
        }
        cpu->rejoined = false;
        any_missing |= !is_online(cpu);
    }
    PT_EACH (scope, &cpus->scopes) {
        if (scope->missed || scope->broken)
            pt_board_lack_since(board, PT_INCIDENT_CGROUP_REPLACED, board->before_ns);
        scope->missed = false;
    }
    if (last || !any_missing || board->now_ns < cpus->next_look_ns)
        return NULL;
    cpus->next_look_ns = board->now_ns + LOOK_EVERY_NS;
    return look_for_cpus(cpus);
}

static void close_all(struct pt_part *part)
{
    struct cpus *cpus = (struct cpus *)part;
    PT_EACH (cpu, &cpus->list)
        deinit_cpu(cpus, cpu);
    pt_cgroup_watch_deinit(&cpus->cgroup_watch);
    pt_vec_deinit(&cpus->made);
    pt_vec_deinit(&cpus->scopes);
    pt_vec_deinit(&cpus->list);
    pt_vec_deinit(&cpus->online);
    pt_vec_deinit(&cpus->absent);
    free(cpus);
}

static struct pt_error *choose_scopes(struct cpus *cpus)
{
    const struct pt_targets_request *request = cpus->board->request;
    struct pt_target target = {.tid = PT_ANY, .cgroup_fd = PT_ANY};
    target.uncore_only = request->cgroups.len || !pt_targets_cpu_wide(request);
    PT_TRY(pt_vec_push(&cpus->scopes, (struct scope){target, ""}));
    const struct pt_cgroups *cgroups = &cpus->board->cgroups;
    for (size_t i = 0; i < cgroups->fds.len; i++) {
        target = (struct pt_target){.tid = PT_ANY, .cgroup_fd = cgroups->fds.at[i]};
        PT_TRY(pt_vec_push(&cpus->scopes, (struct scope){target, cgroups->list.at[i].name}));
    }
    PT_TRY(pt_vec_resize(&cpus->made, cgroups->list.len));
    PT_TRY(pt_cgroup_watch_init(&cpus->cgroup_watch, cgroups));
    cpus->cgroup_poll = cpus->board->polls.len;
    return cgroups->list.len
               ? pt_vec_push(&cpus->board->polls, (struct pollfd){cpus->cgroup_watch.fd, POLLIN, 0})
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

static struct pt_error *choose_cpus(const struct pt_board *board, pt_ints *wanted)
{
    const pt_ints *asked = &board->request->cpus;
    if (!asked->len)
        return pt_topology_list(board->kernel, "present", wanted);
    PT_TRY(pt_event_list_uncore_cpus(board->list, wanted));
    size_t kept = 0;
    PT_EACH (number, wanted)
        if (!pt_list_has(asked, *number) && shares_socket(&board->machine, *number, asked))
            wanted->at[kept++] = *number;
    wanted->len = kept;
    PT_EACH (number, asked)
        PT_TRY(pt_vec_push(wanted, *number));
    return NULL;
}

/* Opens those of `absent` that are online, and leaves the rest there. */
static struct pt_error *open_online(struct cpus *cpus)
{
    struct pt_board *board = cpus->board;
    /* A cgroup that is made again is opened before the old one is closed. */
    if (board->cgroups.fds.len)
        board->descriptors += board->cgroups.fds.len + board->list->instances.len;
    PT_EACH (number, &cpus->absent) {
        size_t count = pt_list_has(&cpus->online, *number) ? counters_on(cpus, *number) : 0;
        board->descriptors += count ? count + PT_SENTINEL_SIZE : 0;
    }
    PT_TRY(pt_descriptors_require(board->descriptors));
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

struct pt_error *pt_cpus_open(struct pt_board *board, struct pt_part **part)
{
    struct cpus *cpus = calloc(1, sizeof *cpus);
    if (!cpus)
        return pt_fail_memory();
    cpus->part = (struct pt_part){describe,  enable,         read_all,   publish,
                                  close_all, follow_cgroups, end_segment};
    cpus->cgroup_watch.fd = -1;
    cpus->board = board;
    *part = &cpus->part;
    PT_TRY(choose_scopes(cpus));
    PT_TRY(pt_topology_list(board->kernel, "online", &cpus->online));
    PT_TRY(choose_cpus(board, &cpus->absent));
    return open_online(cpus);
}
