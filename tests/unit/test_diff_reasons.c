/* Why a value is partial reaches a comparison's note, its warning and its gate. */
#include "report/diff/gate.h"
#include "report/diff/judge.h"
#include "tests/support/check.h"
#include "tests/support/script.h"

#include <string.h>

/* Consumes the matching, whose new side is partial. */
static void assert_unjudged(struct diff_matching *matching, const char *limit, const char *reason)
{
    struct diff_result result = {0};
    diff_limits limits = {0};
    assert_ok(diff_set_limit(&limits, limit));
    assert_ok(diff_judge(matching, false, &result));
    diff_matching_deinit(matching);
    assert_ok(diff_check_limits(&limits, &result));
    assert_int_equal(result.gates.at[0].outcome, DIFF_UNJUDGED);
    assert_non_null(strstr(result.gates.at[0].reason, reason));
    assert_int_equal(result.warnings.len, 1);
    assert_non_null(strstr(result.warnings.at[0], reason));
    PT_EACH (row, &result.rows)
        assert_true(!row->gated || strstr(row->note, reason));
    pt_vec_deinit(&limits);
    diff_result_deinit(&result);
}

TEST(a_cells_reason)
{
    for (enum diff_kind kind = DIFF_EVENT; kind <= DIFF_RESOURCE; kind++) {
        struct pt_row_ids ids = {0};
        struct diff_matching matching = {.ids = &ids};
        const struct diff_row like = {
            .phase = "", .scope = "all", .name = "x", .unit = "", .kind = kind};
        struct diff_entry *entry;
        assert_ok(diff_matching_find(&matching, &like, &entry));
        char reason[] = "the counter was lost";
        struct pt_cell cells[] = {PT_CELL(PT_MEASURED), PT_CELL(PT_PARTIAL)};
        cells[DIFF_NEW].reason = reason;
        for (int side = 0; side < DIFF_SIDES; side++)
            assert_ok(diff_tally_add(&entry->sides[side], &cells[side], 1,
                                     &(struct diff_origin){.run = 1}));
        /* A frame only lends its strings. */
        memset(reason, 0, sizeof reason);
        assert_unjudged(&matching, "x=+5%", "new lacks some counts (the counter was lost)");
        pt_row_ids_deinit(&ids);
    }
}

struct player {
    struct pt_sink sink, *replay;
    bool leaves_a_daemon;
};

static struct pt_error *play(struct pt_sink *sink, const struct pt_record *record)
{
    const struct player *player = (struct player *)sink;
    const struct pt_incident incident = {.kind = PT_INCIDENT_STILL_RUNNING, .end_ns = 1000000000};
    if (player->leaves_a_daemon && record->kind == PT_RECORD_BEGIN)
        PT_TRY(pt_schema_add_incident((struct pt_schema *)record->schema, incident));
    return player->replay->put(player->replay, record);
}

TEST(a_process_that_outlives_the_command_is_missing_from_its_usage)
{
    static const char *const limits[] = {"cpu_time=+5%", "user_time=+5%", "system_time=+5%",
                                         "max_rss=+5%"};
    for (size_t i = 0; i < PT_COUNT(limits); i++) {
        struct diff_names names = {0};
        struct pt_row_ids ids = {0};
        struct diff_matching matching = {&names, &ids};
        for (int side = 0; side < DIFF_SIDES; side++) {
            struct diff_collector collector = {&matching, side, .resources = true};
            const struct pt_query query = diff_collector_query(&collector);
            struct player player = {{.put = play}, .leaves_a_daemon = side == DIFF_NEW};
            assert_ok(pt_replay_create(&query, NULL,
                                       (struct pt_frame_sink){diff_collect_frame, &collector},
                                       &player.replay));
            assert_ok(script_play("fact user_time_ns 5\nfact system_time_ns 5\nfact max_rss_kib 5\n"
                                  "event work\nplace\ngrid\nsnap 1 10\n",
                                  &player.sink));
            pt_sink_destroy(player.replay);
        }
        assert_unjudged(&matching, limits[i], "still running");
        diff_names_deinit(&names);
        pt_row_ids_deinit(&ids);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cells_reason),
        cmocka_unit_test(a_process_that_outlives_the_command_is_missing_from_its_usage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
