/*
 * One line of perf stat output, parsed into its fields, and the parsers for the three layouts:
 * text, CSV (-x) and JSON (-j). Prose and the measured program's own output are often mixed in, so
 * each parser also says how sure it is that perf printed the line. The fields point into the line's
 * text.
 */
#pragma once

#include "format/perfstat/number.h"
#include "lib/model/schema.h"

enum pt_stat_kind {
    PT_STAT_OTHER,      /* not perf's */
    PT_STAT_UNREADABLE, /* shaped like a counter; its neighbours decide whether it was one */
    PT_STAT_COUNTER,
    PT_STAT_BLANK,
    PT_STAT_MORE,    /* the rest of the line above: a further metric, or what a mail has wrapped */
    PT_STAT_METRIC,  /* a metric of no counter that is shown */
    PT_STAT_HEADING, /* the names of the columns */
    PT_STAT_STARTED, /* "# started on", with the date in `name` */
    PT_STAT_TITLE,   /* "Performance counter stats for", with the rest in `name` */
    PT_STAT_ELAPSED, /* these three have their seconds in `time_ns` */
    PT_STAT_USER,
    PT_STAT_SYSTEM,
    PT_STAT_END, /* of the input */
};

enum pt_stat_layout {
    PT_STAT_TEXT,
    PT_STAT_CSV,
    PT_STAT_JSON,
};

enum {
    PT_STAT_WIDE_GAP = 5 /* perf leaves room for a unit between a value and its event */
};

#define PT_STAT_JOINED "has several rows in it (give each a line, and each output a file)"

/* What a line says of one counter. */
struct pt_stat_count {
    struct pt_stat_number value;
    uint64_t running_ns;
    double spread; /* the standard error over the mean */
    uint32_t cpus;
    uint16_t missed; /* the share of the time that was not counted, of PT_PRINTED_WHOLE */
    uint8_t status;  /* PT_MEASURED if it has a value, PT_NOT_COUNTED or PT_NOT_SUPPORTED */
    bool has_spread;
    bool partial; /* perftape stat said so */
};

/* Where a line of text has the end of its value and the start of its event; 0 if unknown. */
struct pt_stat_columns {
    uint32_t value_end, name;
};

struct pt_stat_line {
    enum pt_stat_kind kind;
    enum pt_stat_layout layout;
    bool sure;       /* only perf would print this; if unreadable, more than its time says so */
    bool adjacent;   /* no other text is between it and the title or row above */
    bool complete;   /* nothing that matters can have been cut off its end */
    bool odd_cgroup; /* it is not where perf puts one, so it may be a remark */
    bool timed, summary, has_running, has_share, has_metric, has_remark, simpleperf;
    const char *cause; /* why it is unreadable, if the parser knows; to follow "line 3" */
    char mark;         /* the decimal mark, as shown by anything but the value; or 0 */
    uint32_t gap;      /* in text, the blanks after the value */
    uint64_t time_ns;
    struct span scope, unit, name, cgroup;
    struct pt_stat_count count;
    struct pt_stat_columns columns;
    int32_t pid, tid, cpu; /* simpleperf's, or PT_ANY; `scope` is then only the thread's name */
};

/* What the lines above tell about the next one. */
struct pt_stat_context {
    bool titled;     /* it is between a title and the elapsed time */
    bool simpleperf; /* and that title is simpleperf's */
    bool adjacent;   /* no other text has come since the title or the latest row */
    bool after_text; /* the line above is other text, or perhaps a part of a wrapped row */
    bool timed;      /* the latest row is of an interval */
    bool spaced;     /* more than one blank has followed a value in this table */
    bool continues;  /* the line above broke off, so this one is its rest, unless it is a row */
    uint8_t wraps;   /* so many more lines may be the rest of the line above */
    struct pt_stat_columns columns; /* of the latest row of this table */
    char separator[16];
};

/* The line is surely a row, but cannot be used. */
static inline void pt_stat_reject(struct pt_stat_line *line, const char *cause)
{
    line->kind = PT_STAT_UNREADABLE;
    line->sure = true;
    line->cause = cause;
}

void pt_stat_parse_text(struct span text, const struct pt_stat_context *context,
                        struct pt_stat_line *line);
void pt_stat_parse_csv(struct span text, const char *separator, struct pt_stat_line *line);
/* Tries what could be the separator, and keeps it in the context if that gives a counter. */
void pt_stat_guess_csv(struct span text, struct pt_stat_context *context,
                       struct pt_stat_line *line);
/* Returns the end of the first object. */
const char *pt_stat_parse_json(struct span text, struct pt_stat_line *line);
/* A row or the last line of simpleperf stat, as text or CSV. Returns whether it is one. */
bool pt_stat_parse_simpleperf(struct span text, const struct pt_stat_context *context,
                              struct pt_stat_line *line);

/* Columns that the layouts share. */

/* Moves past a number, "<not counted>" or "<not supported>". */
bool pt_stat_take_value(struct span *text, struct pt_stat_count *count);
/* Seconds, with a decimal point in every locale. Nine places make the line `sure`. */
bool pt_stat_set_time(struct pt_stat_line *line, struct span text);
void pt_stat_set_share(struct pt_stat_line *line, const struct pt_stat_number *percent);
void pt_stat_set_spread(struct pt_stat_line *line, const struct pt_stat_number *percent);
/* Fills in the ids of "CPU3", "S0-D0-C1", "N0" and the like. */
bool pt_stat_hardware(struct span text, struct pt_place *place);
/* Of "name-123", the dash; NULL if it is no thread. */
const char *pt_stat_thread(struct span text, int32_t *tid);
/* Whether a word is recognisably an event's name, or a unit, without the help of its position. */
bool pt_stat_is_event(struct span word);
bool pt_stat_is_unit(struct span word);
/* Whether a word could be an event's name, and whether it is also unlike a word of prose. */
bool pt_stat_is_name(struct span word);
bool pt_stat_is_technical(struct span word);
