/*
 * A trial is one workload, recorded by perftape-record and read back by the replay, just as a
 * user's command would be. The recording stays in memory, so there is never a file to remove.
 */
#pragma once

#include "lib/model/frame.h"
#include "report/check/workloads.h"

enum {
    TRIAL_MOST_COUNTS = 64
};

struct trial_programs {
    const char *perftape, *recorder; /* absolute paths */
};

struct trial_request {
    const char *events; /* as for -e */
    const char *workload;
    uint64_t size;
    int cpu;               /* everything runs on this one */
    const char *pmu;       /* if set, only its rows are wanted, and not the sum over core types */
    bool per_thread;       /* a count for each thread, in place of their sum */
    bool counts_whole_cpu; /* in place of the workload */
};

struct trial_count {
    enum pt_status status;
    double value;                  /* in the event's unit; 0 where the status gives none */
    double enabled_ns, running_ns; /* 0 where they are unknown */
    char thread[16];
};

struct trial {
    char failure[512]; /* why there is no recording, as a sentence; or "" */
    bool refused;      /* the recorder gave that reason itself */
    size_t len;
    struct trial_count counts[TRIAL_MOST_COUNTS]; /* in the order of the events */
    uint64_t duration_ns;                         /* according to the recording */
    uint64_t outer_ns;                            /* from the recorder's start to its end */
    struct workload_report report;
};

/*
 * It is no error if the recorder refuses or the workload dies: `failure` then says so. Otherwise
 * there is at least one count.
 */
struct pt_error *trial_run(const struct trial_programs *programs,
                           const struct trial_request *request, struct trial *trial);
