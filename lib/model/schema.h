/*
 * What a segment's numbers mean. A run is one or more segments, each with a schema of its own.
 * Within a segment the tables only grow, so an index keeps its meaning and a later schema serves
 * all earlier data. Strings are never NULL, and belong to the schema.
 */
#pragma once

#include "lib/base/keys.h"
#include "lib/base/vec.h"
#include "lib/model/limits.h"

/* An id that is unknown, or does not apply. */
#define PT_ANY (-1)

/* Free-form metadata. facts.h names the keys that have a meaning. */
struct pt_fact {
    const char *key, *value;
};

#define PT_CACHE_LEVELS 4

struct pt_cpu {
    int32_t number, socket, die, core, node, cluster;
    int32_t
        caches[PT_CACHE_LEVELS]; /* from level 1; a cache's id is the first CPU that shares it */
};

#define PT_CPU_UNKNOWN(number)                                                                     \
    ((struct pt_cpu){                                                                              \
        number, PT_ANY, PT_ANY, PT_ANY, PT_ANY, PT_ANY, {PT_ANY, PT_ANY, PT_ANY, PT_ANY}})

enum pt_event_flag {
    PT_EVENT_NOT_SUPPORTED = 1 << 0, /* it has no series */
    /*
     * Taken from perf's output, and already scaled. Its readings are running sums too: `value` of
     * the printed values, `running` of the printed run times (0 where there are none), and
     * `enabled` of PT_PRINTED_WHOLE minus the printed percentage in hundredths.
     */
    PT_EVENT_PRINTED = 1 << 1,
    PT_EVENT_GAUGE = 1 << 2,       /* `value` is a level, not a running count */
    PT_EVENT_PER_PACKAGE = 1 << 3, /* one CPU of each package stands for it */
    PT_EVENT_NEVER_SCALE = 1 << 4, /* `enabled` includes time on cores that lack the PMU */
    PT_EVENT_HAS_ATTR = 1 << 5,    /* `type` and `config*` are known */
    PT_EVENT_NO_USER = 1 << 6,
    PT_EVENT_NO_KERNEL = 1 << 7,
    PT_EVENT_NO_HYPERVISOR = 1 << 8,
    PT_EVENT_NO_GUEST = 1 << 9,
    PT_EVENT_NO_HOST = 1 << 10,
    PT_EVENT_NO_IDLE = 1 << 11,
    PT_EVENT_PINNED = 1 << 12,
    PT_EVENT_THINNED = 1 << 13, /* a gauge whose readings were not all kept, so it has no range */
    PT_EVENT_OF_PROCESS = 1 << 14, /* context of each process, which has series as counters do */
    PT_EVENT_CONTEXT = 1 << 29,    /* only in frames: that, or from the schema's `context` */
    PT_EVENT_TOTAL = 1 << 30,      /* only in frames: the sum of an event over the types of core */
};

static inline bool pt_event_is_in_context_table(uint32_t flags)
{
    return (flags & (PT_EVENT_CONTEXT | PT_EVENT_OF_PROCESS)) == PT_EVENT_CONTEXT;
}

#define PT_PRINTED_WHOLE 10000

/* A count is shown as count x scale / 10^decimals, in `unit`. */
struct pt_event {
    const char *name, *unit;
    const char *pmu; /* "cpu_core", "uncore_imc"; "" if it goes without saying */
    uint32_t flags, decimals;
    double scale;     /* 0 stands for 1 */
    uint32_t sources; /* PMU instances merged into it; 0 stands for 1 */
    uint32_t group;   /* events with the same non-zero number were scheduled together */
    uint32_t type;
    uint64_t config, config1, config2;
};

/*
 * Where something was counted. With `cpu`, the other CPU ids come from the schema's `cpus`;
 * without it they can name a core, cluster, cache, die, socket or node that perf had already added
 * up.
 */
struct pt_place {
    int32_t cpu, socket, die, core, node;
    uint32_t cpu_count; /* CPUs that perf added up here, or 0 */
    int32_t pid, tid;   /* a whole process has no `tid`, and its name is in `thread` */
    uint64_t born_ns;   /* tells apart threads that had the same tid */
    const char *thread, *cgroup;
    int32_t cluster, cache_level, cache;
    int32_t parent; /* of a process, or of its first thread: the pid of the one that started it */
};

