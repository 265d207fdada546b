/*
 * Divides one finding's changes among the tasks or cgroups. A task's part is what it did during the
 * change, less what it usually does. What short-lived processes did also counts for their parent,
 * so a swarm of them is put down to whoever starts them.
 */
#pragma once

#include "report/explain/result.h"

enum {
    WHO_MOST_ROWS = 8,
    WHO_USUAL_PARTS = 3,
};

/* Which of the frames' rows are the drivers. Zeroed, it is empty. */
struct who_drivers {
    PT_VEC(uint8_t) of_row; /* by a row's id; 0 until it has been seen */
};

struct who {
    struct explain_finding *finding;
    struct pt_span during, usual;
    /* That were recorded: in each part of `usual`, and in `during`. */
    double seconds[WHO_USUAL_PARTS + 1];
    uint64_t seen_until_ns;
    struct pt_keys keys;
    PT_VEC(struct who_task) tasks; /* for each of `keys` */
    struct pt_keys names;
};

/* A scope of tasks also has a place for what belongs to none, such as the machine's context. */
static inline bool who_is_somebody(const struct pt_place *place)
{
    return place->pid >= 0 || place->tid >= 0 || *place->cgroup;
}

void who_init(struct who *who, struct explain_finding *finding);
void who_deinit(struct who *who);
/* Takes one interval of one task, at that time on the finding's timeline. */
struct pt_error *who_add(struct who *who, struct who_drivers *drivers, const struct pt_frame *frame,
                         struct pt_span span);
/* The same for a process's memory and disk traffic, where the tasks are its threads. */
struct pt_error *who_add_figures(struct who *who, struct who_drivers *drivers,
                                 const struct pt_frame *frame, struct pt_span span);
/* Sets the `who` of the finding's first rows. */
struct pt_error *who_finish(struct who *who, struct pt_arena *arena);
