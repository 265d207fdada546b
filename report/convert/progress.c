#include "report/convert/progress.h"

#include "lib/base/parse.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
    BAR_COLUMNS = 24,
    LINE_COLUMNS = 60,
    REDRAW_MS = 100
};

static uint64_t total_bytes(const char *const *paths, size_t count)
{
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++) {
        struct stat status;
        int failed = strcmp(paths[i], "-") ? stat(paths[i], &status) : fstat(STDIN_FILENO, &status);
        if (failed || !S_ISREG(status.st_mode))
            return 0;
        total += (uint64_t)status.st_size;
    }
    return total;
}

static void warn(void *context, const char *message)
{
    struct progress *progress = context;
    progress_clear(progress);
    pt_warn(&progress->log, "%s", message);
}

void progress_init(struct progress *progress, const char *const *paths, size_t count,
                   struct pt_log *log)
{
    if (!isatty(STDERR_FILENO))
        return;
    *progress =
        (struct progress){.enabled = true, .total_bytes = total_bytes(paths, count), .log = *log};
    *log = (struct pt_log){warn, progress};
}

void progress_show(struct progress *progress, uint64_t bytes)
{
    if (!progress->enabled || bytes == progress->last_bytes)
        return;
    progress->last_bytes = bytes;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    uint64_t now_ns = (uint64_t)now.tv_sec * PT_SECOND + (uint64_t)now.tv_nsec;
    if (now_ns < progress->due_ns)
        return;
    progress->due_ns = now_ns + REDRAW_MS * PT_MS;
    progress->visible = true;
    if (!progress->total_bytes) {
        fprintf(stderr, "\rconverting: %.1f MB read", (double)bytes / 1e6);
        return;
    }
    double share = PT_MIN((double)bytes / (double)progress->total_bytes, 1);
    char bar[BAR_COLUMNS + 1] = "";
    memset(bar, '#', (size_t)(share * BAR_COLUMNS));
    fprintf(stderr, "\rconverting [%-*s] %3.0f%% of %.1f MB", BAR_COLUMNS, bar, 100 * share,
            (double)progress->total_bytes / 1e6);
}

void progress_clear(struct progress *progress)
{
    if (progress->visible)
        fprintf(stderr, "\r%*s\r", LINE_COLUMNS, "");
    progress->visible = false;
}