/* The names of the places with pid 0. */
#define PT_NAME_UNATTRIBUTED "(unattributed)" /* counts that no task could be given */
#define PT_NAME_IDLE "(idle)"
#define PT_NAME_OUTSIDE "(outside)" /* of the recorder's pid namespace, as the idle task is */

#define PT_PLACE_ANYWHERE                                                                          \
    ((struct pt_place){PT_ANY, PT_ANY, PT_ANY, PT_ANY, PT_ANY, 0, PT_ANY, PT_ANY, 0, "", "",       \
                       PT_ANY, PT_ANY, PT_ANY, PT_ANY})

/* One counter. Several may share an event and a place; they add up. */
struct pt_series {
    uint32_t event, place;
    double spread; /* in a PT_SCHEMA_MEAN: the standard error over the mean; negative if unknown */
};

enum pt_incident_kind {
    PT_INCIDENT_DAMAGE = 1,   /* part of an earlier copy of the file could not be read */
    PT_INCIDENT_UNFINISHED,   /* an earlier copy of the file stopped here */
    PT_INCIDENT_OFFLINE,      /* `cpu` was offline */
    PT_INCIDENT_LOST_THREADS, /* the kernel dropped `count` records about threads */
    PT_INCIDENT_LOST_SAMPLES, /* the kernel dropped `count` samples */
    /* Why counts are missing from the intervals that it overlaps: see pt_incident_reason. */
    PT_INCIDENT_PRIVILEGED_EXEC,
    PT_INCIDENT_STILL_RUNNING,
    PT_INCIDENT_CGROUP_REPLACED,
    PT_INCIDENT_MISSED_THREADS,
    PT_INCIDENT_DAMAGED_TEXT,
    PT_INCIDENT_DAMAGED_RECORDS,
    PT_INCIDENT_UNATTRIBUTED,
    PT_INCIDENT_LOST_SWITCHES,
    PT_INCIDENT_CPU_JOINED,
    PT_INCIDENT_THROTTLED,
    PT_INCIDENT_KINDS,

    /* These explain a cell in the same way, but the replay finds them, and no file has them. */
    PT_CAUSE_CORE_TIME_HIDDEN = 56,
    PT_CAUSE_TYPE_CANNOT_COUNT,
    PT_CAUSE_PMU_COUNTS_NOTHING,
    PT_CAUSE_BETWEEN_RUNS,
    PT_CAUSE_CONTEXT_UNREAD,
    PT_CAUSE_CONTEXT_LOST,
    PT_CAUSE_CONTEXT_ENDED,
};

struct pt_incident {
    uint32_t kind;
    int32_t cpu;
    uint64_t start_ns, end_ns, count;
};

/* For the `reason` of a row that lacks counts; NULL for the kinds that give none. */
const char *pt_incident_reason(uint32_t kind);

enum pt_formula_flag {
    PT_FORMULA_ASKED = 1 << 0, /* named by `record -M`, rather than needed by one that was */
};

/* A metric's definition, so that a report needs no vendor files. */
struct pt_formula {
    const char *name, *expression, *threshold, *unit, *pmu, *description;
    const char *groups; /* separated by ';' */
    const char *parent; /* the metric above it in a top-down tree */
    double scale;       /* 0 stands for 1 */
    uint32_t flags;
};

enum pt_map_flag {
    PT_MAP_SHARED = 1 << 0, /* `device`, `inode` and the offset identify its bytes across spaces */
    PT_MAP_CODE = 1 << 1,
    PT_MAP_KERNEL = 1 << 2, /* the same in every space */
};

/* A stretch of an address space that a sample hit. */
struct pt_map {
    uint32_t space; /* a process gets a new one at fork and at exec */
    uint32_t flags;
    uint64_t start, size, offset, device, inode;
    const char *path, *build_id; /* the id is in hex */
};

/* A function or variable that a sample hit, at its address in the map's space. */
struct pt_symbol {
    uint32_t map;
    uint64_t start, size;
    const char *name;
};

enum pt_context_flag {
    PT_CONTEXT_LEVEL = 1 << 0,
    PT_CONTEXT_NESTED = 1 << 1, /* another cgroup's series of that name includes it */
};

/* A figure from procfs or a cgroup: see context.h. It is shown as value / 10^decimals. */
struct pt_context_series {
    const char *name, *unit;
    const char *cgroup; /* one of those of -G, or "" */
    uint32_t flags, decimals;
};

