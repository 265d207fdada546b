#include "lib/replay/ranking.h"

#include "lib/model/cgroup_path.h"
#include "lib/model/sum.h"
#include "lib/replay/sort_key.h"

struct pt_ranked {
    double value;
    uint32_t index;
    enum {
        HAS_VALUE,
        HAS_NO_VALUE,
        NOT_KEPT,
        UNPLACED /* it is none of the scopes that were asked for, and follows them all */
    } tier;
};

void pt_ranking_deinit(struct pt_ranking *ranking)
{
    pt_vec_deinit(&ranking->ranked);
    pt_vec_deinit(&ranking->others);
    pt_keys_deinit(&ranking->cgroups);
    pt_vec_deinit(&ranking->inner_cells);
    pt_buf_deinit(&ranking->key);
}

void pt_frame_name_others(struct pt_frame *frame)
{
    frame->scope = PT_NAME_OTHERS;
    frame->is_others = true;
    frame->unplaced = false;
    /* The name keeps out the metrics of a whole run, and the birth a task that is called so. */
    frame->place = PT_PLACE_ANYWHERE;
    frame->place.thread = PT_NAME_OTHERS;
    frame->place.born_ns = UINT64_MAX;
}

void pt_cell_add_scope(struct pt_cell *sum, const struct pt_cell *part)
{
    if (!part->present || part->level_ended)
        return;
    pt_cell_add(sum, part);
    /* The scopes had their lows and highs at different times. */
    sum->range = (struct pt_level_range){0};
}

