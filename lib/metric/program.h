/*
 * Formulas compiled to one list of steps, which is run for each row of a report. A step uses only
 * earlier ones. Equal steps are shared between metrics, and constants are worked out while the list
 * is built, so a row costs one pass over the rest. Each value carries a status, so a result is
 * marked as scaled or partial when one of its inputs is.
 */
#pragma once

#include "lib/metric/expr.h"
#include "lib/model/frame.h"

/* A status weaker than all others: the row has no such input. */
#define PT_ABSENT (PT_NOT_SUPPORTED + 1)

struct pt_step {
    enum pt_op op;
    uint32_t inputs[3]; /* steps; for an event, the first is its index */
    double number;
    const char *name;   /* the event that it reads, or that is missing; or NULL */
    const char *reason; /* said if it has no value */
};

struct pt_value {
    double number;
    const char *reason;
    double coverage;
    uint32_t status;
    uint32_t incident; /* of an input that lacks counts */
};

/* A compiled expression, and what is known of it before any row. */
struct pt_compiled {
    uint32_t step;
    uint32_t event;    /* the first that it reads, or PT_NONE */
    double lacks;      /* how many of its inputs can never have a value */
    const char *fault; /* why a definition that it uses is wrong, or NULL */
    uint32_t facts;    /* a checksum of their values, if it `uses_facts` */
    bool uses_facts, unsupported;
    bool follows_type; /* an event was chosen for the type of core of its variant */
};

typedef PT_VEC(uint32_t) pt_steps;

/* Zeroed, it is empty. */
struct pt_program {
    PT_VEC(struct pt_step) steps;
    PT_VEC(struct pt_value) values;
    struct pt_keys shared;
    PT_VEC(bool) seen;
    pt_steps live; /* those that each row runs, in order */
    pt_steps reached;
};

void pt_program_deinit(struct pt_program *program);
/* A step without inputs. Its strings are borrowed. */
struct pt_error *pt_program_leaf(struct pt_program *program, struct pt_step step,
                                 struct pt_compiled *term);
struct pt_error *pt_program_number(struct pt_program *program, double number,
                                   struct pt_compiled *term);
/* Notes that the term depends on a note or a fact, which has this value. */
void pt_compiled_use_fact(struct pt_compiled *term, double value);
/* Replaces the first of `terms` with the operator's result on them. */
struct pt_error *pt_program_apply(struct pt_program *program, enum pt_op op,
                                  struct pt_compiled *terms);
/* Sets `reached` to the roots and the steps that they need, in order. */
struct pt_error *pt_program_reach(struct pt_program *program, const uint32_t *roots, size_t count);
/* Chooses the steps whose values are wanted. */
struct pt_error *pt_program_finish(struct pt_program *program, const pt_steps *roots);
/* Updates `values`. */
void pt_program_run(struct pt_program *program, const struct pt_frame *frame);
