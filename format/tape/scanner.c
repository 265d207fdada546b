#include "format/tape/scanner.h"

#include "format/tape/tape.h"

#include <string.h>

enum {
    SNIFF_BYTES = 1 << 20,
    LOOK_AHEAD_BYTES = 96 << 20
};

static bool starts_like(const struct pt_input *input, const char *marker, size_t size)
{
    return input->ready && !memcmp(input->at, marker, PT_MIN(input->ready, size));
}

/* Moves on to the next byte that could start a piece. */
static struct pt_error *skip_to_marker(struct pt_input *input)
{
    size_t i = 1;
    while (i < input->ready && input->at[i] != (uint8_t)PT_TAPE_SYNC[0] &&
           input->at[i] != (uint8_t)PT_TAPE_MAGIC[0])
        i++;
    return pt_input_skip(input, i);
}

/* An unread block is only trusted to be whole if its successor is where it should be. */
static struct pt_error *is_followed(struct pt_input *input, const struct pt_block *block, bool *yes)
{
    uint64_t offset = input->offset;
    struct pt_block next;
    *yes = false;
    if (offset + pt_block_bytes(block) + PT_BLOCK_HEADER_BYTES > input->size)
        return NULL;
    PT_TRY(pt_input_seek(input, offset + pt_block_bytes(block)));
    PT_TRY(pt_input_peek(input, PT_BLOCK_HEADER_BYTES));
    *yes = pt_block_get(input->at, input->ready, &next) && next.id == block->id &&
           next.sequence == block->sequence + 1;
    return pt_input_seek(input, offset);
}

/* A copy of the schema may come first. */
static struct pt_error *read_next_ahead(struct pt_scanner *scanner, uint64_t offset)
{
    uint8_t header[PT_BLOCK_HEADER_BYTES];
    struct pt_block block;
    for (int tries = 0; tries < 2; tries++, offset += pt_block_bytes(&block)) {
        if (pt_input_read_at(scanner->input, offset, header, sizeof header) ||
            !pt_block_get(header, sizeof header, &block) ||
            !scanner->wants(scanner->context, &block))
            break;
        if (pt_read_ahead_suits(scanner->input, &block, offset))
            return pt_read_ahead_start(&scanner->ahead, &block, offset);
    }
    return NULL;
}

static struct pt_error *check_payload(struct pt_scanner *scanner, const struct pt_block *block,
                                      bool *intact)
{
    struct pt_input *input = scanner->input;
    if (PT_MAX(block->stored_bytes, block->plain_bytes) > PT_BLOCK_MOST_BYTES)
        return pt_fail(PT_ERROR_LIMIT,
                       "the block at byte %llu claims more than the limit of %d MiB",
                       (unsigned long long)input->offset, PT_BLOCK_MOST_BYTES >> 20);
    if (input->seekable && input->ready < pt_block_bytes(block) &&
        !scanner->wants(scanner->context, block)) {
        PT_TRY(is_followed(input, block, intact));
        if (*intact)
            return NULL;
    }
    if (input->ready < pt_block_bytes(block) && pt_read_ahead_suits(input, block, input->offset)) {
        PT_TRY(pt_read_ahead_start(&scanner->ahead, block, input->offset));
        *intact = pt_read_ahead_finish(&scanner->ahead);
        if (*intact)
            return read_next_ahead(scanner, input->offset + pt_block_bytes(block));
    }
    PT_TRY(pt_input_peek(input, pt_block_bytes(block)));
    *intact = input->ready >= pt_block_bytes(block) &&
              pt_block_intact(block, input->at + PT_BLOCK_HEADER_BYTES);
    return NULL;
}

/* Looks at the current byte only. `*claimed` is the size of the piece that seems to start there. */
static struct pt_error *identify(struct pt_scanner *scanner, struct pt_piece *piece,
                                 uint64_t *claimed)
{
    struct pt_input *input = scanner->input;
    *claimed = 0;
    PT_TRY(pt_input_peek(input, PT_TAPE_HEADER_BYTES));
    if (starts_like(input, PT_TAPE_MAGIC, 1)) {
        *claimed = PT_TAPE_HEADER_BYTES;
        if (pt_tape_header_get(input->at, input->ready, &piece->header))
            piece->kind = PT_PIECE_HEADER;
    }
    if (!starts_like(input, PT_TAPE_SYNC, 1))
        return NULL;
    *claimed = PT_BLOCK_HEADER_BYTES;
    PT_TRY(pt_input_peek(input, PT_BLOCK_HEADER_BYTES));
    struct pt_block *block = &piece->block;
    if (!pt_block_get(input->at, input->ready, block) ||
        (scanner->has_id && block->id != scanner->id && block->sequence))
        return NULL;
    *claimed = pt_block_bytes(block);
    bool intact;
    PT_TRY(check_payload(scanner, block, &intact));
    if (intact)
        piece->kind = PT_PIECE_BLOCK;
    return NULL;
}

