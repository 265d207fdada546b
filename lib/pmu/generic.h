/*
 * The events whose names and numbers are the same on every machine: the kernel's generic hardware,
 * cache and software events, and the three times that the recorder counts itself. The table is used
 * both ways, to parse a name and to name a type and config.
 */
#pragma once

#include "lib/base/buf.h"
#include "lib/pmu/events.h"

struct pt_generic {
    const char *name, *alias; /* the alias may be NULL */
    uint32_t type;
    uint64_t config;
    const char *description;
};

/* Counted by the recorder: `config` is an enum pt_tool. */
#define PT_TYPE_TOOL UINT32_MAX

enum {
    PT_GENERIC_NAME_BYTES = 32
};

/* Goes through them from index 0, until it returns false. A cache event's name is put in `room`. */
bool pt_generic_at(size_t index, char room[PT_GENERIC_NAME_BYTES], struct pt_generic *event);
/* Takes all of perf's spellings, in any letter case, and rNNN. Sets only `type` and `config`. */
bool pt_generic_find(const char *name, struct pt_generic *event);
/* "msec" for the clocks, which count ns; "ns" for the recorder's times; else "". */
const char *pt_generic_unit(uint32_t type, uint64_t config);
/* Appends the usual name, if there is one. `config` is without the PMU type of a hybrid machine. */
bool pt_generic_name(uint32_t type, uint64_t config, struct pt_buf *name);
