/* One run: opens the counters, lets the command go, and takes snapshots by the clock. */
#pragma once

#include "record/session.h"

/*
 * A warm-up is the same, with its records dropped. After a failure, the session's child may still
 * be running.
 */
struct pt_error *run_record(struct session *session, bool warmup);
