/*
 * A progress bar for long conversions, by the bytes that have been read. It goes to standard error,
 * and only if that is a terminal.
 */
#pragma once

#include "lib/base/error.h"

/* Zeroed, it shows nothing. */
struct progress {
    bool enabled, visible;
    uint64_t total_bytes; /* 0 if unknown */
    uint64_t last_bytes, due_ns;
    struct pt_log log;
};

/* Starts it over these inputs. From then on `log` clears the bar before each warning. */
void progress_init(struct progress *progress, const char *const *paths, size_t count,
                   struct pt_log *log);
void progress_show(struct progress *progress, uint64_t bytes);
void progress_clear(struct progress *progress);
