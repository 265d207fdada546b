/* What is left of a recording that is cut, damaged, or from the future. */
#include "lib/base/parse.h"
#include "lib/replay/replay.h"
#include "tests/support/check.h"
#include "tests/support/tapes.h"

/* In the interval that ends at second t, the events count 100 t and 7 t. */
#define START "fact hostname h\nevent a\nevent b\ngrid\n"
static const char whole_script[] =
    START "snap 1 100 7\nsnap 2 300 21\nflush\nsnap 3 600 42\nflush\n"
          "snap 4 1000 70\nsnap 5 1500 105\nfact exit_status 0\n";
enum {
    ALL_SECONDS = 0x3e,
    TOTAL = 1500
};

struct result {
    struct pt_health health;
    unsigned seconds; /* a bit for each interval that was measured */
    unsigned runs;
    uint64_t gap_start_ns, gap_end_ns;
    struct pt_cell total;
    struct pt_buf warnings;
};

static struct pt_error *check_interval(void *context, const struct pt_frame *frame)
{
    struct result *result = context;
    uint64_t second = frame->end_ns / PT_SECOND;
    result->runs = frame->run;
    if (frame->event_cells[0].status == PT_NOT_COUNTED) {
        result->gap_start_ns = frame->start_ns;
        result->gap_end_ns = frame->end_ns;
        return NULL;
    }
    assert_int_equal(frame->end_ns - frame->start_ns, PT_SECOND);
    assert_int_equal(frame->event_cells[0].status, PT_MEASURED);
    assert_int_equal(frame->event_cells[0].count, 100 * second);
    assert_int_equal(frame->event_cells[1].count, 7 * second);
    result->seconds |= 1U << second;
    return NULL;
}

static struct pt_error *keep_total(void *context, const struct pt_frame *frame)
{
    ((struct result *)context)->total = frame->event_cells[0];
    return NULL;
}

static void keep_warning(void *context, const char *message)
{
    pt_buf_puts(context, message);
}

static struct pt_error *replay(const struct pt_buf *tape, size_t size, struct pt_query query,
                               struct result *result)
{
    struct pt_sink *sink;
    struct pt_read_options options = {.log = {keep_warning, &result->warnings}};
    query.metrics.none = true;
    assert_ok(pt_replay_create(
        &query, NULL, (struct pt_frame_sink){query.intervals ? check_interval : keep_total, result},
        &sink));
    pt_replay_hint(sink, &options);
    struct pt_error *error = tape_play(tape->at, size, &options, sink, &result->health);
    pt_sink_destroy(sink);
    return error;
}

/* `warning` must be among the warnings. */
static struct result read_tape(const struct pt_buf *tape, size_t size, const char *warning)
{
    struct result result = {0};
    assert_ok(replay(tape, size, (struct pt_query){.intervals = true}, &result));
    assert_ok(replay(tape, size, (struct pt_query){0}, &result));
    if (!strstr(pt_buf_text(&result.warnings), warning))
        fail_msg("no '%s' in '%s'", warning, pt_buf_text(&result.warnings));
    pt_buf_deinit(&result.warnings);
    return result;
}

/* The offset of the nth block of a type. */
static size_t find_block(const struct pt_buf *tape, int type, int nth, struct pt_block *block)
{
    for (size_t at = PT_TAPE_HEADER_BYTES;; at += PT_BLOCK_HEADER_BYTES + block->stored_bytes) {
        assert_true(pt_block_get((uint8_t *)tape->at + at, tape->len - at, block));
        if (block->type == type && !nth--)
            return at;
    }
}

TEST(cut_at_every_byte_gives_a_prefix)
{
    struct pt_buf tape = {0};
    tape_from_script(whole_script, &tape);
    unsigned before = 0;
    for (size_t size = 1; size < tape.len; size++) {
        struct result result = read_tape(&tape, size, "unfinished");
        assert_true(result.health.unfinished && !result.health.damaged);
        assert_true(result.seconds == 0 || result.seconds == 6 || result.seconds == 14 ||
                    result.seconds == ALL_SECONDS);
        assert_true(result.seconds >= before);
        before = result.seconds;
    }
    assert_int_equal(before, ALL_SECONDS);
    struct result result = read_tape(&tape, tape.len, "");
    assert_false(result.health.unfinished || result.health.damaged);
    assert_int_equal(result.total.count, TOTAL);
    pt_buf_deinit(&tape);
}

TEST(every_flipped_bit_is_noticed_and_costs_one_block_at_most)
{
    struct pt_buf tape = {0};
    tape_from_script(whole_script, &tape);
    for (size_t bit = 0; bit < 8 * tape.len; bit++) {
        tape.at[bit / 8] ^= (char)(1 << bit % 8);
        struct result result = read_tape(&tape, tape.len, "damaged");
        tape.at[bit / 8] ^= (char)(1 << bit % 8);
        unsigned lost = ALL_SECONDS ^ result.seconds;
        assert_true(result.health.damaged);
        assert_true(lost == 0 || lost == 6 || lost == 8 || lost == 48);
        assert_int_equal(result.total.status, lost ? PT_PARTIAL : PT_MEASURED);
        assert_int_equal(result.total.count, TOTAL - (lost == 6 || lost == 8 ? 300
                                                      : lost                 ? 900
                                                                             : 0));
        assert_int_equal(
            (2U << result.gap_end_ns / PT_SECOND) - (2U << result.gap_start_ns / PT_SECOND), lost);
    }
    pt_buf_deinit(&tape);
}

