#include "format/codec/column.h"

PT_INLINE void unpack(struct pt_column *column, const struct pt_rice_table *table, size_t rows,
                      uint64_t *residuals)
{
    const struct pt_plan *plan = &column->plan;
    uint8_t classes[PT_STRETCH + 16];
    if (plan->coder == PT_CODER_RICE &&
        pt_rice_classes(&column->rice, table, &column->classes, rows * column->lanes, classes)) {
        pt_rice_values(classes, &column->raw, column->means, plan->rate, column->lanes, rows,
                       residuals);
    } else if (plan->coder == PT_CODER_ADAPTIVE) {
        const struct pt_lanes lanes = {column->lanes, rows,           plan->rate,
                                       column->means, column->recent, residuals};
        pt_adaptive_decode(column->adaptive, &lanes, &column->classes, &column->raw);
    } else {
        column->failed |= plan->coder != PT_CODER_NONE;
        memset(residuals, 0, rows * column->lanes * sizeof *residuals);
    }
}

PT_INLINE void decode_deltas(struct pt_column *column, const struct pt_rice_table *table,
                             size_t before, size_t rows)
{
    const struct pt_plan *plan = &column->plan;
    size_t lanes = column->lanes;
    if (before)
        memcpy(column->x - lanes, column->x + (before - 1) * lanes, lanes * sizeof *column->x);
    struct pt_stretch stretch = {.plan = plan, .lanes = lanes, .errors = column->errors};
    for (size_t row = 0; row < rows; row += stretch.rows) {
        stretch.first = !before && !row;
        stretch.rows = stretch.first ? 1 : PT_MIN(rows - row, PT_STRETCH / lanes);
        stretch.x = column->x + row * lanes;
        for (size_t k = 0; k < plan->term_count; k++) {
            const struct pt_column *other = column - plan->terms[k].distance;
            stretch.narrow[k] = other->lanes != lanes;
            stretch.y[k] = other->x + row * other->lanes;
        }
        uint64_t residuals[PT_STRETCH];
        if (stretch.first)
            pt_set_means(column->means, column->lanes, plan->first_bits);
        unpack(column, table, stretch.rows, residuals);
        if (stretch.first)
            pt_set_means(column->means, column->lanes, plan->bits);
        pt_predict(&stretch, residuals, true);
    }
}

PT_INLINE bool decode(struct pt_column *column, const struct pt_rice_table *table, size_t before,
                      size_t rows)
{
    const struct pt_plan *plan = &column->plan;
    if (pt_plan_is_constant(plan)) {
        /* Filled in once; only the row before them is not yet the same. */
        for (size_t lane = 0; before && plan->constant && lane < column->lanes; lane++)
            *(column->x + lane - column->lanes) = plan->constant;
    } else if (!pt_plan_is_copy(plan) || column->x != (column - plan->terms[0].distance)->x) {
        decode_deltas(column, table, before, rows);
    }

    return !column->failed && column->raw.at <= 8 * column->raw.size;
}

static bool decode_portable(struct pt_column *column, const struct pt_rice_table *table,
                            size_t before, size_t rows)
{
    return decode(column, table, before, rows);
}

#ifdef __x86_64__
/* Every CPU with AVX2 and BMI2 has the other two. */
__attribute__((target("avx2,bmi,bmi2,lzcnt"))) static bool
decode_avx2(struct pt_column *column, const struct pt_rice_table *table, size_t before, size_t rows)
{
    return decode(column, table, before, rows);
}
#endif

pt_column_decoder *pt_column_decoder_for(bool portable)
{
#ifdef __x86_64__
    if (!portable && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"))
        return decode_avx2;
#endif
    (void)portable;
    return decode_portable;
}
