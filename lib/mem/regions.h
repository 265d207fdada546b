/*
 * The mappings of one address space, as a sorted array of address ranges that do not overlap. A new
 * mapping trims or replaces those that it covers. The kernel does not report munmap, so a region
 * lasts until another covers it, or until there are too many and it is among the older ones.
 */
#pragma once

#include "lib/base/error.h"

enum {
    PT_MOST_SPACE_REGIONS = 1 << 18
};

struct pt_region {
    uint64_t start, end, offset;
    uint32_t file;   /* its number in a pt_files */
    uint32_t flags;  /* enum pt_map_flag */
    uint64_t serial; /* set as it is added */
};

/* Zeroed, it is empty. */
struct pt_regions {
    struct pt_region *at; /* by address, and apart */
    size_t len;
    /* There is room on both sides, since mappings mostly go down from the top. */
    struct pt_region *room;
    size_t capacity;
    uint64_t added;
};

void pt_regions_deinit(struct pt_regions *regions);
/* `to` must be empty. */
struct pt_error *pt_regions_copy(struct pt_regions *to, const struct pt_regions *from);
struct pt_error *pt_regions_add(struct pt_regions *regions, struct pt_region region);
/* NULL if the address is not mapped. */
const struct pt_region *pt_regions_find(const struct pt_regions *regions, uint64_t address);
