/* What formulas and map files can ask about the recorded machine. */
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
