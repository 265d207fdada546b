/*
 * The events that a perf.data file declares. Each is a perf_event_attr with a list of ids, one for
 * each counter that perf opened for it, and records name their event by such an id. Names, units
 * and scales come separately and may be missing, in which case a name is made from the attr.
 */
#pragma once

#include "format/perfdata/records.h"
#include "lib/model/schema.h"

#include <linux/perf_event.h>

struct pt_perf_attr {
    struct perf_event_attr attr;
    const char *name, *unit; /* NULL where the file does not say */
    double scale;            /* 0 likewise */
    uint32_t group;
    uint32_t first_id, id_count; /* none if perf could not open it */
    pt_ints cpus;                /* empty unless its PMU has CPUs of its own */
};

/* Zeroed, it is empty. */
struct pt_perf_attrs {
    PT_VEC(struct pt_perf_attr) list;
    struct pt_keys ids;
    PT_VEC(uint32_t) owners; /* for each of `ids`: an index in `list` */
    struct pt_keys pmu_types;
    pt_strings pmus; /* for each of `pmu_types`: its name */
    size_t listed_cpus;
    struct pt_arena arena;
};

void pt_perf_attrs_deinit(struct pt_perf_attrs *attrs);
/* `attr` may be of any size. */
struct pt_error *pt_perf_attrs_add(struct pt_perf_attrs *attrs, struct pt_cursor attr,
                                   struct pt_cursor ids);
/* Applies a PT_PERF_EVENT_UPDATE. */
struct pt_error *pt_perf_attrs_update(struct pt_perf_attrs *attrs, struct pt_cursor *body);
/* NULL if the id is unknown. `position` is the id's among those of its event. */
struct pt_perf_attr *pt_perf_attrs_find(const struct pt_perf_attrs *attrs, uint64_t id,
                                        uint32_t *position);
/* Its strings last as long as `attrs`. A name that the file lacks is made from the attr. */
struct pt_error *pt_perf_attrs_event(struct pt_perf_attrs *attrs, const struct pt_perf_attr *from,
                                     struct pt_event *event);
/* Replaces `cpus` with a CPU map, in any of its encodings. "Any CPU" is PT_ANY. */
struct pt_error *pt_perf_cpu_map(struct pt_cursor *in, pt_ints *cpus);
