/* Several queries in one replay, its announcements, and the identity of its rows. */
#include "lib/base/parse.h"
#include "lib/model/row_id.h"
#include "lib/replay/replay.h"
#include "tests/support/check.h"
#include "tests/support/script.h"

#include <string.h>

#define CPUS "event cycles\nevent instructions\nplace cpu=0\nplace cpu=1\ngrid\n"

/* Multiplexing, a failed read, phases, a pause, a gap, two segments, and a second run. */
static const char script[] =
    "run id=1\n" CPUS "snap 1 10,8,4 5 7 1\n"
    "phase a\nsnap 2 30,16,8 ? 9 2\nsnap 3 flags=4 30,16,8 6 9 2\n"
    "phase b\nsnap 4 50,24,16 9 12 3\nsnap 6 flags=2 90,40,24 12 20 4\nsnap 7 95,48,32 15 22 6\n"
    "run id=1 part=1\n" CPUS "snap 7 flags=1 0 0 0 0\nsnap 8 1 2 3 4\n"
    "run id=2\n" CPUS "snap 2 5 6 7 8\n";

static struct pt_error *print_frame(void *text, const struct pt_frame *frame)
{
    pt_buf_printf(text, "%u %s %s %g-%g %g %d:", frame->run, frame->scope,
                  frame->phase ? frame->phase : "-", (double)frame->start_ns, (double)frame->end_ns,
                  (double)frame->duration_ns, frame->has_gap);
    PT_EACH (row, &frame->rows)
        if (row->cell->present)
            pt_buf_printf(text, " %s=%g/%d", row->name, row->cell->value, row->cell->status);
    pt_buf_byte(text, '\n');
    return NULL;
}

static void play(const char *text, struct pt_sink *replay)
{
    assert_ok(script_play(text, replay));
    pt_sink_destroy(replay);
}

TEST(queries_together_give_what_each_gives_alone)
{
    enum {
        QUERIES = 4
    };
    for (uint64_t round = 1; round <= 200; round++) {
        uint64_t seed = round, from_ns = round % 3 ? 0 : 2 * PT_SECOND;
        struct pt_buf alone[QUERIES] = {0}, together[QUERIES] = {0};
        struct pt_sink *one, *all = NULL;
        for (size_t i = 0; i < QUERIES; i++) {
            const struct pt_query query = {
                .scope = random_next(&seed) % 2 ? PT_SCOPE_CPU : PT_SCOPE_ALL,
                .intervals = random_next(&seed) % 2,
                .window_ns = random_next(&seed) % 3 ? 0 : (2 + random_next(&seed) % 2) * PT_SECOND,
                .from_ns = from_ns,
                .per_run = random_next(&seed) % 2,
                .per_phase = random_next(&seed) % 2};
            assert_ok(pt_replay_create(&query, NULL, (struct pt_frame_sink){print_frame, &alone[i]},
                                       &one));
            play(script, one);
            const struct pt_frame_sink sink = {print_frame, &together[i]};
            assert_ok(i ? pt_replay_add(all, &query, sink, NULL)
                        : pt_replay_create(&query, NULL, sink, &all));
        }
        play(script, all);
        for (size_t i = 0; i < QUERIES; i++) {
            assert_true(alone[i].len > 0);
            assert_string_equal(pt_buf_text(&together[i]), pt_buf_text(&alone[i]));
            pt_buf_deinit(&alone[i]);
            pt_buf_deinit(&together[i]);
        }
    }
}

TEST(a_further_query_can_be_refused_or_stop_early)
{
    struct pt_buf totals = {0}, threads = {0}, first = {0};
    struct pt_sink *replay;
    bool refused[2] = {false, false};
    assert_ok(pt_replay_create(&(struct pt_query){.per_run = true}, NULL,
                               (struct pt_frame_sink){print_frame, &totals}, &replay));
    assert_ok(pt_replay_add(replay, &(struct pt_query){.scope = PT_SCOPE_THREAD},
                            (struct pt_frame_sink){print_frame, &threads}, &refused[0]));
    assert_ok(pt_replay_add(replay, &(struct pt_query){.per_run = true, .last_run = 1},
                            (struct pt_frame_sink){print_frame, &first}, &refused[1]));
    play(script, replay);
    assert_true(refused[0] && !refused[1] && !threads.len);
    const char *second = strchr(pt_buf_text(&totals), '\n') + 1;
    assert_non_null(strstr(second, "2 all - 0-2e+09 2e+09 0: cycles=12/0 instructions=14/0"));
    assert_int_equal(first.len, second - totals.at);
    assert_memory_equal(first.at, totals.at, first.len);
    pt_buf_deinit(&totals);
    pt_buf_deinit(&first);
}

