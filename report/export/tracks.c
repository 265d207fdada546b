#include "report/export/tracks.h"

#include <string.h>

void tracks_deinit(struct tracks *tracks)
{
    pt_keys_deinit(&tracks->scopes);
    pt_keys_deinit(&tracks->keys);
    pt_buf_deinit(&tracks->scratch);
}

static struct pt_error *find_scope(struct tracks *tracks, const struct pt_frame *frame,
                                   uint32_t *scope)
{
    if (tracks->run != frame->run) {
        tracks->run = frame->run;
        pt_keys_deinit(&tracks->scopes);
        pt_keys_deinit(&tracks->keys);
    }
    struct pt_buf *key = &tracks->scratch;
    key->len = 0;
    pt_buf_add(key, frame->scope, strlen(frame->scope) + 1);
    if (tracks->by_phase && frame->phase)
        pt_buf_puts(key, frame->phase);
    PT_TRY(pt_buf_check(key));
    return pt_keys_add(&tracks->scopes, key->at, key->len, scope);
}

static struct track_row row_of(const struct pt_frame *frame, size_t i)
{
    if (i < frame->event_count)
        return (struct track_row){.is_level = frame->events[i].flags & PT_EVENT_GAUGE,
                                  .name = frame->events[i].name,
                                  .unit = frame->events[i].unit,
                                  .cell = &frame->event_cells[i]};
    i -= frame->event_count;
    return (struct track_row){.is_metric = true,
                              .is_level = true,
                              .name = frame->metrics[i].name,
                              .unit = frame->metrics[i].unit,
                              .cell = &frame->metric_cells[i]};
}

struct pt_error *tracks_visit(struct tracks *tracks, const struct pt_frame *frame,
                              track_visitor *visit, void *context)
{
    uint32_t key[3];
    PT_TRY(find_scope(tracks, frame, &key[0]));
    for (size_t i = 0; i < frame->event_count + frame->metric_count; i++) {
        struct track_row row = row_of(frame, i);
        if (!row.cell->present || row.cell->status == PT_NOT_SUPPORTED)
            continue;
        key[1] = row.is_metric;
        key[2] = (uint32_t)(row.is_metric ? i - frame->event_count : i);
        size_t known = tracks->keys.list.len;
        PT_TRY(pt_keys_add(&tracks->keys, key, sizeof key, &row.track));
        row.is_new = row.track == known;
        for (size_t j = 0; j < i && row.is_new && !row.is_metric; j++)
            row.repeat += !strcmp(frame->events[j].name, row.name) &&
                          !strcmp(frame->events[j].unit, row.unit);
        PT_TRY(visit(context, frame, &row));
    }
    return NULL;
}
