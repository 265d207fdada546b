#include "lib/pmu/ring.h"
#include "tests/support/check.h"
#include "tests/support/fake_kernel.h"

struct event_fixture {
    struct fake_kernel *fake;
    int fd;
    struct pt_ring ring;
};

static int set_up(void **state)
{
    static struct event_fixture fixture;
    struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY};
    fixture.fake = fake_kernel_create(FAKE_VIRTUAL);
    fixture.fd = fixture.fake->kernel.open(&fixture.fake->kernel, &attr, 0, 0, -1, 0);
    assert_ok(pt_ring_init(&fixture.ring, &fixture.fake->kernel, fixture.fd, 1));
    *state = &fixture;
    return 0;
}

static int tear_down(void **state)
{
    struct event_fixture *fixture = *state;
    pt_ring_deinit(&fixture->ring);
    assert_int_equal(fixture->fake->map_count, 0);
    fake_kernel_destroy(fixture->fake);
    return 0;
}

TEST(records_survive_wrapping)
{
    struct event_fixture *fixture = *state;
    uint64_t seed = 1, words[100];
    for (int round = 0; round < 2000; round++) {
        size_t count = 1 + random_next(&seed) % PT_COUNT(words);
        for (size_t i = 0; i < count; i++)
            words[i] = random_next(&seed);
        assert_true(fake_push(fixture->fake, fixture->fd, PERF_RECORD_SAMPLE, 0, words, 8 * count));
        const struct perf_event_header *record = pt_ring_next(&fixture->ring);
        assert_int_equal(record->size, 8 + 8 * count);
        assert_memory_equal(record + 1, words, 8 * count);
        assert_int_equal(pt_ring_lost(record), 0);
        assert_null(pt_ring_next(&fixture->ring));
    }
}

TEST(overflow_is_counted)
{
    struct event_fixture *fixture = *state;
    const uint64_t word = 7;
    size_t pushed = 0, taken = 0;
    for (size_t refused = 0; refused < 5;)
        ++*(fake_push(fixture->fake, fixture->fd, PERF_RECORD_SAMPLE, 0, &word, 8) ? &pushed
                                                                                   : &refused);
    while (pt_ring_next(&fixture->ring))
        taken++;
    assert_int_equal(taken, pushed);
    assert_true(fake_push(fixture->fake, fixture->fd, PERF_RECORD_SAMPLE, 0, &word, 8));
    assert_int_equal(pt_ring_lost(pt_ring_next(&fixture->ring)), 5);
}

TEST(nonsense_is_a_loss)
{
    struct event_fixture *fixture = *state;
    fixture->ring.control->data_head = 64; /* of zeros */
    assert_int_equal(pt_ring_lost(pt_ring_next(&fixture->ring)), 1);
    assert_null(pt_ring_next(&fixture->ring));
    assert_int_equal(fixture->ring.control->data_tail, 64);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(records_survive_wrapping, set_up, tear_down),
        cmocka_unit_test_setup_teardown(overflow_is_counted, set_up, tear_down),
        cmocka_unit_test_setup_teardown(nonsense_is_a_loss, set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
