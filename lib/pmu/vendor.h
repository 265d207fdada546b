/*
 * Encodes and lists vendors' event names, such as inst_retired.any, through libpfm4. That library
 * is optional and slow to load, so it is opened with dlopen on first use. Without it, no such name
 * is found.
 */
#pragma once

#include "lib/pmu/known.h"

/* Each of these loads `*vendor` if it is NULL. */

/* Sets `found`, and then the type and configs of `attr`. */
struct pt_error *pt_vendor_find(struct pt_vendor **vendor, const char *name,
                                struct perf_event_attr *attr, bool *found);
struct pt_error *pt_vendor_each(struct pt_vendor **vendor, struct pt_known_visitor visitor);

/* Both accept NULL. */
bool pt_vendor_loaded(const struct pt_vendor *vendor);
void pt_vendor_destroy(struct pt_vendor *vendor);
