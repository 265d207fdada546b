#include "record/targets/counting.h"

#include "lib/pmu/open.h"
#include "lib/pmu/topology.h"
#include "record/targets/request.h"

#include <errno.h>

/* In place of a state: the series is the caller's. */
enum {
    FOREIGN = 0xff
};

void pt_counting_deinit(struct pt_counting *counting)
{
    pt_cgroups_deinit(&counting->cgroups);
    pt_schema_deinit(&counting->machine);
    pt_vec_deinit(&counting->polls);
    pt_vec_deinit(&counting->readings);
    pt_vec_deinit(&counting->states);
}

static struct pt_error *copy_cpus(struct pt_counting *counting)
{
    PT_EACH (cpu, &counting->machine.cpus)
        PT_TRY(pt_schema_set_cpu(counting->schema, *cpu));
    return NULL;
}

struct pt_error *pt_counting_begin(struct pt_counting *counting, struct pt_schema *schema)
{
    counting->schema = schema;
    counting->readings.len = counting->states.len = counting->series = counting->gone_series = 0;
    PT_EACH (listed, &counting->list->events)
        PT_TRY(pt_schema_add_event(schema, listed->event));
    return copy_cpus(counting);
}

struct pt_error *pt_counting_learn_cpus(struct pt_counting *counting, const pt_ints *cpus)
{
    bool by_cpu = pt_targets_cpu_wide(counting->request);
    PT_TRY((by_cpu ? pt_topology_describe_fully : pt_topology_describe)(counting->kernel, cpus,
                                                                        &counting->machine));
    return counting->schema ? copy_cpus(counting) : NULL;
}

struct pt_error *pt_counting_add_place(struct pt_counting *counting, struct pt_place place,
                                       uint32_t *index)
{
    *index = (uint32_t)counting->schema->places.len;
    return pt_schema_add_place(counting->schema, place);
}

bool pt_counting_has_room(const struct pt_counting *counting, size_t series)
{
    enum {
        SPARE_ROWS = 1 << 15
    };
    return counting->schema->places.len + SPARE_ROWS < PT_MOST_PLACES &&
           counting->schema->series.len + series + SPARE_ROWS < PT_MOST_SERIES;
}

struct pt_error *pt_counting_add_series(struct pt_counting *counting, uint32_t instance,
                                        uint32_t place, uint32_t *series)
{
    *series = (uint32_t)counting->schema->series.len;
    counting->series++;
    PT_TRY(pt_schema_add_series(counting->schema, counting->list->instances.at[instance].event,
                                place));
    PT_TRY(pt_vec_resize(&counting->readings, *series + 1));
    while (counting->states.len < *series)
        PT_TRY(pt_vec_push(&counting->states, FOREIGN));
    return pt_vec_push(&counting->states, 0);
}

struct pt_error *pt_counting_add_incident(struct pt_counting *counting, struct pt_incident incident,
                                          uint32_t *index)
{
    size_t count = counting->schema->incidents.len;
    /* Half is left for the rest of the recorder, and for readers. */
    *index = count < PT_MOST_INCIDENTS / 2 ? (uint32_t)count : PT_NONE;
    return *index == PT_NONE ? NULL : pt_schema_add_incident(counting->schema, incident);
}

void pt_counting_lack_since(struct pt_counting *counting, enum pt_incident_kind kind,
                            uint64_t since_ns)
{
    struct pt_lack *lack = &counting->lacks[kind];
    lack->since_ns = lack->now ? PT_MIN(lack->since_ns, since_ns) : since_ns;
    lack->now = true;
}

void pt_counting_lack_from_now(struct pt_counting *counting, enum pt_incident_kind kind)
{
    counting->lacks[kind].lasting = true;
}

bool pt_counting_is_lacking(const struct pt_counting *counting)
{
    for (const struct pt_lack *lack = counting->lacks; lack < counting->lacks + PT_INCIDENT_KINDS;
         lack++)
        if (lack->now || (lack->lasting && counting->on_since_read))
            return true;
    return false;
}

struct pt_error *pt_counting_record_lacks(struct pt_counting *counting)
{
    for (uint32_t kind = 0; kind < PT_INCIDENT_KINDS; kind++) {
        struct pt_lack *lack = &counting->lacks[kind];
        /* An open end spares writing the schema again for every interval. */
        bool opens = lack->lasting && counting->on_since_read && !lack->incident;
        const struct pt_incident incident = {kind, PT_ANY,
                                             lack->now ? lack->since_ns : counting->before_ns,
                                             opens ? UINT64_MAX : counting->now_ns, lack->count};
        bool adds = opens || (lack->now && !lack->incident);
        lack->now = false;
        if (!adds)
            continue;
        uint32_t *warned_of =
            counting->request->warned_of ? counting->request->warned_of : &counting->warned_of;
        if (!(*warned_of >> kind & 1))
            pt_warn(counting->log, "some counts are missing: %s", pt_incident_reason(kind));
        *warned_of |= 1U << kind;
        uint32_t index;
        PT_TRY(pt_counting_add_incident(counting, incident, &index));
        lack->incident = opens ? index + 1 : 0;
    }
    return NULL;
}

void pt_counting_close_lacks(struct pt_counting *counting)
{
    for (struct pt_lack *lack = counting->lacks; lack < counting->lacks + PT_INCIDENT_KINDS;
         lack++) {
        if (lack->incident) {
            counting->schema->incidents.at[lack->incident - 1].end_ns = counting->now_ns;
            counting->schema->revision++;
        }
        lack->incident = 0;
    }
}

void pt_counting_fill(const struct pt_counting *counting, struct pt_reading *readings,
                      uint8_t *states)
{
    for (size_t i = 0; i < counting->states.len; i++) {
        if (counting->states.at[i] == FOREIGN)
            continue;
        readings[i] = counting->readings.at[i];
        states[i] = counting->states.at[i];
    }
}

struct pt_target pt_counting_task(const struct pt_counting *counting, int tid, bool inherit)
{
    const struct pt_targets_request *request = counting->request;
    return (struct pt_target){
        .cpu = PT_ANY,
        .tid = tid,
        .cgroup_fd = PT_ANY,
        .inherit = inherit,
        .enable_on_exec = pt_request_follows_command(request) && !request->child_loaded,
    };
}

struct pt_error *pt_counting_unless_ended(const struct pt_counting *counting,
                                          struct pt_error *error)
{
    if (!error || pt_error_errno(error) != ESRCH || pt_request_follows_command(counting->request))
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
