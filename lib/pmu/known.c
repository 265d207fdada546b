#include "lib/pmu/known.h"

#include "lib/base/keys.h"
#include "lib/base/nearest.h"
#include "lib/model/names.h"
#include "lib/pmu/encodings.h"
#include "lib/pmu/generic.h"
#include "lib/pmu/open.h"
#include "lib/pmu/tracepoints.h"
#include "lib/pmu/vendor.h"

#include <stdio.h>
#include <string.h>

static bool is_missing(struct pt_sysfs *sysfs, const struct pt_generic *event)
{
    if (event->type != PERF_TYPE_HARDWARE && event->type != PERF_TYPE_HW_CACHE)
        return false;
    struct perf_event_attr attr = {.type = event->type,
                                   .config = event->config,
                                   .exclude_kernel = 1,
                                   .exclude_hv = 1,
                                   .exclude_guest = 1};
    int fd = pt_open(sysfs->kernel, attr, &PT_TARGET_SELF, -1);
    if (fd >= 0)
        sysfs->kernel->close(sysfs->kernel, fd);
    return fd < 0 && (pt_means_unsupported(-fd) || !sysfs->core_count);
}

static struct pt_error *each_generic(struct pt_sysfs *sysfs, struct pt_known_visitor visitor)
{
    char room[PT_GENERIC_NAME_BYTES];
    struct pt_generic event;
    for (size_t i = 0; pt_generic_at(i, room, &event); i++) {
        const char *kind = event.type == PERF_TYPE_HARDWARE   ? "hardware"
                           : event.type == PERF_TYPE_HW_CACHE ? "cache"
                           : event.type == PERF_TYPE_SOFTWARE ? "software"
                                                              : "tool";
        const struct pt_known known = {event.name,        kind,
                                       event.alias,       pt_generic_unit(event.type, event.config),
                                       event.description, is_missing(sysfs, &event)};
        PT_TRY(visitor.visit(visitor.context, &known));
    }
    return NULL;
}

/* The first of a family's instances stands for them all. */
static struct pt_error *each_alias(struct pt_sysfs *sysfs, struct pt_known_visitor visitor)
{
    PT_EACH (pmu, &sysfs->pmus) {
        bool repeat = false;
        for (const struct pt_pmu *earlier = sysfs->pmus.at; earlier < pmu; earlier++)
            repeat |= !strcmp(earlier->family, pmu->family);
        if (repeat)
            continue;
        PT_TRY(pt_pmu_load(sysfs, pmu));
        PT_EACH (alias, &pmu->aliases) {
            char name[2 * PT_NAME_BYTES];
            snprintf(name, sizeof name, "%s/%s/", pmu->family, *alias);
            struct pt_known known = {name, .kind = "pmu"};
            PT_TRY(pt_pmu_read(sysfs, pmu, "events", *alias, "", &known.description));
            PT_TRY(pt_pmu_read(sysfs, pmu, "events", *alias, ".unit", &known.unit));
            PT_TRY(visitor.visit(visitor.context, &known));
        }
    }
    return NULL;
}

/* Each name once, though several types of core may have it. */
static struct pt_error *each_encoded(struct pt_sysfs *sysfs, struct pt_known_visitor visitor)
{
    const pt_encodings *encodings;
    struct pt_keys seen = {0};
    struct pt_error *error = pt_encodings_load(sysfs, &encodings);
    for (size_t i = 0; !error && encodings && i < encodings->len; i++) {
        const struct pt_encoding *encoding = &encodings->at[i];
        uint32_t count = (uint32_t)seen.list.len, number;
        if (!pt_encoding_has_pmu(sysfs, encoding))
            continue;
        error = pt_keys_add(&seen, encoding->name, strlen(encoding->name), &number);
        if (!error && number == count)
            error = visitor.visit(
                visitor.context,
                &(struct pt_known){encoding->name, "vendor", .description = encoding->description});
    }
    pt_keys_deinit(&seen);
    return error;
}

static struct pt_error *each_tracepoint(struct pt_sysfs *sysfs, struct pt_known_visitor visitor,
                                        const struct pt_log *log)
{
    pt_strings names = {0};
    struct pt_error *error = pt_tracepoints_find(sysfs, "*", "*", &names);
    if (error && pt_error_kind(error) == PT_ERROR_UNSUPPORTED) {
        pt_warn(log, "%s", pt_error_message(error));
        pt_error_destroy(error);
        error = NULL;
    }
    for (size_t i = 0; !error && i < names.len; i++)
        error =
            visitor.visit(visitor.context, &(struct pt_known){names.at[i], .kind = "tracepoint"});
    pt_vec_deinit(&names);
    return error;
}

struct pt_error *pt_known_each(struct pt_sysfs *sysfs, struct pt_known_visitor visitor,
                               const struct pt_log *log)
{
    PT_TRY(pt_sysfs_scan(sysfs));
    PT_TRY(each_generic(sysfs, visitor));
    PT_TRY(each_alias(sysfs, visitor));
    PT_TRY(each_encoded(sysfs, visitor));
    /* libpfm4 goes by the CPU's model, also in a guest that was given no PMU. */
    if (sysfs->core_count)
        PT_TRY(pt_vendor_each(&sysfs->vendor, visitor));
    return each_tracepoint(sysfs, visitor, log);
}

static struct pt_error *compare(void *context, const struct pt_known *event)
{
    pt_nearest_offer(context, event->name, event->name);
    if (event->alias)
        pt_nearest_offer(context, event->alias, event->alias);
    /* The PMU, or the tracepoint's system, may have been left out. */
    const char *rest = strpbrk(event->name, ":/");
    if (rest) {
        char part[PT_NEAREST_BYTES];
        snprintf(part, sizeof part, "%.*s", (int)strcspn(rest + 1, "/"), rest + 1);
        pt_nearest_offer(context, part, event->name);
    }
    return NULL;
}

struct pt_error *pt_unknown_event_error(struct pt_sysfs *sysfs, const char *name)
{
    struct pt_nearest nearest = pt_nearest_to(name);
    PT_TRY(pt_known_each(sysfs, (struct pt_known_visitor){compare, &nearest}, NULL));
    const pt_encodings *encodings;
    PT_TRY(pt_encodings_load(sysfs, &encodings));
    /* A slip in one of the kernel's names, which have no dots or underscores, needs no files. */
    bool files_would_help = sysfs->files && !encodings && sysfs->core_count && !strchr(name, ':') &&
                            (!nearest.count || strpbrk(name, "._"));
    const char *hint = files_would_help ? "\n" PT_HOW_TO_GET_VENDORS : "";
    if (nearest.count)
        return pt_fail(PT_ERROR_USAGE, "unknown event '%.200s'; %s%s", name,
                       pt_nearest_question(&nearest), hint);
    if (strpbrk(name, "._") && !strchr(name, ':') && !sysfs->core_count)
        hint = " (it has no hardware PMU)";
    else if (strchr(name, '.') && !sysfs->files && !pt_vendor_loaded(sysfs->vendor))
        hint = " (vendors' names need libpfm4)";
    return pt_fail(PT_ERROR_USAGE,
                   "unknown event '%.200s'; 'perftape list' shows what this machine has%s", name,
                   hint);
}
