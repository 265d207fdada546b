/* The vendors' ways of sampling, and the rings, on the fake kernel. */
#include "lib/base/parse.h"
#include "record/mem/capture.h"
#include "tests/support/check.h"
#include "tests/support/fake_kernel.h"

#include <errno.h>

#define DEVICES "sys/bus/event_source/devices/"
#define LOAD_HITM 0x600842U

enum {
    CHILD = 4242,
    IBS = 20,
    MOST_KEPT = 8
};

struct event_fixture {
    struct pt_sink sink;
    struct fake_kernel *fake;
    struct mem_capture *capture;
    struct pt_schema schema;
    struct pt_buf warnings;
    struct pt_sample samples[MOST_KEPT];
    size_t count;
};

static const struct mem_request hardware = {.hardware = true};

static struct pt_error *keep_samples(struct pt_sink *sink, const struct pt_record *record)
{
    struct event_fixture *fixture = (struct event_fixture *)sink;
    for (size_t i = 0; i < record->sample_count; i++)
        fixture->samples[fixture->count++ % MOST_KEPT] = record->samples[i];
    return NULL;
}

static void keep_warning(void *context, const char *message)
{
    pt_buf_puts(context, message);
}

static struct event_fixture fixture_on(enum fake_machine machine)
{
    return (struct event_fixture){.sink.put = keep_samples, .fake = fake_kernel_create(machine)};
}

static struct pt_error *fixture_open(struct event_fixture *fixture, struct mem_request request)
{
    const struct mem_target target = {.child = CHILD, .inherit = true, .enable_on_exec = true};
    const struct pt_log log = {keep_warning, &fixture->warnings};
    PT_TRY(mem_capture_open(&fixture->fake->kernel, &request, &target, &log, &fixture->capture));
    mem_capture_begin(fixture->capture, &fixture->schema);
    return mem_capture_enable(fixture->capture, true);
}

static struct pt_error *fixture_open_event(struct event_fixture *fixture, const char *event)
{
    return fixture_open(fixture, (struct mem_request){.events = {&event, 1, 1}});
}

static void fixture_close(struct event_fixture *fixture)
{
    mem_capture_close(fixture->capture);
    assert_int_equal(fixture->fake->open_count + fixture->fake->map_count, 0);
    fake_kernel_destroy(fixture->fake);
    pt_schema_deinit(&fixture->schema);
    pt_buf_deinit(&fixture->warnings);
}

/* Its result is -1 if there is no such event. */
static struct fake_opened opened(const struct event_fixture *fixture, int cpu, uint32_t type,
                                 uint64_t config)
{
    PT_EACH (event, &fixture->fake->opened)
        if (event->result >= 0 && event->cpu == cpu && event->attr.type == type &&
            event->attr.config == config)
            return *event;
    return (struct fake_opened){.result = -1};
}

static bool push_sample(struct event_fixture *fixture, int fd, uint64_t time_ns, uint64_t address,
                        uint64_t source)
{
    const uint64_t fields[] = {0x400100, (uint64_t)CHILD << 32 | CHILD, time_ns, address, 3, 77,
                               source};
    return fake_push(fixture->fake, fd, PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, fields,
                     sizeof fields);
}

static void drain(struct event_fixture *fixture, bool last)
{
    assert_ok(mem_capture_drain(fixture->capture, 1000 * PT_SECOND, last, &fixture->sink));
}

static int refuse_full_precision(struct fake_kernel *fake, const struct fake_opened *request)
{
    (void)fake;
    return request->attr.precise_ip == 3 ? -EOPNOTSUPP : 0;
}

static int refuse_any_precision(struct fake_kernel *fake, const struct fake_opened *request)
{
    (void)fake;
    return request->attr.precise_ip ? -EOPNOTSUPP : 0;
}

static int act_as_linux_5_4(struct fake_kernel *fake, const struct fake_opened *request)
{
    (void)fake;
    return request->attr.build_id || request->attr.read_format & PERF_FORMAT_LOST ? -EINVAL : 0;
}

static void add_ibs(struct fake_kernel *fake)
{
    fake_write(fake, "20", DEVICES "ibs_op/type");
    fake_write(fake, "config:19", DEVICES "ibs_op/format/cnt_ctl");
}

