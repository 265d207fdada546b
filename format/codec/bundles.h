/*
 * Lays a block's series out as columns, in the same way for the encoder and the decoder. Up to
 * `width` series of one event, such as that event on 32 CPUs, form a bundle, and each is a lane of
 * it. A bundle has four columns: state, time enabled, time running and value. The first bundles of
 * all events make up tier 0, their second bundles tier 1, and so on.
 */
#pragma once

#include "lib/base/vec.h"
#include "lib/model/schema.h"

enum {
    PT_MOST_LANES = 64,
    PT_MOST_BUNDLES = 1 << 15
};

/* The columns that come before the bundles' own, and have one lane. */
enum {
    PT_COLUMN_TIME,
    PT_COLUMN_FLAGS,
    PT_COLUMN_PHASE,
    PT_HEAD_COLUMNS
};
/* A bundle's columns. */
enum {
    PT_FIELD_STATE,
    PT_FIELD_ENABLED,
    PT_FIELD_RUNNING,
    PT_FIELD_VALUE,
    PT_FIELDS
};

struct pt_bundle {
    uint32_t event, tier, lanes;
    uint32_t first; /* where its lanes start in `series` */
};

/* Zeroed, it is empty. */
struct pt_bundles {
    PT_VEC(struct pt_bundle) list; /* by tier, and then by event */
    PT_VEC(uint32_t) series;
    PT_VEC(uint32_t) starts; /* for each event, and one more: where its series start */
};

void pt_bundles_deinit(struct pt_bundles *bundles);
/* Bundles the schema's first `count` series. */
struct pt_error *pt_bundles_make(struct pt_bundles *bundles, const struct pt_schema *schema,
                                 size_t count, uint32_t width);

static inline size_t pt_column_count(const struct pt_bundles *bundles)
{
    return PT_HEAD_COLUMNS + PT_FIELDS * bundles->list.len;
}

/* NULL for a head column. */
static inline const struct pt_bundle *pt_column_bundle(const struct pt_bundles *bundles,
                                                       size_t column)
{
    return column < PT_HEAD_COLUMNS ? NULL
                                    : &bundles->list.at[(column - PT_HEAD_COLUMNS) / PT_FIELDS];
}

static inline unsigned pt_column_field(size_t column)
{
    return (column - PT_HEAD_COLUMNS) % PT_FIELDS;
}

/* Where a field other than the state is in a reading. */
static inline size_t pt_field_offset(unsigned field)
{
    return field == PT_FIELD_VALUE     ? offsetof(struct pt_reading, value)
           : field == PT_FIELD_ENABLED ? offsetof(struct pt_reading, enabled)
                                       : offsetof(struct pt_reading, running);
}
