/*
 * Finds the intact file headers and blocks, together called pieces, in a file that may be damaged.
 * Where a checksum fails, it searches on for the next sync marker, and reports how many bytes it
 * passed. It can also hop over blocks that the reader does not want, which is how a recording is
 * searched without an index.
 */
#pragma once

#include "format/tape/read_ahead.h"

enum pt_piece_kind {
    PT_PIECE_NONE, /* the end of the input */
    PT_PIECE_HEADER,
    PT_PIECE_BLOCK,
};

struct pt_piece {
    enum pt_piece_kind kind;
    struct pt_tape_header header;
    struct pt_block block;
    /* Before it, from `bad_offset`: bytes that are no intact block. */
    uint64_t bad_offset, bad_bytes;
    bool torn; /* they are the start of a block whose writer stopped, and not damage */
};

struct pt_scanner {
    struct pt_input *input;
    struct pt_read_ahead ahead;
    bool has_id; /* then a block of another recording counts only if it is that one's first */
    uint32_t id;
    /* In a file, the payload of a block that this turns down is neither read nor checked. */
    bool (*wants)(void *context, const struct pt_block *block);
    void *context;
};

/* Moves the input to the next piece. A wanted block's payload is then ready after its header. */
struct pt_error *pt_scan(struct pt_scanner *scanner, struct pt_piece *piece);
/* With a block's payload. */
size_t pt_piece_bytes(const struct pt_piece *piece);
/* Says, without moving, whose header directly follows the piece. No payload is checked. */
struct pt_error *pt_scan_peek_after(struct pt_scanner *scanner, const struct pt_piece *piece,
                                    struct pt_piece *next);
/* Moves the input past the piece. */
struct pt_error *pt_scan_past(struct pt_scanner *scanner, const struct pt_piece *piece);
/*
 * Looks ahead, without moving, for the next intact schema of the segment that `from` is in.
 * `*stored` is its payload until the input is used again, or NULL. `*searched` is how many bytes it
 * passed.
 */
struct pt_error *pt_scan_for_schema(struct pt_scanner *scanner, const struct pt_block *from,
                                    struct pt_block *schema, const uint8_t **stored,
                                    size_t *searched);
