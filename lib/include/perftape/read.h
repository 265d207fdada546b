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
/*
 * As --clock, which fails with the first row if the input has no date. Unless both times are 0,
 * they are a range in ns since 1970, and an `until_ns` of 0 is the end. Of this range and that of
 * pt_reader_set_time(), the one that is set last holds.
 */
PT_API struct pt_error *pt_reader_set_clock(struct pt_reader *reader, uint64_t from_ns,
                                            uint64_t until_ns);
/* As --context. */
PT_API struct pt_error *pt_reader_add_context(struct pt_reader *reader);
/* As -e. */
PT_API struct pt_error *pt_reader_add_events(struct pt_reader *reader, const char *events);
/* "NAME=EXPR", as --metric; without '=', metrics or groups, as -M. The first row gives errors. */
PT_API struct pt_error *pt_reader_add_metric(struct pt_reader *reader, const char *metric);
/* `warn` is told of damage and the like, in the thread that asks for rows. */
PT_API void pt_reader_on_warning(struct pt_reader *reader,
                                 void (*warn)(void *context, const char *message), void *context);

/* Gives the next row, valid until the next call, or NULL at the end. After an error, just close. */
PT_API struct pt_error *pt_reader_next(struct pt_reader *reader, const struct pt_row **row);
/*
 * In place of any rows: reads the whole input for its runs, facts and events, as `perftape info`
 * does. The setters have no effect on it, and the input need not have counts.
 */
PT_API struct pt_error *pt_reader_scan(struct pt_reader *reader);
/* After the last row, or a scan: 1 if no input was damaged or unfinished, else 0. */
PT_API int pt_reader_was_whole(const struct pt_reader *reader);

/*
 * The next four tell of the input as far as it has been read. Their text is valid until the next
 * pt_reader_next(). A list is indexed from 0, and its function returns 1, or after its end 0 with
 * nothing stored.
 */
PT_API unsigned pt_reader_runs(const struct pt_reader *reader);
/*
 * A fact such as "hostname", "command", "exit_status" or "note.KEY"; NULL if there is none. Numbers
 * are in decimal. `run` is as from pt_row_run(). For 0 it gives the facts that are the same in all
 * runs, once the input has ended. A row of an interval or window can come before the facts of how
 * its run ended; a total never does.
 */
PT_API const char *pt_reader_fact(const struct pt_reader *reader, unsigned run, const char *key);
PT_API int pt_reader_fact_at(const struct pt_reader *reader, unsigned run, size_t index,
                             const char **key, const char **value);

/* Later versions may add traits. */
enum pt_event_trait {
    PT_TRAIT_CONTEXT = 1 << 0,       /* its `kind` is "context" */
    PT_TRAIT_LEVEL = 1 << 1,         /* a present amount, which does not add up over time */
    PT_TRAIT_NOT_SUPPORTED = 1 << 2, /* the machine lacked it */
};

/*
 * The events and the context of all runs, chosen or not, each name and unit once. `traits` are
 * pt_event_trait bits. PT_TRAIT_NOT_SUPPORTED means that no run supported the event. The context
 * has that trait only in its rows. A total over the types of core has rows, but is not listed.
 */
PT_API int pt_reader_event_at(const struct pt_reader *reader, size_t index, const char **name,
                              const char **unit, unsigned *traits);

/* These are the report's columns of the same names. Text is "" where a cell is empty. */
PT_API const char *pt_row_name(const struct pt_row *row);
PT_API const char *pt_row_unit(const struct pt_row *row);
PT_API const char *pt_row_scope(const struct pt_row *row);
PT_API const char *pt_row_phase(const struct pt_row *row);
PT_API const char *pt_row_case(const struct pt_row *row);
PT_API const char *pt_row_host(const struct pt_row *row);
PT_API const char *pt_row_reason(const struct pt_row *row);
PT_API int pt_row_is_metric(const struct pt_row *row);
/* pt_event_trait bits; 0 for a metric. */
PT_API unsigned pt_row_traits(const struct pt_row *row);
/* From 1; 0 for a mean over runs. */
PT_API unsigned pt_row_run(const struct pt_row *row);
PT_API enum pt_status pt_row_status(const struct pt_row *row);
/* Each of these returns 1, or 0 with nothing stored if the row has no such number. */
PT_API int pt_row_value(const struct pt_row *row, double *value);
PT_API int pt_row_time(const struct pt_row *row, uint64_t *start_ns, uint64_t *end_ns);
PT_API int pt_row_spread(const struct pt_row *row, unsigned *runs, double *stddev);
/* The exact sums of the deltas; also 0 if they need more than 64 bits. */
PT_API int pt_row_raw(const struct pt_row *row, struct pt_reading *sums);
/* The value, as count / 10^decimals; also 0 if it is not exact, or needs more than 64 bits. */
PT_API int pt_row_exact(const struct pt_row *row, uint64_t *count, unsigned *decimals);
/* As pt_row_time(), in ns since 1970. The start is the column `time`. */
PT_API int pt_row_clock(const struct pt_row *row, uint64_t *start_ns, uint64_t *end_ns);
/* What a level was during the row's time. */
PT_API int pt_row_level(const struct pt_row *row, double *low, double *mean, double *high);
/* The share of its enabled time that was counted, 0 to 1. The status tells of any other loss. */
PT_API int pt_row_coverage(const struct pt_row *row, double *share);
/* The column `running`, which `perf stat` output has without the other sums. */
PT_API int pt_row_running(const struct pt_row *row, uint64_t *running_ns);
/* The column `runs`, which a mean can have without a spread. */
PT_API int pt_row_runs(const struct pt_row *row, unsigned *runs);

/* Later versions may add ids. */
enum pt_scope_id {
    PT_ID_CPU,
    PT_ID_CORE,
    PT_ID_CLUSTER,
    PT_ID_CACHE,
    PT_ID_CACHE_LEVEL,
    PT_ID_DIE,
    PT_ID_SOCKET,
    PT_ID_NODE,
    PT_ID_CPU_COUNT, /* how many of the scope's CPUs were recorded */
    PT_ID_PID,
    PT_ID_TID,
    PT_ID_PPID,
    PT_ID_BORN_NS, /* of a task that started during the run; it tells apart those of one id */
};

/* Returns 1, or 0 with nothing stored. A core has its socket and die, but a CPU only its number. */
PT_API int pt_row_scope_id(const struct pt_row *row, enum pt_scope_id id, uint64_t *value);
/* The name of the scope's thread or process, and its cgroup; "" if it has none. */
PT_API const char *pt_row_comm(const struct pt_row *row);
PT_API const char *pt_row_cgroup(const struct pt_row *row);

#ifdef __cplusplus
}
#endif

#endif
