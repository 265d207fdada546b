/*
 * Picks numbers out of the text of procfs and cgroup files. Most of them are lines that begin with
 * a key, and go on with words that are separated by blanks.
 */
#pragma once

#include "lib/base/error.h"

/* What follows `key` on the first line that begins with it, or NULL. */
const char *pt_fields_after(const char *text, const char *key);
/*
 * Adds up those words of the line at `words` whose bits are set in `columns`. "total=12" counts as
 * 12. False if `words` is NULL, or one of them is missing or no number.
 */
bool pt_fields_sum(const char *words, uint64_t columns, uint64_t *sum);

/* The first word after `key`. */
static inline bool pt_fields_number(const char *text, const char *key, uint64_t *value)
{
    return pt_fields_sum(pt_fields_after(text, key), 1, value);
}
