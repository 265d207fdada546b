/*
 * What the files of perf's layouts share. view_perf.c decides which lines there are and in what
 * order. view_perf_fields.c writes a line for -x or -j, and view_perf_text.c as text.
 */
#pragma once

#include "lib/model/names.h"
#include "report/render/view_perf.h"

enum {
    PERF_TEXT_BYTES = 400 /* for any double in "%f", or a metric's unit and name */
};

#define PERF_PARTIAL "(partial)"

/* The columns that tell where a line belongs. Each is left out if it is NULL. */
struct perf_place {
    const char *time; /* the end of an interval, or "summary" */
    const char *scope;
    const char *scope_key; /* "cpu", "core", ...; set if other lines have a scope */
    bool has_cpu_count;
    uint32_t cpu_count;
    const char *cgroup;
};

struct perf_line {
    const struct perf_place *place;
    const struct pt_event *event; /* NULL on the line of a further metric */
    const char *name;             /* of the event, as it is printed */
    struct pt_cell cell;
    bool mean;                         /* there is a column for the spread */
    pt_u128 running;                   /* in one run */
    const struct pt_frame_row *metric; /* or NULL */
};

/* A metric as perf writes it: 1.5 and "K/sec". */
struct perf_metric {
    double value;
    bool percent; /* `unit` is what followed the sign */
    char unit[PERF_TEXT_BYTES];
};

/* A line of --metric-only has one of these for each metric. */
struct perf_column {
    char heading[PERF_TEXT_BYTES];
    const struct pt_cell *cell;
};

typedef PT_VEC(struct perf_column) perf_columns;

struct perf_run {
    uint64_t elapsed_ns, user_ns, system_ns;
    bool has_cpu_times;
};

struct perf_writer {
    struct out *out;
    struct perf_style style;
    size_t fields; /* on this line so far */
    int unit_width;
};

/* Leaves a filter out, as perf does, unless that would give two events one name. */
const char *perf_event_name(char room[PT_NAME_BYTES], const struct pt_frame *frame,
                            const struct pt_event *event);
struct perf_metric perf_metric_of(const struct pt_frame_row *row);
/* "(partial)", "(metric partial)" if only the metric beside the count is, or "". */
const char *perf_status_note(const struct perf_line *line);
/* The heading of the scope's column. */
const char *perf_scope_heading(const struct perf_place *place);
/* "<not counted>" or "<not supported>"; NULL if the cell has a value. */
const char *perf_absence(const struct pt_cell *cell);
/* Whether its values are counts, and so have no decimal places. */
bool perf_is_whole(const struct pt_event *event);
/* The share of the time that was counted, of PT_PRINTED_WHOLE. */
long perf_share(const struct pt_cell *cell);
/* The standard error as a percentage of the mean; negative if it is unknown. */
double perf_spread(const struct pt_cell *cell);

void perf_fields_line(struct perf_writer *writer, const struct perf_line *line);
void perf_fields_headings(struct perf_writer *writer, const struct perf_place *place,
                          const perf_columns *columns);
void perf_fields_metrics(struct perf_writer *writer, const struct perf_place *place,
                         const perf_columns *columns);

void perf_text_line(struct perf_writer *writer, const struct perf_line *line);
/* Without `columns`, they are the headings of intervals' counts. */
void perf_text_headings(struct perf_writer *writer, const struct perf_place *place,
                        const perf_columns *columns);
void perf_text_metrics(struct perf_writer *writer, const struct perf_place *place,
                       const perf_columns *columns);
void perf_text_title(struct perf_writer *writer, size_t runs);
void perf_text_footer(struct perf_writer *writer, const struct perf_run *runs, size_t count);
