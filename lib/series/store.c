#include "lib/series/store.h"

#include "lib/base/parse.h"

#include <math.h>

/* Beyond this, sums and axes could overflow. */
#define LARGEST_VALUE 1e200

enum {
    FEWEST_SLOTS = 4,
    PREFETCHED_ROWS = 8,
    SLOTS_AT_ONCE = 64
};

void pt_store_deinit(struct pt_store *store)
{
    PT_EACH (row, &store->rows)
        pt_vec_deinit(&row->points);
    pt_vec_deinit(&store->rows);
    pt_vec_deinit(&store->slots);
    pt_keys_deinit(&store->ids);
    pt_arena_deinit(&store->strings);
}

static uint64_t middle(struct pt_span span)
{
    return span.start_ns + (span.end_ns - span.start_ns) / 2;
}

bool pt_same_grain(struct pt_span a, struct pt_span b, uint64_t grain_ns)
{
    return grain_ns && middle(a) / grain_ns == middle(b) / grain_ns;
}

uint64_t pt_next_grain(uint64_t grain_ns, uint64_t time_ns, size_t most)
{
    if (!grain_ns)
        return time_ns / most + 1;
    return grain_ns > UINT64_MAX / 2 ? UINT64_MAX : 2 * grain_ns;
}

static bool starts_slot(const struct pt_store *store, size_t first, size_t index)
{
    const struct pt_span *slots = store->slots.at;
    const struct pt_span merged = {slots[first].start_ns, slots[index - 1].end_ns};
    return store->by_count ? index % 2 == 0 : !pt_same_grain(merged, slots[index], store->grain_ns);
}

/* Merges the slots from `first` to each of the ends, into the slots from `into` on. */
static void merge_points(struct pt_store_row *row, size_t first, const size_t *ends, size_t count,
                         size_t into)
{
    for (size_t i = 0; i < count && into + i < row->points.len; first = ends[i++]) {
        struct pt_point merged = {0};
        for (size_t slot = first; slot < PT_MIN(ends[i], row->points.len); slot++)
            pt_point_merge(&merged, row->points.at[slot]);
        row->points.at[into + i] = merged;
    }
}

/* Many slots of a row at a time, since a row's points lie together. */
static void coarsen(struct pt_store *store)
{
    struct pt_span *slots = store->slots.at;
    size_t count = 0, ends[SLOTS_AT_ONCE];
    for (size_t end = 0; end < store->slots.len;) {
        size_t start = end, made = 0;
        for (; made < SLOTS_AT_ONCE && end < store->slots.len; ends[made++] = end) {
            size_t first = end++;
            while (end < store->slots.len && !starts_slot(store, first, end))
                end++;
            slots[count + made] = (struct pt_span){slots[first].start_ns, slots[end - 1].end_ns};
        }
        PT_EACH (row, &store->rows)
            merge_points(row, start, ends, made, count);
        count += made;
    }
    store->slots.len = count;
    PT_EACH (row, &store->rows)
        row->points.len = PT_MIN(row->points.len, count);
}

static size_t most_slots_now(const struct pt_store *store)
{
    return store->most_points
               ? PT_MIN(store->most_slots, store->most_points / PT_MAX(store->rows.len, 1))
               : store->most_slots;
}

void pt_store_thin(struct pt_store *store, size_t parts)
{
    size_t most = PT_MAX(most_slots_now(store) / parts, FEWEST_SLOTS);
    while (store->slots.len > most) {
        uint64_t time_ns = store->slots.at[store->slots.len - 1].end_ns - store->slots.at->start_ns;
        store->grain_ns = pt_next_grain(store->grain_ns, time_ns, most);
        coarsen(store);
    }
}

static void double_slots(struct pt_store *store)
{
    store->doublings++;
    coarsen(store);
}

