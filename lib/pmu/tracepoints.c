#include "lib/pmu/tracepoints.h"

#include "lib/base/parse.h"
#include "lib/linux/private_mount.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define HOW_TO_READ "run as root, or open tracefs to your group:\nsudo mount "
#define FOR_GROUP "gid=$(id -g),mode=750"

static struct pt_error *denied(const char *root)
{
    return pt_fail(PT_ERROR_UNSUPPORTED,
                   "you may not read tracefs, which names the tracepoints; " HOW_TO_READ
                   "-o remount," FOR_GROUP " %s/kernel/tracing",
                   root);
}

static struct pt_error *find_tracefs(struct pt_sysfs *sysfs)
{
    const char *root = sysfs->kernel->sysfs;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/kernel/tracing/events", root);
    int number = faccessat(AT_FDCWD, path, R_OK, AT_EACCESS) ? errno : 0;
    if (number && sysfs->tracing_fd < 0 && !strcmp(root, "/sys"))
        sysfs->tracing_fd = pt_mount_privately("tracefs", true);
    if (sysfs->tracing_fd >= 0)
        snprintf(path, sizeof path, "/proc/self/fd/%d/events", sysfs->tracing_fd);
    else if (number)
        snprintf(path, sizeof path, "%s/kernel/debug/tracing/events", root);
    if (!faccessat(AT_FDCWD, path, R_OK, AT_EACCESS)) {
        sysfs->tracing = pt_arena_copy(&sysfs->arena, path, strlen(path));
        return sysfs->tracing ? NULL : pt_fail_memory();
    }
    if (number == EACCES)
        return denied(root);
    return pt_fail(PT_ERROR_UNSUPPORTED,
                   "tracefs, which names the tracepoints, is not mounted; " HOW_TO_READ
                   "-t tracefs -o " FOR_GROUP " nodev %s/kernel/tracing",
                   root);
}

static struct pt_error *find_in(struct pt_sysfs *sysfs, const char *system, const char *glob,
                                pt_strings *names, pt_strings *found)
{
    PT_TRY(pt_sysfs_names(sysfs, names, "%s/%s", sysfs->tracing, system));
    PT_EACH (name, names) {
        char path[PATH_MAX];
        if (fnmatch(glob, *name, 0))
            continue;
        snprintf(path, sizeof path, "%s/%s/%s/id", sysfs->tracing, system, *name);
        if (faccessat(AT_FDCWD, path, F_OK, AT_EACCESS))
            continue;
        const char *whole = pt_arena_printf(&sysfs->arena, "%s:%s", system, *name);
        PT_TRY(whole ? pt_vec_push(found, whole) : pt_fail_memory());
    }
    return NULL;
}

struct pt_error *pt_tracepoints_find(struct pt_sysfs *sysfs, const char *system, const char *name,
                                     pt_strings *found)
{
    if (!sysfs->tracing)
        PT_TRY(find_tracefs(sysfs));
    pt_strings systems = {0}, names = {0};
    struct pt_error *error = pt_sysfs_names(sysfs, &systems, "%s", sysfs->tracing);
    PT_EACH (candidate, &systems)
        if (!error && !fnmatch(system, *candidate, 0))
            error = find_in(sysfs, *candidate, name, &names, found);
    pt_vec_deinit(&systems);
    pt_vec_deinit(&names);
    return error;
}

struct pt_error *pt_tracepoint_id(struct pt_sysfs *sysfs, const char *tracepoint, uint64_t *id)
{
    int system = (int)strcspn(tracepoint, ":");
    const char *text;
    struct pt_error *error = pt_sysfs_read(sysfs, &text, "%s/%.*s/%s/id", sysfs->tracing, system,
                                           tracepoint, tracepoint + system + 1);
    if (error && pt_error_errno(error) == EACCES) {
        pt_error_destroy(error);
        return denied(sysfs->kernel->sysfs);
    }
    if (!error && (!text || !pt_parse_u64(text, id)))
        return pt_fail(PT_ERROR_DATA, "tracefs has no id for %s", tracepoint);
    return error;
}
