/* An event's name, reduced to what decides whether two names mean the same count. */
#pragma once

#include "lib/model/names.h"

/* The letters of the bits in `modifiers`: those that change what is counted. */
#define PT_MODIFIER_LETTERS "ukhGHIR"

enum {
    PT_MODIFIER_USER = 1 << 0,
    PT_MODIFIER_KERNEL = 1 << 1,
    PT_MODIFIER_LEVELS = 7,
    PT_MODIFIER_LATENCY = 1 << 6, /* a sampled retirement latency, not a count */
};

/* All in lower case. "cpu/CPU_CLK_UNHALTED.THREAD,edge,cmask=1/u" gives the examples. */
struct pt_operand {
    char pmu[PT_NAME_BYTES];       /* "", as for any PMU that goes without saying */
    char spelling[PT_NAME_BYTES];  /* "cpu_clk_unhalted.thread" */
    char terms[2 * PT_NAME_BYTES]; /* "cmask=0x1,edge=0x1" */
    char key[3 * PT_NAME_BYTES];   /* "cycles,cmask=0x1,edge=0x1" */
    const char *generic;           /* "cycles": the kernel's name for a vendor's event, or NULL */
    uint32_t modifiers;
};

/* `pmu` is used unless the name has its own. */
void pt_operand_parse(struct pt_operand *operand, const char *name, const char *pmu);
/* Writes the letters, and a NUL: at most sizeof PT_MODIFIER_LETTERS bytes. */
void pt_modifiers_print(uint32_t modifiers, char *text);

/* Whether the PMU belongs to one kind of core, as "cpu_atom" does. */
bool pt_pmu_is_core_type(const char *pmu);
/* Whether it is counted by a core's hardware. */
bool pt_operand_on_core(const struct pt_operand *operand);
bool pt_operand_is_clock(const struct pt_operand *operand);
bool pt_operand_is_uncore(const struct pt_operand *operand);