/* Several intervals that come as one go to the slot of their middle, and must fit in a slot. */
static bool count_into_last_slot(struct pt_store *store, uint64_t intervals)
{
    while (intervals > 1ULL << store->doublings)
        double_slots(store);
    uint64_t slot = (store->intervals + intervals / 2) >> store->doublings;
    store->intervals += intervals;
    if (slot < store->slots.len)
        return true;
    if (store->slots.len == store->most_slots)
        double_slots(store);
    return false;
}

/* By time, the scopes of one interval come one after another. */
static bool is_in_last_slot(const struct pt_store *store, struct pt_span span)
{
    const struct pt_span *last = store->slots.len ? &store->slots.at[store->slots.len - 1] : NULL;
    return last && (span.end_ns <= last->end_ns || pt_same_grain(*last, span, store->grain_ns));
}

/* Makes the last slot the one that takes the intervals. */
static struct pt_error *advance(struct pt_store *store, struct pt_span span, uint64_t intervals)
{
    if (store->by_count ? count_into_last_slot(store, intervals) : is_in_last_slot(store, span)) {
        struct pt_span *last = &store->slots.at[store->slots.len - 1];
        last->end_ns = PT_MAX(last->end_ns, span.end_ns);
        return NULL;
    }
    PT_TRY(pt_vec_push(&store->slots, span));
    if (!store->by_count)
        pt_store_thin(store, 1);
    return NULL;
}

/* By its second point most rows have come, so a row can take its share of the limit at once. */
static struct pt_error *lengthen(const struct pt_store *store, struct pt_store_row *row)
{
    if (row->points.len == 1 && store->reserves)
        PT_TRY(pt_vec_reserve(&row->points, most_slots_now(store)));
    return pt_vec_resize(&row->points, store->slots.len);
}

static inline struct pt_error *add_to_last_slot(const struct pt_store *store,
                                                struct pt_store_row *row, struct pt_point point)
{
    if (row->points.len < store->slots.len)
        PT_TRY(lengthen(store, row));
    pt_point_merge(&row->points.at[store->slots.len - 1], point);
    return NULL;
}

struct pt_error *pt_store_add_point(struct pt_store *store, struct pt_span span,
                                    struct pt_point point)
{
    if (!store->rows.len) {
        /* There can be thousands of such stores, and growing in steps would overshoot. */
        PT_TRY(pt_vec_resize(&store->rows, 1));
        PT_TRY(pt_vec_reserve(&store->rows.at->points, store->most_slots));
        PT_TRY(pt_vec_reserve(&store->slots, store->most_slots));
    }
    PT_TRY(advance(store, span, 1));
    return add_to_last_slot(store, store->rows.at, point);
}

/* Gives NULL if there is no room for another row. */
static struct pt_error *find_row(struct pt_store *store, const struct pt_frame *frame,
                                 const struct pt_frame_row *like, uint32_t scope,
                                 struct pt_store_row **found)
{
    const struct pt_row_id id = {scope, like->id};
    uint32_t number = pt_keys_find(&store->ids, &id, sizeof id);
    *found = number == PT_NONE ? NULL : &store->rows.at[number];
    if (*found)
        return NULL;
    if (store->most_rows && store->rows.len == store->most_rows) {
        store->full = true;
        return NULL;
    }
    struct pt_store_row row = {
        id, like->name, like->unit, frame->place.cpu, like->metric != NULL, pt_row_adds_up(like)};
    PT_TRY(pt_arena_keep(&store->strings, &row.name));
    PT_TRY(pt_arena_keep(&store->strings, &row.unit));
    PT_TRY(pt_keys_add(&store->ids, &id, sizeof id, &number));
    PT_TRY(pt_vec_push(&store->rows, row));
    *found = &store->rows.at[number];
    return NULL;
}

