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
    pt_vec_deinit(&index->repeats);
    pt_namesakes_deinit(&index->namesakes);
    pt_buf_deinit(&index->key);
    *index = (struct export_index){.by_phase = index->by_phase};
}

static struct pt_error *count_repeat(struct export_index *index, const struct pt_frame_row *row,
                                     const struct series_key *key, uint32_t *repeat)
{
    uint32_t number;
    index->key.len = 0;
    pt_buf_printf(&index->key, "%c %u %u %u %s%c%s", row->event ? 'e' : 'm', key->run, key->phase,
                  key->id.scope, row->name, 0, row->unit);
    PT_TRY(pt_buf_check(&index->key));
    PT_TRY(pt_keys_add(&index->names, index->key.at, index->key.len, &number));
    PT_TRY(pt_vec_resize(&index->repeats, index->names.list.len));
    *repeat = index->repeats.at[number]++;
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
    const char *label;
    PT_TRY(pt_namesakes_label(&index->namesakes, frame, &label));
    PT_EACH (row, &frame->rows) {
        if (!row->cell->present || row->cell->status == PT_NOT_SUPPORTED)
            continue;
        struct export_series series = {.label = label};
        size_t known = index->series.list.len;
        key.id.row = row->id;
        PT_TRY(pt_keys_add(&index->series, &key, sizeof key, &series.number));
        series.is_new = series.number == known;
        if (series.is_new)
            PT_TRY(count_repeat(index, row, &key, &series.repeat));
        PT_TRY(visit(context, frame, row, &series));
    }
    return NULL;
}
