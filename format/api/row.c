#include "format/api/row.h"

#include "format/api/run_list.h"

static struct pt_error *keep(struct pt_row_list *rows, const char **text)
{
    if (*text && **text)
        return pt_keys_intern(&rows->text, text, &(uint32_t){0});
    *text = "";
    return NULL;
}

static struct pt_error *share_frame(struct pt_row_list *rows, const struct pt_frame *frame,
                                    struct pt_row_shared *shared)
{
    *shared = (struct pt_row_shared){.scope = frame->scope,
                                     .phase = frame->phase,
                                     .case_name = frame->case_name,
                                     .host = frame->host,
                                     .place = frame->place,
                                     .run = frame->run,
                                     .has_time = frame->has_time,
                                     .epoch_ns = frame->epoch_ns,
                                     .start_ns = frame->start_ns,
                                     .end_ns = frame->end_ns};
    const char **texts[] = {&shared->scope, &shared->phase,        &shared->case_name,
                            &shared->host,  &shared->place.thread, &shared->place.cgroup};
    for (size_t i = 0; i < PT_COUNT(texts); i++)
        PT_TRY(keep(rows, texts[i]));
    return NULL;
}

static unsigned traits_of(const struct pt_frame_row *shown)
{
    if (!shown->event)
        return 0;
    /* A mean has the flags of its last run, and the context has none for this. */
    return (pt_event_traits(shown->event->flags) & ~(unsigned)PT_TRAIT_NOT_SUPPORTED) |
           (shown->cell->status == PT_NOT_SUPPORTED ? PT_TRAIT_NOT_SUPPORTED : 0);
}

struct pt_error *pt_row_list_add_frame(void *context, const struct pt_frame *frame)
{
    struct pt_row_list *rows = context;
    struct pt_row_shared *shared = pt_arena_alloc(&rows->arena, sizeof *shared);
    PT_TRY(shared ? share_frame(rows, frame, shared) : pt_fail_memory());
    PT_EACH (shown, &frame->rows) {
        if (!shown->cell->present)
            continue;
        struct pt_row row = {*shown->cell, shown->name,      shown->unit,
                             shared,       traits_of(shown), shown->metric != NULL};
        PT_TRY(keep(rows, &row.name));
        PT_TRY(keep(rows, &row.unit));
        PT_TRY(keep(rows, &row.cell.reason));
        PT_TRY(pt_vec_push(&rows->list, row));
    }
    return NULL;
}

void pt_row_list_clear(struct pt_row_list *rows)
{
    rows->list.len = 0;
    pt_keys_deinit(&rows->text);
    pt_arena_deinit(&rows->arena);
}

void pt_row_list_deinit(struct pt_row_list *rows)
{
    pt_row_list_clear(rows);
    pt_vec_deinit(&rows->list);
}

const char *pt_row_name(const struct pt_row *row)
{
    return row->name;
}

const char *pt_row_unit(const struct pt_row *row)
{
    return row->unit;
}

const char *pt_row_scope(const struct pt_row *row)
{
    return row->shared->scope;
}

const char *pt_row_phase(const struct pt_row *row)
{
    return row->shared->phase;
}

const char *pt_row_case(const struct pt_row *row)
{
    return row->shared->case_name;
}

const char *pt_row_host(const struct pt_row *row)
{
    return row->shared->host;
}

const char *pt_row_reason(const struct pt_row *row)
{
    return row->cell.reason;
}

unsigned pt_row_traits(const struct pt_row *row)
{
    return row->traits;
}

int pt_row_is_metric(const struct pt_row *row)
{
    return row->metric;
}

unsigned pt_row_run(const struct pt_row *row)
{
    return row->shared->run;
}

enum pt_status pt_row_status(const struct pt_row *row)
{
    return row->cell.status;
}

int pt_row_value(const struct pt_row *row, double *value)
{
    if (!pt_cell_has_value(&row->cell))
        return 0;
    *value = row->cell.value;
    return 1;
}

