/*
 * Opens counters on the threads that are there already, so that each is counted exactly once.
 *
 * Threads go on starting others meanwhile. A new one may have inherited counters, or part of them,
 * or none, and giving it its own could count it twice. Usually none appears, and that is that. If
 * one does, attaching starts over with markers, which tell what each new thread has inherited.
 */
#pragma once

#include "record/targets/counting.h"
#include "record/targets/presence.h"

/*
 * Calls the part's `add_task` and `drop_task`, then its `attached`. If some threads may still be
 * missed after a few seconds, it warns, and notes in `counting` that counts are missing.
 */
struct pt_error *pt_attach(struct pt_counting *counting, struct pt_part *part,
                           struct pt_presence *presence);
