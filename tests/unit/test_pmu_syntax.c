/* Event names, on the fake kernel. Encodings are worked out by hand from perf_event_open(2). */
#include "lib/pmu/generic.h"
#include "lib/pmu/sysfs.h"
#include "tests/support/check.h"
#include "tests/support/event_fixture.h"

#include <dlfcn.h>

#define PMUS "sys/bus/event_source/devices/"

TEST(uncore_units_can_be_kept_apart)
{
    struct event_fixture fixture = fixture_create(FAKE_SERVER);
    fixture.list.no_merge = true;
    assert_ok(pt_event_list_parse(&fixture.list, "imc/cas_count_read/,cycles"));
    assert_string_equal(fixture_names(&fixture),
                        "uncore_imc_0/cas_count_read/ uncore_imc_1/cas_count_read/ cycles");
    fixture_destroy(&fixture);
}

TEST(encodings)
{
    static const struct {
        const char *text;
        uint32_t type;
        uint64_t config, config1, config2;
    } cases[] = {
        {"cycles", 0, 0, 0, 0},
        {"CPU-Cycles", 0, 0, 0, 0},
        {"branch-misses", 0, 5, 0, 0},
        {"idle-cycles-backend", 0, 8, 0, 0},
        {"cs", 1, 3, 0, 0},
        {"L1-dcache-load-misses", 3, 0x10000, 0, 0},
        {"LLC-stores", 3, 0x102, 0, 0},
        {"l1d-miss-write", 3, 0x10100, 0, 0},
        {"dTLB-speculative-read", 3, 0x203, 0, 0},
        {"branch-load-misses", 3, 0x10005, 0, 0},
        {"r1a8", 4, 0x1a8, 0, 0},
        {"cpu/r0x1a8/", 4, 0x1a8, 0, 0},
        {"cpu/event=0xa8,umask=1,cmask=16,inv/", 4, 0x108001a8, 0, 0},
        {"cpu/ event = 010 , event=11 /", 4, 11, 0, 0},
        {"cpu/config=0x1ff,umask=2,config2=7/", 4, 0x2ff, 0, 7},
        {"cpu/ldlat=30,mem-loads/", 4, 0x1cd, 30, 0},
        {"mem-loads/ldlat=8/", 4, 0x1cd, 8, 0},
        {"cpu/event=cpu-cycles/", 4, 0x3c, 0, 0},
        {"cpu/LLC-loads/", 3, 2, 0, 0},
        {"cpu/offcore_rsp=0xffffffffffffffff/", 4, 0, UINT64_MAX, 0},
        {"cha/umask=0xc001ff/", FAKE_CHA, 0xc0010000ff00, 0, 0},
        {"TSC", FAKE_MSR, 0, 0, 0},
        {"cpu/config2=7,umask=2,config=0x1ff/", 4, 0x2ff, 0, 7},
        {"software/config=2/", 1, 2, 0, 0},
        {"sched:sched_switch:k", 2, 301, 0, 0},
        {"mem:0x1000", 5, 0, 0x1000, 4},
        {"mem:4096/8:w:u", 5, 0, 0x1000, 8},
        {"mem:0x10/2/name=w/", 5, 0, 0x10, 2},
    };
    struct event_fixture fixture = fixture_create(FAKE_SERVER);
    for (size_t i = 0; i < PT_COUNT(cases); i++) {
        assert_ok(fixture_parse(&fixture, cases[i].text));
        const struct perf_event_attr *attr = &fixture.list.instances.at->attr;
        if (fixture.list.instances.len != 1 || attr->type != cases[i].type ||
            attr->config != cases[i].config || attr->config1 != cases[i].config1 ||
            attr->config2 != cases[i].config2)
            fail_msg("%s is type %u, config %#llx", cases[i].text, attr->type, attr->config);
    }
    assert_ok(fixture_parse(&fixture, "mem:8,mem:8:r,mem:8:w,mem:8:x"));
    for (size_t i = 0; i < 4; i++)
        assert_int_equal(fixture.list.instances.at[i].attr.bp_type, ((int[]){3, 1, 2, 4})[i]);
    fixture_destroy(&fixture);
}

TEST(every_generic_name_reads_back)
{
    char room[PT_GENERIC_NAME_BYTES];
    struct pt_generic event, found;
    size_t caches = 0;
    for (size_t i = 0; pt_generic_at(i, room, &event); i++) {
        assert_true(pt_generic_find(event.name, &found));
        assert_true(found.type == event.type && found.config == event.config);
        caches += event.type == PERF_TYPE_HW_CACHE;
    }
    assert_int_equal(caches, 32);
}