TEST(intel_samples_loads_and_stores)
{
    struct event_fixture fixture = fixture_on(FAKE_SERVER);
    fake_write(fixture.fake, "event=0xcd,umask=0x1,ldlat=3", DEVICES "cpu/events/mem-loads");
    fake_write(fixture.fake, "event=0xd0,umask=0x82", DEVICES "cpu/events/mem-stores");
    fixture.fake->on_open = refuse_full_precision;
    assert_ok(fixture_open(&fixture, hardware));
    for (int cpu = 0; cpu < 8; cpu++) {
        struct fake_opened loads = opened(&fixture, cpu, PERF_TYPE_RAW, 0x1cd);
        assert_int_equal(loads.pid, CHILD);
        assert_int_equal(loads.attr.config1, 30);
        assert_int_equal(loads.attr.precise_ip, 2);
        assert_true(loads.attr.freq && loads.attr.inherit && loads.attr.enable_on_exec);
        assert_int_equal(loads.attr.sample_freq, 4000);
        assert_int_equal(opened(&fixture, cpu, PERF_TYPE_RAW, 0x82d0).group_fd, -1);
    }
    assert_int_equal(fixture.fake->map_count, 8);
    fixture_close(&fixture);
}

TEST(hybrid_cores_have_their_own_events)
{
    struct event_fixture fixture = fixture_on(FAKE_HYBRID);
    fake_write(fixture.fake, "event=0xcd,umask=0x1,ldlat=3", DEVICES "cpu_core/events/mem-loads");
    fake_write(fixture.fake, "event=0xd0,umask=0x5,ldlat=3", DEVICES "cpu_atom/events/mem-loads");
    assert_ok(fixture_open(&fixture,
                           (struct mem_request){.hardware = true, .ldlat = 64, .period = 5003}));
    for (int cpu = 0; cpu < 8; cpu++) {
        struct fake_opened big = opened(&fixture, cpu, PERF_TYPE_RAW, 0x1cd),
                           little = opened(&fixture, cpu, FAKE_ATOM, 0x5d0);
        const struct fake_opened *loads = cpu < 4 ? &big : &little;
        assert_int_equal(cpu < 4 ? little.result : big.result, -1);
        assert_int_equal(loads->group_fd, opened(&fixture, cpu, PERF_TYPE_RAW, 0x8203).result);
        assert_int_equal(loads->group_fd >= 0, cpu < 4);
        assert_int_equal(loads->attr.config1, 64);
        assert_int_equal(loads->attr.sample_period, 5003);
        assert_false(loads->attr.freq);
    }
    fixture_close(&fixture);
}

/*
 * On Golden Cove an event of precision 3 gets only counter 0 (glc_get_event_constraints). Loads can
 * use any counter but that one, and stores no other (intel_glc_pebs_event_constraints).
 */
static unsigned golden_cove_counters(const struct perf_event_attr *attr)
{
    unsigned counters = attr->config == 0x1cd ? 0xfe : attr->config == 0x2cd ? 0x1 : 0xf;
    return attr->precise_ip == 3 ? counters & 1 : counters;
}

static int act_as_golden_cove(struct fake_kernel *fake, const struct fake_opened *request)
{
    (void)fake;
    return golden_cove_counters(&request->attr) ? 0 : -EINVAL;
}

TEST(the_helper_of_loads_leaves_stores_their_counter)
{
    const char *by_hand = "{cpu_core/mem-loads-aux/,cpu_core/mem-loads/}:P,cpu_core/mem-stores/";
    const struct mem_request requests[] = {hardware, {.events = {&by_hand, 1, 1}}};
    for (size_t i = 0; i < PT_COUNT(requests); i++) {
        struct event_fixture fixture = fixture_on(FAKE_HYBRID);
        fake_write(fixture.fake, "event=0xcd,umask=0x2", DEVICES "cpu_core/events/mem-stores");
        fixture.fake->on_open = act_as_golden_cove;
        assert_ok(fixture_open(&fixture, requests[i]));
        struct fake_opened helper = opened(&fixture, 0, PERF_TYPE_RAW, 0x8203),
                           stores = opened(&fixture, 0, PERF_TYPE_RAW, 0x2cd);
        assert_true(helper.result >= 0 && stores.result >= 0);
        assert_true(golden_cove_counters(&helper.attr) & ~golden_cove_counters(&stores.attr));
        assert_int_equal(opened(&fixture, 0, PERF_TYPE_RAW, 0x1cd).attr.precise_ip, 2);
        fixture_close(&fixture);
    }
}

