/*
 * Times of the wall clock, as people type and read them. What is typed may lack a date or a zone,
 * and a local time can occur twice when summer time ends, so it stands for a list of moments.
 * Moments are in ns since 1970.
 */
#pragma once

#include "lib/base/error.h"

#include <time.h>

struct clock_time {
    struct tm fields;
    uint64_t fraction_ns;
    bool has_date, has_time, has_seconds, has_zone;
    int zone_s; /* east of UTC */
};

/* `size` bytes such as "15:55", "15:55:10.5", "2026-12-25" or "2026-12-25T15:55:10+01:00". */
bool clock_time_parse(const char *text, size_t size, struct clock_time *time);

struct moments {
    uint64_t at[12]; /* rising */
    size_t len;
};

/* Without a date, those from two days before `near_ns` to two days after it. */
struct moments clock_time_moments(const struct clock_time *time, uint64_t near_ns);
/* The end of the second, minute or day that the time names, if that begins at `start_ns`. */
uint64_t clock_time_end(const struct clock_time *time, uint64_t start_ns);

/* Since local midnight, as the clock shows it. */
uint64_t clock_time_of_day_ns(uint64_t ns);

struct clock_text {
    char text[64];
};

/* "2026-12-25T15:55:10.000000Z", for programs. */
struct clock_text clock_text_utc(uint64_t ns);
/* The rest are local: "2026-12-25 15:55:10.000 CET", "2026-12-25 CET" and "15:55:10.000". */
struct clock_text clock_text_full(uint64_t ns);
struct clock_text clock_text_day(uint64_t ns);
struct clock_text clock_text_time(uint64_t ns);

struct clock_range_text {
    char text[2 * sizeof(struct clock_text) + 8];
};

/* "2026-12-25 15:55:10.000 to 15:56:10.000 CET", with a second date only if it is another. */
struct clock_range_text clock_text_range(uint64_t start_ns, uint64_t end_ns);
