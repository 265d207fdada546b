/*
 * plan_metrics server|hybrid NAMES PATH [FACT=VALUE | sys/FILE=TEXT]...
 * Prints what `record -M` would open on a fake machine: name, PMU, config, config1 and group.
 */
#include "lib/model/facts.h"
#include "lib/pmu/counters.h"
#include "record/metrics.h"
#include "report/cli/cli.h"
#include "tests/support/fake_kernel.h"

#include <stdio.h>
#include <string.h>

static struct pt_error *plan(struct fake_kernel *fake, char **argv, struct record_metrics *metrics,
                             struct pt_schema *machine, struct pt_event_list *list)
{
    PT_TRY(pt_vec_push(&metrics->names, argv[2]));
    if (*argv[3])
        PT_TRY(pt_vec_push(&metrics->files, argv[3]));
    for (char **word = argv + 4; *word; word++) {
        char *value = *word, *key = strsep(&value, "=");
        if (strchr(key, '/'))
            fake_write(fake, value, "%s", key);
        else
            PT_TRY(pt_fact_set(machine, key, value));
    }
    const struct pt_log log = cli_log();
    const struct pt_target target = {.cpu = 0, .tid = PT_ANY, .cgroup_fd = PT_ANY};
    PT_TRY(record_metrics_add_events(metrics, machine, &log, list));
    PT_TRY(pt_event_list_probe(list, &target, &log));
    PT_EACH (listed, &list->events)
        printf("%s\t%s\t%#llx\t%#llx\t%u\n", listed->event.name, listed->event.pmu,
               (unsigned long long)listed->event.config, (unsigned long long)listed->event.config1,
               listed->event.group);
    return NULL;
}

int main(int argc, char **argv)
{
    if (argc < 4)
        return CLI_UNUSABLE;
    struct fake_kernel *fake =
        fake_kernel_create(strcmp(argv[1], "hybrid") != 0 ? FAKE_SERVER : FAKE_HYBRID);
    struct record_metrics metrics = {0};
    struct pt_schema machine = {0};
    struct pt_event_list list = {.kernel = &fake->kernel};
    fake->counters = 8;
    struct pt_error *error = plan(fake, argv, &metrics, &machine, &list);
    pt_event_list_deinit(&list);
    pt_schema_deinit(&machine);
    record_metrics_deinit(&metrics);
    fake_kernel_destroy(fake);
    return error ? cli_fail(error) : CLI_DONE;
}
