#include "record/rotation.h"

#include "lib/base/buf.h"

#include <errno.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

struct rotation_name rotation_name(const char *base, uint64_t time_ms)
{
    struct rotation_name name;
    struct tm parts;
    char stamp[32];
    strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S",
             gmtime_r(&(time_t){(time_t)(time_ms / 1000)}, &parts));
    snprintf(name.text, sizeof name.text, "%s.%s.%03u", base, stamp, (unsigned)(time_ms % 1000));
    return name;
}

static int find_files(const char *base, glob_t *found)
{
    struct pt_buf pattern = {0};
    for (; *base; base++)
        pt_buf_printf(&pattern, strchr("*?[\\", *base) ? "\\%c" : "%c", *base);
    for (const char *shape = ".00000000-000000.000"; *shape; shape++)
        pt_buf_printf(&pattern, *shape == '0' ? "[%c-9]" : "%c", *shape);
    const char *text = pt_buf_text(&pattern);
    int status = pattern.failed ? GLOB_NOSPACE : glob(text, 0, NULL, found);
    pt_buf_deinit(&pattern);
    return status;
}

struct pt_error *rotation_prune(const char *base, uint64_t keep, const char *spared)
{
    glob_t found = {0};
    struct pt_error *error = find_files(base, &found) == GLOB_NOSPACE ? pt_fail_memory() : NULL;
    for (size_t i = 0, left = error ? 0 : found.gl_pathc; left > keep; i++) {
        const char *path = found.gl_pathv[i];
        if (!strcmp(path, spared))
            continue;
        left--;
        if (unlink(path) && errno != ENOENT && !error)
            error = pt_fail_errno(errno, "cannot remove %s", path);
    }
    globfree(&found);
    return error;
}