TEST(modifiers)
{
    static const char *const cases[][2] = {
        {"cycles", "ukhGH0"},          {"cycles:u", "uGH0"},        {"cycles:kh", "khGH0"},
        {"cycles:G", "ukhG0"},         {"cycles:u:H", "uH0"},       {"cpu/event=1/kpp", "kGH2"},
        {"cpu/event=1/:D", "ukhGHD0"}, {"{cycles:k}:uI", "ukGHI0"}, {"cycles:P", "ukhGH3"},
    };
    struct event_fixture fixture = fixture_create(FAKE_SERVER);
    for (size_t i = 0; i < PT_COUNT(cases); i++) {
        assert_ok(fixture_parse(&fixture, cases[i][0]));
        const struct perf_event_attr a = fixture.list.instances.at->attr;
        const bool set[] = {!a.exclude_user, !a.exclude_kernel, !a.exclude_hv, !a.exclude_guest,
                            !a.exclude_host, a.pinned,          a.exclude_idle};
        char got[16] = {0}, *end = got;
        for (size_t k = 0; k < PT_COUNT(set); k++)
            if (set[k])
                *end++ = "ukhGHDI"[k];
        *end = (char)('0' + a.precise_ip);
        assert_string_equal(got, cases[i][1]);
    }
    fixture_destroy(&fixture);
}

static void check_names(enum fake_machine machine, const char *const (*cases)[2], size_t count)
{
    struct event_fixture fixture = fixture_create(machine);
    for (size_t i = 0; i < count; i++) {
        assert_ok(fixture_parse(&fixture, cases[i][0]));
        assert_string_equal(fixture_names(&fixture), cases[i][1]);
    }
    fixture_destroy(&fixture);
}

TEST(names)
{
    static const char *const server[][2] = {
        {" cs , faults:u,\r\n", "cs faults:u"},
        {"mine{cs,cycles}:u,duration_time", "cs cycles duration_time"},
        {"cpu/event=1,name='a/b,c=1'/u,cs/name=x/", "a/b,c=1 x"},
        {"sched:*wak*:u", "sched:sched_wakeup:u sched:sched_waking:u"},
        {"s*:*_[r]ead", "syscalls:sys_enter_read"},
        {"imc/cas_count_read/,cas_count_read", "imc/cas_count_read/ cas_count_read"},
        {"clockticks", "uncore_cha/clockticks/ uncore_imc/clockticks/"},
    };
    static const char *const hybrid[][2] = {
        {"cycles:u,cs", "cpu_atom/cycles/u cpu_core/cycles/u cs"},
        {"r3c", "cpu_atom/r3c/ cpu_core/r3c/"},
        {"cpu_core/cycles/,slots", "cpu_core/cycles/ cpu_core/slots/"},
        {"cpu/mem-loads,ldlat=30/P", "cpu_atom/mem-loads,ldlat=30/P cpu_core/mem-loads,ldlat=30/P"},
        {"cpu/event=1,name=X/,cpu_atom/event=1,name=Y/", "cpu_atom/X/ cpu_core/X/ Y"},
    };
    check_names(FAKE_SERVER, server, PT_COUNT(server));
    check_names(FAKE_HYBRID, hybrid, PT_COUNT(hybrid));
}

TEST(default_and_detailed_sets)
{
    struct event_fixture fixture = fixture_create(FAKE_SERVER);
    fake_write(fixture.fake, "event=0xa9", PMUS "cpu/events/stalled-cycles-frontend");
    assert_ok(pt_event_list_defaults(&fixture.list, false));
    assert_ok(pt_event_list_detail(&fixture.list, 1));
    assert_string_equal(fixture_names(&fixture),
                        "task-clock context-switches cpu-migrations page-faults cycles "
                        "stalled-cycles-frontend instructions branches branch-misses "
                        "L1-dcache-loads L1-dcache-load-misses LLC-loads LLC-load-misses");
    assert_string_equal(fixture.list.events.at->event.unit, "msec");
    assert_int_equal(fixture.list.events.at->event.decimals, 6);
    assert_ok(pt_event_list_detail(&fixture.list, 3));
    assert_int_equal(fixture.list.events.len, 13 + 12);
    fixture_destroy(&fixture);
}

