/* The arithmetic against SciPy 1.10, and the promises about error rates by seeded simulation. */
#include "report/diff/judge.h"
#include "tests/support/numbers.h"

enum {
    EVENTS = 10,
    RUNS = 10,
    TRIALS = 1000
};

/* The values end with NAN. */
static struct pt_estimate estimate_of(const double *values)
{
    struct pt_stats stats = {0};
    while (!isnan(*values))
        pt_stats_add(&stats, *values++);
    double stddev = pt_stats_stddev(&stats);
    return (struct pt_estimate){stats.mean, stddev * stddev / stats.count, stats.count - 1};
}

/* p is ttest_ind(base, new, equal_var=False); an end is brentq's r where p is 0.05 for r*base. */
TEST(agrees_with_scipy)
{
    static const struct {
        double base[8], new[8], p, low, high;
    } cases[] = {
        {{100, 102, 98, 101, 99, NAN},
         {105, 108, 103, 107, 110, 104, 106, NAN},
         0.0003372745260043549,
         3.538665506487315,
         8.800075685321085},
        {{10, 10.5, NAN},
         {30, 20, 25, NAN},
         0.03538590322944102,
         24.626787088383793,
         254.09132865626526},
        {{1e9 + 1, 1e9 + 3, 1e9 + 8, NAN},
         {1e9 + 20, 1e9 + 25, 1e9 + 21, 1e9 + 40, NAN},
         0.010852236130129504,
         8.527147654646683e-07,
         3.647285184982252e-06},
        {{5, 5, 5, NAN}, {6, 7, 8, NAN}, 0.07417990022744853, -9.68275423500662, 89.68275423500664},
        {{-10, -11, -12, -9, NAN},
         {-5, -6, -4.5, NAN},
         0.0011503154190644022,
         35.64344723207523,
         65.7280467696784},
        {{0, 0, 1, 0, NAN},
         {1000, 1010, 990, NAN},
         3.230203719539325e-05,
         95564.525751723,
         INFINITY},
    };
    for (size_t i = 0; i < PT_COUNT(cases); i++) {
        struct pt_change change = pt_compare(estimate_of(cases[i].base), estimate_of(cases[i].new));
        assert_near(change.p, cases[i].p, 1e-6);
        assert_near(change.low_pct, cases[i].low, 1e-6);
        assert_near(change.high_pct, cases[i].high, 1e-6);
    }
}

TEST(an_unknown_spread_and_no_change)
{
    const struct pt_estimate first = estimate_of((double[]){100, 102, 98, 101, 99, NAN});
    struct pt_change change = pt_compare(first, (struct pt_estimate){80, NAN, 0});
    assert_near(change.pct, -20, 1e-12);
    assert_true(isnan(change.p) && isnan(change.low_pct) && isnan(change.high_pct));
    change = pt_compare(first, first);
    assert_near(change.p, 1, 0);
    assert_true(change.low_pct < 0 && change.high_pct > 0);
}

TEST(holm_by_hand)
{
    double p[] = {0.04, 0.01, 0.03, 0.9}, *pointers[] = {p, p + 1, p + 2, p + 3};
    const double wanted[] = {0.09, 0.04, 0.09, 0.9};
    pt_holm(pointers, PT_COUNT(p));
    for (size_t i = 0; i < PT_COUNT(p); i++)
        assert_near(p[i], wanted[i], 1e-12);
}

struct world {
    bool log_normal;
    double noise[DIFF_SIDES];
    uint32_t runs[DIFF_SIDES];
    double shift; /* of the first event */
};

struct rates {
    double alarms, found, covered;
};

static void fill(struct diff_matching *matching, const struct world *world, uint64_t *seed)
{
    for (uint32_t event = 0; event < EVENTS; event++) {
        const struct diff_row like = {
            .phase = "", .scope = "", .name = (char[]){(char)('a' + event), 0}, .unit = ""};
        struct diff_entry *entry;
        assert_ok(diff_matching_find(matching, &like, &entry));
        for (int side = 0; side < DIFF_SIDES; side++) {
            for (uint32_t run = 1; run <= world->runs[side]; run++) {
                struct pt_cell cell = PT_CELL(PT_MEASURED);
                double noise = world->noise[side] * random_normal(seed);
                cell.value = (world->log_normal ? exp(noise) : 1 + noise) *
                             (side == DIFF_NEW && !event ? 1 + world->shift : 1);
                assert_ok(diff_tally_add(&entry->sides[side], &cell, 1e6,
                                         &(struct diff_origin){.run = run}));
            }
        }
    }
}

