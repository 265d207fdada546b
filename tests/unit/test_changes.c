/* The change detector, on made-up series with a seeded generator. */
#include "lib/stats/changes.h"
#include "lib/stats/median.h"
#include "tests/support/check.h"

#include <math.h>
#include <stdio.h>

#define RISK 0.02

enum {
    COUNT = 300,
    MANY_SERIES = 200,
    MEAN = 1000,
    SIGMA = 50,
};

enum kind {
    WHITE,
    MEMORY_HALF,
    MEMORY_HIGH,
    HEAVY,
    SKEWED,
    WAVE,
    SQUARE,
    SPIKES,
    SPARSE,
    KINDS
};

static const char *const names[KINDS] = {
    "white", "autocorrelated 0.5", "autocorrelated 0.8", "Student's t(3)", "log-normal",
    "sine",  "square wave",        "periodic spikes",    "sparse counts"};

struct random {
    unsigned short state[3];
};

static double uniform(struct random *random)
{
    return erand48(random->state);
}

static double normal(struct random *random)
{
    double radius = sqrt(-2 * log(1 - uniform(random)));
    return radius * cos(2 * M_PI * uniform(random));
}

static double student3(struct random *random)
{
    double top = normal(random), squares = 0;
    for (int i = 0; i < 3; i++)
        squares += pow(normal(random), 2);
    return top / sqrt(squares);
}

/* Returns the standard deviation of the noise, leaving out what repeats. */
static double make_noise(struct random *random, enum kind kind, double *values)
{
    double period = 6 + 50 * uniform(random), phase = uniform(random);
    double size = 1 + 4 * uniform(random), last = normal(random);
    double memory = kind == MEMORY_HALF ? 0.5 : kind == MEMORY_HIGH ? 0.8 : 0;
    for (size_t i = 0; i < COUNT; i++) {
        double turn = fmod((double)i / period + phase, 1);
        last = memory * last + sqrt(1 - memory * memory) * normal(random);
        double noise = kind == HEAVY ? student3(random) : last;
        noise += kind == WAVE ? size * sin(2 * M_PI * turn) : 0;
        noise += kind == SQUARE && turn < 0.5 ? 2 * size : 0;
        noise += kind == SPIKES && turn * period < 1 ? 20 * size : 0;
        values[i] = kind == SKEWED   ? rint(MEAN * exp(noise))
                    : kind == SPARSE ? (noise > 1.6) + (noise > 3)
                                     : rint(MEAN + SIGMA * noise);
    }
    return kind == SKEWED ? MEAN * sqrt(M_E * (M_E - 1)) : kind == SPARSE ? 1 : SIGMA;
}

static void find(const double *values, size_t count, double risk, pt_found_changes *changes)
{
    assert_ok(pt_find_changes(&(struct pt_change_search){values, count, risk, 1}, changes));
}

static void add(double *values, size_t first, size_t end, double amount)
{
    for (size_t i = first; i < end; i++)
        values[i] += amount;
}

/* TRIALS=4000 in the environment gives the manual's figures. */
static int trials(int usual)
{
    const char *text = getenv("TRIALS");
    return text ? (int)strtol(text, NULL, 10) : usual;
}

TEST(noise_alone_seldom_has_a_change)
{
    pt_found_changes changes = {0};
    for (enum kind kind = 0; kind < KINDS; kind++) {
        struct random random = {{1, 2, (unsigned short)kind}};
        int count = trials(200), alarms = 0;
        for (int trial = 0; trial < count; trial++) {
            double values[COUNT];
            make_noise(&random, kind, values);
            find(values, COUNT, RISK, &changes);
            alarms += changes.len > 0;
        }
        printf("%-20s %.1f%% had a change\n", names[kind], 100.0 * alarms / count);
        assert_in_range(alarms, 0, count * (kind == MEMORY_HIGH ? 10 : 5) / 100);
    }
    pt_vec_deinit(&changes);
}

