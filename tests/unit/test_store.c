/* The store of series against a plain array of every interval. */
#include "lib/base/parse.h"
#include "lib/series/store.h"
#include "tests/support/check.h"

#include <math.h>

enum {
    EVENTS = 3, /* the last is a level */
    MOST_INTERVALS = 400
};

struct interval {
    struct pt_span span;
    struct pt_cell cells[EVENTS];
    uint64_t batch; /* the recorded intervals that it stands for */
};

static struct interval random_interval(uint64_t *seed, uint64_t after_ns)
{
    static const enum pt_status statuses[] = {PT_MEASURED, PT_MEASURED, PT_MEASURED,
                                              PT_SCALED,   PT_PARTIAL,  PT_NOT_COUNTED};
    /* Whole seconds keep every sum exact. Now and then there is a gap. */
    struct interval interval = {{after_ns + (random_next(seed) % 20 ? 0 : 7 * PT_SECOND)}};
    interval.span.end_ns = interval.span.start_ns + (1 + random_next(seed) % 4) * PT_SECOND;
    for (size_t i = 0; i < EVENTS; i++) {
        bool odd = random_next(seed) % 8 == 0;
        interval.cells[i] = PT_CELL(statuses[odd ? random_next(seed) % PT_COUNT(statuses) : 0]);
        interval.cells[i].present = random_next(seed) % 10;
        interval.cells[i].value = (double)(random_next(seed) % 1000);
    }
    return interval;
}

static void add(struct pt_store *store, struct pt_row_ids *ids, const struct interval *interval)
{
    static const struct pt_event events[EVENTS] = {[EVENTS - 1].flags = PT_EVENT_GAUGE};
    struct pt_frame_row rows[EVENTS];
    for (uint32_t i = 0; i < EVENTS; i++)
        rows[i] = (struct pt_frame_row){"", "", &interval->cells[i], &events[i], .id = i};
    const struct pt_span *span = &interval->span;
    const struct pt_frame frame = {.scope = "all",
                                   .place = PT_PLACE_ANYWHERE,
                                   .has_time = true,
                                   .start_ns = span->start_ns,
                                   .end_ns = span->end_ns,
                                   .duration_ns = span->end_ns - span->start_ns,
                                   .intervals = interval->batch,
                                   .rows = {rows, EVENTS},
                                   .ids = ids};
    assert_ok(pt_store_add_frame(store, &frame, (struct pt_span){frame.start_ns, frame.end_ns}));
}

static struct pt_point add_up(const struct interval *intervals, size_t count, size_t event,
                              struct pt_span window)
{
    struct pt_point point = {INFINITY, -INFINITY};
    for (const struct interval *interval = intervals; count--; interval++) {
        const struct pt_cell *cell = &interval->cells[event];
        struct pt_span span = interval->span;
        if (span.start_ns < window.start_ns || span.end_ns > window.end_ns || !cell->present)
            continue;
        point.flags |= cell->status == PT_SCALED ? PT_POINT_SCALED : 0;
        point.flags |= cell->status >= PT_PARTIAL ? PT_POINT_MISSING : 0;
        if (cell->status == PT_NOT_COUNTED)
            continue;
        double seconds = (double)(span.end_ns - span.start_ns) / PT_SECOND;
        bool level = event == EVENTS - 1;
        point.low = fmin(point.low, level ? cell->value : cell->value / seconds);
        point.high = fmax(point.high, level ? cell->value : cell->value / seconds);
        point.sum += level ? cell->value * seconds : cell->value;
        point.seconds += seconds;
    }
    return point;
}

static void check_windows(const struct pt_store *store, const struct interval *intervals,
                          size_t count, uint64_t *seed)
{
    for (uint32_t trial = 0; trial < 10 * EVENTS; trial++) {
        size_t a = random_next(seed) % store->slots.len, b = random_next(seed) % store->slots.len;
        struct pt_span window = {store->slots.at[PT_MIN(a, b)].start_ns,
                                 store->slots.at[PT_MAX(a, b)].end_ns};
        if (trial < EVENTS)
            window = (struct pt_span){0, UINT64_MAX};
        const struct pt_store_row *row =
            pt_store_find(store, (struct pt_row_id){0, trial % EVENTS});
        struct pt_point got = row ? pt_store_window(store, row, window) : (struct pt_point){0};
        struct pt_point wanted = add_up(intervals, count, trial % EVENTS, window);
        assert_true(got.sum == wanted.sum && got.seconds == wanted.seconds);
        assert_int_equal(got.flags, wanted.flags);
        if (wanted.seconds > 0)
            assert_true(got.low == wanted.low && got.high == wanted.high);
        else
            assert_true(isnan(pt_point_mean(got)));
    }
}