struct pt_error *pt_scan(struct pt_scanner *scanner, struct pt_piece *piece)
{
    struct pt_input *input = scanner->input;
    *piece = (struct pt_piece){.bad_offset = input->offset};
    uint64_t first_claim = 0, checked = 0;
    for (;;) {
        uint64_t claimed;
        PT_TRY(identify(scanner, piece, &claimed));
        piece->bad_bytes = input->offset - piece->bad_offset;
        if (piece->kind != PT_PIECE_NONE || !input->ready)
            break;
        if (!piece->bad_bytes)
            first_claim = claimed;
        /* Real blocks never overlap; false ones that do would take quadratic time to check. */
        checked += PT_MIN(claimed, input->ready);
        if (checked > 8 * piece->bad_bytes + 4ULL * PT_BLOCK_MOST_BYTES)
            return pt_fail(PT_ERROR_DATA, "the blocks from byte %llu on overlap",
                           (unsigned long long)piece->bad_offset);
        PT_TRY(skip_to_marker(input));
    }
    piece->torn = piece->kind != PT_PIECE_BLOCK && piece->bad_bytes < first_claim;
    return NULL;
}

size_t pt_piece_bytes(const struct pt_piece *piece)
{
    return piece->kind == PT_PIECE_HEADER ? PT_TAPE_HEADER_BYTES : pt_block_bytes(&piece->block);
}

struct pt_error *pt_scan_peek_after(struct pt_scanner *scanner, const struct pt_piece *piece,
                                    struct pt_piece *next)
{
    struct pt_input *input = scanner->input;
    size_t at = pt_piece_bytes(piece);
    *next = (struct pt_piece){0};
    PT_TRY(pt_input_peek(input, at + PT_BLOCK_HEADER_BYTES));
    if (input->ready <= at)
        return NULL;
    if (pt_block_get(input->at + at, input->ready - at, &next->block))
        next->kind = PT_PIECE_BLOCK;
    else if (pt_tape_header_get(input->at + at, input->ready - at, &next->header))
        next->kind = PT_PIECE_HEADER;
    return NULL;
}

struct pt_error *pt_scan_past(struct pt_scanner *scanner, const struct pt_piece *piece)
{
    bool header = piece->kind == PT_PIECE_HEADER;
    scanner->has_id = header || piece->block.type != PT_BLOCK_END;
    scanner->id = header ? piece->header.id : piece->block.id;
    return pt_input_skip(scanner->input, pt_piece_bytes(piece));
}

struct pt_error *pt_scan_for_schema(struct pt_scanner *scanner, const struct pt_block *from,
                                    struct pt_block *schema, const uint8_t **stored,
                                    size_t *searched)
{
    struct pt_input *input = scanner->input;
    *stored = NULL;
    size_t at = pt_block_bytes(from);
    for (*searched = at; at < LOOK_AHEAD_BYTES; *searched = at) {
        PT_TRY(pt_input_peek(input, at + PT_BLOCK_HEADER_BYTES));
        if (input->ready < at + PT_BLOCK_HEADER_BYTES)
            break;
        if (!pt_block_get(input->at + at, input->ready - at, schema)) {
            at++;
            continue;
        }
        if (schema->id != from->id || schema->segment != from->segment ||
            PT_MAX(schema->stored_bytes, schema->plain_bytes) > PT_BLOCK_MOST_BYTES)
            break;
        size_t payload = at + PT_BLOCK_HEADER_BYTES;
        at += pt_block_bytes(schema);
        PT_TRY(pt_input_peek(input, at));
        if (schema->type == PT_BLOCK_SCHEMA && input->ready >= at &&
            pt_block_intact(schema, input->at + payload)) {
            *stored = input->at + payload;
            break;
        }
    }
    return NULL;
}

struct pt_error *pt_tape_sniff(struct pt_input *input, bool search, bool *found)
{
    PT_TRY(pt_input_peek(input, search ? SNIFF_BYTES : PT_TAPE_MAGIC_BYTES));
    *found = starts_like(input, PT_TAPE_MAGIC, PT_TAPE_MAGIC_BYTES);
    const uint8_t *at = input->at, *end = search && at ? at + input->ready : at;
    while (!*found && at < end) {
        at = memmem(at, (size_t)(end - at), PT_TAPE_SYNC, PT_TAPE_SYNC_BYTES);
        if (!at)
            break;
        *found = pt_block_get(at, (size_t)(end - at), &(struct pt_block){0});
        at++;
    }
    return NULL;
}
