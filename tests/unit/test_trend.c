/* The levels of a history, and its gate: small cases by hand, and error rates by simulation. */
#include "report/history/judge.h"
#include "tests/support/numbers.h"

#include <stdio.h>

#define BETWEEN_JOBS 0.02
#define WITHIN_A_JOB 0.003

enum {
    TRIALS = 1000,
    POINTS = 60,
    RUNS = 5
};

/* A letter for each value: up, down, outlier, or a dot. */
static void find(const double *values, size_t count, double grain, char letters[POINTS + 1])
{
    struct pt_trend_point points[POINTS];
    assert_null(
        pt_trend_find(&(struct pt_trend_series){values, count, grain}, points, &(double){0}));
    for (size_t i = 0; i < count; i++)
        letters[i] = ".udo"[points[i].verdict];
    letters[count] = '\0';
}

static void expect(const char *wanted, double grain, const double *values)
{
    char letters[POINTS + 1];
    find(values, strlen(wanted), grain, letters);
    assert_string_equal(letters, wanted);
}

#define EXPECT(wanted, grain, ...) expect(wanted, grain, (const double[]){__VA_ARGS__})

TEST(short_histories)
{
    EXPECT("....", 0, 100, 101, 150, 151);
    EXPECT("...u.", 0, 100, 101, 99, 150, 151);
    EXPECT("..o..", 0, 100, 101, 150, 99, 100);
    EXPECT("....o", 0, 100, 101, 100, 99, 150);
    EXPECT("o.....", 0, 150, 100, 101, 100, 99, 100);
    EXPECT("........", 0, 100, 103, 98, 101, 97, 102, 100, 99);
    EXPECT("....u...d...", 0, 100, 101, 99, 100, 110, 111, 109, 110, 100, 99, 101, 100);
    EXPECT("....u.d...", 0, 100, 101, 99, 100, 120, 121, 100, 99, 101, 100);
    EXPECT("..o.o.....", 0, 100, 101, 200, 100, 300, 99, 100, 101, 100, 99);
    EXPECT("....ou...", 0, 100, 101, 99, 100, 200, 120, 121, 119, 120);
    EXPECT("....uu...", 0, 100, 101, 99, 100, 150, 200, 201, 199, 200);
}

TEST(values_that_repeat_exactly)
{
    EXPECT("......", 1, 7, 7, 7, 7, 7, 7);
    EXPECT("......", 0, 0, 0, 0, 0, 0, 0);
    EXPECT("....u...", 1, 1e9, 1e9, 1e9, 1e9, 1e9 + 3, 1e9 + 3, 1e9 + 3, 1e9 + 3);
    EXPECT("......u.....", 1, 50, 50, 50, 50, 50, 50, 51, 51, 51, 51, 51, 51);
    EXPECT("...u..u..d..", 1, 100, 100, 100, 110, 110, 110, 900, 900, 900, 890, 890, 890);
    EXPECT("....u...", 1, 0, 0, 0, 0, 40, 40, 40, 40);
    EXPECT("....d...", 0, 2, 2, 2, 2, -2, -2, -2, -2);
    /* These only flicker. */
    EXPECT("............", 1, 5, 5, 6, 5, 5, 5, 6, 6, 5, 5, 5, 5);
    EXPECT("............", 0, 0, 0, 0.004, 0, 0, 0, 0.004, 0.004, 0, 0, 0, 0);
}

static double job(double level, uint64_t *seed)
{
    double speed = level * (1 + BETWEEN_JOBS * random_normal(seed)), sum = 0;
    for (int run = 0; run < RUNS; run++)
        sum += speed * (1 + WITHIN_A_JOB * random_normal(seed));
    return sum / RUNS;
}

/* The percentage of histories with just this step, which `at` equal to `count` leaves out. */
static double simulate_steps(size_t count, size_t lowest, size_t highest)
{
    uint64_t seed = 20;
    int right = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        size_t at = lowest + random_next(&seed) % (highest - lowest + 1);
        double values[POINTS];
        char letters[POINTS + 1];
        for (size_t i = 0; i < count; i++)
            values[i] = job(i < at ? 100 : 110, &seed);
        find(values, count, 0, letters);
        right += strcspn(letters, "ud") == at &&
                 (at == count || (letters[at] == 'u' && !strpbrk(letters + at + 1, "ud")));
    }
    printf("%zu points, step at %zu to %zu: %.1f%% right\n", count, lowest, highest,
           100.0 * right / TRIALS);
    return 100.0 * right / TRIALS;
}

