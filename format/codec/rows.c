#include "format/codec/rows.h"

#include <string.h>

/* Longer blocks compress little better, and cost the writer memory and a seek time. */
enum {
    FULL_SNAPSHOTS = 1024,
    FULL_READINGS = 1 << 19,
    /* The widest go on a little, or row 0 would be much of the block. */
    ENOUGH_SNAPSHOTS = 32,
    MOST_READINGS = 3 << 19
};

void pt_rows_deinit(struct pt_rows *rows)
{
    pt_vec_deinit(&rows->heads);
    pt_vec_deinit(&rows->readings);
    pt_vec_deinit(&rows->states);
    *rows = (struct pt_rows){0};
}

size_t pt_rows_count(const struct pt_rows *rows)
{
    return rows->heads.len ? rows->heads.len - 1 - rows->held_back : 0;
}

bool pt_rows_full(const struct pt_rows *rows, size_t series)
{
    size_t count = pt_rows_count(rows);
    size_t readings = (count + 1) * PT_MAX(series, rows->series);
    return count >= FULL_SNAPSHOTS || (count >= ENOUGH_SNAPSHOTS && readings > FULL_READINGS) ||
           (count && readings > MOST_READINGS);
}

bool pt_rows_rise(const struct pt_rows *rows)
{
    const uint64_t *words = (const uint64_t *)rows->readings.at;
    size_t stride = 3 * rows->stride, count = (pt_rows_count(rows) + 1) * stride;
    uint64_t bits = 0;
#pragma omp simd reduction(| : bits)
    for (size_t i = stride; i < count; i++)
        bits |= words[i - stride] | words[i] | (words[i] - words[i - stride]);
    return !(bits >> 63);
}

static void spread(void *items, size_t count, size_t from_bytes, size_t to_bytes)
{
    for (char *at = items; count--;) {
        memmove(at + count * to_bytes, at + count * from_bytes, from_bytes);
        memset(at + count * to_bytes + from_bytes, 0, to_bytes - from_bytes);
    }
}

static struct pt_error *add_row(struct pt_rows *rows, const struct pt_snapshot *snapshot)
{
    size_t held = rows->heads.len, stride = rows->stride;
    if (snapshot->count > stride)
        stride = PT_MAX(snapshot->count, stride + stride / 4);
    PT_TRY(pt_vec_resize(&rows->readings, (held + 1) * stride));
    PT_TRY(pt_vec_resize(&rows->states, (held + 1) * stride));
    PT_TRY(pt_vec_push(&rows->heads,
                       (struct pt_row_head){snapshot->time_ns, snapshot->flags, snapshot->phase}));
    if (stride != rows->stride) {
        const size_t size = sizeof(struct pt_reading);
        spread(rows->readings.at, held, rows->stride * size, stride * size);
        spread(rows->states.at, held, rows->stride, stride);
        rows->stride = stride;
    }
    rows->series = PT_MAX(rows->series, snapshot->count);

    struct pt_reading *readings = rows->readings.at + held * stride;
    uint8_t *states = rows->states.at + held * stride;
    bool all = snapshot->flags & (PT_SNAPSHOT_BASE | PT_SNAPSHOT_GAP);
    for (size_t i = 0; i < rows->series; i++) {
        bool given = i < snapshot->count;
        states[i] = given ? snapshot->states[i] & PT_STATE_MASK : 0;
        if (given && (all || states[i] & PT_LOADED))
            readings[i] = snapshot->readings[i];
        else if (held)
            readings[i] = (readings - stride)[i];
    }
    return NULL;
}

struct pt_error *pt_rows_add(struct pt_rows *rows, const struct pt_snapshot *snapshot)
{
    bool first = !rows->heads.len;
    if (first)
        PT_TRY(add_row(rows,
                       snapshot->flags & PT_SNAPSHOT_BASE ? snapshot : &(struct pt_snapshot){0}));
    PT_TRY(add_row(rows, snapshot));
    /* The zeros that a segment starts from count as loaded, so that the states need not change. */
    for (size_t i = 0; first && i < rows->series; i++)
        rows->states.at[i] |= rows->states.at[rows->stride + i] & PT_LOADED;
    return NULL;
}

void pt_rows_start_next(struct pt_rows *rows)
{
    size_t last = pt_rows_count(rows), stride = rows->stride;
    if (!last)
        return;
    size_t kept = 1 + rows->held_back;
    memmove(rows->heads.at, rows->heads.at + last, kept * sizeof *rows->heads.at);
    if (stride) {
        memmove(rows->readings.at, rows->readings.at + last * stride,
                kept * stride * sizeof *rows->readings.at);
        memmove(rows->states.at, rows->states.at + last * stride, kept * stride);
    }
    rows->heads.len = kept;
    rows->readings.len = rows->states.len = kept * stride;
    rows->held_back = 0;
}
