/*
 * Suggests what a mistyped name was meant to be. Offer it every valid name, and it keeps the few
 * with the smallest edit distance, provided that the distance is small for the length of the typo.
 */
#pragma once

#include "lib/base/error.h"

enum {
    PT_NEAREST_COUNT = 3,
    PT_NEAREST_BYTES = 96, /* longer names are never offered */
};

struct pt_nearest {
    const char *typo;
    size_t distance, count;
    char names[PT_NEAREST_COUNT][PT_NEAREST_BYTES];
    char question[(PT_NEAREST_COUNT + 1) * PT_NEAREST_BYTES];
};

/* `typo` is borrowed. */
struct pt_nearest pt_nearest_to(const char *typo);
/* Keeps `name` if `spelling`, which is the name or a part of it, is among the nearest so far. */
void pt_nearest_offer(struct pt_nearest *nearest, const char *spelling, const char *name);
/* "did you mean a or b?", or NULL if nothing came close. */
const char *pt_nearest_question(struct pt_nearest *nearest);
