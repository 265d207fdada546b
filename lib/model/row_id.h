/*
 * Which rows of different frames, runs or files are the same row. They are if they have the same
 * scope, count the same thing, and are the same repeat of it. A scope is its label. A thread is its
 * id and its birth instead, because it can be renamed and the kernel reuses ids. Events are the
 * same however they are spelt (event_key.h), and so are their rates. Anything else is known by its
 * name and unit.
 *
 * Both halves are numbered, so that an identity is small and quick to look up. Numbers can be
 * compared if one struct pt_row_ids gave them.
 */
#pragma once

#include "lib/model/event_key.h"
#include "lib/model/frame.h"

struct pt_row_id {
    uint32_t scope;
    uint32_t row; /* the `id` of a frame's row */
};

/* Zeroed, it is empty. */
struct pt_row_ids {
    struct pt_event_numbers events;
    struct pt_keys scopes, names;
    PT_VEC(uint32_t) repeats; /* for each of `names`, while a list is numbered */
    struct pt_buf key;
};

void pt_row_ids_deinit(struct pt_row_ids *ids);
/* For rows over time: a thread is of one run, and stays the same when it is renamed. */
struct pt_error *pt_frame_scope_id(const struct pt_frame *frame, uint32_t *scope);
/* For rows across runs, where threads are only the same if their labels are too. */
struct pt_error *pt_row_ids_scope(struct pt_row_ids *ids, const char *label,
                                  const struct pt_place *place, uint32_t *scope);
/* Sets the `id` of each event's row, which `rows` has in the same order. */
struct pt_error *pt_row_ids_events(struct pt_row_ids *ids, const struct pt_event *events,
                                   size_t count, struct pt_frame_row *rows);
struct pt_error *pt_row_ids_metrics(struct pt_row_ids *ids, size_t count,
                                    struct pt_frame_row *rows);
/* The id of a row that is no event. `repeat` counts the earlier ones of that name and unit. */
struct pt_error *pt_row_ids_name(struct pt_row_ids *ids, const char *name, const char *unit,
                                 uint32_t repeat, uint32_t *id);
/* Whether an event's row counts what the row of a lower id does. */
bool pt_row_ids_is_repeat(const struct pt_row_ids *ids, uint32_t id);
