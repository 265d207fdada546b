#include "lib/pmu/sysfs.h"

#include "lib/base/parse.h"
#include "lib/linux/small_file.h"
#include "lib/pmu/vendor.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define PMUS "%s/bus/event_source/devices"
#define UNCORE "uncore_"

struct pt_error *pt_sysfs_need(struct pt_kernel *kernel, struct pt_sysfs **sysfs)
{
    if (*sysfs)
        return NULL;
    *sysfs = malloc(sizeof **sysfs);
    if (!*sysfs)
        return pt_fail_memory();
    **sysfs = (struct pt_sysfs){.kernel = kernel, .tracing_fd = -1};
    return NULL;
}

void pt_sysfs_destroy(struct pt_sysfs *sysfs)
{
    if (!sysfs)
        return;
    PT_EACH (pmu, &sysfs->pmus) {
        pt_vec_deinit(&pmu->cpus);
        pt_vec_deinit(&pmu->formats);
        pt_vec_deinit(&pmu->aliases);
    }
    if (sysfs->tracing_fd >= 0)
        close(sysfs->tracing_fd);
    pt_vendor_destroy(sysfs->vendor);
    pt_vec_deinit(&sysfs->pmus);
    pt_buf_deinit(&sysfs->scratch);
    pt_arena_deinit(&sysfs->arena);
    free(sysfs);
}

static struct pt_error *unless_absent(int number, const char *path)
{
    if (!number || number == ENOENT || number == ENOTDIR)
        return NULL;
    return pt_fail_errno(number, "cannot read %s", path);
}

struct pt_error *pt_sysfs_read(struct pt_sysfs *sysfs, const char **text, const char *path_format,
                               ...)
{
    char path[PATH_MAX];
    va_list args;
    va_start(args, path_format);
    vsnprintf(path, sizeof path, path_format, args);
    va_end(args);
    int status = pt_read_text(&sysfs->scratch, "%s", path);
    *text = status ? NULL : pt_buf_text(&sysfs->scratch);
    return status ? unless_absent(-status, path) : pt_arena_keep(&sysfs->arena, text);
}

