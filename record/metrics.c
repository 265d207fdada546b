#include "record/metrics.h"

#include "format/vendor/vendor.h"
#include "lib/metric/choose.h"
#include "lib/metric/compile.h"
#include "lib/model/facts.h"
#include "record/metric_events.h"

#include <string.h>

/* The events of one metric. */
struct demand {
    pt_ints events;
    size_t order;
    bool together;
};

struct planner {
    const struct pt_schema *machine;
    const struct pt_log *log;
    struct pt_compiler compiler;
    struct metric_events events;
    pt_picks picks;
    PT_VEC(struct demand) demands;
    pt_ints extras; /* what thresholds need */
    metric_groups groups;
    pt_strings names, problems;
    struct pt_error *error; /* met where none can be returned */
};

static const char *first_problem(const struct planner *planner, const pt_ints *indexes)
{
    PT_EACH (index, indexes)
        if (planner->events.events.at[*index].problem)
            return planner->events.events.at[*index].problem;
    return NULL;
}

static bool is_countable(void *context, const char *name)
{
    struct planner *planner = context;
    pt_ints indexes = {0};
    if (!planner->error)
        planner->error = metric_events_find(&planner->events, name, "", &indexes);
    bool countable = !planner->error && !first_problem(planner, &indexes);
    pt_vec_deinit(&indexes);
    return countable;
}

static bool is_on(const struct pt_schema *machine, const char *key)
{
    const char *fact = pt_fact(machine, key);
    return fact && !strcmp(fact, "on");
}

static bool may_group(const struct planner *planner, uint32_t flags)
{
    return !(flags & PT_FORMULA_NO_GROUP) &&
           !(flags & PT_FORMULA_NO_GROUP_IF_NMI && planner->events.watchdog) &&
           !(flags & PT_FORMULA_NO_GROUP_IF_SMT && is_on(planner->machine, PT_FACT_SMT));
}

/* Nothing is recorded yet, so what the term lacks is what it needs. */
static struct pt_error *find_events(struct planner *planner, const struct pt_compiled *term,
                                    const char *pmu, pt_ints *indexes)
{
    planner->names.len = 0;
    PT_TRY(pt_compiler_inputs(&planner->compiler, term, true, &planner->names));
    PT_EACH (name, &planner->names)
        if (**name != '#')
            PT_TRY(metric_events_find(&planner->events, *name, pmu, indexes));
    return NULL;
}

static struct pt_error *add_demand(struct planner *planner, uint32_t index)
{
    struct pt_compiler *compiler = &planner->compiler;
    const struct pt_formula *formula = &compiler->definitions.list.at[index].formula;
    const struct pt_variant plain = {0};
    struct pt_compiled term;
    PT_TRY(pt_vec_push(&planner->demands,
                       (struct demand){.order = planner->demands.len,
                                       .together = may_group(planner, formula->flags)}));
    pt_ints *events = &planner->demands.at[planner->demands.len - 1].events;
    PT_TRY(pt_compile(compiler, index, plain, &term));
    PT_TRY(find_events(planner, &term, formula->pmu, events));
    const char *problem = term.fault, *cause = first_problem(planner, events);
    if (!problem && cause)
        PT_TRY(pt_compiler_text(compiler, &problem, "metric %s cannot be counted here: %s",
                                formula->name, cause));
    if (problem) {
        events->len = 0;
        return pt_vec_push(&planner->problems, problem);
    }
    PT_TRY(pt_compile_threshold(compiler, index, plain, &term));
    return find_events(planner, &term, formula->pmu, &planner->extras);
}

static int largest_first(const void *a, const void *b)
{
    const struct demand *left = a, *right = b;
    if (left->events.len != right->events.len)
        return left->events.len > right->events.len ? -1 : 1;
    return (left->order > right->order) - (left->order < right->order);
}

/* Whether -e has asked for it. */
static bool is_listed(const struct pt_event_list *list, const struct metric_event *event)
{
    PT_EACH (listed, &list->events)
        if (!strcasecmp(listed->event.name, event->name && !*event->terms && !*event->modifiers
                                                ? event->name
                                                : event->text))
            return true;
    return false;
}

/* The list groups loose events as it sees fit, so one that must stay `alone` is a group of one. */
static struct pt_error *add_singles(struct planner *planner, const pt_ints *indexes, bool alone,
                                    struct pt_event_list *list)
{
    PT_EACH (index, indexes) {
        struct metric_event *event = &planner->events.events.at[*index];
        if (!event->problem && !event->listed && !is_listed(list, event))
            PT_TRY(metric_events_list(&planner->events, index, 1, alone, list));
    }
    return NULL;
}

