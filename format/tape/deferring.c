#include "format/tape/deferring.h"

static struct pt_error *fetch(void *context, uint32_t position, struct pt_snapshot *snapshot)
{
    struct pt_deferring *deferring = context;
    struct pt_error *error =
        pt_lazy_decoder_get(deferring->decoder, position - deferring->first_position,
                            deferring->options, deferring->pool, snapshot);
    if (!error || pt_error_kind(error) != PT_ERROR_DATA)
        return error;
    /* Its snapshots have been given already, so it is too late to call them lost. */
    pt_error_destroy(error);
    return pt_fail(PT_ERROR_DATA,
                   "%s: a block of snapshots is malformed, though its checksum is right; "
                   "'perftape convert' makes a copy without it",
                   deferring->name);
}

void pt_deferring_init(struct pt_deferring *deferring, const struct pt_read_options *options,
                       struct pt_thread_pool *pool, const char *name)
{
    deferring->deferred = (struct pt_deferred){fetch, deferring};
    deferring->options = options;
    deferring->pool = pool;
    deferring->name = name;
}

void pt_deferring_deinit(struct pt_deferring *deferring)
{
    for (size_t i = 0; i < PT_COUNT(deferring->decoders); i++)
        pt_lazy_decoder_deinit(&deferring->decoders[i]);
}

struct pt_error *pt_deferring_start(struct pt_deferring *deferring, const struct pt_block *block,
                                    struct pt_cursor payload, const struct pt_schema *schema)
{
    const struct pt_read_options *options = deferring->options;
    bool wanted = block->flags & PT_BLOCK_RISES && options->defers &&
                  options->defers(options->context, block->count, block->end_ns - block->start_ns);
    if (!wanted && !deferring->owed)
        return NULL;
    struct pt_lazy_decoder *next = &deferring->decoders[deferring->decoder == deferring->decoders];
    struct pt_error *error = pt_lazy_decoder_start(next, block->count, payload, schema);
    if (error && pt_error_kind(error) == PT_ERROR_DATA) {
        /* Decoding it in full finds out how much of it is of use. */
        pt_error_destroy(error);
        return NULL;
    }
    PT_TRY(error);
    deferring->decoder = next;
    deferring->first_position = block->position;
    deferring->on = wanted && next->same_states;
    return NULL;
}

struct pt_snapshot pt_deferring_snapshot(const struct pt_deferring *deferring, uint32_t position)
{
    struct pt_row_head head = deferring->decoder->heads.at[position - deferring->first_position];
    return (struct pt_snapshot){head.time_ns, head.flags, head.phase};
}

const struct pt_deferred *pt_deferring_offer(struct pt_deferring *deferring, uint32_t position)
{
    deferring->deferred.position = position;
    deferring->deferred.starts_batch = position - deferring->first_position == 1;
    return &deferring->deferred;
}