static int compare_names(const void *a, const void *b)
{
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

struct pt_error *pt_sysfs_names(struct pt_sysfs *sysfs, pt_strings *names, const char *path_format,
                                ...)
{
    char path[PATH_MAX];
    va_list args;
    va_start(args, path_format);
    vsnprintf(path, sizeof path, path_format, args);
    va_end(args);
    names->len = 0;
    DIR *folder = opendir(path);
    if (!folder)
        return unless_absent(errno, path);
    struct pt_error *error = NULL;
    for (const struct dirent *entry; !error && (entry = readdir(folder));) {
        const char *name = entry->d_name;
        if (*name == '.')
            continue;
        error = pt_arena_keep(&sysfs->arena, &name);
        error = error ? error : pt_vec_push(names, name);
    }
    closedir(folder);
    if (names->len)
        qsort(names->at, names->len, sizeof *names->at, compare_names);
    return error;
}

struct pt_error *pt_pmu_read(struct pt_sysfs *sysfs, const struct pt_pmu *pmu, const char *folder,
                             const char *name, const char *suffix, const char **text)
{
    return pt_sysfs_read(sysfs, text, PMUS "/%s/%s/%s%s", sysfs->kernel->sysfs, pmu->name, folder,
                         name, suffix);
}

/* Instances end in "_3", or on Arm in an address: "_1ff0000". */
static size_t family_length(const char *name)
{
    const char *suffix = strrchr(name, '_');
    if (!suffix || !strpbrk(suffix, "0123456789") ||
        suffix[1 + strspn(suffix + 1, "0123456789abcdef")])
        return strlen(name);
    return (size_t)(suffix - name);
}

static struct pt_error *add_pmu(struct pt_sysfs *sysfs, const char *name)
{
    struct pt_pmu pmu = {.name = name};
    const char *cpus = NULL;
    if (strncmp(name, UNCORE, strlen(UNCORE)) != 0)
        PT_TRY(pt_pmu_read(sysfs, &pmu, ".", "cpus", "", &cpus));
    if (cpus && !*cpus)
        return NULL; /* all cores of this type are offline */
    pmu.core = cpus || !strcmp(name, "cpu");
    pmu.family = pmu.core ? name : pt_arena_copy(&sysfs->arena, name, family_length(name));
    sysfs->core_count += pmu.core;
    return pmu.family ? pt_vec_push(&sysfs->pmus, pmu) : pt_fail_memory();
}

struct pt_error *pt_sysfs_scan(struct pt_sysfs *sysfs)
{
    if (sysfs->scanned)
        return NULL;
    pt_strings names = {0};
    sysfs->pmus.len = sysfs->core_count = 0;
    struct pt_error *error = pt_sysfs_names(sysfs, &names, PMUS, sysfs->kernel->sysfs);
    for (size_t i = 0; !error && i < names.len; i++)
        error = add_pmu(sysfs, names.at[i]);
    pt_vec_deinit(&names);
    sysfs->scanned = !error;
    return error;
}

/* The other files in "events" describe an event. */
static bool is_alias(const char *name)
{
    static const char *const suffixes[] = {".scale", ".unit", ".per-pkg", ".snapshot"};
    const char *dot = strrchr(name, '.');
    for (size_t i = 0; dot && i < PT_COUNT(suffixes); i++)
        if (!strcmp(dot, suffixes[i]))
            return false;
    return true;
}

struct pt_error *pt_pmu_load(struct pt_sysfs *sysfs, struct pt_pmu *pmu)
{
    if (pmu->loaded)
        return NULL;
    const char *root = sysfs->kernel->sysfs, *type, *cpus;
    uint64_t number;
    PT_TRY(pt_pmu_read(sysfs, pmu, ".", "type", "", &type));
    if (!type || !pt_parse_u64(type, &number) || number > INT32_MAX)
        return pt_fail(PT_ERROR_DATA, PMUS "/%s/type does not hold a number", root, pmu->name);
    pmu->type = (uint32_t)number;

    PT_TRY(pt_pmu_read(sysfs, pmu, ".", pmu->core ? "cpus" : "cpumask", "", &cpus));
    if (cpus && *cpus && (!pmu->core || sysfs->core_count > 1))
        PT_TRY(pt_error_at(pt_parse_list(cpus, &pmu->cpus), "the CPUs of %s", pmu->name));
    pmu->uncore = !pmu->core && pmu->cpus.len;

    PT_TRY(pt_sysfs_names(sysfs, &pmu->formats, PMUS "/%s/format", root, pmu->name));
    PT_TRY(pt_sysfs_names(sysfs, &pmu->aliases, PMUS "/%s/events", root, pmu->name));
    size_t kept = 0;
    PT_EACH (name, &pmu->aliases)
        if (is_alias(*name))
            pmu->aliases.at[kept++] = *name;
    pmu->aliases.len = kept;
    pmu->loaded = true;
    return NULL;
}

bool pt_pmu_matches(const struct pt_pmu *pmu, const char *name)
{
    if (pmu->core && !strcmp(name, "cpu"))
        return true;
    size_t prefix = strncmp(pmu->name, UNCORE, strlen(UNCORE)) ? 0 : strlen(UNCORE);
    return !fnmatch(name, pmu->name, 0) || !fnmatch(name, pmu->name + prefix, 0) ||
           !strcmp(name, pmu->family) ||
           (strlen(pmu->family) > prefix && !strcmp(name, pmu->family + prefix));
}

const char *pt_pmu_alias(const struct pt_pmu *pmu, const char *name)
{
    PT_EACH (alias, &pmu->aliases)
        if (!strcasecmp(*alias, name))
            return *alias;
    return NULL;
}