static struct pt_error *fill_list(struct planner *planner, struct pt_event_list *list)
{
    const struct counter_need *needs = planner->events.needs.at;
    qsort(planner->demands.at, planner->demands.len, sizeof *planner->demands.at, largest_first);
    PT_EACH (demand, &planner->demands)
        PT_TRY(metric_groups_add(&planner->groups, needs, &demand->events, demand->together));
    size_t kept = 0;
    PT_EACH (index, &planner->extras)
        if (!planner->events.events.at[*index].problem)
            planner->extras.at[kept++] = *index;
    planner->extras.len = kept;
    PT_TRY(metric_groups_add(&planner->groups, needs, &planner->extras, false));
    PT_EACH (group, &planner->groups) {
        PT_EACH (member, group) {
            int index = *member;
            if (planner->events.events.at[index].slots) {
                *member = group->at[0];
                group->at[0] = index;
            }
        }
        PT_TRY(metric_events_list(&planner->events, group->at, group->len, true, list));
    }
    PT_EACH (demand, &planner->demands)
        if (!demand->together)
            PT_TRY(add_singles(planner, &demand->events, true, list));
    PT_EACH (demand, &planner->demands)
        PT_TRY(add_singles(planner, &demand->events, false, list));
    return add_singles(planner, &planner->extras, false, list);
}

/* All that the chosen metrics use has been parsed by now. */
static struct pt_error *keep_definitions(struct planner *planner, struct pt_schema *kept)
{
    struct pt_definitions *definitions = &planner->compiler.definitions;
    PT_EACH (definition, &definitions->list) {
        struct pt_formula formula = definition->formula;
        if (!definition->parsed || definition->origin == PT_ORIGIN_BUILTIN)
            continue;
        if (PT_MAX(strlen(formula.expression), strlen(formula.threshold)) >= PT_MOST_STRING_BYTES) {
            pt_warn(planner->log,
                    "metric %s is too long to be stored; report it with --metrics-file",
                    formula.name);
            continue;
        }
        formula.flags &= PT_FORMULA_ASKED;
        PT_TRY(pt_schema_add_formula(kept, formula));
    }
    return NULL;
}

static struct pt_error *plan(struct planner *planner, struct record_metrics *metrics,
                             struct pt_event_list *list)
{
    struct pt_definitions *definitions = &planner->compiler.definitions;
    planner->compiler.countable = (struct pt_vocabulary){is_countable, planner};
    planner->events.set = definitions->set;
    PT_TRY(pt_choose(definitions, &metrics->names, &planner->picks));
    PT_EACH (pick, &planner->picks) {
        for (uint32_t i = *pick; i != PT_NONE; i = definitions->list.at[i].next) {
            definitions->list.at[i].formula.flags |= PT_FORMULA_ASKED;
            PT_TRY(add_demand(planner, i));
        }
    }
    if (planner->error)
        return NULL;
    if (planner->problems.len && planner->problems.len == planner->demands.len)
        return pt_fail(
            PT_ERROR_UNSUPPORTED, "%s%s", planner->problems.at[0],
            definitions->set && definitions->set->formulas.len
                ? ""
                : "\nThe vendor's definition may use other events: give this CPU's files "
                  "with --metrics-file");
    PT_EACH (problem, &planner->problems)
        pt_warn(planner->log, "%s", *problem);
    PT_TRY(fill_list(planner, list));
    /* A metric may be made of times and constants alone. */
    if (!list->events.len)
        PT_TRY(pt_event_list_parse(list, "duration_time"));
    return keep_definitions(planner, &metrics->definitions);
}

static void planner_deinit(struct planner *planner)
{
    PT_EACH (demand, &planner->demands)
        pt_vec_deinit(&demand->events);
    pt_vec_deinit(&planner->demands);
    pt_vec_deinit(&planner->picks);
    pt_vec_deinit(&planner->extras);
    pt_vec_deinit(&planner->names);
    pt_vec_deinit(&planner->problems);
    metric_groups_deinit(&planner->groups);
    metric_events_deinit(&planner->events);
    pt_compiler_deinit(&planner->compiler);
}

struct pt_error *record_metrics_add_events(struct record_metrics *metrics,
                                           const struct pt_schema *machine,
                                           const struct pt_log *log, struct pt_event_list *list)
{
    if (!metrics->names.len && metrics->files.len)
        return pt_fail(PT_ERROR_USAGE,
                       "--metrics-file needs -M, to say which of its metrics to count");
    if (!metrics->names.len)
        return NULL;
    struct pt_metric_request request = {0};
    PT_TRY(pt_metric_files_create(&metrics->files, log, &request.library));
    struct planner planner = {
        machine, log,
        .events = {.trial.kernel = list->kernel, .watchdog = is_on(machine, PT_FACT_NMI_WATCHDOG)}};
    struct pt_error *error = pt_compiler_init(&planner.compiler, &request, machine, NULL, 0);
    if (!error)
        error = plan(&planner, metrics, list);
    planner_deinit(&planner);
    pt_metric_files_destroy(request.library);
    return pt_error_first(planner.error, error);
}

struct pt_error *record_metrics_store(const struct record_metrics *metrics,
                                      struct pt_schema *schema)
{
    PT_EACH (formula, &metrics->definitions.formulas)
        PT_TRY(pt_schema_add_formula(schema, *formula));
    return NULL;
}

void record_metrics_deinit(struct record_metrics *metrics)
{
    pt_vec_deinit(&metrics->names);
    pt_vec_deinit(&metrics->files);
    pt_schema_deinit(&metrics->definitions);
}
