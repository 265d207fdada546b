/* Seeded round trips through the snapshot codec. */
#include "format/codec/codec.h"
#include "tests/support/check.h"

struct block {
    struct pt_schema schema;
    struct pt_rows rows;
    struct pt_buf payload;
};

enum {
    SHAPES = 12
};

/* A delta of one of the kinds that counters have, or that they should not. */
static uint64_t delta(unsigned shape, uint64_t *seed, uint64_t before, uint64_t sibling)
{
    uint64_t r = random_next(seed);
    const uint64_t deltas[SHAPES] = {
        0,
        1000,
        sibling,
        sibling + r % 50,
        sibling / 3 + r % 9,
        before + r % 21 - 10,
        r % 97 ? 0 : r >> 40,
        r,
        r >> r % 64,
        (100000 + r % 999) * 40,
        1ULL << 63,
        (before / 64 + r % 1000) * (sibling % 64 + 32),
    };
    return deltas[shape];
}

static void make(struct block *block, uint64_t seed, size_t events, size_t places, size_t count)
{
    *block = (struct block){0};
    bool ragged = seed % 3 == 2;
    for (size_t i = 0; i < events; i++)
        assert_ok(pt_schema_add_event(&block->schema, (struct pt_event){.name = "e"}));
    for (size_t p = 0; p < places; p++) {
        assert_ok(pt_schema_add_place(&block->schema, PT_PLACE_ANYWHERE));
        for (size_t e = 0; e < events; e++)
            if (!ragged || random_next(&seed) % 5)
                assert_ok(pt_schema_add_series(&block->schema, e, p));
    }
    uint32_t phase;
    assert_ok(pt_schema_phase(&block->schema, "p", &phase));
    size_t series = block->schema.series.len;
    PT_VEC(struct pt_reading) totals = {0}, steps = {0};
    PT_VEC(uint8_t) states = {0};
    assert_ok(pt_vec_resize(&totals, series));
    assert_ok(pt_vec_resize(&steps, series));
    assert_ok(pt_vec_resize(&states, series));
    uint64_t shapes = random_next(&seed), time = 0;
    for (size_t row = 0; row < count; row++) {
        uint64_t elapsed = 1000000 + random_next(&seed) % 3000, sibling = elapsed;
        for (size_t i = 0; i < series; i++) {
            uint64_t kind = shapes + block->schema.series.at[i].event, shape = random_next(&kind);
            struct pt_reading *step = &steps.at[i];
            step->enabled = delta(shape % SHAPES, &seed, step->enabled, elapsed);
            step->running = delta((shape >> 8) % SHAPES, &seed, step->running, step->enabled);
            step->value = sibling = delta((shape >> 16) % SHAPES, &seed, step->value,
                                          shape >> 63 ? sibling : step->running);
            totals.at[i].value += step->value;
            totals.at[i].enabled += step->enabled;
            totals.at[i].running += step->running;
            states.at[i] =
                shape >> 30 & 7 || random_next(&seed) % 9 ? PT_LOADED : random_next(&seed) % 16;
        }
        struct pt_snapshot snapshot = {
            time += elapsed, random_next(&seed) % 50 ? 0 : PT_SNAPSHOT_PAUSED,
            row > count / 2, shapes & 5 ? series : series * (row + 1) / count,
            totals.at,       states.at};
        assert_ok(pt_rows_add(&block->rows, &snapshot));
        if (row == 0 && count > 1 && shapes & 2)
            pt_rows_start_next(&block->rows);
    }
    pt_vec_deinit(&totals);
    pt_vec_deinit(&steps);
    pt_vec_deinit(&states);
}

static bool every_seventh(void *context, const struct pt_schema *schema, uint32_t series)
{
    (void)context;
    return schema->series.at[series].event % 7 == 3;
}

static void expect_rows(const struct block *block, struct pt_decoder *decoder,
                        const struct pt_read_options *options)
{
    const struct pt_rows *rows = &block->rows;
    assert_ok(pt_decoder_start(decoder, pt_rows_count(rows),
                               pt_cursor_over(block->payload.at, block->payload.len),
                               &block->schema, options, NULL));
    for (size_t row = 0; row < rows->heads.len; row++) {
        struct pt_record record;
        bool repeat;
        assert_ok(pt_decoder_next(decoder, &record, &repeat));
        assert_int_equal(repeat, !row);
        const struct pt_snapshot snapshot = record.snapshot;
        assert_int_equal(snapshot.time_ns, rows->heads.at[row].time_ns);
        assert_int_equal(snapshot.flags, rows->heads.at[row].flags);
        assert_int_equal(snapshot.phase, rows->heads.at[row].phase);
        assert_int_equal(snapshot.count, rows->series);
        for (size_t i = 0; i < rows->series; i++) {
            size_t at = row * rows->stride + i;
            if ((!options->wants || options->wants(NULL, &block->schema, i)) &&
                (snapshot.states[i] != rows->states.at[at] ||
                 memcmp(&snapshot.readings[i], &rows->readings.at[at], sizeof(struct pt_reading)) !=
                     0))
                fail_msg("row %zu, series %zu differs", row, i);
        }
    }
}

static void round_trips(size_t trials, size_t events, size_t places, size_t count)
{
    struct pt_encoder *encoders[2];
    struct pt_decoder *decoders[2];
    for (int i = 0; i < 2; i++) {
        assert_ok(pt_encoder_create(i, &encoders[i]));
        assert_ok(pt_decoder_create(i, &decoders[i]));
    }
    for (uint64_t trial = 0, seed = events; trial < trials; trial++) {
        struct block block;
        size_t its_events = events - random_next(&seed) % events / 2,
               its_places = places - random_next(&seed) % places / 2;
        make(&block, trial, its_events, its_places,
             trial % 5 ? count - random_next(&seed) % count : count);
        assert_ok(pt_encode(encoders[trial % 4 == 3], &block.rows, &block.schema, &block.payload));
        expect_rows(&block, decoders[0], &(struct pt_read_options){0});
        expect_rows(&block, decoders[1], &(struct pt_read_options){0});
        expect_rows(&block, decoders[trial % 2], &(struct pt_read_options){.wants = every_seventh});
        pt_schema_deinit(&block.schema);
        pt_rows_deinit(&block.rows);
        pt_buf_deinit(&block.payload);
    }
    for (int i = 0; i < 2; i++) {
        pt_encoder_destroy(encoders[i]);
        pt_decoder_destroy(decoders[i]);
    }
}

TEST(tiny_blocks)
{
    round_trips(300, 3, 2, 4);
}

TEST(long_blocks)
{
    round_trips(30, 8, 3, 700);
}

TEST(wide_blocks)
{
    round_trips(20, 9, 150, 8);
}

TEST(blocks_that_threads_decode)
{
    round_trips(3, 12, 100, 130);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(tiny_blocks), cmocka_unit_test(long_blocks),
                                       cmocka_unit_test(wide_blocks),
                                       cmocka_unit_test(blocks_that_threads_decode)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
