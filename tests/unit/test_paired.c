/* Paired comparisons and the stopping rule: arithmetic, and error rates by seeded simulation. */
#include "lib/stats/median.h"
#include "lib/stats/paired.h"
#include "lib/stats/warm_up.h"
#include "tests/support/numbers.h"

#define LIMIT_PCT 5

enum {
    TRIALS = 1000,
    FEWEST_ROUNDS = 10,
    MOST_ROUNDS = 500
};

static struct pt_change compare(const double *from, const double *to, size_t count,
                                enum pt_stopping stopping)
{
    struct pt_pairs pairs = {0};
    for (size_t i = 0; i < count; i++)
        pt_pairs_add(&pairs, from[i], to[i]);
    return pt_pairs_compare(&pairs, stopping);
}

static void assert_change(struct pt_change got, struct pt_change wanted)
{
    assert_near(got.pct, wanted.pct, 1e-6);
    assert_near(got.low_pct, wanted.low_pct, 1e-6);
    assert_near(got.high_pct, wanted.high_pct, 1e-6);
    assert_near(got.p, wanted.p, 1e-6);
}

/* The p-values are numerical integrals of the densities, and the ends are where they are 0.05. */
TEST(agrees_with_the_definitions)
{
    const double from[] = {100, 120, 90, 140, 110, 95, 130, 105};
    const double to[] = {108, 127, 99, 149, 116, 104, 141, 111};
    assert_change(compare(from, to, 8, PT_STOPPING_FIXED),
                  (struct pt_change){6500.0 / 890, 5.968905139, 8.805890471, 3.167000594e-6});
    assert_change(compare(from, to, 8, PT_STOPPING_SEQUENTIAL),
                  (struct pt_change){6500.0 / 890, 4.973751689, 10.19823124, 0.001322860133});
    const double below[] = {-100, -120, -90, -140, -110, -95, -130, -105};
    const double lower[] = {-108, -127, -99, -149, -116, -104, -141, -111};
    assert_change(compare(below, lower, 8, PT_STOPPING_FIXED),
                  (struct pt_change){-6500.0 / 890, -8.805890471, -5.968905139, 3.167000594e-6});
}

TEST(constants_and_zeros)
{
    const double zeros[] = {0, 0, 0}, fours[] = {4, 4, 4}, fives[] = {5, 5, 5};
    const enum pt_stopping fixed = PT_STOPPING_FIXED;
    assert_change(compare(fours, fives, 3, fixed), (struct pt_change){25, 25, 25, 0});
    assert_change(compare(fours, fours, 3, fixed), (struct pt_change){0, 0, 0, 1});
    assert_change(compare(zeros, zeros, 3, fixed), (struct pt_change){0, 0, 0, 1});
    assert_change(compare(fours, zeros, 3, fixed), (struct pt_change){-100, -100, -100, 0});
    assert_change(compare(zeros, fours, 3, fixed),
                  (struct pt_change){INFINITY, INFINITY, INFINITY, 0});
    /* Three equal results can be chance, to someone who has been waiting for them. */
    assert_change(compare(fours, fives, 3, PT_STOPPING_SEQUENTIAL),
                  (struct pt_change){25, -INFINITY, INFINITY, 0.25});
    struct pt_change change = compare((double[]){0, 1, 0}, (double[]){900, 910, 890}, 3, fixed);
    assert_true(change.low_pct > 1000 && change.high_pct == INFINITY);
    assert_near(compare(fours, (double[]){1e200, -1e200, 1e200}, 3, fixed).p, 1, 0);
    change = compare(fours, fives, 1, fixed);
    assert_true(change.pct == 25 && isnan(change.p) && isnan(change.low_pct));
}

enum tails {
    NORMAL,
    STUDENT, /* t with 3 degrees of freedom */
    STALLS   /* and one run in 20 takes 2 to 10 times as long */
};

struct world {
    double change_pct;
    enum tails tails;
    enum pt_stopping stopping;
};

/* 5% noise, on a speed that drifts 15% up and down over 100 runs. */
static double time_of(const struct world *world, double position, uint64_t *seed)
{
    double noise = random_normal(seed), squares = 0;
    for (int i = 0; world->tails == STUDENT && i < 3; i++)
        squares += pow(random_normal(seed), 2);
    double time = exp(0.05 * (world->tails == STUDENT ? noise / sqrt(squares / 3) : noise));
    if (world->tails == STALLS && random_next(seed) % 20 == 0)
        time *= (double)(2 + random_next(seed) % 9);
    return time * (1 + 0.15 * sin(2 * M_PI * position / 100));
}

static void add_round(const struct world *world, struct pt_pairs *pairs, double start,
                      uint64_t *seed)
{
    double first = start + 2 * pairs->from.count, swap = (double)(random_next(seed) & 1);
    double from = time_of(world, first + swap, seed), to = time_of(world, first + 1 - swap, seed);
    pt_pairs_add(pairs, from, to * (1 + world->change_pct / 100));
}

