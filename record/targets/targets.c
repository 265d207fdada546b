#include "record/targets/targets.h"

#include "lib/base/parse.h"
#include "lib/model/facts.h"
#include "lib/pmu/topology.h"
#include "record/targets/descriptors.h"
#include "record/targets/parts.h"
#include "record/targets/request.h"
#include "record/targets/watch.h"

#include <errno.h>

enum {
    ATTACH_TRIES = 4,
    FEW_GONE_SERIES = 4096, /* so few cost less to carry than a new schema does */
    MOST_WAITING_SERIES = 1 << 16
};

struct pt_targets {
    struct pt_board board;
    struct pt_watch watch;
    PT_VEC(struct pt_part *) parts;
    uint64_t reads, skew_ns; /* in this segment */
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

/* No setting opens another user's task, so that is said before the probe advises one. */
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

struct pt_error *pt_targets_probe(const struct pt_targets_request *request,
                                  struct pt_event_list *list, const struct pt_log *log)
{
    PT_TRY(pt_descriptors_require(list->instances.len));
    if (pt_targets_cpu_wide(request))
        return probe_cpus(request, list, log);
    PT_TRY(check_access(list->kernel, &request->pids));
    PT_TRY(check_access(list->kernel, &request->tids));
    const struct pt_target target = {
        .cpu = PT_ANY, .tid = 0, .cgroup_fd = PT_ANY, .inherit = !request->no_inherit};
    return pt_event_list_probe(list, &target, log);
}

/*
 * A thread born while its process is being attached to may or may not have inherited counters, and
 * nothing tells which. So attaching starts over until no thread has appeared meanwhile.
 */
static struct pt_error *attach(struct pt_board *board, pt_tasks *before, pt_tasks *after,
                               struct pt_part **part)
{
    const struct pt_targets_request *request = board->request;
    size_t descriptors = board->descriptors, polls = board->polls.len;
    for (int tries = 1;; tries++) {
        PT_TRY(pt_procfs_targets(board->kernel, request, before));
        PT_TRY((request->per_thread ? pt_threads_open : pt_tasks_open)(board, before, part));
        if (!request->pids.len || request->no_inherit)
            return NULL;
        after->len = 0;
        PT_EACH (pid, &request->pids)
            PT_TRY(pt_procfs_threads(board->kernel, *pid, after));
        if (!pt_tasks_grew(before, after))
            return NULL;
        if (tries == ATTACH_TRIES)
            break;
        (*part)->close(*part);
        *part = NULL;
        board->descriptors = descriptors;
        board->polls.len = polls;
    }
    pt_warn(board->log, "threads that started while attaching may not be counted");
    return NULL;
}

static struct pt_error *open_tasks(struct pt_board *board, struct pt_part **part)
{
    pt_tasks before = {0}, after = {0};
    struct pt_error *error = attach(board, &before, &after, part);
    pt_vec_deinit(&before);
    pt_vec_deinit(&after);
    return error;
}

static struct pt_error *learn_topology(struct pt_board *board)
{
    pt_ints online = {0};
    struct pt_error *error = pt_topology_list(board->kernel, "online", &online);
    if (!error)
        error = pt_board_learn_cpus(board, &online);
    pt_vec_deinit(&online);
    return error;
}

static struct pt_error *open_parts(struct pt_targets *targets)
{
    struct pt_board *board = &targets->board;
    bool cpu_wide = pt_targets_cpu_wide(board->request), uncore = false;
    PT_EACH (instance, &board->list->instances)
        uncore |= instance->uncore;
    PT_TRY(learn_topology(board));
    PT_TRY(pt_cgroups_init(&board->cgroups, board->kernel, &board->request->cgroups));
    PT_TRY(pt_watch_init(&targets->watch, board));
    PT_TRY(pt_vec_resize(&targets->parts, !cpu_wide && uncore ? 2 : 1));
    PT_TRY((cpu_wide ? pt_cpus_open : open_tasks)(board, &targets->parts.at[0]));
    return targets->parts.len > 1 ? pt_cpus_open(board, &targets->parts.at[1]) : NULL;
}

struct pt_error *pt_targets_open(const struct pt_targets_request *request,
                                 const struct pt_event_list *list, const struct pt_log *log,
                                 struct pt_targets **result)
{
    struct pt_targets *targets = calloc(1, sizeof *targets);
    if (!targets)
        return pt_fail_memory();
    targets->board = (struct pt_board){.request = request,
                                       .list = list,
                                       .kernel = list->kernel,
                                       .log = log,
                                       .descriptors = list->held.len};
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
    pt_watch_deinit(&targets->watch);
    pt_board_deinit(&targets->board);
    free(targets);
}

const pt_ints *pt_targets_cgroup_fds(const struct pt_targets *targets)
{
    return &targets->board.cgroups.fds;
}

struct pt_error *pt_targets_describe(struct pt_targets *targets, struct pt_schema *schema)
{
    targets->reads = targets->skew_ns = 0;
    if (pt_targets_cpu_wide(targets->board.request))
        schema->flags |= PT_SCHEMA_CPU_WIDE;
    PT_TRY(pt_request_describe(targets->board.request, schema));
    PT_TRY(pt_board_begin(&targets->board, schema));
    PT_EACH (part, &targets->parts)
        PT_TRY((*part)->describe(*part));
    return NULL;
}

bool pt_targets_want_segment(const struct pt_targets *targets)
{
    size_t gone = targets->board.gone_series;
    return (gone > FEW_GONE_SERIES && gone > targets->board.states.len / 2) ||
           targets->board.waiting_series > MOST_WAITING_SERIES;
}

struct pt_error *pt_targets_end_segment(struct pt_targets *targets)
{
    PT_EACH (part, &targets->parts)
        if ((*part)->end_segment)
            (*part)->end_segment(*part);
    if (!targets->reads)
        return NULL;
    return pt_fact_set_number(targets->board.schema, PT_FACT_READ_SKEW_NS,
                              targets->skew_ns / targets->reads);
}

static struct pt_error *enable_from(struct pt_targets *targets, size_t first, bool on)
{
    targets->board.on = on;
    targets->board.ever_on |= on;
    for (size_t i = first; i < targets->parts.len; i++)
        PT_TRY(targets->parts.at[i]->enable(targets->parts.at[i], on));
    return NULL;
}

struct pt_error *pt_targets_start(struct pt_targets *targets, uint64_t origin_ns)
{
    const struct pt_targets_request *request = targets->board.request;
    targets->board.origin_ns = origin_ns;
    if (request->start_disabled)
        return NULL;
    /* A command's part comes first, and is enabled by its exec. */
    return enable_from(targets, pt_request_follows_command(request) ? 1 : 0, true);
}

struct pt_error *pt_targets_enable(struct pt_targets *targets, bool on)
{
    /* Threads born while counting was off get their counters before it begins. */
    PT_TRY(pt_targets_service(targets));
    return enable_from(targets, 0, on);
}

const struct pollfd *pt_targets_descriptors(const struct pt_targets *targets, size_t *count)
{
    *count = targets->board.polls.len;
    return targets->board.polls.at;
}

struct pt_error *pt_targets_service(struct pt_targets *targets)
{
    PT_EACH (part, &targets->parts)
        if ((*part)->service)
            PT_TRY((*part)->service(*part));
    return pt_watch_service(&targets->watch);
}

bool pt_targets_ended(const struct pt_targets *targets)
{
    return targets->watch.list.len && !targets->watch.living;
}

struct pt_error *pt_targets_read(struct pt_targets *targets, bool last, uint64_t *time_ns)
{
    struct pt_board *board = &targets->board;
    uint64_t first_ns = board->kernel->now_ns(board->kernel);
    PT_EACH (part, &targets->parts)
        (*part)->read(*part);
    uint64_t skew_ns = board->kernel->now_ns(board->kernel) - first_ns;

    targets->reads++;
    targets->skew_ns += skew_ns;
    board->before_ns = board->now_ns;
    board->now_ns = *time_ns = first_ns + skew_ns / 2 - board->origin_ns;
    PT_EACH (part, &targets->parts)
        PT_TRY((*part)->publish(*part, last));
    return NULL;
}

void pt_targets_fill(const struct pt_targets *targets, struct pt_reading *readings, uint8_t *states)
{
    pt_board_fill(&targets->board, readings, states);
}
