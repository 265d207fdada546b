#include "lib/model/row_id.h"

#include <string.h>

/* Events and names are numbered apart, and this bit keeps their ids apart. */
#define NAMED (1U << 31)

/* The kinds of key for a scope. A cgroup or a thread can be called "all" too. */
enum {
    OUR_LABEL,
    USERS_LABEL,
    THREAD_BY_ID
};

void pt_row_ids_deinit(struct pt_row_ids *ids)
{
    pt_event_numbers_deinit(&ids->events);
    pt_keys_deinit(&ids->scopes);
    pt_keys_deinit(&ids->names);
    pt_vec_deinit(&ids->repeats);
    pt_buf_deinit(&ids->key);
}

static struct pt_error *number_key(struct pt_keys *keys, const struct pt_buf *key, uint32_t *number)
{
    PT_TRY(pt_buf_check(key));
    return pt_keys_add(keys, key->at, key->len, number);
}

struct pt_error *pt_row_ids_scope(struct pt_row_ids *ids, const char *label,
                                  const struct pt_place *place, uint32_t *scope)
{
    ids->key.len = 0;
    pt_buf_add(&ids->key, &place->born_ns, sizeof place->born_ns);
    pt_buf_byte(&ids->key, *place->cgroup || *place->thread ? USERS_LABEL : OUR_LABEL);
    pt_buf_puts(&ids->key, label);
    return number_key(&ids->scopes, &ids->key, scope);
}

struct pt_error *pt_frame_scope_id(const struct pt_frame *frame, uint32_t *scope)
{
    struct pt_row_ids *ids = frame->ids;
    if (frame->place.tid < 0)
        return pt_row_ids_scope(ids, frame->scope, &frame->place, scope);
    const uint32_t key[] = {frame->run, (uint32_t)frame->place.tid};
    ids->key.len = 0;
    pt_buf_add(&ids->key, &frame->place.born_ns, sizeof frame->place.born_ns);
    pt_buf_byte(&ids->key, THREAD_BY_ID);
    pt_buf_add(&ids->key, key, sizeof key);
    return number_key(&ids->scopes, &ids->key, scope);
}

struct pt_error *pt_row_ids_events(struct pt_row_ids *ids, const struct pt_event *events,
                                   size_t count, struct pt_frame_row *rows)
{
    PT_VEC(uint32_t) numbers = {0};
    PT_TRY(pt_vec_resize(&numbers, count));
    pt_event_numbers_begin(&ids->events);
    struct pt_error *error = pt_event_numbers_add(&ids->events, events, count, numbers.at);
    for (size_t i = 0; i < count; i++)
        rows[i].id = numbers.at[i];
    pt_vec_deinit(&numbers);
    return error;
}

struct pt_error *pt_row_ids_name(struct pt_row_ids *ids, const char *name, const char *unit,
                                 uint32_t repeat, uint32_t *id)
{
    ids->key.len = 0;
    pt_buf_add(&ids->key, &repeat, sizeof repeat);
    pt_buf_add(&ids->key, name, strlen(name) + 1);
    pt_buf_puts(&ids->key, unit ? unit : "");
    PT_TRY(number_key(&ids->names, &ids->key, id));
    *id |= NAMED;
    return NULL;
}

struct pt_error *pt_row_ids_metrics(struct pt_row_ids *ids, size_t count, struct pt_frame_row *rows)
{
    for (struct pt_frame_row *row = rows; row < rows + count; row++) {
        /* No metric has an empty name, so this is the rate of that event and nothing else. */
        if (row->metric->is_rate && row->beside)
            PT_TRY(pt_row_ids_name(ids, "", row->unit, row->beside->id, &row->id));
        else
            PT_TRY(pt_row_ids_name(ids, row->name, row->unit, 0, &row->id));
        PT_TRY(pt_vec_resize(&ids->repeats, ids->names.list.len));
        ids->repeats.at[row->id & ~NAMED] = 0;
    }
    for (struct pt_frame_row *row = rows; row < rows + count; row++) {
        uint32_t repeat = ids->repeats.at[row->id & ~NAMED]++;
        if (repeat)
            PT_TRY(pt_row_ids_name(ids, row->name, row->unit, repeat, &row->id));
    }
    return NULL;
}

bool pt_row_ids_is_repeat(const struct pt_row_ids *ids, uint32_t id)
{
    return pt_event_numbers_is_repeat(&ids->events, id);
}
