#include "format/codec/sample_codec.h"
#include "tests/support/check.h"

enum {
    PLACES = 300,
    MAPS = 500
};

/* The codec looks only at the lengths. */
static const struct pt_schema schema = {.places.len = PLACES, .maps.len = MAPS};

/* From docs/format-samples.md, worked out by hand. */
static const struct pt_sample example[] = {
    {100, 0x1000, 0x40, 2, 5, 0, 0, 0, 0},
    {300, 0x2000, 0x40, 2, 7, 1, 1, 0, 0},
    {350, 0x1008, 0x40, 2, 200, 0, 0, 0, 0},
};
static const char example_bytes[] = "\x01\x01\x02\x04\x00\x80\x01\x00\x00\x02\x02\x02\x00\x00\x00"
                                    "\x00\x01\x00\xc8\x90\x64\x01\x03\x80\x10\xf0\x40\x3f\x05\xc8"
                                    "\x07\x01";

static void assert_same(const struct pt_sample *a, const struct pt_sample *b, size_t count)
{
    for (size_t i = 0; i < count; i++)
        assert_memory_equal(&a[i], &b[i],
                            offsetof(struct pt_sample, code_map) + sizeof a->code_map);
}

TEST(the_specification_s_example)
{
    struct pt_buf out = {0};
    struct pt_sample back[3];
    assert_ok(pt_samples_encode(&out, example, 3, &schema));
    assert_int_equal(out.len, sizeof example_bytes - 1);
    assert_memory_equal(out.at, example_bytes, out.len);
    /* With the NUL as a trailing byte. */
    assert_ok(
        pt_samples_decode(pt_cursor_over(example_bytes, sizeof example_bytes), &schema, back, 3));
    assert_same(back, example, 3);
    pt_buf_deinit(&out);
}

/* Of any length, or with few `bits` one of few values. */
static uint64_t number(uint64_t *seed, unsigned bits)
{
    uint64_t value = random_next(seed) >> (64 - bits);
    value >>= random_next(seed) % bits;
    return random_next(seed) % 8 ? value : ~value;
}

TEST(any_samples_come_back)
{
    for (uint64_t round = 0; round < 200; round++) {
        uint64_t seed = round;
        size_t count = round < 2 ? PT_BLOCK_MOST_SAMPLES : round - 1;
        unsigned bits = round % 2 ? 64 : 2;
        struct pt_sample *samples = calloc(2 * count, sizeof *samples);
        assert_non_null(samples);
        for (struct pt_sample *s = samples; s < samples + count; s++) {
            s->time_ns = number(&seed, 64);
            s->address = number(&seed, 64);
            s->ip = number(&seed, bits);
            s->data_source = number(&seed, bits);
            s->latency = (uint32_t)number(&seed, 32);
            s->cpu = (int32_t)number(&seed, bits);
            s->place = number(&seed, bits) % PLACES;
            s->data_map = number(&seed, bits) % (MAPS + 1);
            s->code_map = number(&seed, bits) % (MAPS + 1);
        }
        struct pt_buf out = {0};
        assert_ok(pt_samples_encode(&out, samples, count, &schema));
        assert_ok(
            pt_samples_decode(pt_cursor_over(out.at, out.len), &schema, samples + count, count));
        assert_same(samples, samples + count, count);
        pt_buf_deinit(&out);
        free(samples);
    }
}

TEST(malformed_blocks_are_refused)
{
    static const struct {
        size_t offset;
        char byte;
        const char *words;
    } changes[] = {{0, 2, "newer"},     {0, 0, "malformed"},  {1, 4, "malformed"},
                   {2, 4, "malformed"}, {4, 1, "malformed"},  {7, 1, "malformed"},
                   {8, 1, "malformed"}, {12, 1, "malformed"}, {15, 2, "malformed"}};
    struct pt_sample back[3];
    for (size_t size = 0; size < sizeof example_bytes - 1; size++)
        assert_fails(pt_samples_decode(pt_cursor_over(example_bytes, size), &schema, back, 3),
                     "malformed");
    for (size_t i = 0; i < PT_COUNT(changes); i++) {
        char bytes[sizeof example_bytes];
        memcpy(bytes, example_bytes, sizeof bytes);
        bytes[changes[i].offset] = changes[i].byte;
        assert_fails(pt_samples_decode(pt_cursor_over(bytes, sizeof bytes), &schema, back, 3),
                     changes[i].words);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_specification_s_example),
        cmocka_unit_test(any_samples_come_back),
        cmocka_unit_test(malformed_blocks_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
