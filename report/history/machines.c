#include "report/history/machines.h"

#include "lib/model/facts.h"

static const char *const facts[][2] = {
    {PT_FACT_CPU_MODEL, "CPU"},
    {PT_FACT_ARCH, "architecture"},
    {PT_FACT_KERNEL, "kernel"},
    {PT_FACT_CPUS_ONLINE, "CPUs online"},
};

enum {
    FACTS = PT_COUNT(facts),
    /* A pool of machines takes jobs in turn. One that was away for longer starts afresh. */
    LONGEST_ABSENCE = PT_TREND_FEWEST - 1
};

/* Equal texts have one address. NULL is unknown. */
struct history_machine {
    const char *values[FACTS];
};

void history_machines_deinit(struct history_machines *machines)
{
    pt_vec_deinit(&machines->of_points);
    pt_keys_deinit(&machines->strings);
}

struct pt_error *history_machines_add(struct history_machines *machines, size_t point,
                                      const struct pt_schema *schema, bool *mixed)
{
    PT_TRY(pt_vec_resize(&machines->of_points, PT_MAX(machines->of_points.len, point + 1)));
    const char **known = machines->of_points.at[point].values;
    for (size_t i = 0; i < FACTS; i++) {
        const char *value = pt_fact(schema, facts[i][0]);
        if (!value)
            continue;
        PT_TRY(pt_keys_intern(&machines->strings, &value, &(uint32_t){0}));
        *mixed |= known[i] && known[i] != value;
        known[i] = known[i] ? known[i] : value;
    }
    return NULL;
}

/* What a point does not say is taken to be as before it, or else as after it. */
static void fill_in(struct history_machine *all, size_t count)
{
    for (size_t fact = 0; fact < FACTS; fact++) {
        const char *latest = NULL;
        for (size_t i = 0; i < count && !latest; i++)
            latest = all[i].values[fact];
        for (size_t i = 0; i < count; i++)
            all[i].values[fact] = latest = all[i].values[fact] ? all[i].values[fact] : latest;
    }
}

static struct pt_error *describe_change(const struct history_machine *machine,
                                        struct history *history, const char **change)
{
    struct pt_buf text = {0};
    for (size_t i = 0; i < FACTS; i++)
        if (machine->values[i] != machine[-1].values[i])
            pt_buf_printf(&text, "%s%s from %s to %s",
                          text.len ? ", " : "the machine changed: ", facts[i][1],
                          machine[-1].values[i], machine->values[i]);
    return history_keep(history, &text, change);
}

static struct pt_error *number_machines(const struct history_machine *all, struct pt_keys *seen,
                                        struct history *history)
{
    uint32_t stretches = 0;
    for (size_t i = 0; i < history->points.len; i++) {
        struct history_point *point = &history->points.at[i];
        PT_TRY(pt_keys_add(seen, &all[i], sizeof *all, &point->machine));
        point->machine++;
        if (i && point->machine != point[-1].machine)
            PT_TRY(describe_change(&all[i], history, &point->machine_change));
        for (size_t back = 1; back <= PT_MIN(i, LONGEST_ABSENCE + 1) && !point->stretch; back++)
            if ((point - back)->machine == point->machine)
                point->stretch = (point - back)->stretch;
        point->stretch = point->stretch ? point->stretch : ++stretches;
    }
    return NULL;
}

struct pt_error *history_machines_report(struct history_machines *machines, struct history *history)
{
    PT_TRY(pt_vec_resize(&machines->of_points, history->points.len));
    fill_in(machines->of_points.at, history->points.len);
    struct pt_keys seen = {0};
    struct pt_error *error = number_machines(machines->of_points.at, &seen, history);
    pt_keys_deinit(&seen);
    return error;
}