TEST(mistakes)
{
    static const char *const cases[][2] = {
        {"", "expected an event"},
        {"cs,,faults", "expected an event at ',faults'"},
        {"{cs,{faults}}", "expected an event"},
        {"{cs", "expected ',' or '}'"},
        {"cs}", "expected ',' at '}'"},
        {"cpu/event=1", "closing '/'"},
        {"cpu/event=1/x", "expected modifiers"},
        {"cycles:uz", "'uz' are not modifiers"},
        {"cs,cylces", "did you mean cycles?"},
        {"page_faults", "did you mean page-faults?"},
        {"LLC-laod-misses", "did you mean LLC-load-misses?"},
        {"sched_switch", "did you mean sched:sched_switch?"},
        {"sched:sched_wakeng", "did you mean sched:sched_waking?"},
        {"power/energy_pkg/", "did you mean power/energy-pkg/?"},
        {"iTLB-stores", "unknown event"},
        {"zzzzzz", "'perftape list'"},
        {"nothing/event=1/", "no PMU 'nothing'; it has breakpoint, cpu,"},
        {"cpu/evnt=1/", "unknown term 'evnt'; there are cmask, edge, event,"},
        {"cpu/event=0x100/", "'event' can be at most 0xff"},
        {"cpu/event=-1/", "needs a number"},
        {"cpu/config=0x10000000000000000/", "needs a number"},
        {"cpu/mem-loads,mem-stores/", "only one can be an event"},
        {"cycles/cmask=1/", "a generic event cannot take 'cmask'"},
        {"cpu/name=/", "needs a value"},
        {"cpu/scale=0/", "not a positive number"},
        {"cpu/param/", "needs a value for the term 'umask'"},
        {"cpu/third=1/", "cannot set 'third'"},
        {"mem:0x10/9", "a breakpoint is"},
        {"mem:0x10:wx", "a breakpoint is"},
        {"mem:here", "a breakpoint is"},
    };
    struct event_fixture fixture = fixture_create(FAKE_SERVER);
    fake_write(fixture.fake, "event=1,umask=?", PMUS "cpu/events/param");
    fake_write(fixture.fake, "config3:0-63", PMUS "cpu/format/third");
    for (size_t i = 0; i < PT_COUNT(cases); i++) {
        assert_fails(fixture_parse(&fixture, cases[i][0]), cases[i][1]);
        assert_int_equal(fixture.list.events.len + fixture.list.instances.len, 0);
    }
    assert_ok(fixture_parse(&fixture, "cpu/param,umask=2/"));
    fake_write(fixture.fake, NULL, "sys/kernel/tracing/events");
    assert_fails(fixture_parse(&fixture, "sched:sched_switch"), "sudo mount -t tracefs");
    fake_write(fixture.fake, "9", "sys/kernel/debug/tracing/events/sched/sched_switch/id");
    assert_ok(fixture_parse(&fixture, "sched:sched_switch"));
    fixture_destroy(&fixture);
}

static bool has_libpfm_for_x86(void)
{
#if defined(__x86_64__) && !defined(PT_NO_LIBPFM) && __has_include(<perfmon/pfmlib_perf_event.h>)
    void *library = dlopen("libpfm.so.4", RTLD_LAZY);
    return library && !dlclose(library);
#else
    return false;
#endif
}

/* The codes are those of Intel's manual for Skylake. */
TEST(vendor_names)
{
    if (!has_libpfm_for_x86())
        skip();
    struct event_fixture fixture = fixture_create(FAKE_SERVER);
    assert_ok(fixture_parse(&fixture, "cycles,sched:*,cpu/event=1/,tsc"));
    assert_null(fixture.list.sysfs->vendor);
    assert_ok(fixture_parse(&fixture, "mem_load_retired.l3_miss:u,BR_INST_RETIRED:COND:c=2"));
    assert_int_equal(fixture.list.instances.at[0].attr.config, 0x20d1);
    assert_true(fixture.list.instances.at[0].attr.exclude_kernel);
    assert_int_equal(fixture.list.instances.at[1].attr.config, 0x20001c4);
    assert_string_equal(fixture.list.instances.at[1].pmu, "cpu");
    assert_fails(fixture_parse(&fixture, "mem_load_retired.l3_mis"), "MEM_LOAD_RETIRED.L3_MISS");
    fixture_destroy(&fixture);
}

int main(void)
{
    setenv("LIBPFM_FORCE_PMU", "skl", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(encodings),
        cmocka_unit_test(uncore_units_can_be_kept_apart),
        cmocka_unit_test(every_generic_name_reads_back),
        cmocka_unit_test(modifiers),
        cmocka_unit_test(names),
        cmocka_unit_test(default_and_detailed_sets),
        cmocka_unit_test(mistakes),
        cmocka_unit_test(vendor_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
