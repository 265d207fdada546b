/*
 * Writing: a program records its own runs, snapshots and marks, or marks a phase for the recorder
 * that runs it. A writer is for one thread at a time.
 */
#ifndef PERFTAPE_WRITE_H
#define PERFTAPE_WRITE_H

#include "base.h"

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

struct pt_writer;

/*
 * Creates or truncates a file that only its owner can read, for a run that starts now. It stores
 * this machine's description, as the recorder does.
 */
PT_API struct pt_error *pt_writer_create(const char *path, struct pt_writer **writer);
/* Without pt_writer_finish, the file is unfinished and ends at the last flush. Accepts NULL. */
PT_API void pt_writer_destroy(struct pt_writer *writer);

/* As `record --note`. */
PT_API struct pt_error *pt_writer_note(struct pt_writer *writer, const char *key,
                                       const char *value);
/*
 * Adds a counter that started from zero, on a CPU and a thread, either of which may be -1 for any.
 * Series are numbered from 0 as they are added, which may be at any time. Those of one event add
 * up, and the first gives its `unit` (NULL for none) and the `multiplier` that turns a count into
 * it.
 */
PT_API struct pt_error *pt_writer_add_series(struct pt_writer *writer, const char *event,
                                             const char *unit, double multiplier, int cpu, int tid);
/* Sets a series' running totals for the next snapshot. One left out is not counted there. */
PT_API struct pt_error *pt_writer_set(struct pt_writer *writer, size_t series,
                                      const struct pt_reading *reading);
/* Ends an interval at `time_ns` since the start, which never goes back. */
PT_API struct pt_error *pt_writer_snapshot(struct pt_writer *writer, uint64_t time_ns);
/* Names the phase that starts at the last snapshot. */
PT_API struct pt_error *pt_writer_mark(struct pt_writer *writer, const char *phase);
/*
 * Ends the run, and begins another. Called before any snapshot or flush, it begins the first.
 * Series and notes stay. The time and every running total start from zero again, outside any phase.
 * It writes to the file, so call it outside the work that is measured.
 *
 * With a NULL `case_name`, the runs are repetitions of one thing. With names, they are of cases
 * that `perftape diff FILE` compares, round by round, with the one that was named first. A round
 * ends when one of its cases is named again. Either every run has a case, or none.
 */
PT_API struct pt_error *pt_writer_begin_run(struct pt_writer *writer, const char *case_name);

/*
 * Writes all that is held, so that it survives the program's death. After a failure of any kind
 * but PT_ERROR_USAGE, or after finishing, a writer can only be destroyed.
 */
PT_API struct pt_error *pt_writer_flush(struct pt_writer *writer);
PT_API struct pt_error *pt_writer_finish(struct pt_writer *writer);

/*
 * As `perftape mark --if-recording`: starts a phase in the recording of the `perftape record` that
 * runs this program, and waits for its snapshot. Without one it does nothing, and succeeds. The
 * name is one line of 1 to 255 bytes. Any thread may call it.
 */
PT_API struct pt_error *pt_recorder_mark(const char *phase);

#ifdef __cplusplus
}
#endif

#endif
