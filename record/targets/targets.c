#include "record/targets/targets.h"

#include "lib/base/parse.h"
#include "lib/model/facts.h"
#include "lib/pmu/topology.h"
#include "record/targets/attach.h"
#include "record/targets/descriptors.h"
#include "record/targets/parts.h"
#include "record/targets/request.h"
#include "record/targets/usage.h"
#include "record/targets/watch.h"

#include <errno.h>

enum {
    EXIT_GRACE_NS = 20 * PT_MS, /* for processes that end together with the command */
    FEW_GONE_SERIES = 4096,     /* so few cost less to carry than a new schema does */
    MOST_WAITING_SERIES = 1 << 16
};

struct pt_targets {
    struct pt_board board;
    struct pt_watch watch;
    struct pt_presence presence;
    struct pt_usage_check usage_check;
    bool command_ended, outlived;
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
    if (list->kernel->foreign_procfs && !pt_request_follows_command(request))
        return pt_fail(PT_ERROR_UNSUPPORTED,
                       "cannot list threads, because /proc is not that of this pid namespace: "
                       "mount one (unshare --mount-proc), or record from outside the namespace");
    PT_TRY(check_access(list->kernel, &request->pids));
    PT_TRY(check_access(list->kernel, &request->tids));
    const struct pt_target target = {
        .cpu = PT_ANY, .tid = 0, .cgroup_fd = PT_ANY, .inherit = !request->no_inherit};
    return pt_event_list_probe(list, &target, log);
}

static struct pt_error *open_tasks(struct pt_targets *targets, struct pt_part **part)
{
    struct pt_board *board = &targets->board;
    const struct pt_targets_request *request = board->request;
    if (pt_request_follows_command(request))
        PT_TRY(pt_usage_check_init(&targets->usage_check, board));
    if (pt_request_follows_command(request) || pt_request_names_tasks(request))
        PT_TRY(pt_presence_init(&targets->presence, board));
    PT_TRY((request->per_thread ? pt_threads_open : pt_tasks_open)(board, part));
    return pt_attach(board, *part, &targets->presence);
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
    struct pt_part **first = &targets->parts.at[0];
    PT_TRY(cpu_wide ? pt_cpus_open(board, first) : open_tasks(targets, first));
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
    pt_presence_deinit(&targets->presence);
    pt_usage_check_deinit(&targets->usage_check);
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
    pt_board_close_lacks(&targets->board);
    if (!targets->reads)
        return NULL;
    return pt_fact_set_number(targets->board.schema, PT_FACT_READ_SKEW_NS,
                              targets->skew_ns / targets->reads);
}

struct pt_error *pt_targets_start(struct pt_targets *targets, uint64_t origin_ns)
{
    targets->board.origin_ns = origin_ns;
    targets->board.ever_paused = targets->board.request->start_disabled;
    return targets->board.ever_paused ? NULL : pt_targets_enable(targets, true);
}

struct pt_error *pt_targets_enable(struct pt_targets *targets, bool on)
{
    struct pt_board *board = &targets->board;
    PT_EACH (part, &targets->parts)
        PT_TRY((*part)->enable(*part, on));
    board->on = on;
    board->ever_on |= on;
    board->on_since_read |= on;
    board->ever_paused |= !on;
    return NULL;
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
    bool news;
    PT_TRY(pt_watch_service(&targets->watch, &news));
    return news ? pt_presence_update(&targets->presence, 0) : NULL;
}

bool pt_targets_ended(const struct pt_targets *targets)
{
    return targets->watch.list.len && !targets->watch.living;
}

void pt_targets_command_ended(struct pt_targets *targets, const struct rusage *usage)
{
    targets->command_ended = pt_request_follows_command(targets->board.request);
    pt_usage_check_finish(&targets->usage_check, usage);
}

bool pt_targets_outlived(const struct pt_targets *targets)
{
    return targets->outlived;
}

/* What was to be counted has ended, but what it started may go on, and that is not in the total. */
static struct pt_error *look_for_survivors(struct pt_targets *targets)
{
    struct pt_board *board = &targets->board;
    if (!board->on || !pt_presence_any(&targets->presence))
        return NULL;
    PT_TRY(
        pt_presence_update(&targets->presence, board->origin_ns + board->now_ns + EXIT_GRACE_NS));
    targets->outlived = pt_presence_any(&targets->presence);
    board->waited = !targets->outlived;
    if (targets->outlived)
        pt_board_lack_since(board, PT_INCIDENT_STILL_RUNNING, board->before_ns);
    return NULL;
}

struct pt_error *pt_targets_read(struct pt_targets *targets, bool last, uint64_t *time_ns)
{
    struct pt_board *board = &targets->board;
    PT_TRY(pt_presence_update(&targets->presence, 0));
    uint64_t first_ns = board->kernel->now_ns(board->kernel);
    PT_EACH (part, &targets->parts)
        (*part)->read(*part);
    uint64_t skew_ns = board->kernel->now_ns(board->kernel) - first_ns;
    targets->reads++;
    targets->skew_ns += skew_ns;
    board->before_ns = board->now_ns;
    board->now_ns = *time_ns = first_ns + skew_ns / 2 - board->origin_ns;
    if (last && (targets->command_ended || (!board->request->command && pt_targets_ended(targets))))
        PT_TRY(look_for_survivors(targets));
    PT_EACH (part, &targets->parts)
        PT_TRY((*part)->publish(*part, last));
    PT_TRY(pt_board_record_lacks(board));
    board->on_since_read = board->on;
    return NULL;
}

void pt_targets_fill(const struct pt_targets *targets, struct pt_reading *readings, uint8_t *states)
{
    pt_board_fill(&targets->board, readings, states);
}
