#include "lib/model/facts.h"
#include "lib/pmu/machine.h"
#include "tests/support/check.h"
#include "tests/support/fake_kernel.h"

/* Destroys the fake. A fact with a NULL value must be absent. */
static void check_facts(struct fake_kernel *fake, const struct pt_fact *expected)
{
    struct pt_schema schema = {0};
    assert_ok(pt_machine_describe(&fake->kernel, &schema));
    for (; expected->key; expected++) {
        const char *value = pt_fact(&schema, expected->key);
        assert_string_equal(value ? value : "absent", expected->value ? expected->value : "absent");
    }
    pt_schema_deinit(&schema);
    fake_kernel_destroy(fake);
}

TEST(intel_server)
{
    struct fake_kernel *fake = fake_kernel_create(FAKE_SERVER);
    fake_write(fake,
               "processor\t: 0\nvendor_id\t: GenuineIntel\ncpu family\t: 6\n"
               "model name\t: Xeon 8480+\nmodel\t\t: 143\nstepping\t: 11\n"
               "flags\t\t: fpu constant_tsc not_hypervisor\nbogomips\t: 4000.02\n\n"
               "processor\t: 1\nflags\t\t: hypervisor\n",
               "proc/cpuinfo");
    fake_write(fake, "1\n", "sys/devices/system/cpu/smt/active");
    fake_write(fake, "powersave\n", "sys/devices/system/cpu/cpu0/cpufreq/scaling_governor");
    fake_write(fake, "0\n", "proc/sys/kernel/nmi_watchdog");
    fake_write(fake, "", "sys/firmware/acpi/tables/NFIT");
    fake_cpu_online(fake, 3, false);
    check_facts(fake, (const struct pt_fact[]){{PT_FACT_CPU_ID, "GenuineIntel-6-8F-B"},
                                               {PT_FACT_CPU_MODEL, "Xeon 8480+"},
                                               {PT_FACT_TSC_HZ, "2000010000"},
                                               {PT_FACT_VIRTUALISATION, "none"},
                                               {PT_FACT_SMT, "on"},
                                               {PT_FACT_GOVERNOR, "powersave"},
                                               {PT_FACT_NMI_WATCHDOG, "off"},
                                               {PT_FACT_HAS_PMEM, "1"},
                                               {PT_FACT_CPUS_ONLINE, "7"},
                                               {PT_FACT_CPUS_PRESENT, "8"},
                                               {PT_FACT_SLOTS, NULL},
                                               {0}});
}

TEST(arm_server)
{
    struct fake_kernel *fake = fake_kernel_create(FAKE_VIRTUAL);
    fake_write(fake,
               "processor\t: 0\nBogoMIPS\t: 50.00\nCPU implementer\t: 0x41\nCPU part\t: 0xd49\n",
               "proc/cpuinfo");
    fake_write(fake, "0x00000000410fd490\n",
               "sys/devices/system/cpu/cpu0/regs/identification/midr_el1");
    fake_write(fake, "0x00000005\n", "sys/bus/event_source/devices/armv9_neoverse_n2/caps/slots");
    check_facts(fake, (const struct pt_fact[]){{PT_FACT_CPU_ID, "0x00000000410fd490"},
                                               {PT_FACT_CPU_MODEL, "implementer 0x41, part 0xd49"},
                                               {PT_FACT_SLOTS, "5"},
                                               {PT_FACT_TSC_HZ, NULL},
                                               {PT_FACT_VIRTUALISATION, NULL},
                                               {PT_FACT_GOVERNOR, NULL},
                                               {0}});
}

TEST(memory_mitigations_and_distribution)
{
    struct fake_kernel *fake = fake_kernel_create(FAKE_VIRTUAL);
    const char *flaws = "sys/devices/system/cpu/vulnerabilities";
    fake_write(fake, "MemTotal:   2048 kB\nMemFree: 1 kB\nHugetlb:  1024 kB", "proc/meminfo");
    fake_write(fake, "always [madvise] never", "sys/kernel/mm/transparent_hugepage/enabled");
    fake_write(fake, "Vulnerable", "%s/tsa", flaws);
    fake_write(fake, "Not affected", "%s/mds", flaws);
    fake_write(fake, "Mitigation: PTI", "%s/meltdown", flaws);
    fake_write(fake, "ro quiet", "proc/cmdline");
    fake_write(fake, "VERSION_ID=\"24.04\"\nID_LIKE=debian\nID=ubuntu",
               "proc/self/root/etc/os-release");
    check_facts(fake,
                (const struct pt_fact[]){{PT_FACT_MEMORY_KIB, "2048"},
                                         {PT_FACT_HUGE_PAGES_KIB, "1024"},
                                         {PT_FACT_TRANSPARENT_HUGE_PAGES, "madvise"},
                                         {PT_FACT_MITIGATIONS, "meltdown (PTI), tsa (Vulnerable)"},
                                         {PT_FACT_KERNEL_COMMAND_LINE, "ro quiet"},
                                         {PT_FACT_DISTRIBUTION, "ubuntu 24.04"},
                                         {0}});
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(intel_server),
                                       cmocka_unit_test(memory_mitigations_and_distribution),
                                       cmocka_unit_test(arm_server)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
