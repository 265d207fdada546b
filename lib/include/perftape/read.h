/*
 * Reading: the rows that `perftape report` shows, from recordings, perf.data files or saved
 * `perf stat` output. A reader is for one thread at a time; it may start threads of its own.
 */
#ifndef PERFTAPE_READ_H
#define PERFTAPE_READ_H

#include "base.h"

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

struct pt_reader;
struct pt_row;

/* Opens the files, to be read in turn; "-" is standard input. The paths are copied. */
PT_API struct pt_error *pt_reader_open(const char *const *paths, size_t count,
                                       struct pt_reader **reader);
/* Accepts NULL. */
PT_API void pt_reader_close(struct pt_reader *reader);

enum pt_scope {
    PT_SCOPE_ALL,
    PT_SCOPE_CPU,
    PT_SCOPE_CORE,
    PT_SCOPE_DIE,
    PT_SCOPE_SOCKET,
    PT_SCOPE_NODE,
    PT_SCOPE_THREAD,
    PT_SCOPE_CGROUP,
    PT_SCOPE_HOST,
    PT_SCOPE_THREAD_NAME, /* threads of one name together */
    PT_SCOPE_CLUSTER,
    PT_SCOPE_CACHE, /* of the last level */
    PT_SCOPE_PROCESS,
    PT_SCOPE_PROCESS_NAME, /* processes of one name together */
};

enum pt_split {
    PT_SPLIT_INTERVALS = 1 << 0, /* --intervals */
    PT_SPLIT_RUNS = 1 << 1,      /* --per-run */
    PT_SPLIT_PHASES = 1 << 2,    /* --per-phase */
};

/*
 * By default, rows are one total for each event, and the metrics that the events allow. Each
 * of these setters fails after the first pt_reader_next(). Strings are copied.
 */
PT_API struct pt_error *pt_reader_set_scope(struct pt_reader *reader, enum pt_scope scope);
/* `splits` are pt_split bits. A `window_ns` other than 0 merges intervals, as -I does. */
PT_API struct pt_error *pt_reader_set_split(struct pt_reader *reader, unsigned splits,
                                            uint64_t window_ns);
/* As --time, from the start of each run. An `until_ns` of 0 is the end. */
PT_API struct pt_error *pt_reader_set_time(struct pt_reader *reader, uint64_t from_ns,
                                           uint64_t until_ns);
/* As -e. */
PT_API struct pt_error *pt_reader_add_events(struct pt_reader *reader, const char *events);
/* "NAME=EXPR", as --metric; without '=', metrics or groups, as -M. Errors come with the first row.
 */
PT_API struct pt_error *pt_reader_add_metric(struct pt_reader *reader, const char *metric);
/* `warn` is told of damage and the like, in the thread that asks for rows. */
PT_API void pt_reader_on_warning(struct pt_reader *reader,
                                 void (*warn)(void *context, const char *message), void *context);

/* Gives the next row, valid until the next call, or NULL at the end. After an error, just close. */
PT_API struct pt_error *pt_reader_next(struct pt_reader *reader, const struct pt_row **row);
/* After the last row: 1 if no input was damaged or unfinished, else 0. */
PT_API int pt_reader_was_whole(const struct pt_reader *reader);

/* These are the report's columns of the same names. Text is "" where a cell is empty. */
PT_API const char *pt_row_name(const struct pt_row *row);
PT_API const char *pt_row_unit(const struct pt_row *row);
PT_API const char *pt_row_scope(const struct pt_row *row);
PT_API const char *pt_row_phase(const struct pt_row *row);
PT_API const char *pt_row_case(const struct pt_row *row);
PT_API int pt_row_is_metric(const struct pt_row *row);
/* From 1; 0 for a mean over runs. */
PT_API unsigned pt_row_run(const struct pt_row *row);
PT_API enum pt_status pt_row_status(const struct pt_row *row);
/* Each of these returns 1, or 0 with nothing stored if the row has no such number. */
PT_API int pt_row_value(const struct pt_row *row, double *value);
PT_API int pt_row_time(const struct pt_row *row, uint64_t *start_ns, uint64_t *end_ns);
PT_API int pt_row_spread(const struct pt_row *row, unsigned *runs, double *stddev);
/* The exact sums of the deltas; also 0 if they need more than 64 bits. */
PT_API int pt_row_raw(const struct pt_row *row, struct pt_reading *sums);

#ifdef __cplusplus
}
#endif

#endif