TEST(a_step_is_placed_and_noise_is_none)
{
    assert_true(simulate_steps(POINTS, 5, POINTS - 5) >= 85);
    assert_true(simulate_steps(POINTS, POINTS, POINTS) >= 98);
    assert_true(simulate_steps(12, 4, 8) >= 70);
    assert_true(simulate_steps(12, 12, 12) >= 98);
}

static const double limits_pct[] = {0, 2, 5};

/* Percentages of jobs, by limit and outcome. */
struct outcomes {
    double of[PT_COUNT(limits_pct)][DIFF_TRIPPED + 1];
};

/* A `troubled` history has a step and three outliers. */
static struct outcomes simulate_gate(size_t count, bool troubled, double newest)
{
    uint64_t seed = 21;
    struct outcomes outcomes = {0};
    for (int trial = 0; trial < TRIALS; trial++) {
        double values[POINTS];
        for (size_t i = 0; i + 1 < count; i++)
            values[i] = job(!troubled ? 100 : i % 20 == 18 ? 160 : i < 30 ? 70 : 100, &seed);
        struct pt_trend_step step;
        assert_null(pt_trend_compare(&(struct pt_trend_series){values, count - 1},
                                     job(newest, &seed), &step));
        for (size_t i = 0; i < PT_COUNT(limits_pct); i++) {
            const struct diff_limit limit = {.direction = 1, .pct = limits_pct[i]};
            outcomes.of[i][step.known ? history_outcome(&limit, &step, false) : DIFF_UNJUDGED] +=
                100.0 / TRIALS;
        }
    }
    for (size_t i = 0; i < PT_COUNT(limits_pct); i++)
        printf("%zu points%s, %+.0f%% against +%.0f%%: %.1f%% failed, %.1f%% passed\n", count,
               troubled ? ", troubled" : "", newest - 100, limits_pct[i],
               outcomes.of[i][DIFF_TRIPPED], outcomes.of[i][DIFF_PASSED]);
    return outcomes;
}

TEST(the_gate_passes_unchanged_jobs)
{
    const struct outcomes all[] = {simulate_gate(POINTS, false, 100),
                                   simulate_gate(POINTS, true, 100), simulate_gate(10, false, 100)};
    for (size_t k = 0; k < PT_COUNT(all); k++)
        for (size_t i = 0; i < PT_COUNT(limits_pct); i++)
            assert_true(all[k].of[i][DIFF_PASSED] >= 95);
}

TEST(the_gate_catches_a_regression)
{
    for (int troubled = 0; troubled < 2; troubled++) {
        const struct outcomes outcomes = simulate_gate(POINTS, troubled, 110);
        assert_true(outcomes.of[2][DIFF_TRIPPED] >= 60);
        assert_true(outcomes.of[2][DIFF_PASSED] <= 5);
    }
}

TEST(the_interval_is_students_prediction)
{
    /* Their mean is -10 and their variance 2.5. Tables give t = 2.3329 for 4% and 4 degrees. */
    const double values[] = {-9, -12, -10, -8, -11};
    struct pt_trend_step step;
    assert_null(pt_trend_compare(&(struct pt_trend_series){values, 5}, -5, &step));
    assert_near(step.pct, 50, 1e-9);
    assert_near(step.low_pct, 50 - 10 * 2.3329 * sqrt(2.5 * 1.2), 1e-3);
    assert_null(pt_trend_compare(&(struct pt_trend_series){values, 4}, -5, &step));
    assert_false(step.known);
    const double huge[] = {-9e200, -12e200, -10e200, -8e200, -11e200};
    assert_null(pt_trend_compare(&(struct pt_trend_series){huge, 5}, 1e210, &step));
    assert_false(step.known);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(short_histories),
        cmocka_unit_test(values_that_repeat_exactly),
        cmocka_unit_test(a_step_is_placed_and_noise_is_none),
        cmocka_unit_test(the_gate_passes_unchanged_jobs),
        cmocka_unit_test(the_gate_catches_a_regression),
        cmocka_unit_test(the_interval_is_students_prediction),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
