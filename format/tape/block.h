/*
 * The framing of a recording: a file header, and then blocks. Each block has a header of fixed
 * size, with a sync marker, its place in the sequence, its time range and two checksums, and then a
 * payload, which may be compressed with zstd. What is in a payload is for format/codec.
 * docs/format.md is the specification.
 */
#pragma once

#include "lib/base/buf.h"
#include "lib/base/cursor.h"

#define PT_TAPE_MAGIC "\x89PTAPE\r\n"
#define PT_TAPE_SYNC "\xa7PTB"

enum {
    PT_TAPE_VERSION = 1,
    PT_TAPE_MAGIC_BYTES = 8,
    PT_TAPE_SYNC_BYTES = 4,
    PT_TAPE_HEADER_BYTES = 32,
    PT_BLOCK_HEADER_BYTES = 64,
    PT_BLOCK_MOST_BYTES = 64 << 20, /* stored, and decompressed */
};

enum pt_tape_feature {
    PT_FEATURE_CASES = 1 << 0,          /* required: runs of different cases must not be averaged */
    PT_FEATURE_PROCESS_LEVELS = 1 << 1, /* required: a sum must leave out processes that ended */
    PT_FEATURES_KNOWN = PT_FEATURE_CASES | PT_FEATURE_PROCESS_LEVELS,
};

struct pt_tape_header {
    uint32_t version;
    uint64_t required, optional; /* feature bits; 48 of each */
    uint32_t id;
};

enum pt_block_type {
    PT_BLOCK_SCHEMA = 1,
    PT_BLOCK_SNAPSHOTS,
    PT_BLOCK_SAMPLES,
    PT_BLOCK_END,
};

enum pt_block_flag {
    PT_BLOCK_REQUIRED = 1 << 0, /* a reader that does not know the type must stop */
    PT_BLOCK_ZSTD = 1 << 1,
    PT_BLOCK_CLOSES = 1 << 2, /* the last block of its segment */
    PT_BLOCK_RISES = 1 << 3,  /* no reading in it goes backwards, or reaches 2^63 */
};

struct pt_block {
    uint8_t type, flags;
    uint32_t id, sequence, segment;
    uint32_t schema; /* the sequence number of the first schema block that describes this one */
    uint32_t stored_bytes, plain_bytes;
    uint32_t count;    /* snapshots or samples in it */
    uint32_t position; /* snapshots before it in the segment */
    uint64_t start_ns, end_ns;
    uint32_t payload_crc;
};

/* With its header. */
static inline size_t pt_block_bytes(const struct pt_block *block)
{
    return PT_BLOCK_HEADER_BYTES + (size_t)block->stored_bytes;
}

/* CRC-32, continued from `seed`. */
uint32_t pt_checksum(uint32_t seed, const void *bytes, size_t size);

void pt_tape_header_put(struct pt_buf *out, const struct pt_tape_header *header);
/* False unless the bytes begin with an intact header. */
bool pt_tape_header_get(const uint8_t *bytes, size_t size, struct pt_tape_header *header);

/* Appends a block, and fills in its sizes and checksum. Drops PT_BLOCK_ZSTD if it gains little. */
struct pt_error *pt_block_put(struct pt_buf *out, struct pt_block *block, const void *payload,
                              size_t size);
/* False unless the bytes begin with an intact block header. */
bool pt_block_get(const uint8_t *bytes, size_t size, struct pt_block *block);
bool pt_block_intact(const struct pt_block *block, const uint8_t *stored);
/* Points `payload` at `stored`, or at its decompressed form in `scratch`. */
struct pt_error *pt_block_unpack(const struct pt_block *block, const uint8_t *stored,
                                 struct pt_buf *scratch, struct pt_cursor *payload);