TEST(so_does_a_recording_of_many_series)
{
    static const enum kind kinds[] = {WHITE, MEMORY_HALF, MEMORY_HIGH, HEAVY, SKEWED, WAVE};
    pt_found_changes changes = {0};
    for (size_t k = 0; k < PT_COUNT(kinds); k++) {
        struct random random = {{7, 8, (unsigned short)k}};
        int recordings = trials(20) / 10, alarms = 0;
        for (int recording = 0; recording < recordings; recording++) {
            changes.len = 0;
            for (int series = 0; series < MANY_SERIES && !changes.len; series++) {
                double values[COUNT];
                make_noise(&random, kinds[k], values);
                find(values, COUNT, RISK / MANY_SERIES, &changes);
            }
            alarms += changes.len > 0;
        }
        printf("%-20s %.1f%% had a change\n", names[kinds[k]], 100.0 * alarms / recordings);
        assert_in_range(alarms, 0, recordings * (kinds[k] == MEMORY_HIGH ? 10 : 5) / 100);
    }
    pt_vec_deinit(&changes);
}

TEST(shifts_of_two_sigma_are_placed)
{
    static const enum kind kinds[] = {WHITE, MEMORY_HALF, HEAVY, SKEWED, WAVE, SQUARE, SPIKES};
    pt_found_changes changes = {0};
    for (size_t k = 0; k < PT_COUNT(kinds); k++) {
        struct random random = {{3, 4, (unsigned short)k}};
        int count = trials(kinds[k] == MEMORY_HALF ? 600 : 100), placed = 0;
        for (int trial = 0; trial < count; trial++) {
            double values[COUNT], sigma = make_noise(&random, kinds[k], values);
            size_t at = (size_t)(COUNT * (0.2 + 0.6 * uniform(&random)));
            add(values, at, COUNT, 2 * sigma);
            find(values, COUNT, RISK, &changes);
            bool near = false;
            PT_EACH (change, &changes)
                near |=
                    change->shape == PT_SHIFT && change->first + 5 >= at && change->first <= at + 5;
            placed += near;
        }
        printf("%-20s %.1f%% were placed\n", names[kinds[k]], 100.0 * placed / count);
        assert_in_range(placed, count * 9 / 10, count);
    }
    pt_vec_deinit(&changes);
}

TEST(short_bursts_of_five_sigma_are_found_among_others)
{
    static const enum kind kinds[] = {WHITE, MEMORY_HALF, HEAVY};
    pt_found_changes changes = {0};
    for (size_t k = 0; k < PT_COUNT(kinds); k++) {
        struct random random = {{11, 12, (unsigned short)k}};
        int count = trials(50), found = 0;
        for (int trial = 0; trial < count; trial++) {
            static const size_t firsts[] = {20, 47, 105, 143};
            double values[COUNT];
            make_noise(&random, kinds[k], values);
            for (size_t i = 0; i < PT_COUNT(firsts); i++)
                add(values, firsts[i], firsts[i] + 12, SIGMA * (5 + 5 * uniform(&random)));
            find(values, 178, RISK / 30, &changes);
            PT_EACH (change, &changes)
                for (size_t i = 0; i < PT_COUNT(firsts); i++)
                    found += change->shape == PT_BURST && change->first + 2 >= firsts[i] &&
                             change->first <= firsts[i] + 2 && change->end <= firsts[i] + 14;
        }
        printf("%-20s %.1f%% were found\n", names[kinds[k]], 25.0 * found / count);
        assert_in_range(found, count * (kinds[k] == MEMORY_HALF ? 1 : 3), 4 * count);
    }
    pt_vec_deinit(&changes);
}

static void assert_change(const struct pt_found_change *change, enum pt_shape shape, size_t first,
                          size_t end, double value)
{
    assert_int_equal(change->shape, shape);
    assert_int_equal(change->first, first);
    assert_int_equal(change->end, end);
    assert_float_equal(change->value, value, 3 * SIGMA);
}

