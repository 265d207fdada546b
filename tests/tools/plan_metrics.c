/*
 * plan_metrics server|hybrid NAMES PATH [FACT=VALUE | sys/FILE=TEXT | sys/FOLDER | -OPTION]...
 * Prints what `record -M` would open on a fake machine: name, PMU, config, config1, group and the
 * number of instances. A folder is removed. An option is the recorder's, such as -a or -ecycles.
 */
#include "lib/model/facts.h"
#include "lib/pmu/counters.h"
#include "lib/pmu/topology.h"
#include "record/settings.h"
#include "report/cli/cli.h"
#include "tests/support/fake_kernel.h"

#include <stdio.h>
#include <string.h>

enum {
    MOST_WORDS = 32
};

static struct pt_error *set_up(struct fake_kernel *fake, char **argv, struct settings *settings,
                               struct pt_schema *machine)
{
    static char *words[MOST_WORDS + 2] = {"record"};
    int count = 1;
    for (int i = 0; i < 2; i++) {
        if (*argv[2 + i]) {
            words[count++] = i ? "--metrics-file" : "-M";
            words[count++] = argv[2 + i];
        }
    }
    for (char **word = argv + 4; *word; word++) {
        char *value = *word, *key = **word == '-' ? NULL : strsep(&value, "=");
        if (!key && count < MOST_WORDS)
            words[count++] = value;
        else if (key && strchr(key, '/'))
            fake_write(fake, value, "%s", key);
        else if (key)
            PT_TRY(pt_fact_set(machine, key, value));
    }
    words[count++] = "true";
    PT_TRY(settings_parse(settings, count, words));
    machine->flags = pt_targets_cpu_wide(&settings->targets) ? PT_SCHEMA_CPU_WIDE : 0;
    pt_ints cpus = {0};
    struct pt_error *error = pt_topology_list(&fake->kernel, "online", &cpus);
    error = error ? error : pt_topology_describe(&fake->kernel, &cpus, machine);
    pt_vec_deinit(&cpus);
    return error;
}

static struct pt_error *plan(struct settings *settings, const struct pt_schema *machine,
                             struct pt_event_list *list)
{
    const struct pt_log log = cli_log();
    const struct pt_target target = {.cpu = 0, .tid = PT_ANY, .cgroup_fd = PT_ANY};
    PT_TRY(record_metrics_use_files(&settings->metrics, machine, &log, list));
    if (settings->core_type)
        PT_TRY(pt_event_list_use_core_type(list, settings->core_type));
    PT_EACH (event, &settings->events)
        PT_TRY(pt_event_list_parse(list, event->text));
    if (!settings->events.len && !settings->metrics.names.len)
        PT_TRY(pt_event_list_defaults(list, false));
    PT_TRY(record_metrics_add_events(&settings->metrics, machine, &log, list));
    PT_TRY(pt_event_list_probe(list, &target, &log));
    PT_EACH (listed, &list->events)
        printf("%s\t%s\t%#llx\t%#llx\t%u\t%u\n", listed->event.name, listed->event.pmu,
               (unsigned long long)listed->event.config, (unsigned long long)listed->event.config1,
               listed->event.group, listed->event.sources);
    return NULL;
}

int main(int argc, char **argv)
{
    if (argc < 4)
        return CLI_UNUSABLE;
    struct fake_kernel *fake =
        fake_kernel_create(strcmp(argv[1], "hybrid") != 0 ? FAKE_SERVER : FAKE_HYBRID);
    struct settings settings = {0};
    struct pt_schema machine = {0};
    struct pt_event_list list = {.kernel = &fake->kernel};
    fake->counters = 8;
    struct pt_error *error = set_up(fake, argv, &settings, &machine);
    error = error ? error : plan(&settings, &machine, &list);
    pt_event_list_deinit(&list);
    pt_schema_deinit(&machine);
    settings_deinit(&settings);
    fake_kernel_destroy(fake);
    return error ? cli_fail(error) : CLI_DONE;
}
