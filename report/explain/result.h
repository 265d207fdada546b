/*
 * What explain found. A finding is one thing that happened, and has a row for each series that
 * shows it. Times are on a timeline: those of one run, or the wall clock for a host's runs.
 */
#pragma once

#include "lib/replay/query.h"
#include "lib/series/store.h"
#include "report/explain/known.h"

enum explain_shape {
    EXPLAIN_BURST,
    EXPLAIN_DIP,
    EXPLAIN_SHIFT,
    EXPLAIN_CONDITION
};

/* The process, thread or cgroup that accounts for most of a change. */
struct explain_who {
    const char *name;  /* NULL if there is none, or it is unknown */
    int32_t pid, tid;  /* or PT_ANY */
    uint32_t children; /* short-lived processes that count as its own */
    double share;
};

/* What it takes to time a change that was found in slots of several intervals. Else all 0. */
struct explain_rough {
    double reach;         /* how far the series goes from its usual level */
    double least_partial; /* a value that lacks counts is left out, unless it is above this */
    /* Of the shift at which a shift ends. */
    double next_reach;
    uint64_t next_slack_ns;
};

struct explain_row {
    enum explain_shape shape;
    uint32_t timeline;
    struct pt_span span, usual_span;
    uint64_t slack_ns; /* how far off its start and end may be */
    uint64_t slot_ns;  /* the time that one value of its series covers */
    struct explain_rough rough;

    const char *scope, *name, *unit;
    struct pt_row_id id;
    const struct known_series *known;
    bool is_rate, is_metric, is_context;
    bool is_silence; /* a steady task stopped */
    double usual, value;

    double importance;
    bool matters;    /* it is large enough to be shown without --all */
    bool is_clear;   /* it is shown too, unless other changes dwarf it */
    bool is_regular; /* a few like it come at even gaps */
    bool is_usual;   /* and they are not known to be the work of different tasks */
    struct explain_who who;
    const char *text, *advice; /* of a condition */
};

typedef PT_VEC(struct explain_row) explain_rows;

/* A time on a timeline, as report would give it. */
struct explain_time {
    uint32_t run;
    uint64_t epoch_ns; /* 0 if unknown */
    uint64_t start_ns, end_ns;
    bool on_clock, known;
    const char *host;
};

struct explain_finding {
    explain_rows rows; /* the clearest first */
    double importance;
    struct explain_who who;
    const char *text, *who_text; /* the second may be NULL */
};

struct explain_run {
    uint32_t number;
    uint64_t epoch_ns, start_ns; /* the second is on the timeline */
};

struct explain_timeline {
    const char *host; /* NULL if unknown */
    bool on_clock;
    PT_VEC(struct explain_run) runs;
    struct pt_span span;
    /* The context is read at its own pace. */
    struct pt_store counts, context;
};

/* Zeroed, it is empty. */
struct explain_result {
    PT_VEC(struct explain_finding) findings; /* the most important first */
    size_t left_out;                         /* smaller ones, which --all would show */
    size_t series, intervals;                /* that were searched */
    const char *task_option;  /* "--per-process" or the like, if the input can say who it was */
    const char *scope_option; /* the one that was asked for, or NULL */
    struct pt_query query;    /* a copy that owns nothing */
    PT_VEC(struct explain_timeline) timelines;
    struct pt_arena arena;
};

void explain_result_deinit(struct explain_result *result);
/* Whether the tasks did less. For a series such as available memory, that is a rise. */
bool explain_is_fall(const struct explain_row *row);
/* The row from which the finding has its `who`; without one, its first. */
const struct explain_row *explain_clearest_of_who(const struct explain_finding *finding);
const char *explain_shape_name(enum explain_shape shape);
struct explain_time explain_time_of(const struct explain_result *result,
                                    const struct explain_row *row);