TEST(each_change_has_its_shape)
{
    double values[COUNT];
    make_noise(&(struct random){{5}}, WHITE, values);
    add(values, 30, 31, 50 * MEAN);
    add(values, 80, 90, -0.9 * MEAN);
    add(values, 150, COUNT, MEAN);
    add(values, 200, 220, 3 * MEAN);
    add(values, 260, COUNT, 2 * MEAN);
    pt_found_changes changes = {0};
    find(values, COUNT, RISK, &changes);
    assert_int_equal(changes.len, 5);
    assert_change(&changes.at[0], PT_BURST, 30, 31, 51 * MEAN);
    assert_change(&changes.at[1], PT_DIP, 80, 90, 0.1 * MEAN);
    assert_change(&changes.at[2], PT_SHIFT, 150, 260, 2 * MEAN);
    assert_change(&changes.at[3], PT_BURST, 200, 220, 5 * MEAN);
    assert_change(&changes.at[4], PT_SHIFT, 260, COUNT, 4 * MEAN);
    assert_float_equal(changes.at[2].usual, MEAN, SIGMA);
    assert_float_equal(changes.at[3].usual, 2 * MEAN, SIGMA);
    pt_vec_deinit(&changes);
}

TEST(an_uneven_burst_is_one)
{
    double values[COUNT];
    make_noise(&(struct random){{6}}, WHITE, values);
    add(values, 100, 130, 100 * MEAN);
    add(values, 110, 120, 60 * MEAN);
    add(values, 130, 131, 30 * MEAN);
    pt_found_changes changes = {0};
    find(values, COUNT, RISK, &changes);
    assert_int_equal(changes.len, 1);
    assert_int_equal(changes.at->shape, PT_BURST);
    assert_int_equal(changes.at->first, 100);
    assert_in_range(changes.at->end, 130, 131);
    pt_vec_deinit(&changes);
}

TEST(a_burst_that_dwarfs_the_usual_ones_is_found)
{
    double values[COUNT] = {0};
    for (size_t i = 7; i < COUNT; i += 20)
        values[i] = 4096;
    add(values, 110, 114, 5e7);
    pt_found_changes changes = {0};
    find(values, COUNT, RISK, &changes);
    assert_int_equal(changes.len, 1);
    assert_change(changes.at, PT_BURST, 110, 114, 5e7);
    pt_vec_deinit(&changes);
}

TEST(short_noise_seldom_has_a_change)
{
    static const enum kind kinds[] = {WHITE, MEMORY_HALF, MEMORY_HIGH, HEAVY, SKEWED};
    pt_found_changes changes = {0};
    for (size_t k = 0; k < PT_COUNT(kinds); k++) {
        struct random random = {{9, 10, (unsigned short)k}};
        int count = trials(2000), alarms = 0;
        for (int trial = 0; trial < count; trial++) {
            double values[COUNT];
            make_noise(&random, kinds[k], values);
            find(values, 20 + (size_t)trial % 41, RISK, &changes);
            alarms += changes.len > 0;
        }
        printf("%-20s %.1f%% had a change\n", names[kinds[k]], 100.0 * alarms / count);
        assert_in_range(alarms, 0, count * (kinds[k] == MEMORY_HIGH ? 10 : 5) / 100);
    }
    pt_vec_deinit(&changes);
}

TEST(a_smooth_hill_and_one_wild_value_are_found)
{
    double values[COUNT];
    pt_found_changes changes = {0};
    make_noise(&(struct random){{7}}, WHITE, values);
    for (size_t i = 0; i < 10; i++)
        add(values, 50 + i, 70 - i, MEAN);
    find(values, 100, RISK / 50, &changes);
    assert_int_equal(changes.len, 1);
    assert_change(changes.at, PT_BURST, 50, 70, 6.5 * MEAN);
    values[10] = 3 * MEAN;
    find(values, 20, RISK, &changes);
    assert_int_equal(changes.len, 1);
    assert_change(changes.at, PT_BURST, 10, 11, 3 * MEAN);
    pt_vec_deinit(&changes);
}