struct outcome {
    double failed, passed, median_rounds;
};

/* It looks after every round, and stops once the limit is outside the interval. */
static struct outcome simulate(struct world world, int trials, uint64_t seed)
{
    struct outcome outcome = {0};
    double rounds[TRIALS];
    for (int trial = 0; trial < trials; trial++) {
        struct pt_pairs pairs = {0};
        double start = (double)(random_next(&seed) % 100);
        bool failed = false, passed = false;
        while (!failed && !passed && pairs.from.count < MOST_ROUNDS) {
            add_round(&world, &pairs, start, &seed);
            if (pairs.from.count < FEWEST_ROUNDS)
                continue;
            struct pt_change change = pt_pairs_compare(&pairs, world.stopping);
            failed = change.low_pct > LIMIT_PCT;
            passed = change.high_pct <= LIMIT_PCT;
        }
        outcome.failed += (double)failed / trials;
        outcome.passed += (double)passed / trials;
        rounds[trial] = pairs.from.count;
    }
    outcome.median_rounds = pt_median(rounds, (size_t)trials);
    print_message("%+.0f%%, tails %d: failed %.3f, passed %.3f, median %.0f rounds\n",
                  world.change_pct, world.tails, outcome.failed, outcome.passed,
                  outcome.median_rounds);
    return outcome;
}

TEST(clear_cases_are_decided_soon)
{
    for (enum tails tails = NORMAL; tails <= STUDENT; tails++) {
        struct outcome worse =
            simulate((struct world){10, tails, PT_STOPPING_SEQUENTIAL}, TRIALS, 1);
        struct outcome same = simulate((struct world){0, tails, PT_STOPPING_SEQUENTIAL}, TRIALS, 2);
        assert_true(worse.failed >= 0.9 && same.passed >= 0.9);
        assert_true(fmax(worse.median_rounds, same.median_rounds) <= 50);
    }
}

TEST(a_change_at_the_limit_is_rarely_decided)
{
    for (enum tails tails = NORMAL; tails <= STALLS; tails++) {
        const struct world world = {LIMIT_PCT, tails, PT_STOPPING_SEQUENTIAL};
        struct outcome outcome = simulate(world, TRIALS, 3);
        assert_true(outcome.failed + outcome.passed <= PT_ALPHA);
    }
}

TEST(students_test_would_not_survive_the_looks)
{
    assert_true(simulate((struct world){LIMIT_PCT, NORMAL, PT_STOPPING_FIXED}, 100, 4).failed >
                0.1);
}

/* Rounds that repeat the first 20 have the same change and noise, so the forecast must hold. */
TEST(the_rounds_that_are_needed)
{
    for (enum pt_stopping stopping = 0; stopping <= PT_STOPPING_SEQUENTIAL; stopping++) {
        struct pt_pairs pairs = {0};
        double needed = 0;
        struct pt_change change;
        do {
            pt_pairs_add(&pairs, 100, 116);
            pt_pairs_add(&pairs, 100, 96);
            change = pt_pairs_compare(&pairs, stopping);
            if (pairs.from.count == 20)
                needed = pt_pairs_needed(change, 20, stopping, LIMIT_PCT);
        } while (!(change.low_pct > LIMIT_PCT));
        assert_near(needed, pairs.from.count, 0.07);
        assert_near(pt_pairs_needed(change, 20, stopping, LIMIT_PCT), 20, 0);
        assert_near(pt_pairs_needed(change, 20, stopping, change.pct), INFINITY, 0);
    }
}

TEST(a_slow_start_is_noticed)
{
    struct pt_warm_up found = pt_warm_up((double[]){50, 30, 10, 11, 40, 9, 10, 10, 11, 10}, 10);
    assert_int_equal(found.count, 2);
    assert_near(found.factor, 4, 1e-12);
    assert_int_equal(pt_warm_up((double[]){10, 50, 10, 11, 10, 9}, 6).count, 0);
    assert_int_equal(pt_warm_up((double[]){50, 10, 10}, 3).count, 0);
    uint64_t seed = 5, alarms = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        double times[20];
        for (size_t i = 0; i < PT_COUNT(times); i++)
            times[i] = time_of(&(struct world){0}, (double)(trial + i), &seed);
        alarms += pt_warm_up(times, PT_COUNT(times)).count > 0;
    }
    assert_true(alarms <= TRIALS / 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(agrees_with_the_definitions),
        cmocka_unit_test(constants_and_zeros),
        cmocka_unit_test(clear_cases_are_decided_soon),
        cmocka_unit_test(a_change_at_the_limit_is_rarely_decided),
        cmocka_unit_test(students_test_would_not_survive_the_looks),
        cmocka_unit_test(the_rounds_that_are_needed),
        cmocka_unit_test(a_slow_start_is_noticed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
