/*
 * Memory samples by cache line, with each line's offsets and verdict. It is complete before
 * anything is shown, so every format has the same numbers. Strings are never NULL.
 */
#pragma once

#include "lib/base/keys.h"
#include "lib/replay/c2c.h"

#include <math.h>

enum c2c_verdict {
    C2C_FALSE_SHARING,
    C2C_TRUE_SHARING,
    C2C_READ_ONLY,
    C2C_ONE_THREAD,
    C2C_UNKNOWN,
};

/* The loads whose latency is averaged. Each load is of one kind. */
enum c2c_wait {
    C2C_WAIT_LCL_HITM,
    C2C_WAIT_RMT_HITM,
    C2C_WAIT_PEER,
    C2C_WAIT_OTHER,
    C2C_WAITS
};

struct c2c_latency {
    double cycles;  /* added up */
    uint64_t loads; /* that had a latency */
};

static inline void c2c_add_latency(struct c2c_latency *sum, struct c2c_latency part)
{
    sum->cycles += part.cycles;
    sum->loads += part.loads;
}

/* NaN if no load had one. */
static inline double c2c_mean_latency(struct c2c_latency latency)
{
    return latency.loads ? latency.cycles / (double)latency.loads : NAN;
}

/* A stretch of one run. */
struct c2c_window {
    uint32_t run;              /* from 1; 0 for all runs together */
    uint64_t start_ns, end_ns; /* both 0 unless the result is `over_time` */
    uint64_t epoch_ns;         /* the wall clock at time 0; 0 unless that is to be shown */
};

/* What one instruction of one thread did at one offset of a line. */
struct c2c_offset {
    uint32_t offset;
    uint64_t ip;
    uint32_t thread_id; /* tells threads apart; tids can be reused */
    int32_t pid, tid;
    const char *thread;  /* "name-tid" */
    pt_ints cpus, nodes; /* sorted */
    struct pt_c2c_stats stats;
    struct c2c_latency latencies[C2C_WAITS];
    /* Each is "" if unknown. */
    const char *variable, *function;               /* demangled */
    const char *variable_symbol, *function_symbol; /* as the binary has them */
    uint64_t variable_offset;
    const char *object; /* the name of the file with the instruction */
    bool in_file;       /* then `object_offset` is the instruction's position in that file */
    uint64_t object_offset;
    const char *source; /* "file.c:12" */
};

struct c2c_line {
    struct c2c_window window;
    uint64_t address;
    struct pt_c2c_stats stats;
    const char *variables;        /* those that were hit, such as "head, tail"; or "" */
    const char *variable_symbols; /* the same, not demangled */
    const char *mapping;          /* the path of the mapping that holds it, or "" */
    uint32_t thread_count;
    pt_ints cpus, nodes;
    enum c2c_verdict verdict;
    const char *evidence;              /* a sentence */
    PT_VEC(struct c2c_offset) offsets; /* by offset, then instruction, then thread */
};

/* The totals of one window, or of one thread, CPU or node in it. */
struct c2c_part {
    struct c2c_window window;
    const char *scope; /* "all", "name-tid", "CPU3", "N0" */
    struct pt_c2c_stats stats;
};

struct c2c_result {
    struct pt_c2c_stats totals;
    uint32_t runs, line_size;
    bool over_time;
    enum pt_c2c_field rank; /* what lines are ranked by */
    uint64_t lost_samples;
    uint64_t line_count, contended_count; /* whether or not they are in `lines` */
    uint64_t ranked_count;                /* the lines that it would have without a limit */
    PT_VEC(struct c2c_part) parts;        /* they add up to `totals` */
    PT_VEC(struct c2c_line) lines;        /* worst first; over time, window by window */
    struct pt_keys strings;
};

/* A zeroed result is empty. */
void c2c_result_deinit(struct c2c_result *result);
const char *c2c_verdict_name(enum c2c_verdict verdict);
/* Adds to a sorted list of CPUs or nodes, unless it is there. */
struct pt_error *c2c_list_add(pt_ints *list, int number);

/* For qsort: the first pair that differs decides, and the smaller comes first. */
static inline int c2c_order(const uint64_t (*pairs)[2], size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (pairs[i][0] != pairs[i][1])
            return pairs[i][0] < pairs[i][1] ? -1 : 1;
    return 0;
}
