/*
 * A history: its points, and for each series a value and a verdict at every point. It is complete
 * before anything is shown, so every format has the same numbers.
 */
#pragma once

#include "lib/stats/trend.h"
#include "report/diff/result.h"

/* The flaw of a value whose point does not have the series at all. */
#define HISTORY_ABSENT "not recorded"

/* One file, or all the runs with one value of a note. */
struct history_point {
    const char *label;
    uint64_t time_ns;           /* of its first run, since 1970; 0 if unknown */
    uint32_t machine;           /* from 1, in the order in which they first appear */
    const char *machine_change; /* how that differs from the one of the point before; or NULL */
    const char *flaw;           /* why it has no values at all; or NULL */
    const char *warning;        /* that, or why some of its values are unsound; or NULL */
    uint32_t stretch; /* points are compared only within one: they are close, and of one machine */
};

struct history_value {
    const char *flaw; /* why there is no value, and the rest means nothing; or NULL */
    double value, stddev;
    uint32_t runs; /* 0 if perf stat did not say */
    struct pt_trend_point trend;
    uint32_t since; /* of a step: the index of the last point that had the level before */
};

struct history_series {
    const char *case_name;        /* "" if its runs have none */
    struct diff_row row;          /* only what names it */
    struct history_value *values; /* one for each point */
    double noise_pct;             /* between the points of its latest stretch; NaN if unknown */
    bool counted;                 /* at some point, if only in part */
};

/* Zeroed, it is empty. */
struct history {
    PT_VEC(struct history_point) points;
    PT_VEC(struct history_series) series;
    diff_spellings spellings;
    PT_VEC(struct diff_gate) gates;
    const char *revisited; /* the label of an older point, if the last run is of that; or NULL */
    bool strict;
    bool always_fails;   /* the command did, in the same way at every point */
    bool several_builds; /* the runs of one case at the newest point are not of one */
    bool incomplete;     /* a file could not be read, or only in part */
    struct pt_arena arena;
};

void history_deinit(struct history *history);
/* Copies the text into the history, and deinits `buf`. */
struct pt_error *history_keep(struct history *history, struct pt_buf *buf, const char **text);
/* As the column `verdict` has it. */
const char *history_verdict_name(enum pt_trend_verdict verdict);
/* "case, phase, scope: name", with the parts that it has. */
void history_add_name(struct pt_buf *buf, const struct history_series *series);
/* The values that a picture of the series should span: without outliers, and wider than noise. */
void history_span(const struct history *history, const struct history_series *series, double *low,
                  double *high);
