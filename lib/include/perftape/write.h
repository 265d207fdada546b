/* Writing: a program records its own snapshots and marks. A writer is for one thread at a time. */
#ifndef PERFTAPE_WRITE_H
#define PERFTAPE_WRITE_H

#include "base.h"

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

struct pt_writer;

/*
 * Creates or truncates a file that only its owner can read, for one run that starts now. It stores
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
/* Sets a series' running totals for the next snapshot. One that is left out is not counted there.
 */
PT_API struct pt_error *pt_writer_set(struct pt_writer *writer, size_t series,
                                      const struct pt_reading *reading);
/* Ends an interval at `time_ns` since the start, which never goes back. */
PT_API struct pt_error *pt_writer_snapshot(struct pt_writer *writer, uint64_t time_ns);
/* Names the phase that starts at the last snapshot. */
PT_API struct pt_error *pt_writer_mark(struct pt_writer *writer, const char *phase);

/*
 * Writes all that is held, so that it survives the program's death. After a failure of any kind
 * but PT_ERROR_USAGE, or after finishing, a writer can only be destroyed.
 */
PT_API struct pt_error *pt_writer_flush(struct pt_writer *writer);
PT_API struct pt_error *pt_writer_finish(struct pt_writer *writer);

#ifdef __cplusplus
}
#endif

#endif
