/*
 * Parses perf's event syntax, such as {cycles,cpu/event=0x3c/u}:W, into names, terms, modifiers and
 * groups. It does not look at the machine; resolve.h finds out what the names mean.
 */
#pragma once

#include "lib/base/arena.h"
#include "lib/base/vec.h"

struct pt_term {
    const char *key, *value; /* the value is NULL without "=" */
};

/* HEAD[:MODIFIERS] or HEAD/BODY/[MODIFIERS]. */
struct pt_spec {
    const char *text; /* all of it */
    const char *head; /* "cycles", "sched:*", "mem:0x10/8:w", or a PMU */
    const char *body; /* NULL without slashes */
    const char *modifiers, *group_modifiers;
    uint32_t group; /* from 1 within the text, or 0 */
};

typedef PT_VEC(struct pt_spec) pt_specs;
typedef PT_VEC(struct pt_term) pt_terms;

/* Both append, and keep the strings in `arena`. */
struct pt_error *pt_parse_specs(const char *text, struct pt_arena *arena, pt_specs *specs);
struct pt_error *pt_parse_terms(const char *body, struct pt_arena *arena, pt_terms *terms);
/* Decimal, or hexadecimal after 0x. It ends at `*end`, or must fill the text if that is NULL. */
bool pt_parse_term_number(const char *text, const char **end, uint64_t *value);

#define PT_MODIFIERS "ukhIGHpPSDWeb"
