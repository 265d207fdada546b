/* libpfm4's names for uncore events. It takes one forced PMU for a whole process. */
#include "tests/support/check.h"
#include "tests/support/event_fixture.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char *fake_sysfs;

/* libpfm4 reads a PMU's type from /sys, and cannot be told of another place. */
__attribute__((visibility("default"))) FILE *open_moved(const char *path,
                                                        const char *mode) __asm__("fopen");

FILE *open_moved(const char *path, const char *mode)
{
    __typeof__(fopen) *real = dlsym(RTLD_NEXT, "fopen");
    char moved[PATH_MAX];
    if (!fake_sysfs || strncmp(path, "/sys/", 5) != 0)
        return real(path, mode);
    snprintf(moved, sizeof moved, "%s%s", fake_sysfs, path + 4);
    return real(moved, mode);
}

/* It also looks whether the PMU has a folder. */
__attribute__((visibility("default"))) int access(const char *path, int mode)
{
    __typeof__(access) *real = dlsym(RTLD_NEXT, "access");
    return strcmp(path, "/sys/devices/uncore_imc_0") != 0 ? real(path, mode) : 0;
}

/* The code is that of Intel's uncore manual for Skylake servers. */
TEST(all_instances_unless_one_is_named)
{
#if !defined(__x86_64__) || defined(PT_NO_LIBPFM) || !__has_include(<perfmon/pfmlib_perf_event.h>)
    skip();
#endif
    if (!dlopen("libpfm.so.4", RTLD_LAZY))
        skip();
    struct event_fixture fixture = fixture_create(FAKE_SERVER);
    const struct pt_event_list *list = &fixture.list;
    fake_sysfs = fixture.fake->kernel.sysfs;
    assert_ok(fixture_parse(&fixture, "unc_m_cas_count.rd"));
    assert_int_equal(list->events.len, 1);
    assert_int_equal(list->instances.len, 2);
    for (size_t i = 0; i < 2; i++) {
        assert_int_equal(list->instances.at[i].attr.type, FAKE_IMC_0 + i);
        assert_int_equal(list->instances.at[i].attr.config, 0x304);
    }
    assert_ok(
        fixture_parse(&fixture, "skx_unc_imc0::unc_m_cas_count.rd,imc_1/unc_m_cas_count.rd/"));
    assert_int_equal(list->instances.len, 2);
    assert_int_equal(list->instances.at[0].attr.type, FAKE_IMC_0);
    assert_int_equal(list->instances.at[1].attr.type, FAKE_IMC_1);
    fake_sysfs = NULL;
    fixture_destroy(&fixture);
}

int main(void)
{
    setenv("LIBPFM_FORCE_PMU", "skx_unc_imc0", 1);
    const struct CMUnitTest tests[] = {cmocka_unit_test(all_instances_unless_one_is_named)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
