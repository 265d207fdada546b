/*
 * Conditions that hold a program back or make its counts doubtful, such as being starved of CPU.
 * Each is a rule with a threshold and a next step, and is judged on totals. explain reports those
 * that held throughout, and diff those that held on one side only.
 */
#pragma once

#include "lib/replay/replay.h"

enum {
    CONDITIONS = 8
};

struct condition {
    bool holds;
    bool is_far_off;   /* its figure is known, and under half of the threshold */
    bool of_machine;   /* it says nothing about the program */
    const char *label; /* "starved of CPU" */
    char scope[64], name[128];
    const char *unit;
    double value;    /* of the series `name`; a rate, if that is a count */
    double severity; /* from 0 to 1 */
    char text[320];  /* one sentence */
    const char *advice;
};

struct host_conditions {
    char host[128]; /* "" if unknown */
    struct condition list[CONDITIONS];
};

/* Zeroed, it is empty. */
struct conditions {
    PT_VEC(struct host_conditions) hosts;

    struct pt_query totals, cpus;
    size_t judged; /* totals: of each host and case */
    struct hot_cpu {
        uint32_t id, count;
        double sum, highest, least;
        char scope[64], name[128];
    } hot;
};

/* Judges the totals of one host, by every rule but that of the hot CPU. */
void conditions_judge(const struct pt_frame *totals, struct condition list[CONDITIONS]);
/* Has the replay fill them in, for the mean of each host's runs, or its worst case. */
struct pt_error *conditions_attach(struct conditions *conditions, const struct pt_query *query,
                                   struct pt_sink *replay);
/* Call it once the replay is over. */
void conditions_finish(struct conditions *conditions);
void conditions_deinit(struct conditions *conditions);
