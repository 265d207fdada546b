/*
 * The identity of an event: which events of different segments, runs or files are the same row.
 * They are if they have the same count (event_name.h), on the same PMU, in the same modes.
 */
#pragma once

#include "lib/base/buf.h"
#include "lib/model/schema.h"

/* What an event leaves out. Zeroed, it counts everywhere. */
enum pt_mode {
    PT_MODE_NO_USER = 1 << 0,
    PT_MODE_NO_KERNEL = 1 << 1,
    PT_MODE_NO_GUEST = 1 << 2,
    PT_MODE_NO_HOST = 1 << 3,
    PT_MODE_NO_IDLE = 1 << 4,
};

/* From the modifiers in its name, and from its flags. */
uint32_t pt_event_mode(const struct pt_event *event);
/* From the `modifiers` of a struct pt_event_name. */
uint32_t pt_modifiers_mode(uint32_t modifiers);
/* Appends bytes that are equal for two spellings of one count. The unit is not among them. */
void pt_event_key(const struct pt_event *event, struct pt_buf *key);

/*
 * Numbers events from 0, so that one key in one unit has the same number in every list. A list can
 * have a count more than once, as `instructions` and `inst_retired.any`. Each repeat then has a
 * number of its own, and goes with the earlier event that was spelt as it is, if there was one.
 *
 * Zeroed, it is empty.
 */
struct pt_event_numbers {
    struct pt_keys keys, spellings;
    PT_VEC(struct pt_key_repeats) repeats; /* for each of `keys` */
    PT_VEC(uint32_t) of_spelling;          /* the number that each of `spellings` first had */
    PT_VEC(struct pt_numbered) numbered;   /* for each number */
    uint64_t list;                         /* how many lists have begun */
    struct pt_buf scratch;
};

void pt_event_numbers_deinit(struct pt_event_numbers *numbers);
/* Begins a list of events, such as a segment's. */
void pt_event_numbers_begin(struct pt_event_numbers *numbers);
/* Adds events to the list, and sets `result` to a number for each. */
struct pt_error *pt_event_numbers_add(struct pt_event_numbers *numbers,
                                      const struct pt_event *events, size_t count,
                                      uint32_t *result);
/* Whether a lower number has the same key and unit. */
bool pt_event_numbers_is_repeat(const struct pt_event_numbers *numbers, uint32_t number);
