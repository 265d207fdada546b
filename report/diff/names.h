/* Which events are the same on both sides, however they are spelt. */
#pragma once

#include "lib/base/buf.h"
#include "lib/model/event_key.h"

struct diff_identity {
    uint32_t pmu, base; /* numbers in `words` */
    uint32_t mode;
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