TEST(windows_agree_with_every_interval)
{
    for (uint64_t round = 1; round <= 200; round++) {
        uint64_t seed = round;
        struct interval intervals[MOST_INTERVALS];
        struct pt_row_ids ids = {0};
        struct pt_store store = {.most_slots = 4 + 2 * (random_next(&seed) % 30),
                                 .by_count = round % 2};
        size_t count = 1 + random_next(&seed) % MOST_INTERVALS;
        for (size_t i = 0; i < count; i++) {
            intervals[i] = random_interval(&seed, i ? intervals[i - 1].span.end_ns : 0);
            add(&store, &ids, &intervals[i]);
            assert_true(store.slots.len <= store.most_slots);
            assert_true(i >= store.most_slots || store.slots.len == i + 1);
        }
        check_windows(&store, intervals, count, &seed);
        if (!store.by_count) {
            pt_store_thin(&store, 2);
            assert_true(store.slots.len <= PT_MAX(store.most_slots / 2, 4));
            check_windows(&store, intervals, count, &seed);
        }
        pt_store_deinit(&store);
        pt_row_ids_deinit(&ids);
    }
}

TEST(slots_by_count_have_equal_numbers_of_intervals)
{
    struct pt_store store = {.most_slots = 4, .by_count = true};
    for (uint64_t i = 0; i < 10; i++)
        assert_ok(pt_store_add_point(&store, (struct pt_span){i, i + 1},
                                     (struct pt_point){.sum = (double)i, .seconds = 1}));
    const double sums[] = {0 + 1 + 2 + 3, 4 + 5 + 6 + 7, 8 + 9};
    assert_int_equal(store.slots.len, PT_COUNT(sums));
    for (size_t i = 0; i < PT_COUNT(sums); i++)
        assert_true(pt_store_point(store.rows.at, i).sum == sums[i]);
    pt_store_deinit(&store);
}

TEST(batches_go_to_the_slot_of_their_middle)
{
    for (uint64_t round = 1; round <= 200; round++) {
        uint64_t seed = round, total = 0, per_slot = 1;
        struct interval batches[MOST_INTERVALS];
        struct pt_row_ids ids = {0};
        struct pt_store store = {.most_slots = 4 + 2 * (random_next(&seed) % 30),
                                 .by_count = true,
                                 .takes_batches = true};
        size_t count = 1 + random_next(&seed) % MOST_INTERVALS;
        for (size_t i = 0; i < count; i++) {
            batches[i] = random_interval(&seed, i ? batches[i - 1].span.end_ns : 0);
            batches[i].batch = random_next(&seed) % 3 ? 1 + random_next(&seed) % (5 * round) : 1;
            add(&store, &ids, &batches[i]);
            while (batches[i].batch > per_slot ||
                   (total + batches[i].batch / 2) / per_slot >= store.most_slots)
                per_slot *= 2;
            total += batches[i].batch;
        }
        assert_int_equal(store.intervals, total);
        uint64_t before = 0, slot = 0;
        for (const struct interval *batch = batches; batch < batches + count; batch++) {
            slot = (before + batch->batch / 2) / per_slot;
            before += batch->batch;
            assert_true(slot < store.slots.len);
            assert_true(batch->span.start_ns >= store.slots.at[slot].start_ns &&
                        batch->span.end_ns <= store.slots.at[slot].end_ns);
        }
        assert_int_equal(store.slots.len, slot + 1);
        check_windows(&store, batches, count, &seed);
        pt_store_deinit(&store);
        pt_row_ids_deinit(&ids);
    }
}

TEST(rows_beyond_the_limit_are_turned_away)
{
    struct pt_row_ids ids = {0};
    struct pt_store store = {.most_slots = 4, .most_rows = 2};
    add(&store, &ids,
        &(struct interval){{0, 1},
                           {PT_CELL(PT_MEASURED), PT_CELL(PT_MEASURED), PT_CELL(PT_MEASURED)}});
    assert_true(store.full);
    assert_non_null(pt_store_find(&store, (struct pt_row_id){0, 1}));
    assert_null(pt_store_find(&store, (struct pt_row_id){0, 2}));
    pt_store_deinit(&store);
    pt_row_ids_deinit(&ids);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(windows_agree_with_every_interval),
        cmocka_unit_test(slots_by_count_have_equal_numbers_of_intervals),
        cmocka_unit_test(batches_go_to_the_slot_of_their_middle),
        cmocka_unit_test(rows_beyond_the_limit_are_turned_away),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
