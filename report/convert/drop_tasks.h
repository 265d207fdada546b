/*
 * Takes the threads and processes that are not in a cut out of it. A whole machine's recording
 * lists every task that ever ran, and that list would be most of a short cut. Which tasks are
 * needed is only known at the end, so the cut goes to a temporary file and is read back from there.
 */
#pragma once

#include "lib/model/stream.h"

/*
 * A sink that passes all its records to `next` when it gets the closing one. `next` is borrowed,
 * and so is `writer`, the tape writer that is behind it.
 */
struct pt_error *drop_tasks_create(struct pt_sink *next, struct pt_sink *writer,
                                   struct pt_sink **sink);
/* The tape writer of the temporary file. */
struct pt_sink *drop_tasks_writer(struct pt_sink *sink);
