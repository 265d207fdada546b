/*
 * Two kinds of event spell out their `config` in their name: cache events such as
 * L1-dcache-load-misses, and raw events such as r20d1. perf takes many spellings of each. The
 * recorder reads them to open a counter, and reports read them to tell which names are one event.
 */
#pragma once

#include "lib/base/error.h"

/* The bit of a raw event that is Intel's any=1: it counts both threads of a core. */
#define PT_RAW_ANY_THREAD (1U << 21)

/* Takes any letter case. "branch-misses" fits too, so look for the hardware events first. */
bool pt_cache_event_parse(const char *name, uint64_t *config);
/* Writes the usual name. `config` must come from one of the functions here. */
void pt_cache_event_print(uint64_t config, char *name, size_t size);
/* Goes through all cache events from index 0, until it returns false. */
bool pt_cache_event_at(size_t index, uint64_t *config, const char **description);

bool pt_raw_event_parse(const char *name, uint64_t *config);