TEST(amd_keeps_only_loads_and_stores)
{
    struct event_fixture fixture = fixture_on(FAKE_SERVER);
    add_ibs(fixture.fake);
    assert_fails(fixture_open(&fixture, (struct mem_request){.hardware = true, .ldlat = 128}),
                 "leave out --ldlat");
    assert_ok(fixture_open(&fixture, hardware));
    struct fake_opened ibs = opened(&fixture, 3, IBS, 0);
    assert_false(ibs.attr.exclude_guest || ibs.attr.exclude_kernel || ibs.attr.exclude_hv);
    assert_true(push_sample(&fixture, ibs.result, 1, 0, PERF_MEM_S(OP, NA)));
    assert_true(push_sample(&fixture, ibs.result, 2, 0x5000, LOAD_HITM));
    drain(&fixture, true);
    assert_int_equal(fixture.count, 1);
    assert_int_equal(fixture.samples[0].address, 0x5000);
    fixture_close(&fixture);
}

TEST(amd_filters_by_latency_where_it_can)
{
    struct event_fixture fixture = fixture_on(FAKE_SERVER);
    add_ibs(fixture.fake);
    fake_write(fixture.fake, "config1:0-11", DEVICES "ibs_op/format/ldlat");
    assert_fails(fixture_open(&fixture, (struct mem_request){.hardware = true, .ldlat = 30}),
                 "multiples of 128");
    assert_ok(fixture_open(&fixture, (struct mem_request){.hardware = true, .ldlat = 256}));
    assert_int_equal(opened(&fixture, 0, IBS, 0).attr.config1, 256);
    fixture_close(&fixture);
}

TEST(refusals_say_what_would_work)
{
    struct event_fixture fixture = fixture_on(FAKE_VIRTUAL);
    assert_fails(fixture_open(&fixture, hardware), "no hardware PMU");
    assert_fails(fixture_open(&fixture, hardware), "--mem-event page-faults");
    assert_fails(fixture_open(&fixture, (struct mem_request){.ldlat = 9}), "goes with --mem");
    assert_fails(fixture_open(&fixture, (struct mem_request){.period = 9}), "needs --mem");
    assert_fails(fixture_open_event(&fixture, "cycles"), "does not have cycles");
    assert_fails(fixture_open_event(&fixture, "cpu-clock"), "no data address");
    assert_fails(fixture_open_event(&fixture, "duration_time"), "no data address");
    assert_fails(fixture_open_event(&fixture, "sched:sched_switch"), "no data address");
    fake_write(fixture.fake, "21", DEVICES "arm_spe_0/type");
    assert_fails(fixture_open(&fixture, hardware), "Arm SPE");
    assert_fails(fixture_open_event(&fixture, "arm_spe_0//"), "Arm SPE");
    fixture_close(&fixture);
    fixture = fixture_on(FAKE_SERVER);
    fixture.fake->on_open = refuse_any_precision;
    assert_fails(fixture_open(&fixture, hardware), "precisely");
    fixture_close(&fixture);
}

TEST(a_user_of_an_old_kernel_gets_what_there_is)
{
    struct event_fixture fixture = fixture_on(FAKE_VIRTUAL);
    fixture.fake->on_open = act_as_linux_5_4;
    fake_paranoid(fixture.fake, 2);
    fake_fail(fixture.fake, FAKE_MAP, 0, 2, EPERM);
    assert_ok(fixture_open_event(&fixture, "page-faults"));
    struct fake_opened faults = opened(&fixture, 1, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS);
    assert_true(faults.attr.exclude_kernel && !faults.attr.freq && faults.attr.sample_period == 1);
    assert_non_null(strstr(pt_buf_text(&fixture.warnings), "only accesses from user space"));
    fixture_close(&fixture);
}

