/*
 * What explain knows about the usual series: what to call them, how much of each is a lot, and
 * which figure of a task shows who is behind it. Any other series gets defaults.
 */
#pragma once

#include "lib/base/error.h"

/* The figure of each task by which a change is divided among them. */
enum known_driver {
    DRIVER_SAME, /* the series itself */
    DRIVER_NONE,
    DRIVER_CPU_TIME,
    DRIVER_BIRTHS,
    DRIVER_MEMORY,
    DRIVER_READ,
    DRIVER_WRITTEN,
    DRIVERS
};

enum known_style {
    STYLE_PLAIN, /* a number and its unit */
    STYLE_CPUS,  /* seconds a second */
    STYLE_SHARE, /* of the time */
    STYLE_BYTES,
};

struct known_series {
    const char *name;
    const char *words; /* NULL: its name */
    enum known_style style;
    double much;  /* a change that deserves attention, as a rate or a level; 0 if unknown */
    double grain; /* the step of its count */
    enum known_driver driver;
    bool opposite; /* it falls when its driver rises */
    bool repeats;  /* it only repeats what another series says */
};

const struct known_series *known_series(const char *name, bool is_metric);
/* The context of each process that is this driver; NULL if it is none. */
const char *known_figure(enum known_driver driver);
