/*
 * One count can go by many names: an alias (`cs`), a vendor's name for a generic event
 * (`inst_retired.any`), or the same terms in another order. This reduces a name to a form in which
 * they are all equal. Formulas, -e, gates, and the rows of every command match events by that form.
 */
#pragma once

#include "lib/base/keys.h"
#include "lib/model/names.h"

/* The letters of the bits in `modifiers`: those that change what is counted. */
#define PT_MODIFIER_LETTERS "ukhGHIR"

enum {
    PT_MODIFIER_USER = 1 << 0,
    PT_MODIFIER_KERNEL = 1 << 1,
    PT_MODIFIER_LEVELS = 7,
    PT_MODIFIER_LATENCY = 1 << 6, /* a sampled retirement latency, not a count */
};

enum {
    PT_MOST_CORE_TYPES = 8
};

/* In lower case, bar a cache's key. "cpu/CPU_CLK_UNHALTED.THREAD,edge,cmask=1/u" gives the
 * examples. */
struct pt_event_name {
    char pmu[PT_NAME_BYTES];       /* "", as for any PMU that goes without saying */
    char spelling[PT_NAME_BYTES];  /* "cpu_clk_unhalted.thread" */
    char terms[2 * PT_NAME_BYTES]; /* "cmask=0x1,edge=0x1" */
    char key[3 * PT_NAME_BYTES];   /* "cycles,cmask=0x1,edge=0x1" */
    const char *generic;           /* "cycles": the kernel's name for a vendor's event, or NULL */
    uint32_t modifiers;
};

/* `pmu` is used unless the name has its own. */
void pt_event_name_parse(struct pt_event_name *name, const char *text, const char *pmu);
/* Writes the letters, and a NUL: at most sizeof PT_MODIFIER_LETTERS bytes. */
void pt_modifiers_print(uint32_t modifiers, char *chars);

/* Whether the PMU belongs to one kind of core, as "cpu_atom" does. */
bool pt_pmu_is_core_type(const char *pmu);
/* Numbers such PMUs from 0. It fails past PT_MOST_CORE_TYPES. */
struct pt_error *pt_core_types_add(struct pt_keys *types, const char *pmu, uint32_t *number);
/* Whether they show that the machine has several types, even if only one is among them. */
bool pt_core_types_differ(const struct pt_keys *types);
/* Whether it is counted by a core's hardware. */
bool pt_event_name_on_core(const struct pt_event_name *name);
bool pt_event_name_is_clock(const struct pt_event_name *name);
bool pt_event_name_is_uncore(const struct pt_event_name *name);

/* How closely an event is spelt as a pattern is. event_pattern.h chooses among several. */
enum pt_match {
    PT_MATCH_NONE,
    PT_MATCH_SAME_COUNT, /* by a vendor's name, or by its terms */
    PT_MATCH_NAME,       /* by a glob or an alias, or with the PMU or modifiers left out */
    PT_MATCH_EXACT,
};

enum pt_match pt_name_match(const char *pattern, const char *event);

static inline bool pt_name_matches(const char *pattern, const char *event)
{
    return pt_name_match(pattern, event) != PT_MATCH_NONE;
}
