/*
 * Recordings behind their checksums. Each sync marker in the input starts a block, which runs to
 * the next; its size and checksums are then made right.
 */
#include "format/tape/block.h"
#include "tests/fuzz/replaying.h"

#include <string.h>

static void add_block(struct pt_buf *tape, struct pt_cursor in, uint32_t sequence)
{
    struct pt_block block = {.sequence = sequence};
    block.type = (uint8_t)pt_cursor_le(&in, 1);
    block.flags = (uint8_t)pt_cursor_le(&in, 3) & ~PT_BLOCK_ZSTD;
    pt_cursor_bytes(&in, 8);
    block.segment = (uint32_t)pt_cursor_le(&in, 4);
    block.schema = (uint32_t)pt_cursor_le(&in, 4);
    pt_cursor_bytes(&in, 8);
    block.count = (uint32_t)pt_cursor_le(&in, 4);
    block.position = (uint32_t)pt_cursor_le(&in, 4);
    block.start_ns = pt_cursor_le(&in, 8);
    block.end_ns = pt_cursor_le(&in, 8);
    pt_cursor_bytes(&in, 8);
    pt_error_destroy(pt_block_put(tape, &block, in.at, in.left));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct pt_buf tape = {0};
    pt_tape_header_put(&tape, &(struct pt_tape_header){.version = PT_TAPE_VERSION});
    const uint8_t *end = data + size,
                  *at = size ? memmem(data, size, PT_TAPE_SYNC, PT_TAPE_SYNC_BYTES) : NULL;
    for (uint32_t sequence = 0; at; sequence++) {
        const uint8_t *start = at + PT_TAPE_SYNC_BYTES;
        at = memmem(start, (size_t)(end - start), PT_TAPE_SYNC, PT_TAPE_SYNC_BYTES);
        add_block(&tape, pt_cursor_over(start, (size_t)((at ? at : end) - start)), sequence);
    }
    replay_bytes(tape.at, tape.len, size ? data[0] : 0);
    pt_buf_deinit(&tape);
    return 0;
}
