#include "lib/pmu/vendor.h"

#if !defined(PT_NO_LIBPFM) && __has_include(<perfmon/pfmlib_perf_event.h>)

#include <dlfcn.h>
#include <perfmon/pfmlib_perf_event.h>
#include <stdio.h>

/* Linking would relocate its tables, megabytes of them, at every start. */
struct pt_vendor {
    bool loaded;
    __typeof__(pfm_get_os_event_encoding) *pfm_get_os_event_encoding;
    __typeof__(pfm_get_pmu_info) *pfm_get_pmu_info;
    __typeof__(pfm_get_event_info) *pfm_get_event_info;
    __typeof__(pfm_get_event_attr_info) *pfm_get_event_attr_info;
    __typeof__(pfm_get_event_next) *pfm_get_event_next;
    __typeof__(pfm_initialize) *pfm_initialize;
    __typeof__(pfm_strerror) *pfm_strerror;
};

#define BIND(name) (vendor->name = dlsym(library, #name))

/* The library is never unloaded: its state is global, and may have other users. */
static struct pt_error *load(struct pt_vendor **result)
{
    if (*result)
        return NULL;
    struct pt_vendor *vendor = *result = calloc(1, sizeof *vendor);
    if (!vendor)
        return pt_fail_memory();
    void *library = dlopen("libpfm.so.4", RTLD_LAZY);
    vendor->loaded = library && BIND(pfm_get_os_event_encoding) && BIND(pfm_get_pmu_info) &&
                     BIND(pfm_get_event_info) && BIND(pfm_get_event_attr_info) &&
                     BIND(pfm_get_event_next) && BIND(pfm_strerror) && BIND(pfm_initialize) &&
                     vendor->pfm_initialize() == PFM_SUCCESS;
    return NULL;
}

bool pt_vendor_loaded(const struct pt_vendor *vendor)
{
    return vendor && vendor->loaded;
}

/* Its other PMUs repeat the kernel's own names. */
static bool is_hardware(const struct pt_vendor *vendor, pfm_pmu_t id, pfm_pmu_info_t *pmu)
{
    *pmu = (pfm_pmu_info_t){.size = sizeof *pmu};
    return vendor->pfm_get_pmu_info(id, pmu) == PFM_SUCCESS && pmu->is_present &&
           (pmu->type == PFM_PMU_TYPE_CORE || pmu->type == PFM_PMU_TYPE_UNCORE);
}

struct pt_error *pt_vendor_find(struct pt_vendor **vendor, const char *name,
                                struct perf_event_attr *attr, bool *found)
{
    *found = false;
    PT_TRY(load(vendor));
    if (!(*vendor)->loaded)
        return NULL;
    /* A newer library may know of a larger attr. */
    struct perf_event_attr room[2] = {{.size = sizeof *room}};
    pfm_perf_encode_arg_t encoding = {.attr = room, .size = sizeof encoding};
    int status = (*vendor)->pfm_get_os_event_encoding(name, PFM_PLM0 | PFM_PLM3 | PFM_PLMH,
                                                      PFM_OS_PERF_EVENT, &encoding);
    if (status == PFM_ERR_NOTFOUND || status == PFM_ERR_ATTR)
        return NULL;
    if (status != PFM_SUCCESS)
        return pt_fail(PT_ERROR_USAGE, "libpfm4: %s (see 'perftape list %.100s')",
                       (*vendor)->pfm_strerror(status), name);
    pfm_event_info_t event = {.size = sizeof event};
    pfm_pmu_info_t pmu;
    if ((*vendor)->pfm_get_event_info(encoding.idx, PFM_OS_NONE, &event) != PFM_SUCCESS ||
        !is_hardware(*vendor, event.pmu, &pmu))
        return NULL;
    if (pmu.type == PFM_PMU_TYPE_CORE && (room->exclude_user || room->exclude_kernel))
        return pt_fail(PT_ERROR_USAGE, "put :u or :k last, without a value");
    attr->type = room->type;
    attr->config = room->config;
    attr->config1 = room->config1;
    attr->config2 = room->config2;
    *found = true;
    return NULL;
}

/* An event with unit masks is listed once for each. */
static struct pt_error *each_mask(const struct pt_vendor *vendor, const pfm_pmu_info_t *pmu,
                                  int index, struct pt_known_visitor visitor)
{
    pfm_event_info_t event = {.size = sizeof event};
    if (vendor->pfm_get_event_info(index, PFM_OS_NONE, &event) != PFM_SUCCESS)
        return NULL;
    char name[512];
    bool plain = pmu->is_dfl && pmu->type == PFM_PMU_TYPE_CORE, masks = false;
    int used = snprintf(name, sizeof name, "%.100s%s%.200s", plain ? "" : pmu->name,
                        plain ? "" : "::", event.name);
    struct pt_known known = {name, "vendor", .description = event.desc};
    for (int i = 0; i < event.nattrs; i++) {
        pfm_event_attr_info_t mask = {.size = sizeof mask};
        if (vendor->pfm_get_event_attr_info(index, i, PFM_OS_NONE, &mask) != PFM_SUCCESS ||
            mask.type != PFM_ATTR_UMASK)
            continue;
        snprintf(name + used, sizeof name - used, ".%s", mask.name);
        known.description = mask.desc;
        masks = true;
        PT_TRY(visitor.visit(visitor.context, &known));
    }
    return masks ? NULL : visitor.visit(visitor.context, &known);
}

struct pt_error *pt_vendor_each(struct pt_vendor **vendor, struct pt_known_visitor visitor)
{
    enum {
        MOST_PMUS = 4096 /* the library at run time may have more than its header had */
    };
    PT_TRY(load(vendor));
    for (int id = 0; (*vendor)->loaded && id < MOST_PMUS; id++) {
        pfm_pmu_info_t pmu;
        if (!is_hardware(*vendor, (pfm_pmu_t)id, &pmu))
            continue;
        for (int i = pmu.first_event; i != -1; i = (*vendor)->pfm_get_event_next(i))
            PT_TRY(each_mask(*vendor, &pmu, i, visitor));
    }
    return NULL;
}

#else

bool pt_vendor_loaded(const struct pt_vendor *vendor)
{
    (void)vendor;
    return false;
}

struct pt_error *pt_vendor_find(struct pt_vendor **vendor, const char *name,
                                struct perf_event_attr *attr, bool *found)
{
    (void)vendor, (void)name, (void)attr;
    *found = false;
    return NULL;
}

struct pt_error *pt_vendor_each(struct pt_vendor **vendor, struct pt_known_visitor visitor)
{
    (void)vendor, (void)visitor;
    return NULL;
}

#endif

void pt_vendor_destroy(struct pt_vendor *vendor)
{
    free(vendor);
}
