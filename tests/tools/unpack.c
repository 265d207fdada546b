/* Writes every block of the recording on standard input, decompressed, to standard output. */
#include "format/tape/block.h"
#include "lib/base/input.h"

#include <stdio.h>

static struct pt_error *unpack(struct pt_input *input, struct pt_buf *plain)
{
    PT_TRY(pt_input_peek(input, PT_BLOCK_MOST_BYTES));
    for (size_t at = PT_TAPE_HEADER_BYTES; at < input->ready;) {
        struct pt_block block;
        if (!pt_block_get(input->at + at, input->ready - at, &block) ||
            block.stored_bytes > input->ready - at - PT_BLOCK_HEADER_BYTES)
            return pt_fail(PT_ERROR_DATA, "no block at byte %zu", at);
        struct pt_cursor payload;
        PT_TRY(pt_block_unpack(&block, input->at + at + PT_BLOCK_HEADER_BYTES, plain, &payload));
        fwrite(payload.at, 1, payload.left, stdout);
        at += PT_BLOCK_HEADER_BYTES + block.stored_bytes;
    }
    return NULL;
}

int main(void)
{
    struct pt_input input;
    struct pt_buf plain = {0};
    struct pt_error *error = pt_input_init(&input, "-");
    if (!error)
        error = unpack(&input, &plain);
    int status = error != NULL;
    if (error)
        fprintf(stderr, "unpack: %s\n", pt_error_message(error));
    pt_error_destroy(error);
    pt_buf_deinit(&plain);
    pt_input_deinit(&input);
    return status;
}
