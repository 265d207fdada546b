/*
 * What a vendor's file says of an event: its name, and how to ask the kernel for it. format/vendor
 * reads these, and lib/pmu looks up event names in them.
 */
#pragma once

#include "lib/base/vec.h"

struct pt_encoding {
    const char *name;
    const char *pmu;   /* "" for the cores */
    const char *terms; /* "event=0x3c,umask=0x1" */
    const char *description;
    uint32_t counters; /* how many of the programmable counters can count it; 0 if unknown */
    bool fixed;        /* it has a counter of its own */
};

typedef PT_VEC(struct pt_encoding) pt_encodings;

/* Files are slow to read, so they are asked for only when a name is found nowhere else. */
struct pt_encoding_source {
    /* Gives NULL if the user has named no files. The list lasts as long as the source. */
    struct pt_error *(*load)(struct pt_encoding_source *source, const pt_encodings **encodings);
};

/* For messages about an unknown event or metric. */
#define PT_HOW_TO_GET_VENDORS                                                                      \
    "For this CPU's own events and metrics, run 'perf list -j > cpu.json' (perf 6.2 or later)\n"   \
    "and add --metrics-file cpu.json. Linux's tools/perf/pmu-events/arch folder works too"