int pt_row_time(const struct pt_row *row, uint64_t *start_ns, uint64_t *end_ns)
{
    if (!row->shared->has_time)
        return 0;
    *start_ns = row->shared->start_ns;
    *end_ns = row->shared->end_ns;
    return 1;
}

int pt_row_spread(const struct pt_row *row, unsigned *runs, double *stddev)
{
    if (row->cell.stddev < 0)
        return 0;
    *runs = row->cell.runs;
    *stddev = row->cell.stddev;
    return 1;
}

int pt_row_raw(const struct pt_row *row, struct pt_reading *sums)
{
    const struct pt_cell *cell = &row->cell;
    if (!cell->has_raw || (cell->raw | cell->enabled | cell->running) >> 64)
        return 0;
    *sums =
        (struct pt_reading){(uint64_t)cell->raw, (uint64_t)cell->enabled, (uint64_t)cell->running};
    return 1;
}

int pt_row_exact(const struct pt_row *row, uint64_t *count, unsigned *decimals)
{
    const struct pt_cell *cell = &row->cell;
    if (!pt_cell_has_value(cell) || !cell->exact || cell->count >> 64)
        return 0;
    *count = (uint64_t)cell->count;
    *decimals = cell->decimals;
    return 1;
}

int pt_row_clock(const struct pt_row *row, uint64_t *start_ns, uint64_t *end_ns)
{
    const struct pt_row_shared *shared = row->shared;
    if (!shared->has_time || !shared->epoch_ns || shared->end_ns > UINT64_MAX - shared->epoch_ns)
        return 0;
    *start_ns = shared->epoch_ns + shared->start_ns;
    *end_ns = shared->epoch_ns + shared->end_ns;
    return 1;
}

int pt_row_level(const struct pt_row *row, double *low, double *mean, double *high)
{
    const struct pt_level_range *range = &row->cell.range;
    if (!range->weight || !pt_cell_has_value(&row->cell))
        return 0;
    *low = range->low;
    *mean = range->mean;
    *high = range->high;
    return 1;
}

int pt_row_coverage(const struct pt_row *row, double *share)
{
    if (!pt_cell_has_value(&row->cell) || row->cell.status == PT_IDLE)
        return 0;
    *share = row->cell.coverage;
    return 1;
}

int pt_row_running(const struct pt_row *row, uint64_t *running_ns)
{
    if (!row->cell.has_running || row->cell.running >> 64)
        return 0;
    *running_ns = (uint64_t)row->cell.running;
    return 1;
}

int pt_row_runs(const struct pt_row *row, unsigned *runs)
{
    if (!row->cell.runs)
        return 0;
    *runs = row->cell.runs;
    return 1;
}

int pt_row_scope_id(const struct pt_row *row, enum pt_scope_id id, uint64_t *value)
{
    const struct pt_place *place = &row->shared->place;
    const int64_t ids[] = {
        [PT_ID_CPU] = place->cpu,
        [PT_ID_CORE] = place->core,
        [PT_ID_CLUSTER] = place->cluster,
        [PT_ID_CACHE] = place->cache,
        [PT_ID_CACHE_LEVEL] = place->cache_level,
        [PT_ID_DIE] = place->die,
        [PT_ID_SOCKET] = place->socket,
        [PT_ID_NODE] = place->node,
        [PT_ID_CPU_COUNT] = place->cpu_count ? (int64_t)place->cpu_count : PT_ANY,
        [PT_ID_PID] = place->pid,
        [PT_ID_TID] = place->tid,
        [PT_ID_PPID] = place->parent,
        [PT_ID_BORN_NS] = place->born_ns ? (int64_t)place->born_ns : PT_ANY,
    };
    if ((unsigned)id >= PT_COUNT(ids) || ids[id] < 0)
        return 0;
    *value = (uint64_t)ids[id];
    return 1;
}

const char *pt_row_comm(const struct pt_row *row)
{
    return row->shared->place.thread;
}

const char *pt_row_cgroup(const struct pt_row *row)
{
    return row->shared->place.cgroup;
}
