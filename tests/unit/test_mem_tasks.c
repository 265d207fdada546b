/* Address spaces, against a model with an entry for each byte. */
#include "lib/mem/tasks.h"
#include "tests/support/check.h"

enum {
    BYTES = 96
};

TEST(the_latest_mapping_of_each_byte_counts)
{
    for (uint64_t round = 0; round < 100; round++) {
        uint64_t seed = round, offsets[BYTES] = {0};
        uint32_t files[BYTES] = {0};
        struct pt_mem_tasks tasks = {0};
        for (uint32_t file = 1; file < 40; file++) {
            uint64_t start = random_next(&seed) % BYTES,
                     size = 1 + random_next(&seed) % (1 + round % 30);
            struct pt_activity map = {
                .kind = PT_ACTIVITY_MAP,
                .pid = 7,
                .tid = 7,
                .region = {start, PT_MIN(start + size, BYTES), 1000 * file, .file = file}};
            for (uint64_t at = start; at < map.region.end; at++) {
                files[at] = file;
                offsets[at] = map.region.offset + at - start;
            }
            struct pt_mem_task task;
            assert_ok(pt_mem_tasks_follow(&tasks, &map, &task));
            assert_int_equal(tasks.regions, task.space->regions.len);
            for (uint64_t at = 0; at < BYTES; at++) {
                const struct pt_region *found = pt_regions_find(&task.space->regions, at);
                assert_int_equal(found ? found->file : 0, files[at]);
                assert_int_equal(found ? found->offset + at - found->start : 0, offsets[at]);
            }
        }
        pt_mem_tasks_deinit(&tasks);
    }
}

TEST(mappings_go_with_the_last_thread)
{
    static const struct {
        struct pt_activity activity;
        size_t regions;
    } steps[] = {
        {{.kind = PT_ACTIVITY_MAP, .pid = 7, .tid = 7, .region = {.start = 1, .end = 2}}, 1},
        {{.kind = PT_ACTIVITY_FORK, .pid = 7, .tid = 8, .parent = {7, 7, true}}, 1},
        {{.kind = PT_ACTIVITY_FORK, .pid = 9, .tid = 9, .parent = {7, 8, true}}, 2},
        {{.kind = PT_ACTIVITY_EXIT, .pid = 7, .tid = 7}, 2},
        {{.kind = PT_ACTIVITY_EXIT, .pid = 7, .tid = 7}, 2},
        {{.kind = PT_ACTIVITY_EXIT, .pid = 7, .tid = 8}, 1},
        {{.kind = PT_ACTIVITY_EXEC, .pid = 9, .tid = 9}, 0},
    };
    struct pt_mem_tasks tasks = {0};
    for (size_t i = 0; i < PT_COUNT(steps); i++) {
        assert_ok(pt_mem_tasks_follow(&tasks, &steps[i].activity, &(struct pt_mem_task){0}));
        assert_int_equal(tasks.regions, steps[i].regions);
    }
    pt_mem_tasks_deinit(&tasks);
}

TEST(endless_mappings_push_out_the_old_but_not_the_first)
{
    struct pt_regions regions = {0};
    uint64_t top = 1ULL << 40, count = 3 * PT_MOST_SPACE_REGIONS;
    for (uint64_t i = 0; i < count; i++)
        assert_ok(pt_regions_add(&regions,
                                 (struct pt_region){.start = top - 2 * i, .end = top - 2 * i + 1}));
    assert_true(regions.len <= PT_MOST_SPACE_REGIONS);
    assert_non_null(pt_regions_find(&regions, top));
    assert_null(pt_regions_find(&regions, top - count));
    for (uint64_t i = count - PT_MOST_SPACE_REGIONS / 4; i < count; i++)
        assert_non_null(pt_regions_find(&regions, top - 2 * i));
    pt_regions_deinit(&regions);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_latest_mapping_of_each_byte_counts),
        cmocka_unit_test(endless_mappings_push_out_the_old_but_not_the_first),
        cmocka_unit_test(mappings_go_with_the_last_thread),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
