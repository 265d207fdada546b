#include "format/tape/deferring.h"

void pt_deferring_deinit(struct pt_deferring *deferring)
{
    pt_lazy_decoder_deinit(&deferring->current);
    pt_lazy_decoder_deinit(&deferring->next);
    pt_buf_deinit(&deferring->stored);
    pt_buf_deinit(&deferring->plain);
}

/* A malformed block is left to the full decoder, which finds out how much of it is of use. */
static struct pt_error *open_next(struct pt_deferring *deferring, const struct pt_block *block,
                                  struct pt_cursor payload, const struct pt_schema *schema)
{
    struct pt_error *error = pt_lazy_decoder_start(&deferring->next, block->count, payload, schema);
    deferring->has_next = !error;
    if (!error || pt_error_kind(error) != PT_ERROR_DATA)
        return error;
    pt_error_destroy(error);
    return NULL;
}

struct pt_error *pt_deferring_look_ahead(struct pt_deferring *deferring,
                                         const struct pt_block *block, struct pt_cursor payload,
                                         const struct pt_schema *schema)
{
    return block->position == deferring->block.position + deferring->block.count
               ? open_next(deferring, block, payload, schema)
               : NULL;
}

struct pt_error *pt_deferring_start(struct pt_deferring *deferring, const struct pt_block *block,
                                    bool follows, struct pt_cursor payload,
                                    const struct pt_schema *schema)
{
    const struct pt_read_options *options = deferring->options;
    bool wanted = follows && block->flags & PT_BLOCK_RISES && deferring->input->seekable &&
                  options->defers &&
                  options->defers(options->context, block->count, block->end_ns - block->start_ns);
    if (wanted && !deferring->has_next)
        PT_TRY(open_next(deferring, block, payload, schema));
    deferring->on = wanted && deferring->has_next && deferring->next.same_states;
    deferring->has_next = false;
    if (!deferring->on)
        return NULL;
    const struct pt_lazy_decoder spare = deferring->current;
    deferring->current = deferring->next;
    deferring->next = spare;
    deferring->block = *block;
    deferring->offset = deferring->input->offset;
    return NULL;
}

static struct pt_error *read_again(struct pt_deferring *deferring, struct pt_cursor *payload)
{
    const struct pt_block *block = &deferring->block;
    uint8_t *stored = (uint8_t *)pt_buf_room(&deferring->stored, block->stored_bytes);
    if (!stored)
        return pt_fail_memory();
    int number = pt_input_read_at(deferring->input, deferring->offset + PT_BLOCK_HEADER_BYTES,
                                  stored, block->stored_bytes);
    if (number)
        return pt_fail_errno(number, "cannot read %s", deferring->input->name);
    if (!pt_block_intact(block, stored))
        return pt_fail(PT_ERROR_SYSTEM, "%s has changed while it was being read",
                       deferring->input->name);
    return pt_block_unpack(block, stored, &deferring->plain, payload);
}

static struct pt_error *decode(struct pt_deferring *deferring, uint32_t row)
{
    struct pt_lazy_decoder *decoder = &deferring->current;
    if (row && !decoder->row) {
        struct pt_cursor payload;
        PT_TRY(read_again(deferring, &payload));
        PT_TRY(pt_lazy_decoder_load(decoder, payload, deferring->options));
    }
    return pt_lazy_decoder_advance(decoder, row, deferring->pool);
}

static struct pt_error *fetch(void *context, uint32_t position, struct pt_snapshot *snapshot)
{
    struct pt_deferring *deferring = context;
    uint32_t row = position - deferring->block.position;
    bool is_next = deferring->has_next && row == deferring->block.count;
    struct pt_error *error = is_next ? NULL : decode(deferring, row);
    pt_lazy_decoder_fill(is_next ? &deferring->next : &deferring->current, snapshot);
    if (!error || pt_error_kind(error) != PT_ERROR_DATA)
        return error;
    /* Its snapshots have been given already, so it is too late to call them lost. */
    return pt_error_at(error, "%s: the block at byte %llu ('perftape convert' saves the rest)",
                       deferring->input->name, (unsigned long long)deferring->offset);
}

struct pt_snapshot pt_deferring_snapshot(const struct pt_deferring *deferring, uint32_t position)
{
    struct pt_row_head head = deferring->current.heads.at[position - deferring->block.position];
    return (struct pt_snapshot){head.time_ns, head.flags, head.phase};
}

uint32_t pt_deferring_alike(const struct pt_deferring *deferring, uint32_t position,
                            uint64_t until_ns)
{
    const struct pt_row_head *heads = deferring->current.heads.at,
                             *last = heads + deferring->block.count,
                             *before = heads + (position - deferring->block.position), *at = before;
    if (before->flags & (PT_SNAPSHOT_BASE | PT_SNAPSHOT_GAP))
        return 1;
    while (at < last && at[1].flags == before->flags && at[1].phase == before->phase &&
           at[1].time_ns >= at->time_ns && at[1].time_ns < until_ns)
        at++;
    return PT_MAX((uint32_t)(at - before), 1);
}

const struct pt_deferred *pt_deferring_offer(struct pt_deferring *deferring, uint32_t position,
                                             uint32_t intervals)
{
    deferring->deferred =
        (struct pt_deferred){fetch, deferring, position, intervals,
                             position - deferring->block.position == deferring->block.count};
    return &deferring->deferred;
}
