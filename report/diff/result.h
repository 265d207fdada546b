/*
 * A comparison of two sides: rows, verdicts, gates and warnings. It is complete before anything is
 * shown, so every format has the same numbers. Strings are not NULL, unless it says so.
 */
#pragma once

#include "lib/base/buf.h"
#include "lib/base/keys.h"
#include "lib/stats/paired.h"

/* For people, the phase "". */
#define DIFF_NO_PHASE "(before marks)"

enum diff_side {
    DIFF_BASE,
    DIFF_NEW,
    DIFF_SIDES
};

enum diff_kind {
    DIFF_EVENT,
    DIFF_METRIC,
    DIFF_RESOURCE, /* elapsed time, CPU time, peak memory; shown as a metric */
    DIFF_CONTEXT,
    DIFF_C2C,      /* a total over the memory samples */
    DIFF_VARIABLE, /* the contended loads of a variable */
    DIFF_FUNCTION, /* the contended loads in a function */
};

enum diff_verdict {
    DIFF_UP,
    DIFF_DOWN,
    DIFF_WITHIN_NOISE,
    DIFF_UNTESTED,
    DIFF_MISSING,
};

/* What a row's interval rests on. */
enum diff_evidence {
    DIFF_NO_EVIDENCE,
    DIFF_BETWEEN_RUNS,
    DIFF_WITHIN_RUN,
    DIFF_PAIRED, /* the differences within the rounds of a benchmark */
};

/* One run's value, or perf stat's mean of several. */
struct diff_value {
    double value;
    uint32_t run; /* from 1 */
    bool outlier;
};

/* One side of a row. */
struct diff_sample {
    PT_VEC(struct diff_value) values; /* empty if the side has no value */
    uint32_t runs;                    /* behind the mean; 0 if perf stat did not say */
    double mean, median, stddev;      /* NaN if unknown */
    bool not_counted;                 /* some run has the row, but no value in it */
};

struct diff_row {
    uint32_t run;   /* 0 unless rows are by run */
    uint32_t order; /* in the input */
    uint32_t id;    /* of what it counts: see lib/model/row_id.h */
    bool has_window;
    bool is_rate;    /* a count divided by its duration; the unit ends in "/s" */
    uint64_t window; /* its position in each side's range */
    uint64_t start_ns, end_ns;
    uint64_t epoch_ns; /* the wall clock at time 0; 0 unless that is to be shown */
    const char *phase, *scope, *name, *unit;
    bool has_scope;      /* it is of one of the scopes that were asked for... */
    bool is_others;      /* ...or their sum, where --top hides them */
    bool is_detail;      /* a short table for people leaves it out */
    uint32_t key_choice; /* the lowest ranks the scopes, unless --sort names another */
    enum diff_kind kind;
    struct diff_sample sides[DIFF_SIDES];

    /* NaN if unknown. A change from zero, and an open end of an interval, are infinite. */
    double change_pct, ci_low_pct, ci_high_pct;
    double p, p_adjusted; /* the second allows for the number of rows, and gives the verdict */
    enum diff_verdict verdict;
    enum diff_evidence evidence;
    bool gated;       /* a gate looked at it */
    bool unsound;     /* counts are missing, or not alike: no verdict or gate may rest on it */
    const char *note; /* why it is untested or missing, which runs lie out; or "" */
    const char *short_note; /* without the reasons for missing counts, which the warnings give */
};

/* A name of the rows with this `id`. Each side, and each run, may have its own. */
struct diff_spelling {
    uint32_t id;
    const char *name;
};

typedef PT_VEC(struct diff_spelling) diff_spellings;

/* Something about the machine or the command that is not the same in all runs. */
struct diff_difference {
    const char *what;
    const char *values[DIFF_SIDES];
};

/* How the machine or the tasks fared, in words; a side may have "". */
struct diff_context {
    const char *topic;
    const char *lines[DIFF_SIDES];
};

