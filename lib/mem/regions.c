#include "lib/mem/regions.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_GROWTH = 2, /* when one region splits another */
    RECENT = PT_MOST_SPACE_REGIONS / 4,
    EARLY = 4096, /* the program and its libraries */
};

void pt_regions_deinit(struct pt_regions *regions)
{
    free(regions->room);
    *regions = (struct pt_regions){0};
}

struct pt_error *pt_regions_copy(struct pt_regions *to, const struct pt_regions *from)
{
    size_t margin = from->len / 8 + 8, capacity = from->len + 2 * margin;
    struct pt_region *room = malloc(capacity * sizeof *room);
    if (!room)
        return pt_fail_memory();
    if (from->len)
        memcpy(room + margin, from->at, from->len * sizeof *room);
    *to = (struct pt_regions){room + margin, from->len, room, capacity, from->added};
    return NULL;
}

static void forget_old(struct pt_regions *regions)
{
    size_t kept = 0, early = 0;
    for (size_t i = 0; i < regions->len; i++) {
        uint64_t serial = regions->at[i].serial;
        if (regions->added - serial <= RECENT || (serial < EARLY && early++ < 2 * EARLY))
            regions->at[kept++] = regions->at[i];
    }
    regions->len = kept;
}

static struct pt_error *make_room(struct pt_regions *regions)
{
    if (regions->len + MOST_GROWTH > PT_MOST_SPACE_REGIONS)
        forget_old(regions);
    size_t before = regions->room ? (size_t)(regions->at - regions->room) : 0;
    if (before >= MOST_GROWTH && regions->capacity - before - regions->len >= MOST_GROWTH)
        return NULL;
    struct pt_regions old = *regions;
    PT_TRY(pt_regions_copy(regions, &old));
    free(old.room);
    return NULL;
}

/* How many regions end at or before the address. */
static size_t count_below(const struct pt_regions *regions, uint64_t address)
{
    size_t below = 0;
    for (size_t count = regions->len; count;) {
        bool lower = regions->at[below + count / 2].end <= address;
        below += lower ? count / 2 + 1 : 0;
        count = (count - lower) / 2;
    }
    return below;
}

const struct pt_region *pt_regions_find(const struct pt_regions *regions, uint64_t address)
{
    size_t i = count_below(regions, address);
    return i < regions->len && regions->at[i].start <= address ? &regions->at[i] : NULL;
}

/* Replaces the regions from `first` up to `last`, and moves the shorter side. */
static void splice(struct pt_regions *regions, size_t first, size_t last,
                   const struct pt_region *parts, size_t count)
{
    struct pt_region *at = regions->at;
    ptrdiff_t growth = (ptrdiff_t)count - (ptrdiff_t)(last - first);
    if (growth && first < regions->len - last)
        regions->at = memmove(at - growth, at, first * sizeof *at);
    else if (growth)
        memmove(at + last + growth, at + last, (regions->len - last) * sizeof *at);
    memcpy(regions->at + first, parts, count * sizeof *at);
    regions->len += (size_t)growth;
}

struct pt_error *pt_regions_add(struct pt_regions *regions, struct pt_region region)
{
    PT_TRY(make_room(regions));
    const struct pt_region *old = regions->at;
    size_t first = count_below(regions, region.start), last = first, count = 0;
    while (last < regions->len && old[last].start < region.end)
        last++;
    struct pt_region parts[1 + MOST_GROWTH];
    if (first < last && old[first].start < region.start) {
        parts[count] = old[first];
        parts[count++].end = region.start;
    }
    region.serial = regions->added++;
    parts[count++] = region;
    if (first < last && old[last - 1].end > region.end) {
        parts[count] = old[last - 1];
        parts[count].offset += region.end - parts[count].start;
        parts[count++].start = region.end;
    }
    splice(regions, first, last, parts, count);
    return NULL;
}
