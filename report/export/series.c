#include "report/export/series.h"

struct series_key {
    uint32_t run, phase;
    struct pt_row_id id;
};

void export_index_deinit(struct export_index *index)
{
    pt_keys_deinit(&index->series);
    pt_keys_deinit(&index->phases);
    pt_keys_deinit(&index->names);
    pt_vec_deinit(&index->of_name);
    pt_buf_deinit(&index->key);
    *index = (struct export_index){.by_phase = index->by_phase};
}

/* Finds the name in `key`, which gets the value `first` if it is new. */
static struct pt_error *find_name(struct export_index *index, uint64_t first, uint32_t *number)
{
    PT_TRY(pt_buf_check(&index->key));
    PT_TRY(pt_keys_add(&index->names, index->key.at, index->key.len, number));
    index->key.len = 0;
    return *number == index->of_name.len ? pt_vec_push(&index->of_name, first) : NULL;
}

static struct pt_error *tell_apart(struct export_index *index, const struct pt_frame *frame,
                                   const struct pt_frame_row *row, const struct series_key *key,
                                   struct export_series *series)
{
    uint32_t number;
    pt_buf_printf(&index->key, "%c %u %u %u %s%c%s", row->event ? 'e' : 'm', key->run, key->phase,
                  key->id.scope, row->name, 0, row->unit);
    PT_TRY(find_name(index, 0, &number));
    series->repeat = (uint32_t)index->of_name.at[number]++;
    pt_buf_printf(&index->key, "s %u %s", key->run, frame->scope);
    PT_TRY(find_name(index, frame->place.born_ns, &number));
    series->reused_tid = index->of_name.at[number] != frame->place.born_ns;
    return NULL;
}

struct pt_error *export_index_visit(struct export_index *index, const struct pt_frame *frame,
                                    export_visitor *visit, void *context)
{
    struct series_key key = {.run = frame->run};
    const char *phase = frame->phase ? frame->phase : "";
    if (index->by_phase)
        PT_TRY(pt_keys_intern(&index->phases, &phase, &key.phase));
    PT_TRY(pt_frame_scope_id(frame, &key.id.scope));
    PT_EACH (row, &frame->rows) {
        if (!row->cell->present || row->cell->status == PT_NOT_SUPPORTED)
            continue;
        struct export_series series = {0};
        size_t known = index->series.list.len;
        key.id.row = row->id;
        PT_TRY(pt_keys_add(&index->series, &key, sizeof key, &series.number));
        series.is_new = series.number == known;
        if (series.is_new)
            PT_TRY(tell_apart(index, frame, row, &key, &series));
        PT_TRY(visit(context, frame, row, &series));
    }
    return NULL;
}
