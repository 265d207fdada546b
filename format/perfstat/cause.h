/*
 * Says why text cannot be read, going by the signs that mail programs, web pages and other tools
 * leave in it. Nothing is decoded: the user is told what happened to the text, and what to do.
 */
#pragma once

#include "format/perfstat/line.h"

/* Whether the line is in a mail's quoted-printable encoding. */
bool pt_stat_is_encoded(struct span text);
/* Whether it starts as a line does that a diff removes or adds. */
bool pt_stat_is_changed(struct span text);
/* Why a line that is shaped like a counter cannot be read, to follow "line 3". */
const char *pt_stat_cause(struct span text, const struct pt_stat_line *line);

/* What an input without counters may hold instead. The later ones are the more telling. */
enum pt_stat_content {
    PT_STAT_UNKNOWN_TEXT,
    PT_STAT_EVENT_LIST,
    PT_STAT_METRICS,
    PT_STAT_PROFILE,
    PT_STAT_ENCODED_MAIL,
    PT_STAT_LIKWID,
    PT_STAT_PCM,
    PT_STAT_TOPLEV,
    PT_STAT_SIMPLEPERF_SHEET,
};

enum pt_stat_content pt_stat_content_of(struct span text);
/* To follow "FILE has no counters: ". */
const char *pt_stat_describe_content(enum pt_stat_content content);