static struct pt_error *print_announcement(void *text, const struct pt_announcement *heard)
{
    static const char *const kinds[] = {"run", "counted", "paused", "lost", "end"};
    pt_buf_printf(text, "%s %u %g-%g%s, ", kinds[heard->kind], heard->run,
                  (double)heard->start_ns / PT_SECOND, (double)heard->end_ns / PT_SECOND,
                  heard->phase ? heard->phase : "");
    return NULL;
}

TEST(announcements_ignore_the_windows)
{
    struct pt_buf frames = {0}, heard = {0};
    struct pt_sink *replay;
    assert_ok(pt_replay_create(&(struct pt_query){.window_ns = 5 * PT_SECOND}, NULL,
                               (struct pt_frame_sink){print_frame, &frames}, &replay));
    assert_ok(pt_replay_listen(replay, (struct pt_listener){print_announcement, &heard}));
    play(script, replay);
    assert_string_equal(pt_buf_text(&heard),
                        "run 1 0-0, counted 1 0-1, counted 1 1-2a, paused 1 2-3a, counted 1 3-4b, "
                        "lost 1 4-6, counted 1 6-7b, end 1 0-7, counted 1 7-8, end 1 0-8, "
                        "run 2 0-0, counted 2 0-2, end 2 0-2, ");
    assert_non_null(strstr(pt_buf_text(&frames), "1 all - 0-4e+09 3e+09 0:"));
    assert_non_null(strstr(pt_buf_text(&frames), "1 all - 4e+09-8e+09 2e+09 1:"));
    pt_buf_deinit(&frames);
    pt_buf_deinit(&heard);
}

/* The scripts give each count its own value, under which this keeps its identity. */
static struct pt_error *keep_ids(void *ids, const struct pt_frame *frame)
{
    PT_EACH (row, &frame->rows) {
        struct pt_row_id *id = (struct pt_row_id *)ids + (size_t)row->cell->value;
        id->row = row->id;
        PT_TRY(pt_frame_scope_id(frame, &id->scope));
    }
    return NULL;
}

TEST(a_row_is_its_scope_its_count_and_its_repeat)
{
    static const char *const scripts[] = {
        "event instructions\nevent instructions\nevent instructions:u\nplace tid=5 thread=a\n"
        "place tid=5 thread=a born=9\ngrid\nsnap 1 1 2 3 4 5 6\n",
        "event branches\nevent inst_retired.any\nplace tid=5 thread=a born=9\ngrid\nsnap 1 7 8\n"};
    struct pt_row_ids shared = {0};
    struct pt_row_id ids[9] = {0};
    const struct pt_query query = {.scope = PT_SCOPE_THREAD, .metrics.none = true, .ids = &shared};
    for (size_t i = 0; i < PT_COUNT(scripts); i++) {
        struct pt_sink *replay;
        assert_ok(pt_replay_create(&query, NULL, (struct pt_frame_sink){keep_ids, ids}, &replay));
        play(scripts[i], replay);
    }
    for (size_t a = 1; a < PT_COUNT(ids); a++)
        for (size_t b = a + 1; b < PT_COUNT(ids); b++)
            assert_int_equal(!memcmp(&ids[a], &ids[b], sizeof *ids), a == 4 && b == 8);
    assert_true(pt_row_ids_is_repeat(&shared, ids[2].row));
    assert_false(pt_row_ids_is_repeat(&shared, ids[3].row));
    pt_row_ids_deinit(&shared);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(queries_together_give_what_each_gives_alone),
        cmocka_unit_test(a_further_query_can_be_refused_or_stop_early),
        cmocka_unit_test(announcements_ignore_the_windows),
        cmocka_unit_test(a_row_is_its_scope_its_count_and_its_repeat),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
