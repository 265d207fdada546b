/* The figures are of real commands, with page faults counted in user space only. */
#include "record/targets/usage_check.h"
#include "tests/support/check.h"

struct trial {
    const char *what;
    uint64_t faults, missing_faults, cpu_us, user_us, missing_us, switches;
};

static void check(const struct trial *trials, size_t count, bool lost)
{
    for (const struct trial *trial = trials; trial < trials + count; trial++) {
        const struct pt_usage_figures figures = {
            .faults = trial->faults,
            .cpu_ns = trial->cpu_us * 1000,
            .system_ns = (trial->cpu_us - trial->user_us) * 1000,
            .switches = trial->switches,
            .counted_faults = trial->faults - trial->missing_faults,
            .counted_ns = (trial->cpu_us - trial->missing_us) * 1000,
        };
        if (pt_usage_shows_loss(&figures) != lost)
            fail_msg("misjudged: %s", trial->what);
    }
}

TEST(commands_that_were_counted_throughout)
{
    static const struct trial trials[] = {
        {"true", 58, 10, 945, 945, 337, 4},
        {"200 programs from a shell", 10193, 795, 143432, 115087, 17613, 810},
        {"200 subshells", 6178, 817, 53129, 32199, 16152, 409},
        {"MAP_POPULATE of 1 GB", 250050, 250004, 2177302, 0, 66647, 12},
        {"MAP_POPULATE of shared memory", 5052, 5005, 16112, 0, 4105, 3},
        {"100 programs that populate", 55331, 50397, 174066, 114311, 25587, 408},
        {"a read into fresh memory", 5053, 5005, 16487, 3176, 1787, 2},
        {"50 forks of a large process", 21014, 155, 128368, 42994, 49697, 104},
        {"two processes that take turns", 89, 7, 1562222, 62994, 503917, 99853},
        {"5,000 threads", 15064, 7, 402706, 9510, 130472, 5011},
    };
    check(trials, PT_COUNT(trials), false);
}

TEST(commands_that_ran_a_setuid_program)
{
    static const struct trial trials[] = {
        {"from a shell", 5122, 5063, 13917, 1095, 13071, 6},
        {"after as much work", 10171, 5063, 26711, 5541, 14866, 11},
        {"one that only computes", 5174, 68, 30273, 16515, 20896, 10},
        {"made up: a long one among many others", 10193, 795, 943432, 915087, 817613, 810},
    };
    check(trials, PT_COUNT(trials), true);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(commands_that_were_counted_throughout),
        cmocka_unit_test(commands_that_ran_a_setuid_program),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
