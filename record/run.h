/*
 * Records one run. It forks the command and holds it, opens the counters and the output, releases
 * the command, and hands over to the recording loop. Each run has its own counters, which are
 * closed when it ends.
 */
#pragma once

#include "record/session.h"

/*
 * A warm-up is the same, with its records dropped. After a failure, the session's child may still
 * be running.
 */
struct pt_error *run_record(struct session *session, bool warmup);