static struct pt_point point_of(const struct pt_cell *cell, bool is_rate, double seconds)
{
    unsigned flags = cell->status == PT_SCALED    ? PT_POINT_SCALED
                     : cell->status >= PT_PARTIAL ? PT_POINT_MISSING
                                                  : 0;
    double value = is_rate && seconds > 0 ? cell->value / seconds : cell->value;
    if (!pt_cell_has_value(cell) || !(fabs(value) < LARGEST_VALUE))
        return (struct pt_point){.flags = flags};
    return (struct pt_point){value, value, is_rate ? cell->value : value * seconds, seconds, flags};
}

static struct pt_store_row *likely_row(const struct pt_store *store)
{
    return store->rows.len
               ? &store->rows.at[store->next_row < store->rows.len ? store->next_row : 0]
               : NULL;
}

/* Where the row at that index has its point of the last slot, or NULL. */
static const struct pt_point *last_slot_of(const struct pt_store *store, size_t index)
{
    const struct pt_store_row *row = index < store->rows.len ? &store->rows.at[index] : NULL;
    return row && row->points.cap >= store->slots.len ? &row->points.at[store->slots.len - 1]
                                                      : NULL;
}

static struct pt_error *add_rows(struct pt_store *store, const struct pt_frame *frame,
                                 uint32_t scope, size_t first, size_t end)
{
    double seconds = (double)frame->duration_ns / PT_SECOND;
    for (const struct pt_frame_row *row = frame->rows.at + first; first < end; first++, row++) {
        const struct pt_cell *cell = row->cell;
        if (!cell->present || cell->status == PT_NOT_SUPPORTED)
            continue;
        struct pt_store_row *kept = likely_row(store);
        if (!kept || kept->id.row != row->id || kept->id.scope != scope)
            PT_TRY(find_row(store, frame, row, scope, &kept));
        if (!kept)
            continue;
        store->next_row = (size_t)(kept + 1 - store->rows.at);
        /* Each row's points are elsewhere, so with many rows they are seldom in the cache. */
        const struct pt_point *soon = last_slot_of(store, store->next_row + PREFETCHED_ROWS);
        if (soon) {
            __builtin_prefetch(&soon->low);
            __builtin_prefetch(&soon->flags);
        }
        struct pt_point point = point_of(cell, kept->is_rate, seconds);
        if (store->adjust)
            store->adjust(store->adjust_context, frame, row, &point);
        PT_TRY(add_to_last_slot(store, kept, point));
    }
    return NULL;
}

struct pt_error *pt_store_add_frame(struct pt_store *store, const struct pt_frame *frame,
                                    struct pt_span span)
{
    if (!store->by_count && (!frame->has_time || !frame->duration_ns))
        return NULL;
    uint32_t scope;
    const struct pt_store_row *likely = likely_row(store);
    if (likely && (store->by_count || (likely->cpu >= 0 && likely->cpu == frame->place.cpu)))
        scope = likely->id.scope;
    else
        PT_TRY(pt_frame_scope_id(frame, &scope));
    bool batch = store->takes_batches && frame->intervals;
    PT_TRY(advance(store, span, batch ? frame->intervals : 1));
    size_t events = frame->rows.len - frame->metric_count;
    PT_TRY(add_rows(store, frame, scope, events, frame->rows.len));
    return add_rows(store, frame, scope, 0, events);
}

const struct pt_store_row *pt_store_find(const struct pt_store *store, struct pt_row_id id)
{
    uint32_t number = pt_keys_find(&store->ids, &id, sizeof id);
    return number == PT_NONE ? NULL : &store->rows.at[number];
}

struct pt_point pt_store_window(const struct pt_store *store, const struct pt_store_row *row,
                                struct pt_span window)
{
    struct pt_point sum = {0};
    for (size_t i = 0; i < row->points.len; i++) {
        uint64_t time_ns = middle(store->slots.at[i]);
        if (time_ns >= window.start_ns && time_ns < window.end_ns)
            pt_point_merge(&sum, row->points.at[i]);
    }
    return sum;
}