static struct rates simulate(struct world world, uint64_t seed)
{
    struct rates rates = {0};
    for (int trial = 0; trial < TRIALS; trial++) {
        struct pt_row_ids ids = {0};
        struct diff_matching matching = {.ids = &ids};
        struct diff_result result = {0};
        fill(&matching, &world, &seed);
        assert_ok(diff_judge(&matching, false, &result));
        bool alarm = false;
        PT_EACH (row, &result.rows) {
            double truth = row->order ? 0 : 100 * world.shift;
            alarm |= truth == 0 && row->verdict != DIFF_WITHIN_NOISE;
            rates.found += !row->order && row->verdict == DIFF_UP;
            rates.covered += row->ci_low_pct <= truth && truth <= row->ci_high_pct;
        }
        rates.alarms += alarm;
        diff_result_deinit(&result);
        diff_matching_deinit(&matching);
        pt_row_ids_deinit(&ids);
    }
    rates = (struct rates){rates.alarms / TRIALS, rates.found / TRIALS,
                           rates.covered / TRIALS / EVENTS};
    print_message("alarms %.3f, found %.3f, covered %.4f\n", rates.alarms, rates.found,
                  rates.covered);
    /* Both allow three standard errors; Welch's test is a little cautious with skewed runs. */
    assert_true(rates.alarms <= 0.05 + 3 * sqrt(0.05 * 0.95 / TRIALS));
    assert_true(rates.covered > 0.943 && rates.covered < 0.962);
    return rates;
}

TEST(equal_sides_rarely_differ)
{
    simulate((struct world){false, {0.02, 0.02}, {RUNS, RUNS}, 0}, 1);
    simulate((struct world){true, {0.3, 0.3}, {RUNS, RUNS}, 0}, 2);
}

TEST(a_shift_is_found)
{
    assert_true(simulate((struct world){false, {0.02, 0.02}, {RUNS, RUNS}, 0.05}, 3).found >= 0.9);
}

TEST(sides_may_differ_in_noise_and_size)
{
    simulate((struct world){false, {0.1, 0.01}, {6, 20}, 2}, 4);
}

static double band_coverage(double correlation, int intervals, uint64_t seed)
{
    int covered = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        struct pt_estimate sides[DIFF_SIDES];
        for (int side = 0; side < DIFF_SIDES; side++) {
            struct diff_tally tally = {0};
            double noise = random_normal(&seed);
            for (int i = 0; i < intervals * (side + 1); i++) {
                noise = correlation * noise +
                        sqrt(1 - correlation * correlation) * random_normal(&seed);
                assert_ok(diff_tally_add_interval(
                    &tally, &(struct pt_frame){.duration_ns = 100000000}, 100 + 5 * noise));
            }
            diff_tally_end_intervals(&tally);
            sides[side] = tally.within_run;
        }
        covered += pt_compare(sides[DIFF_BASE], sides[DIFF_NEW]).p >= PT_ALPHA;
    }
    print_message("correlation %.1f: covered %d of %d\n", correlation, covered, TRIALS);
    return (double)covered / TRIALS;
}

/* Taking these intervals for independent would cover 35% of the time at 0.9. */
TEST(bands_allow_for_correlation)
{
    assert_near(band_coverage(0, 100, 5), 0.95, 0.03);
    assert_near(band_coverage(0.5, 100, 6), 0.95, 0.03);
    assert_near(band_coverage(0.9, 300, 7), 0.95, 0.03);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(agrees_with_scipy),
        cmocka_unit_test(an_unknown_spread_and_no_change),
        cmocka_unit_test(holm_by_hand),
        cmocka_unit_test(equal_sides_rarely_differ),
        cmocka_unit_test(a_shift_is_found),
        cmocka_unit_test(sides_may_differ_in_noise_and_size),
        cmocka_unit_test(bands_allow_for_correlation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