struct diff_share {
    const char *name;
    double change_pct; /* of this factor or part alone; infinite if the base lacks it */
    double points;     /* its part of the explanation's `change_pct` */
};

/* A change in CPU time, split one way. */
struct diff_explanation {
    const char *measure; /* "task-clock", "cycles" */
    const char *by;      /* "factor", "thread", "CPU" or "phase" */
    double change_pct;
    PT_VEC(struct diff_share) shares; /* all factors; of other parts, the largest few */
};

enum diff_outcome {
    DIFF_PASSED,
    DIFF_UNJUDGED,
    DIFF_TRIPPED,
};

struct diff_gate {
    const char *text; /* as it was given: "cycles=+5%" */
    const char *name;
    double limit_pct; /* negative if it forbids a fall */
    enum diff_outcome outcome;
    const char *reason;
    bool wants_runs; /* it is not judged, and more of them could change that */
};

struct diff_result {
    struct {
        const char *label; /* the file and its window, or the case */
        uint32_t runs;     /* 0 if perf stat did not say */
    } sides[DIFF_SIDES];
    bool rates, strict;
    const char *case_name;   /* of the new side; NULL if the runs have no cases */
    struct page_data *pages; /* one for each side; NULL unless they were asked for */

    /* Of a benchmark: */
    bool paired;
    bool one_case;     /* there is only the base */
    bool wants_rounds; /* to decide the gates, or without them to make the time precise */
    enum pt_stopping stopping;
    const char *summary; /* which is faster, in a sentence or two; or NULL */

    PT_VEC(struct diff_difference) differences;
    PT_VEC(struct diff_context) context;
    pt_strings warnings;          /* reasons to distrust the numbers */
    pt_strings remarks;           /* how to read the table */
    pt_strings doubts;            /* reasons why no gate can pass */
    pt_strings strict_doubts;     /* more of them, for --strict */
    PT_VEC(struct diff_row) rows; /* the changes that matter first; windows are in order */
    diff_spellings spellings;
    PT_VEC(struct diff_explanation) explanations;
    PT_VEC(struct diff_gate) gates;
    struct pt_keys names; /* the strings that name the rows */
    struct pt_arena arena;
};

/* A zeroed result is empty. */
void diff_result_deinit(struct diff_result *result);
/* The row of the whole runs' elapsed time, or of another resource; NULL if there is none. */
const struct diff_row *diff_result_duration(const struct diff_result *result);
const struct diff_row *diff_result_resource(const struct diff_result *result, const char *name);
/* Copies the text into the result, and deinits `buf`. */
struct pt_error *diff_result_keep(struct diff_result *result, struct pt_buf *buf,
                                  const char **text);
/* The same, and appends it to one of the result's lists of strings. */
struct pt_error *diff_result_add(struct diff_result *result, pt_strings *list, struct pt_buf *buf);
struct pt_error *diff_result_say(struct diff_result *result, pt_strings *list, const char *format,
                                 ...) PT_PRINTF(3);

/* One result, or one for each case. */
typedef PT_VEC(struct diff_result) diff_results;

void diff_results_deinit(diff_results *results);
/* Frees a result's `pages`. Accepts NULL. */
void diff_pages_destroy(struct page_data *pages);
/* Whether more rounds could still change the outcome: not once a gate has failed. */
bool diff_results_want_rounds(const diff_results *results);
/*
 * Of several results, the first keeps the warnings and remarks that all share. Other warnings, and
 * the gates' reasons, get the name of their case.
 */
struct pt_error *diff_results_name_cases(diff_results *results);

/* The words of the machine output. */
const char *diff_side_name(enum diff_side side);
const char *diff_kind_name(enum diff_kind kind);
const char *diff_verdict_name(enum diff_verdict verdict);
const char *diff_evidence_name(enum diff_evidence evidence);
const char *diff_outcome_name(enum diff_outcome outcome);
