#include "lib/metric/metrics.h"
#include "tests/support/check.h"

TEST(an_event_counted_twice_comes_from_the_same_group)
{
    const struct pt_event events[] = {{"cycles", "", "", .group = 1},
                                      {"branches", "", "", .group = 1},
                                      {"cpu-cycles", "", "", .group = 2},
                                      {"instructions", "", "", .group = 2}};
    const double counts[] = {10, 5, 20, 60};
    const char *formulas[] = {"a=instructions / cycles", "b=branches / cpu-cycles"};
    const char *names[] = {"a"};
    const struct pt_metric_request request = {.names = {names, 1, 1}, .formulas = {formulas, 2, 2}};
    struct pt_cell inputs[PT_COUNT(events)], results[PT_COUNT(formulas)];
    for (size_t i = 0; i < PT_COUNT(events); i++) {
        inputs[i] = PT_CELL(PT_MEASURED);
        inputs[i].value = counts[i];
    }
    struct pt_metrics *metrics;
    struct pt_frame frame = {.event_cells = inputs};
    assert_ok(pt_metrics_create(&request, NULL, &metrics));
    assert_ok(pt_metrics_bind(metrics, &(struct pt_schema){0}, events, PT_COUNT(events),
                              &frame.metrics, &frame.metric_count));
    assert_int_equal(frame.metric_count, PT_COUNT(results));
    pt_metrics_evaluate(metrics, &frame, results);
    assert_true(results[0].value == 3);
    assert_true(results[1].value == 0.5);
    pt_metrics_destroy(metrics);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_event_counted_twice_comes_from_the_same_group),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