TEST(several_long_bursts_do_not_hide_each_other)
{
    static const size_t firsts[] = {30, 57, 91, 120}, heights[] = {7, 3, 10, 2};
    double values[COUNT];
    make_noise(&(struct random){{9}}, WHITE, values);
    for (size_t i = 0; i < PT_COUNT(firsts); i++)
        add(values, firsts[i], firsts[i] + 12, (double)heights[i] * MEAN);
    add(values, 148, COUNT, -0.5 * MEAN);
    pt_found_changes changes = {0};
    find(values, 178, RISK / 2000, &changes);
    assert_int_equal(changes.len, 5);
    for (size_t i = 0; i < PT_COUNT(firsts); i++)
        assert_change(&changes.at[i], PT_BURST, firsts[i], firsts[i] + 12,
                      (double)(heights[i] + 1) * MEAN);
    assert_change(&changes.at[4], PT_SHIFT, 148, 178, 0.5 * MEAN);
    /* Who did it is told by comparing with this time, so it must hold no burst. */
    assert_int_equal(changes.at[4].usual_first, 0);
    assert_int_equal(changes.at[4].usual_end, 30);
    pt_vec_deinit(&changes);
}

TEST(noise_of_two_values_does_not_flatten_a_burst)
{
    double values[COUNT];
    make_noise(&(struct random){{10}}, WHITE, values);
    for (size_t i = 0; i < COUNT; i++)
        values[i] = MEAN + (values[i] - MEAN) / 5 + (i % 3 ? 0 : 100);
    add(values, 30, 42, 7 * MEAN);
    add(values, 91, 103, 10 * MEAN);
    add(values, 148, COUNT, -0.5 * MEAN);
    pt_found_changes changes = {0};
    find(values, 178, RISK / 30, &changes);
    assert_int_equal(changes.len, 3);
    assert_change(&changes.at[0], PT_BURST, 30, 42, 8 * MEAN);
    assert_change(&changes.at[1], PT_BURST, 91, 103, 11 * MEAN);
    pt_vec_deinit(&changes);
}

TEST(a_series_may_begin_in_one_of_its_usual_bursts)
{
    double values[COUNT];
    make_noise(&(struct random){{8}}, WHITE, values);
    for (size_t i = 0; i < COUNT; i += 20)
        add(values, i, i + 5, 10 * MEAN);
    add(values, 110, 114, 100 * MEAN);
    pt_found_changes changes = {0};
    find(values, COUNT, RISK, &changes);
    assert_int_equal(changes.len, 1);
    assert_change(changes.at, PT_BURST, 110, 114, 101 * MEAN);
    pt_vec_deinit(&changes);
}

TEST(short_and_flat_series)
{
    pt_found_changes changes = {0};
    double values[20] = {0};
    find(values, PT_COUNT(values), RISK, &changes);
    assert_int_equal(changes.len, 0);
    add(values, 0, 20, MEAN);
    find(values, PT_COUNT(values), RISK, &changes);
    assert_int_equal(changes.len, 0);
    add(values, 12, 20, MEAN);
    find(values, PT_COUNT(values), RISK, &changes);
    assert_int_equal(changes.len, 1);
    assert_change(changes.at, PT_SHIFT, 12, 20, 2 * MEAN);
    pt_vec_deinit(&changes);
}

TEST(median_of_odd_and_even_counts)
{
    assert_float_equal(pt_median((double[]){9, 1, 4, 4, 7}, 5), 4, 0);
    assert_float_equal(pt_median((double[]){9, 1, 8, 2, 3, 6}, 6), 4.5, 0);
    assert_float_equal(pt_median((double[]){2}, 1), 2, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(noise_alone_seldom_has_a_change),
        cmocka_unit_test(so_does_a_recording_of_many_series),
        cmocka_unit_test(shifts_of_two_sigma_are_placed),
        cmocka_unit_test(short_bursts_of_five_sigma_are_found_among_others),
        cmocka_unit_test(each_change_has_its_shape),
        cmocka_unit_test(an_uneven_burst_is_one),
        cmocka_unit_test(a_burst_that_dwarfs_the_usual_ones_is_found),
        cmocka_unit_test(short_noise_seldom_has_a_change),
        cmocka_unit_test(a_smooth_hill_and_one_wild_value_are_found),
        cmocka_unit_test(several_long_bursts_do_not_hide_each_other),
        cmocka_unit_test(noise_of_two_values_does_not_flatten_a_burst),
        cmocka_unit_test(a_series_may_begin_in_one_of_its_usual_bursts),
        cmocka_unit_test(short_and_flat_series),
        cmocka_unit_test(median_of_odd_and_even_counts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
