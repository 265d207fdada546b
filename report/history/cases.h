/*
 * The series of one case of a history, while its runs come in. Runs of no case are of the one
 * called "". It collects them as one side of a diff, whose tallies are those of the open point.
 */
#pragma once

#include "report/diff/endings.h"
#include "report/diff/matching.h"
#include "report/history/result.h"

/* What the cases share. Set the first two members and zero the rest. */
struct history_shared {
    struct pt_query query;
    const struct pt_log *log;
    struct pt_row_ids ids;
    struct diff_names names;
    /* The names after -e that some replay did not find, and for each how many did not. */
    struct pt_keys unmatched;
    PT_VEC(size_t) misses;
    size_t replays;
};

struct history_case;

void history_shared_deinit(struct history_shared *shared);
/* Fails if a name after -e matched nothing at any point. */
struct pt_error *history_shared_check(const struct history_shared *shared);

/* The arguments are borrowed. */
struct pt_error *history_case_create(struct history_shared *shared, const char *name,
                                     struct history_case **created);
void history_case_destroy(struct history_case *self);
/* Takes a record of a segment. Close the case before it gets one of another point or file. */
struct pt_error *history_case_put(struct history_case *self, size_t point,
                                  const struct pt_record *record);
/* Ends the open point, if there is one, which can get more runs later. */
struct pt_error *history_case_close(struct history_case *self, bool failed);
/* After the last point: appends its series, with values but no verdicts. */
struct pt_error *history_case_report(struct history_case *self, struct history *history);
