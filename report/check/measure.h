/*
 * What the parts of a check have in common: recording a workload, and judging a count against the
 * known one. A row is first made `unavailable`, and stays so unless there is something to compare.
 */
#pragma once

#include "report/check/parts.h"

/* Starting a program costs the same at any size, so the difference is the work alone. */
struct trial_pair {
    struct trial empty, full;
};

/* An unavailable row. One of a core `type` (else NULL) is named as its event is: cpu_atom/NAME/. */
struct check_row measure_row(struct checker *checker, const struct core_type *type,
                             const char *name, struct value expected);
/* A request for `copies` of a hardware event of `checker->type`, in the loop. */
struct trial_request measure_loop(struct checker *checker, const char *event, unsigned copies,
                                  uint64_t turns);
/* If there is no recording, `*recorded` is false and the row says why. */
struct pt_error *measure_once(struct checker *checker, struct trial_request request,
                              struct trial *trial, struct check_row *row, bool *recorded);
/* The same, at size 0 and at the request's. */
struct pt_error *measure_pair(struct checker *checker, struct trial_request request,
                              struct trial_pair *pair, struct check_row *row, bool *recorded);
/* Of the event with this index, in its unit. */
double measure_difference(const struct trial_pair *pair, size_t index);
/* If the event was never counted, the row says why. One that ran and has no value was counted. */
bool measure_was_counted(const struct trial_count *count, struct check_row *row);

/* Rounded to a whole number. */
struct value measure_number(double count);
/* `tolerance` is a share of `expected`. */
bool measure_agrees(double got, double expected, double tolerance);
/* Sets the verdict, with the advice that goes with a wrong count. */
void measure_set_wrong(const struct checker *checker, struct check_row *row, bool hardware);
