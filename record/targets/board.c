#include "record/targets/board.h"

#include "lib/pmu/open.h"
#include "lib/pmu/topology.h"
#include "record/targets/request.h"

#include <errno.h>

/* In place of a state: the series is the caller's. */
enum {
    FOREIGN = 0xff
};

void pt_board_deinit(struct pt_board *board)
{
    pt_cgroups_deinit(&board->cgroups);
    pt_schema_deinit(&board->machine);
    pt_vec_deinit(&board->polls);
    pt_vec_deinit(&board->readings);
    pt_vec_deinit(&board->states);
}

static struct pt_error *copy_cpus(struct pt_board *board)
{
    PT_EACH (cpu, &board->machine.cpus)
        PT_TRY(pt_schema_set_cpu(board->schema, *cpu));
    return NULL;
}

struct pt_error *pt_board_begin(struct pt_board *board, struct pt_schema *schema)
{
    board->schema = schema;
    board->readings.len = board->states.len = board->gone_series = 0;
    PT_EACH (listed, &board->list->events)
        PT_TRY(pt_schema_add_event(schema, listed->event));
    return copy_cpus(board);
}

struct pt_error *pt_board_learn_cpus(struct pt_board *board, const pt_ints *cpus)
{
    PT_TRY(pt_topology_describe(board->kernel, cpus, &board->machine));
    return board->schema ? copy_cpus(board) : NULL;
}

struct pt_error *pt_board_add_place(struct pt_board *board, struct pt_place place, uint32_t *index)
{
    *index = (uint32_t)board->schema->places.len;
    return pt_schema_add_place(board->schema, place);
}

struct pt_error *pt_board_add_series(struct pt_board *board, uint32_t instance, uint32_t place,
                                     uint32_t *series)
{
    *series = (uint32_t)board->schema->series.len;
    PT_TRY(pt_schema_add_series(board->schema, board->list->instances.at[instance].event, place));
    PT_TRY(pt_vec_resize(&board->readings, *series + 1));
    while (board->states.len < *series)
        PT_TRY(pt_vec_push(&board->states, FOREIGN));
    return pt_vec_push(&board->states, 0);
}

struct pt_error *pt_board_add_incident(struct pt_board *board, struct pt_incident incident,
                                       uint32_t *index)
{
    size_t count = board->schema->incidents.len;
    /* Half is left for the rest of the recorder, and for readers. */
    *index = count < PT_MOST_INCIDENTS / 2 ? (uint32_t)count : PT_NONE;
    return *index == PT_NONE ? NULL : pt_schema_add_incident(board->schema, incident);
}

void pt_board_lack_since(struct pt_board *board, enum pt_incident_kind kind, uint64_t since_ns)
{
    struct pt_lack *lack = &board->lacks[kind];
    lack->since_ns = lack->now ? PT_MIN(lack->since_ns, since_ns) : since_ns;
    lack->now = true;
}

void pt_board_lack_from_now(struct pt_board *board, enum pt_incident_kind kind)
{
    board->lacks[kind].lasting = true;
}

bool pt_board_is_lacking(const struct pt_board *board)
{
    for (const struct pt_lack *lack = board->lacks; lack < board->lacks + PT_INCIDENT_KINDS; lack++)
        if (lack->now || (lack->lasting && board->on_since_read))
            return true;
    return false;
}

struct pt_error *pt_board_record_lacks(struct pt_board *board)
{
    for (uint32_t kind = 0; kind < PT_INCIDENT_KINDS; kind++) {
        struct pt_lack *lack = &board->lacks[kind];
        /* An open end spares writing the schema again for every interval. */
        bool opens = lack->lasting && board->on_since_read && !lack->incident;
        const struct pt_incident incident = {kind, PT_ANY,
                                             lack->now ? lack->since_ns : board->before_ns,
                                             opens ? UINT64_MAX : board->now_ns, lack->count};
        bool adds = opens || (lack->now && !lack->incident);
        lack->now = false;
        if (!adds)
            continue;
        if (!lack->warned)
            pt_warn(board->log, "some counts are missing: %s", pt_incident_reason(kind));
        lack->warned = true;
        uint32_t index;
        PT_TRY(pt_board_add_incident(board, incident, &index));
        lack->incident = opens ? index + 1 : 0;
    }
    return NULL;
}

void pt_board_close_lacks(struct pt_board *board)
{
    for (struct pt_lack *lack = board->lacks; lack < board->lacks + PT_INCIDENT_KINDS; lack++) {
        if (lack->incident) {
            board->schema->incidents.at[lack->incident - 1].end_ns = board->now_ns;
            board->schema->revision++;
        }
        lack->incident = 0;
    }
}

void pt_board_fill(const struct pt_board *board, struct pt_reading *readings, uint8_t *states)
{
    for (size_t i = 0; i < board->states.len; i++) {
        if (board->states.at[i] == FOREIGN)
            continue;
        readings[i] = board->readings.at[i];
        states[i] = board->states.at[i];
    }
}

struct pt_target pt_board_task(const struct pt_board *board, int tid, bool inherit)
{
    const struct pt_targets_request *request = board->request;
    return (struct pt_target){
        .cpu = PT_ANY,
        .tid = tid,
        .cgroup_fd = PT_ANY,
        .inherit = inherit,
        .enable_on_exec = pt_request_follows_command(request),
    };
}

struct pt_error *pt_board_unless_ended(const struct pt_board *board, struct pt_error *error)
{
    if (!error || pt_error_errno(error) != ESRCH || pt_request_follows_command(board->request))
        return error;
    pt_error_destroy(error);
    return NULL;
}

struct perf_event_attr pt_dummy_attr(void)
{
    struct perf_event_attr attr = PT_ATTR_DUMMY;
    attr.size = sizeof attr;
    return attr;
}

struct pt_error *pt_dummy_error(struct pt_kernel *kernel, int number, int tid, int cpu)
{
    return pt_open_error(kernel, number, "events", &PT_ATTR_DUMMY,
                         &(struct pt_target){.cpu = cpu, .tid = tid, .cgroup_fd = PT_ANY});
}
