/*
 * What formulas can ask about the machine: literals such as #num_cores and #smt_on, and whether its
 * CPU id matches a pattern, which vendors' map files ask too. The answers come from the recording,
 * never from the machine that replays it.
 */
#pragma once

#include "lib/model/schema.h"

struct pt_literals {
    struct {
        const char *name;
        double value;
    } all[10];
};

struct pt_error *pt_literals_init(struct pt_literals *literals, const struct pt_schema *schema);
/* The value of `#name`, in any letter case. NAN if there is none, or the schema does not say. */
double pt_literal(const struct pt_literals *literals, const char *name);
/*
 * Whether a CPU id is the one that `pattern` describes: a regular expression, whose stepping may
 * be left out, or an Arm MIDR, which also stands for later revisions.
 */
struct pt_error *pt_cpu_id_matches(const char *pattern, const char *cpu_id, bool *is);