TEST(any_failed_call_leaves_nothing_open)
{
    for (int call = 0; call < FAKE_CALLS; call++) {
        for (size_t skip = 0; call != FAKE_READ && skip < (call == FAKE_MAP ? 2U : 4U); skip++) {
            struct event_fixture fixture = fixture_on(FAKE_VIRTUAL);
            fake_fail(fixture.fake, call, skip, 1, EIO);
            assert_fails(fixture_open_event(&fixture, "page-faults"), "");
            fixture_close(&fixture);
        }
    }
}

TEST(a_mapping_on_a_later_ring_comes_first)
{
    struct event_fixture fixture = fixture_on(FAKE_VIRTUAL);
    assert_ok(fixture_open_event(&fixture, "page-faults"));
    uint64_t start = fixture.fake->now_ns, task = (uint64_t)CHILD << 32 | CHILD;
    int faults = opened(&fixture, 0, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS).result;
    uint64_t map[] = {task, 0x5000, 0x1000, 0, 0, 0, 0, 0, 0, task, start + 20, 1};
    memcpy(&map[8], "[heap]", 7);
    assert_true(push_sample(&fixture, faults, start + 10, 0x5008, LOAD_HITM));
    assert_true(push_sample(&fixture, faults, start + 30, 0x5010, LOAD_HITM));
    assert_true(push_sample(&fixture, faults, start + 50, 0x5018, LOAD_HITM));
    assert_true(fake_push(fixture.fake,
                          opened(&fixture, 1, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY).result,
                          PERF_RECORD_MMAP2, PERF_RECORD_MISC_USER, map, sizeof map));
    fake_advance(fixture.fake, 40);
    drain(&fixture, false);
    assert_int_equal(fixture.count, 2);
    assert_int_equal(fixture.samples[0].data_map, 0);
    const struct pt_sample *hit = &fixture.samples[1];
    assert_true(hit->time_ns == 30 && hit->address == 0x5010 && hit->ip == 0x400100 &&
                hit->cpu == 3);
    assert_true(hit->latency == 77 && hit->data_source == LOAD_HITM && hit->data_map == 1);

    /* The next segment gets its own copies. */
    pt_schema_deinit(&fixture.schema);
    mem_capture_begin(fixture.capture, &fixture.schema);
    drain(&fixture, true);
    assert_true(fixture.count == 3 && fixture.samples[2].data_map == 1 &&
                fixture.schema.maps.len == 1);
    assert_string_equal(fixture.schema.maps.at[0].path, "[heap]");
    assert_int_equal(fixture.schema.places.at[fixture.samples[2].place].tid, CHILD);
    fixture_close(&fixture);
}

TEST(a_full_ring_wraps_and_reports_its_losses)
{
    struct event_fixture fixture = fixture_on(FAKE_VIRTUAL);
    assert_ok(fixture_open_event(&fixture, "page-faults"));
    int faults = opened(&fixture, 0, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS).result;
    size_t pushed = 0;
    for (int round = 0; round < 2; round++) {
        while (push_sample(&fixture, faults, 1, pushed + 1, LOAD_HITM))
            pushed++;
        drain(&fixture, false);
    }
    assert_true(push_sample(&fixture, faults, 1, ++pushed, LOAD_HITM));
    drain(&fixture, true);
    assert_int_equal(fixture.count, pushed);
    assert_int_equal(fixture.samples[(pushed - 1) % MOST_KEPT].address, pushed);
    assert_int_equal(fixture.schema.incidents.len, 1);
    assert_int_equal(fixture.schema.incidents.at[0].count, 2);
    assert_non_null(strstr(pt_buf_text(&fixture.warnings), "dropped 2 memory samples"));
    fixture_close(&fixture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(intel_samples_loads_and_stores),
        cmocka_unit_test(hybrid_cores_have_their_own_events),
        cmocka_unit_test(the_helper_of_loads_leaves_stores_their_counter),
        cmocka_unit_test(amd_keeps_only_loads_and_stores),
        cmocka_unit_test(amd_filters_by_latency_where_it_can),
        cmocka_unit_test(refusals_say_what_would_work),
        cmocka_unit_test(a_user_of_an_old_kernel_gets_what_there_is),
        cmocka_unit_test(any_failed_call_leaves_nothing_open),
        cmocka_unit_test(a_mapping_on_a_later_ring_comes_first),
        cmocka_unit_test(a_full_ring_wraps_and_reports_its_losses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