TEST(a_zeroed_start_or_a_missing_block_is_survived)
{
    struct pt_buf tape = {0};
    struct pt_block block;
    tape_from_script(whole_script, &tape);
    size_t at = find_block(&tape, PT_BLOCK_SNAPSHOTS, 1, &block),
           size = PT_BLOCK_HEADER_BYTES + block.stored_bytes;
    size_t first = find_block(&tape, PT_BLOCK_SNAPSHOTS, 0, &block);
    memmove(tape.at + at, tape.at + at + size, tape.len - at - size);
    tape.len -= size;
    assert_int_equal(read_tape(&tape, tape.len, "from 2.000000 s to 3.000000 s are lost").seconds,
                     ALL_SECONDS - 8);
    memset(tape.at, 0, first + 10);
    assert_int_equal(read_tape(&tape, tape.len, "from 0.000000 s to 3.000000 s are lost").seconds,
                     48);
    pt_buf_deinit(&tape);
}

TEST(a_recording_can_follow_one_that_was_cut_anywhere)
{
    struct pt_buf first = {0}, second = {0}, both = {0};
    tape_from_script(whole_script, &first);
    tape_from_script(whole_script, &second);
    for (size_t size = 1; size < first.len; size++) {
        both.len = 0;
        pt_buf_add(&both, first.at, size);
        pt_buf_add(&both, second.at, second.len);
        struct result result = read_tape(&both, both.len, "unfinished");
        assert_int_equal(result.seconds, ALL_SECONDS);
        assert_int_equal(result.health.damaged, 0);
        /* A run that stops early must not pass for a smaller one in the mean. */
        assert_true(result.total.status == PT_PARTIAL || result.total.value == TOTAL);
    }
    pt_buf_deinit(&first);
    pt_buf_deinit(&second);
    pt_buf_deinit(&both);
}

TEST(damage_counts_only_in_the_time_it_touches)
{
    struct pt_buf tape = {0};
    tape_from_script(whole_script, &tape);
    tape.at[find_block(&tape, PT_BLOCK_SNAPSHOTS, 1, &(struct pt_block){0}) + 20] ^= 1;
    static const struct {
        unsigned from_ms, until_ms, count;
        enum pt_status status;
    } cases[] = {{0, 2000, 300, PT_MEASURED},
                 {3000, 0, 900, PT_MEASURED},
                 {2900, 0, 900, PT_PARTIAL},
                 {1000, 2100, 200, PT_PARTIAL},
                 {2200, 2300, 0, PT_NOT_COUNTED}};
    for (size_t i = 0; i < PT_COUNT(cases); i++) {
        struct result result = {0};
        struct pt_query query = {.from_ns = cases[i].from_ms * PT_MS,
                                 .until_ns = cases[i].until_ms * PT_MS};
        assert_ok(replay(&tape, tape.len, query, &result));
        assert_int_equal(result.total.status, cases[i].status);
        assert_int_equal(result.total.count, cases[i].count);
        pt_buf_deinit(&result.warnings);
    }
    pt_buf_deinit(&tape);
}

/* Puts a block of an unknown type before the end block. */
static void add_future_block(struct pt_buf *tape, uint8_t flags)
{
    struct pt_block end;
    tape->len = find_block(tape, PT_BLOCK_END, 0, &end);
    struct pt_block future = {.type = 99, .flags = flags, .id = end.id, .sequence = end.sequence++};
    assert_ok(pt_block_put(tape, &future, "news", 4));
    assert_ok(pt_block_put(tape, &end, NULL, 0));
}

static void set_header(struct pt_buf *tape, struct pt_tape_header header)
{
    struct pt_tape_header old;
    assert_true(pt_tape_header_get((uint8_t *)tape->at, tape->len, &old));
    header.id = old.id;
    struct pt_buf fresh = {0};
    pt_tape_header_put(&fresh, &header);
    memcpy(tape->at, fresh.at, fresh.len);
    pt_buf_deinit(&fresh);
}

TEST(the_future_is_skipped_if_optional_and_named_if_not)
{
    struct pt_buf tape = {0};
    struct result result = {0};
    tape_from_script(whole_script, &tape);
    add_future_block(&tape, 0);
    set_header(&tape, (struct pt_tape_header){.version = 1, .optional = 1ULL << 40});
    result = read_tape(&tape, tape.len, "");
    assert_false(result.health.damaged || result.health.unfinished);
    assert_int_equal(result.total.count, TOTAL);

    set_header(&tape, (struct pt_tape_header){.version = 2});
    assert_fails(replay(&tape, tape.len, (struct pt_query){0}, &result),
                 "written by a newer perftape");
    set_header(&tape, (struct pt_tape_header){.version = 1, .required = 4});
    assert_fails(replay(&tape, tape.len, (struct pt_query){0}, &result),
                 "written by a newer perftape");
    set_header(&tape, (struct pt_tape_header){.version = 1});
    add_future_block(&tape, PT_BLOCK_REQUIRED);
    assert_fails(replay(&tape, tape.len, (struct pt_query){0}, &result),
                 "written by a newer perftape");
    pt_buf_deinit(&result.warnings);
    pt_buf_deinit(&tape);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cut_at_every_byte_gives_a_prefix),
        cmocka_unit_test(every_flipped_bit_is_noticed_and_costs_one_block_at_most),
        cmocka_unit_test(a_zeroed_start_or_a_missing_block_is_survived),
        cmocka_unit_test(a_recording_can_follow_one_that_was_cut_anywhere),
        cmocka_unit_test(damage_counts_only_in_the_time_it_touches),
        cmocka_unit_test(the_future_is_skipped_if_optional_and_named_if_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
