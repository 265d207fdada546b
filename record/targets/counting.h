/*
 * The state of one run that all the code in this folder shares: the request, the schema, the latest
 * reading of each series, and the reasons why counts are missing. A "part" is one way of counting
 * (parts.h). At each snapshot, every part first reads its counters, so that the reads are close
 * together in time, and then publishes the readings here.
 */
#pragma once

#include "lib/model/snapshot.h"
#include "lib/pmu/counters.h"
#include "record/targets/cgroups.h"
#include "record/targets/procfs.h"

/* The state of a series whose counts of this interval come later. */
#define PT_LATE (PT_SHIFTED | PT_BEHIND)

/* Counts that are missing for one reason, which is a kind of incident. */
struct pt_lack {
    bool now;                 /* from the interval that is about to be published */
    bool lasting;             /* from every interval to come */
    uint64_t since_ns, count; /* for the incident */
    uint32_t incident;        /* that is still open in this segment, plus 1 */
};

struct pt_counting {
    const struct pt_targets_request *request;
    const struct pt_event_list *list;
    struct pt_kernel *kernel;
    const struct pt_log *log;
    struct pt_cgroups cgroups;
    struct pt_schema machine; /* only `cpus`: all that have been online */
    struct pt_schema *schema;

    uint64_t origin_ns;
    uint64_t before_ns, now_ns; /* the last two reads, since the origin */
    bool on, ever_on;
    bool on_since_read; /* at any time in this interval */
    bool waited;        /* since the last read, for tasks that then ended */
    bool ever_paused;   /* after time 0 */
    bool sees_execs;    /* every program that gains privileges is noticed as it starts */
    struct pt_lack lacks[PT_INCIDENT_KINDS];
    uint32_t warned_of;         /* a bit for each of those, unless the request keeps them */
    size_t descriptors;         /* how many have been budgeted for */
    size_t series, gone_series; /* of the targets, in this segment */
    size_t waiting_series;      /* of threads that have ended since the last read */
    PT_VEC(struct pollfd) polls;
    PT_VEC(struct pt_reading) readings;
    PT_VEC(uint8_t) states;
};

/* One way of counting. Implementations embed this as their first member. */
struct pt_part {
    /* Adds places and series to a new schema, with their latest readings. */
    struct pt_error *(*describe)(struct pt_part *part);
    struct pt_error *(*enable)(struct pt_part *part, bool on);
    /* Only the reads, which must be close together. */
    void (*read)(struct pt_part *part);
    /* Stores the readings in pt_counting, and handles CPUs or threads that came or went. */
    struct pt_error *(*publish)(struct pt_part *part, bool last);
    void (*close)(struct pt_part *part);
    /* These two can be NULL. */
    struct pt_error *(*service)(struct pt_part *part);
    void (*end_segment)(struct pt_part *part);

    /* Only for a part that counts tasks: see attach.h. `root` numbers the thread, from 0. */
    struct pt_error *(*add_task)(struct pt_part *part, struct pt_task task, uint32_t root);
    void (*drop_task)(struct pt_part *part, uint32_t root); /* also after a failed add */
    struct pt_error *(*attached)(struct pt_part *part);     /* can be NULL */
    size_t task_descriptors;                                /* that each add takes */
};

void pt_counting_deinit(struct pt_counting *counting);
/* Moves to a new schema, and adds the events and the topology. */
struct pt_error *pt_counting_begin(struct pt_counting *counting, struct pt_schema *schema);
/* Looks up where these online CPUs are. */
struct pt_error *pt_counting_learn_cpus(struct pt_counting *counting, const pt_ints *cpus);
struct pt_error *pt_counting_add_place(struct pt_counting *counting, struct pt_place place,
                                       uint32_t *index);
/* Whether a task with so many series leaves room in the schema for everything else. */
bool pt_counting_has_room(const struct pt_counting *counting, size_t series);
/* The series does not exist until it is set. */
struct pt_error *pt_counting_add_series(struct pt_counting *counting, uint32_t instance,
                                        uint32_t place, uint32_t *series);
/* `index` is PT_NONE if the schema has no room for another. */
struct pt_error *pt_counting_add_incident(struct pt_counting *counting, struct pt_incident incident,
                                          uint32_t *index);

/* Counts are missing from `since_ns` until the next read; or from the last read on, for good. */
void pt_counting_lack_since(struct pt_counting *counting, enum pt_incident_kind kind,
                            uint64_t since_ns);
void pt_counting_lack_from_now(struct pt_counting *counting, enum pt_incident_kind kind);
/* Whether the interval being published lacks counts. The part marks the series affected. */
bool pt_counting_is_lacking(const struct pt_counting *counting);
/* After publishing: warns, and adds the incidents. */
struct pt_error *pt_counting_record_lacks(struct pt_counting *counting);
/* As a segment ends: gives the open incidents their end. */
void pt_counting_close_lacks(struct pt_counting *counting);

void pt_counting_fill(const struct pt_counting *counting, struct pt_reading *readings,
                      uint8_t *states);

static inline void pt_counting_set(struct pt_counting *counting, uint32_t series,
                                   struct pt_reading reading, uint8_t state)
{
    counting->readings.at[series] = reading;
    counting->states.at[series] = state;
}

static inline void pt_reading_add(struct pt_reading *sum, struct pt_reading reading)
{
    sum->value += reading.value;
    sum->enabled += reading.enabled;
    sum->running += reading.running;
}

/* How to count a thread that was there before the recording. */
struct pt_target pt_counting_task(const struct pt_counting *counting, int tid, bool inherit);
/* Passes on an error from opening counters on a thread, unless the thread has merely ended. */
struct pt_error *pt_counting_unless_ended(const struct pt_counting *counting,
                                          struct pt_error *error);
/* An event that counts nothing, and needs the least privilege. */
struct perf_event_attr pt_dummy_attr(void);
/* Explains why one could not be opened. */
struct pt_error *pt_dummy_error(struct pt_kernel *kernel, int number, int tid, int cpu);
