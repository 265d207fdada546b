/*
 * How the command ended in each run. A benchmark that crashes looks fast, so a gate has to know.
 * A run that does not say, such as one without a command, has not failed.
 */
#pragma once

#include "lib/model/schema.h"
#include "report/diff/result.h"

/* From the best to the worst. */
enum diff_ending {
    DIFF_SUCCEEDED,
    DIFF_STOPPED, /* by the recorder, for --timeout or `stop`: that is no failure */
    DIFF_FAILED,  /* with a status of its own choice */
    DIFF_NOT_STARTED,
    DIFF_KILLED,
    DIFF_ENDINGS
};

/* Zeroed, it is empty. */
struct diff_endings {
    struct {
        uint32_t runs;
        uint64_t status; /* of the latest of them */
    } sides[DIFF_SIDES][DIFF_ENDINGS];
    bool any;
    uint64_t first_status;
    bool differ; /* the statuses do, where a stop counts as success */
};

/*
 * Takes the final schema of a segment that has an exit status, and returns how it ended.
 * `length_ns` is the time of its last snapshot, or UINT64_MAX if that is unknown.
 */
enum diff_ending diff_endings_add(struct diff_endings *endings, enum diff_side side,
                                  const struct pt_schema *schema, uint64_t status,
                                  uint64_t length_ns);
/* Adds the warnings, and the doubts that a gate has to heed. */
struct pt_error *diff_endings_report(const struct diff_endings *endings,
                                     struct diff_result *result);
