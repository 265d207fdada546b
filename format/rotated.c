#include "format/rotated.h"

#include "lib/base/parse.h"
#include "lib/model/facts.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static const char shape[] = ".00000000-000000.000";

struct pt_path pt_rotated_name(const char *base, uint64_t time_ms)
{
    struct pt_path name;
    struct tm parts;
    char stamp[32];
    strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S",
             gmtime_r(&(time_t){(time_t)(time_ms / 1000)}, &parts));
    snprintf(name.text, sizeof name.text, "%s.%s.%03u", base, stamp, (unsigned)(time_ms % 1000));
    return name;
}

size_t pt_rotated_base_size(const char *path)
{
    if (strlen(path) < strlen(shape))
        return 0;
    size_t size = strlen(path) - strlen(shape);
    for (size_t i = 0; shape[i]; i++)
        if (shape[i] == '0' ? !isdigit((unsigned char)path[size + i]) : path[size + i] != shape[i])
            return 0;
    return size;
}

bool pt_rotated_is_of(const char *path, const char *base)
{
    return *base && pt_rotated_base_size(path) == strlen(base) &&
           !strncmp(path, base, strlen(base));
}

uint64_t pt_rotated_time_ns(const char *path)
{
    struct tm parts = {0};
    uint64_t ms;
    const char *rest = strptime(path + pt_rotated_base_size(path), ".%Y%m%d-%H%M%S.", &parts);
    if (!rest || !pt_parse_u64(rest, &ms))
        return 0;
    return (uint64_t)timegm(&parts) * PT_SECOND + ms * PT_MS;
}

bool pt_rotated_wrote(const char *path, const struct pt_schema *schema)
{
    if (pt_rotated_base_size(path))
        return true;
    const char *line = pt_fact(schema, PT_FACT_RECORDER_COMMAND);
    const char *command = pt_fact(schema, PT_FACT_COMMAND);
    const char *option = line ? strstr(line, " --rotate") : NULL;
    /* The line ends with the command, whose options are its own. */
    return option && strlen(option) > (command ? strlen(command) : 0);
}

struct pt_error *pt_rotated_scan(const char *base, void (*visit)(void *context, const char *path),
                                 void *context)
{
    const struct pt_path folder = pt_path_folder(base);
    struct dirent **entries;
    int count = scandir(folder.text, &entries, NULL, alphasort);
    if (count < 0)
        return pt_fail_errno(errno, "cannot list %s", folder.text);
    while (count--) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%.*s%s", (int)(basename(base) - base), base,
                 entries[count]->d_name);
        visit(context, path);
        free(entries[count]);
    }
    free((void *)entries);
    return NULL;
}
