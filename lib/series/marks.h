/*
 * Named stretches of time, such as phases or gaps, in bounded memory. Where there are too many,
 * short neighbours merge into one that stands for several, as the slots of a store do.
 */
#pragma once

#include "lib/series/store.h"

struct pt_mark {
    struct pt_span time;
    char name[80];
    bool mixed; /* it stands for several, and the time between them */
};

/* Zeroed, it is empty. */
struct pt_marks {
    PT_VEC(struct pt_mark) list;
    uint64_t grain_ns;
};

/* Stretches come in order of time. One that carries on the last, by the same name, extends it. */
struct pt_error *pt_marks_add(struct pt_marks *marks, struct pt_span time, const char *name);
