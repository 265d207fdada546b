/*
 * What the two entropy coders share: streams of bits, lowest bit first, and each lane's running
 * mean of the bit length of its residuals, from which they guess the size of the next.
 */
#pragma once

#include "format/codec/predict.h"
#include "lib/base/buf.h"

#include <endian.h>

PT_INLINE unsigned pt_bit_length(uint64_t value)
{
    return value ? 64 - (unsigned)__builtin_clzll(value) : 0;
}

/* A lane's running mean of its residuals' bit lengths is kept in 256ths. */
PT_INLINE uint16_t pt_adapt(uint16_t mean, int length, unsigned rate)
{
    return (uint16_t)(mean + ((int16_t)(length * 256 - mean) >> (rate & 7)));
}

PT_INLINE void pt_set_means(uint16_t *means, size_t lanes, unsigned bits)
{
    for (size_t lane = 0; lane < lanes; lane++)
        means[lane] = (uint16_t)(bits << 8);
}

struct pt_bit_writer {
    struct pt_buf bytes;
    uint64_t word;
    unsigned used;
};

/* `value` has at most `count` bits, and `count` is below 64. */
PT_INLINE void pt_put_bits(struct pt_bit_writer *writer, uint64_t value, unsigned count)
{
    writer->word |= value << writer->used;
    writer->used += count;
    if (writer->used >= 64) {
        pt_buf_add(&writer->bytes, &(uint64_t){htole64(writer->word)}, 8);
        writer->used -= 64;
        writer->word = value >> (count - writer->used);
    }
}

static inline void pt_finish_bits(struct pt_bit_writer *writer)
{
    pt_buf_le(&writer->bytes, writer->word, (writer->used + 7) / 8);
    writer->word = writer->used = 0;
}

struct pt_bit_reader {
    const uint8_t *bytes;
    size_t size;
    uint64_t at; /* in bits; past the end there are zeros */
};

PT_INLINE uint64_t pt_word_at(const struct pt_bit_reader *reader, uint64_t byte)
{
    uint64_t word = 0;
    if (__builtin_expect(byte + 8 <= reader->size, 1)) {
        memcpy(&word, reader->bytes + byte, 8);
        return le64toh(word);
    }
    for (uint64_t i = reader->size; i > byte; i--)
        word = word << 8 | reader->bytes[i - 1];
    return word;
}

/* `count` is below 64. */
PT_INLINE uint64_t pt_get_bits(struct pt_bit_reader *reader, unsigned count)
{
    uint64_t at = reader->at, word = pt_word_at(reader, at / 8) >> at % 8;
    if (__builtin_expect(count > 56, 0))
        word |= pt_word_at(reader, at / 8 + 8) << (63 - at % 8) << 1;
    reader->at += count;
    return word & ((1ULL << count) - 1);
}