static int by_rank(const void *left, const void *right)
{
    const struct pt_ranked *a = left, *b = right;
    if (a->tier != b->tier)
        return a->tier < b->tier ? -1 : 1;
    if (a->value != b->value)
        return a->value > b->value ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

static struct pt_error *find_key(struct pt_ranking *ranking, const struct pt_frame *frame)
{
    const struct pt_catalog *catalog = ranking->finisher->catalog;
    PT_TRY(pt_sort_key_find(catalog, frame, &ranking->event, &ranking->metric));
    ranking->has_had_key |= ranking->event != PT_NONE || ranking->metric != PT_NONE;
    return ranking->has_had_key || !catalog->query->order.sort ? NULL
                                                               : pt_sort_key_refuse(catalog, frame);
}

static struct pt_error *choose_key(struct pt_ranking *ranking, const struct pt_frame *frame)
{
    const struct pt_log *log = &ranking->finisher->catalog->query->order.unknown_sort;
    struct pt_error *error = find_key(ranking, frame);
    if (!error || !log->warn || pt_error_kind(error) != PT_ERROR_USAGE)
        return error;
    if (!ranking->has_warned)
        pt_warn(log, "%s. The scopes are not sorted", pt_error_message(error));
    pt_error_destroy(error);
    ranking->has_warned = true;
    ranking->event = ranking->metric = PT_NONE;
    return NULL;
}

static struct pt_ranked rank(const struct pt_ranking *ranking, const struct pt_frame *frame,
                             uint32_t index)
{
    const struct pt_scope_order *order = &ranking->finisher->catalog->query->order;
    if (frame->unplaced)
        return (struct pt_ranked){0, index, UNPLACED};
    if (order->keeps)
        return (struct pt_ranked){0, index,
                                  order->keeps(order->context, frame) ? HAS_VALUE : NOT_KEPT};
    const struct pt_cell *cell = ranking->event != PT_NONE ? &frame->event_cells[ranking->event]
                                 : ranking->metric != PT_NONE
                                     ? &frame->metric_cells[ranking->metric]
                                     : NULL;
    return cell && pt_cell_has_value(cell) ? (struct pt_ranked){cell->value, index, HAS_VALUE}
                                           : (struct pt_ranked){0, index, HAS_NO_VALUE};
}

static bool has_cells(const struct pt_frame *frame)
{
    PT_EACH (event, &frame->used_events)
        if (frame->event_cells[*event].present)
            return true;
    return false;
}

static struct pt_error *rank_all(struct pt_ranking *ranking, const struct pt_scope_list *list)
{
    ranking->ranked.len = 0;
    bool needs_key = !ranking->finisher->catalog->query->order.keeps;
    for (uint32_t i = 0; i < list->count; i++) {
        struct pt_frame frame;
        bool exists;
        PT_TRY(list->load(list->context, i, &frame, &exists));
        if (!exists || !has_cells(&frame))
            continue;
        if (needs_key && !ranking->ranked.len)
            PT_TRY(choose_key(ranking, &frame));
        PT_TRY(pt_vec_push(&ranking->ranked, rank(ranking, &frame, i)));
    }
    if (ranking->ranked.len)
        qsort(ranking->ranked.at, ranking->ranked.len, sizeof *ranking->ranked.at, by_rank);
    return NULL;
}

static struct pt_error *send_one(struct pt_ranking *ranking, const struct pt_scope_list *list,
                                 uint32_t index)
{
    struct pt_frame frame;
    bool exists;
    PT_TRY(list->load(list->context, index, &frame, &exists));
    return exists ? ranking->send(ranking->context, &frame) : NULL;
}

/* The sum over no scopes is 0, of whatever the scope `like` has counted. */
static struct pt_error *load_zeros(struct pt_ranking *ranking, const struct pt_scope_list *list,
                                   uint32_t like, struct pt_frame *frame)
{
    PT_TRY(list->load(list->context, like, frame, &(bool){false}));
    pt_frame_name_others(frame);
    PT_EACH (event, &frame->used_events) {
        struct pt_cell *cell = &ranking->finisher->event_cells.at[*event],
                       zero = PT_CELL(PT_MEASURED);
        zero.present = pt_cell_has_value(cell);
        zero.exact = cell->exact;
        zero.decimals = cell->decimals;
        *cell = zero;
    }
    pt_finisher_evaluate(ranking->finisher, frame);
    return NULL;
}

static struct pt_error *set_cgroup_key(struct pt_buf *key, uint32_t event, const char *cgroup)
{
    key->len = 0;
    pt_buf_add(key, &event, sizeof event);
    pt_cgroup_path(key, cgroup);
    return pt_buf_check(key);
}

/* As in a total (nested_cgroups.h), a counter that is a level is never taken to be in another. */
static struct pt_error *list_cgroups(struct pt_ranking *ranking, const struct pt_scope_list *list)
{
    struct pt_buf *key = &ranking->key;
    pt_keys_deinit(&ranking->cgroups);
    PT_EACH (scope, &ranking->ranked) {
        struct pt_frame frame;
        PT_TRY(list->load(list->context, scope->index, &frame, &(bool){false}));
        PT_EACH (event, &frame.used_events) {
            uint32_t kind = frame.events[*event].flags & (PT_EVENT_GAUGE | PT_EVENT_CONTEXT);
            if (frame.unplaced || !frame.event_cells[*event].present || kind == PT_EVENT_GAUGE)
                continue;
            PT_TRY(set_cgroup_key(key, *event, frame.place.cgroup));
            PT_TRY(pt_keys_add(&ranking->cgroups, key->at, key->len, &(uint32_t){0}));
        }
    }
    return NULL;
}

/* Takes away the cells that a cgroup around this one has too, and says whether there were any. */
static struct pt_error *drop_counted_cells(struct pt_ranking *ranking, const struct pt_frame *frame,
                                           bool *dropped)
{
    struct pt_buf *key = &ranking->key;
    *dropped = false;
    PT_EACH (event, &frame->used_events) {
        struct pt_cell *cell = &ranking->finisher->event_cells.at[*event];
        PT_TRY(set_cgroup_key(key, *event, frame->place.cgroup));
        for (size_t size = sizeof *event + 1; cell->present && size < key->len; size++) {
            cell->present = key->at[size - 1] != '/' ||
                            pt_keys_find(&ranking->cgroups, key->at, size) == PT_NONE;
            *dropped |= !cell->present;
        }
    }
    return NULL;
}

/*
 * A cgroup that is inside another of the window has been counted with that one, and leaves
 * `others`. Its events that the outer one lacks go to `inner_cells`, which is else left empty.
 */
static struct pt_error *drop_inner_cgroups(struct pt_ranking *ranking,
                                           const struct pt_scope_list *list)
{
    PT_TRY(list_cgroups(ranking, list));
    size_t kept = 0;
    PT_EACH (index, &ranking->others) {
        struct pt_frame frame;
        bool inner;
        PT_TRY(list->load(list->context, *index, &frame, &(bool){false}));
        PT_TRY(drop_counted_cells(ranking, &frame, &inner));
        if (!inner) {
            ranking->others.at[kept++] = *index;
        } else if (has_cells(&frame)) {
            PT_TRY(pt_vec_resize(&ranking->inner_cells, frame.event_count));
            PT_EACH (event, &frame.used_events)
                pt_cell_add_scope(&ranking->inner_cells.at[*event], &frame.event_cells[*event]);
        }
    }
    ranking->others.len = kept;
    return NULL;
}

static void add_inner_cells(struct pt_ranking *ranking, const struct pt_frame *frame)
{
    PT_EACH (event, &frame->used_events)
        pt_cell_add_scope(&ranking->finisher->event_cells.at[*event],
                          &ranking->inner_cells.at[*event]);
    pt_finisher_evaluate(ranking->finisher, frame);
}

static struct pt_error *send_others(struct pt_ranking *ranking, const struct pt_scope_list *list,
                                    size_t shown)
{
    const struct pt_query *query = ranking->finisher->catalog->query;
    struct pt_frame frame;
    ranking->inner_cells.len = 0;
    if (query->scope == PT_SCOPE_CGROUP && ranking->others.len)
        PT_TRY(drop_inner_cgroups(ranking, list));
    /* A run is of one host, and says nothing of the others. */
    bool is_always_there = query->order.keeps && query->scope != PT_SCOPE_HOST;
    if (ranking->others.len)
        PT_TRY(list->load_sum(list->context, ranking->others.at, ranking->others.len, &frame));
    else if (ranking->inner_cells.len || (shown && is_always_there))
        PT_TRY(load_zeros(ranking, list, ranking->ranked.at->index, &frame));
    else
        return NULL;
    if (ranking->inner_cells.len)
        add_inner_cells(ranking, &frame);
    return ranking->send(ranking->context, &frame);
}

struct pt_error *pt_ranking_send(struct pt_ranking *ranking, const struct pt_scope_list *list)
{
    const struct pt_query *query = ranking->finisher->catalog->query;
    if (!pt_query_ranks(query)) {
        for (uint32_t i = 0; i < list->count; i++)
            PT_TRY(send_one(ranking, list, i));
        return NULL;
    }
    PT_TRY(rank_all(ranking, list));
    const struct pt_ranked *ranked = ranking->ranked.at;
    size_t count = ranking->ranked.len, shown = 0;
    uint64_t most = query->order.top && !query->order.keeps ? query->order.top : UINT64_MAX;
    for (; shown < count && shown < most && ranked[shown].tier < NOT_KEPT; shown++)
        PT_TRY(send_one(ranking, list, ranked[shown].index));
    size_t next = shown;
    ranking->others.len = 0;
    for (; next < count && ranked[next].tier < UNPLACED; next++)
        PT_TRY(pt_vec_push(&ranking->others, ranked[next].index));
    PT_TRY(send_others(ranking, list, shown));
    for (; next < count; next++)
        PT_TRY(send_one(ranking, list, ranked[next].index));
    return NULL;
}
