/*
 * Names and finds the files that record --rotate writes. Each is called BASE.20260131-235959.250,
 * with the time in UTC, so that sorting by name puts them in order. A recorder holds a lock on each
 * until the next one is in place.
 */
#pragma once

#include "lib/base/path.h"
#include "lib/model/schema.h"

/* `time_ms` is since 1970. */
struct pt_path pt_rotated_name(const char *base, uint64_t time_ms);
/* The length of BASE in such a name, or 0 if it is not one. */
size_t pt_rotated_base_size(const char *path);
bool pt_rotated_is_of(const char *path, const char *base);
/* The time in such a name, since 1970. */
uint64_t pt_rotated_time_ns(const char *path);
/* Whether record --rotate wrote the segment, as its file's name or the recorder's command shows. */
bool pt_rotated_wrote(const char *path, const struct pt_schema *schema);

/* Visits everything in the folder of `base`, spelled as `base` is, from the highest name down. */
struct pt_error *pt_rotated_scan(const char *base, void (*visit)(void *context, const char *path),
                                 void *context);
