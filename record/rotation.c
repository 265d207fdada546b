#include "record/rotation.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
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

static bool is_named_after(const char *name, const char *stem)
{
    if (strncmp(name, stem, strlen(stem)) != 0)
        return false;
    name += strlen(stem);
    for (const char *shape = ".00000000-000000.000"; *shape; shape++, name++)
        if (*shape == '0' ? !isdigit((unsigned char)*name) : *name != *shape)
            return false;
    return !*name;
}

struct pt_error *rotation_prune(const char *base, uint64_t keep, const char *spared)
{
    const char *stem = basename(base);
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s.", (int)(stem - base), base);
    struct dirent **entries;
    int count = scandir(path, &entries, NULL, alphasort);
    if (count < 0)
        return pt_fail_errno(errno, "cannot list %s", path);
    struct pt_error *error = NULL;
    uint64_t kept = 1;
    while (count--) {
        const char *name = entries[count]->d_name;
        snprintf(path, sizeof path, "%.*s%s", (int)(stem - base), base, name);
        if (is_named_after(name, stem) && strcmp(path, spared) != 0 && ++kept > keep &&
            unlink(path) && errno != ENOENT)
            error = pt_error_first(error, pt_fail_errno(errno, "cannot remove %s", path));
        free(entries[count]);
    }
    free((void *)entries);
    return error;
}
