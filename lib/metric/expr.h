/*
 * Parses a formula, in perf's metric language, into a list of nodes in postfix order. Names are not
 * resolved here, except that a hyphen can be either a minus sign or part of an event's name, which
 * the caller's list of known names decides. docs/metrics.md describes the language.
 */
#pragma once

#include "lib/base/keys.h"

enum {
    PT_MOST_EXPR_BYTES = 1 << 18,
    PT_MOST_EXPR_NESTING = 200,
};

enum pt_op {
    PT_OP_NUMBER,
    /* These have a name, and are only in expressions. */
    PT_OP_NAME,
    PT_OP_LITERAL,
    PT_OP_HAS_EVENT,
    PT_OP_SOURCE_COUNT,
    PT_OP_CPU_IS,
    /* These are only in programs. */
    PT_OP_EVENT,     /* times `number` */
    PT_OP_CLOCK,     /* the same, but rounded: nanoseconds */
    PT_OP_ON_TYPE,   /* the nanoseconds on the event's type of core */
    PT_OP_ALL_CORES, /* 1 if the row has every CPU of its cores */
    PT_OP_DURATION,  /* in seconds */
    PT_OP_OF_RUN,    /* `number`, if the row is a whole run */
    PT_OP_EMPTY,
    /* Operators. */
    PT_OP_IF, /* the value, the condition, the other value */
    PT_OP_OR,
    PT_OP_XOR,
    PT_OP_AND,
    PT_OP_LESS,
    PT_OP_GREATER,
    PT_OP_AT_MOST,
    PT_OP_AT_LEAST,
    PT_OP_EQUAL,
    PT_OP_UNEQUAL,
    PT_OP_ADD,
    PT_OP_SUBTRACT,
    PT_OP_MULTIPLY,
    PT_OP_DIVIDE,
    PT_OP_MODULO,
    PT_OP_MIN,
    PT_OP_MAX,
    PT_OP_RATIO,
};

static inline size_t pt_op_arity(enum pt_op op)
{
    return op < PT_OP_IF ? 0 : op == PT_OP_IF ? 3 : 2;
}

struct pt_node {
    enum pt_op op;
    double number;
    const char *name; /* without quotes or escapes, and with '/' for '@' */
};

/* The nodes are in postfix order, so that a long sum needs no deep recursion. */
struct pt_expr {
    PT_VEC(struct pt_node) nodes;
    struct pt_arena arena;
};

/* Tells the event "page-faults" from "cycles-instructions". Zeroed, it knows no name. */
struct pt_vocabulary {
    bool (*knows)(void *context, const char *name);
    void *context;
};

/*
 * Parses `text` from the byte `start` on into a zeroed `expr`; deinit it even after a failure. A
 * syntax error's first line gives its column in `text`, and two more lines point at it.
 */
struct pt_error *pt_expr_parse(struct pt_expr *expr, const char *text, size_t start,
                               struct pt_vocabulary vocabulary);
void pt_expr_deinit(struct pt_expr *expr);

/* strtod, the same in every locale. */
double pt_expr_number(const char *text, char **end);
