/*
 * Finds a slow start: the first of some times, if each is clearly longer than those of the later
 * half. Cold caches and lazy initialisation look like this.
 */
#pragma once

#include "lib/base/error.h"

struct pt_warm_up {
    size_t count;  /* 0 if there is none, or there are too few times to tell */
    double factor; /* their mean over the later half's median */
};

/* The times are in order. It overwrites them. */
struct pt_warm_up pt_warm_up(double *times, size_t count);
