/*
 * Parses numbers, durations, and lists such as "0,2-5", as users and sysfs write them. The locale
 * has no effect, and a number that overflows is refused.
 */
#pragma once

#include "lib/base/buf.h"
#include "lib/base/vec.h"

#define PT_MS 1000000ULL
#define PT_SECOND 1000000000ULL
#define PT_DAY (86400 * PT_SECOND)

/* A whole string of decimal digits. */
bool pt_parse_u64(const char *text, uint64_t *value);
/* `size` bytes such as "1.25", in units of 10^-decimals. Further digits are dropped. */
bool pt_parse_fixed(const char *text, size_t size, unsigned decimals, uint64_t *value);
/* `size` bytes such as "250ms", "2s", "1.5m", "1h" or "7d". A bare number counts in `unit_ns`. */
bool pt_parse_duration(const char *text, size_t size, uint64_t unit_ns, uint64_t *ns);
/* Adds "0,2-5" to `list`, which ends up sorted and without repeats. */
struct pt_error *pt_parse_list(const char *text, pt_ints *list);
/* The reverse of pt_parse_list. */
void pt_print_list(struct pt_buf *buf, const pt_ints *list);
/* Sorts it, and drops repeats. */
void pt_list_sort(pt_ints *list);
/* `list` must be sorted. */
bool pt_list_has(const pt_ints *list, int value);