enum pt_schema_flag {
    PT_SCHEMA_NO_TIME = 1 << 0,     /* the input does not say how long it ran: times are 0 */
    PT_SCHEMA_MEAN = 1 << 1,        /* perf's mean over `mean_runs` runs (0: it did not say) */
    PT_SCHEMA_CPU_WIDE = 1 << 2,    /* CPUs were counted, not tasks */
    PT_SCHEMA_HAS_SAMPLES = 1 << 3, /* memory accesses were sampled */
    /* What a task's series lacks is in one of pid 0, unless that is incomplete itself. */
    PT_SCHEMA_TASKS_ADD_UP = 1 << 4,
};

struct pt_schema {
    uint64_t run_id;    /* shared by a run's segments; 0 if it has only one */
    bool id_is_made_up; /* by the reader of a format that has none, and another each time */
    uint32_t part;      /* this segment's position in its run, from 0 */
    uint32_t flags, mean_runs;
    uint64_t epoch_ns;  /* the wall clock at time 0, since 1970; 0 if unknown */
    uint64_t period_ns; /* 0 if unknown */

    PT_VEC(struct pt_fact) facts;
    PT_VEC(struct pt_cpu) cpus; /* by rising number */
    PT_VEC(struct pt_event) events;
    PT_VEC(struct pt_place) places;
    PT_VEC(struct pt_series) series;
    pt_strings phases;
    PT_VEC(struct pt_incident) incidents;
    PT_VEC(struct pt_formula) formulas;
    PT_VEC(struct pt_map) maps;
    PT_VEC(struct pt_symbol) symbols;
    PT_VEC(struct pt_context_series) context;

    uint64_t revision; /* goes up with every change; raise it after changing a field directly */
    struct pt_keys strings;
    struct pt_keys phase_names;     /* of the first `phases_indexed`, to find one quickly */
    PT_VEC(uint32_t) phase_of_name; /* for each of them */
    size_t phases_indexed;
};

/* A zeroed schema is empty. */
void pt_schema_deinit(struct pt_schema *schema);
/* Replaces `to`. */
struct pt_error *pt_schema_copy(struct pt_schema *to, const struct pt_schema *from);

/*
 * Each appends to its table, so the new index is the table's length before the call. Strings are
 * copied, NULL counts as "", and one past the limit is cut short.
 */
struct pt_error *pt_schema_add_event(struct pt_schema *schema, struct pt_event event);
struct pt_error *pt_schema_add_place(struct pt_schema *schema, struct pt_place place);
struct pt_error *pt_schema_add_series(struct pt_schema *schema, uint32_t event, uint32_t place);
struct pt_error *pt_schema_add_incident(struct pt_schema *schema, struct pt_incident incident);
struct pt_error *pt_schema_add_formula(struct pt_schema *schema, struct pt_formula formula);
struct pt_error *pt_schema_add_map(struct pt_schema *schema, struct pt_map map);
struct pt_error *pt_schema_add_symbol(struct pt_schema *schema, struct pt_symbol symbol);
struct pt_error *pt_schema_add_context(struct pt_schema *schema, struct pt_context_series series);

/* Adds an incident; or extends the last one, if it is of that kind and touches this time. */
struct pt_error *pt_schema_note_loss(struct pt_schema *schema, enum pt_incident_kind kind,
                                     uint64_t start_ns, uint64_t end_ns);

/* Adds or replaces. */
struct pt_error *pt_schema_set_cpu(struct pt_schema *schema, struct pt_cpu cpu);
/* NULL if unknown. */
const struct pt_cpu *pt_schema_cpu(const struct pt_schema *schema, int32_t number);
/* The place, with the ids that its CPU implies. Its cache is that of `cache_level`, or with 0 the
 * last. */
struct pt_place pt_schema_locate(const struct pt_schema *schema, uint32_t place,
                                 int32_t cache_level);
/* Finds or adds a phase, and gives its value for a snapshot's `phase`. */
struct pt_error *pt_schema_phase(struct pt_schema *schema, const char *name, uint32_t *phase);
/* Sets a string field, such as a thread's name, to the schema's own copy of `text`. */
struct pt_error *pt_schema_set_text(struct pt_schema *schema, const char **field, const char *text);

/* Sets `scale` and `decimals` from a multiplier. A power of ten stays exact. */
void pt_event_set_multiplier(struct pt_event *event, double multiplier);
/* A count in the event's unit. */
double pt_event_value(const struct pt_event *event, pt_u128 count);
