/*
 * Takes an event apart into what it counts and the modes that it counts in. That finds "cycles" on
 * any PMU, and tells when one side has "cycles:u" instead.
 */
#pragma once

#include "lib/base/buf.h"
#include "lib/model/event_key.h"

struct diff_identity {
    uint32_t base; /* a number in `words` */
    uint32_t mode;
    bool of_core_type;
};

/* A zeroed one is empty. */
struct diff_names {
    struct pt_keys spellings, words;
    PT_VEC(struct diff_identity) identities; /* for each of `spellings` */
};

void diff_names_deinit(struct diff_names *names);
struct pt_error *diff_identify(struct diff_names *names, const struct pt_event *event,
                               struct diff_identity *identity);
/* The name without PMU and modifiers, such as "cycles". */
const char *diff_base_name(const struct diff_names *names, struct diff_identity identity);
/* Appends words such as "user only". */
void diff_add_mode(struct pt_buf *buf, uint32_t mode);
