#include "record/metrics.h"

#include "lib/metric/choose.h"
#include "lib/metric/compile.h"
#include "lib/model/facts.h"
#include "lib/pmu/sysfs.h"
#include "record/metric_events.h"

#include <string.h>

/* The events of one metric. */
struct demand {
    pt_ints events;
    size_t order;
    bool together;
};

struct planner {
    const struct record_metrics *request;
    const struct pt_schema *machine;
    const struct pt_log *log;
    const char *core_type; /* of --cputype, or NULL */
    struct pt_compiler compiler;
    struct metric_events events;
    pt_picks picks;
    PT_VEC(struct demand) demands;
    pt_ints extras; /* what thresholds need */
    metric_groups groups;
    pt_strings names, problems;
    size_t countable;       /* of the demands */
    const char *absent;     /* says why a metric of another type of core was passed over */
    const char *blurred;    /* an event that counts more than the target, or NULL */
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
    return !planner->request->no_groups && !(flags & PT_FORMULA_NO_GROUP) &&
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

/* Whether a core's other thread may run something that is not counted. */
static bool shares_cores(const struct planner *planner)
{
    const struct record_metrics *request = planner->request;
    return is_on(planner->machine, PT_FACT_SMT) &&
           (request->some_tasks ||
            (request->some_cpus && request->some_cpus < planner->machine->cpus.len));
}

/*
 * Before Ice Lake, the slots of top-down are those of a whole core, and the other events are one
 * thread's. Vendors' formulas allow for that, as well as they can; the built-in ones do not.
 */
static struct pt_error *check_whole_cores(struct planner *planner,
                                          const struct pt_definition *definition,
                                          const pt_ints *indexes, const char **cause)
{
    if (!shares_cores(planner))
        return NULL;
    pt_ints slots = {0};
    struct pt_error *error = NULL;
    if (definition->origin == PT_ORIGIN_BUILTIN && strstr(definition->formula.groups, "TopdownL1"))
        error = metric_events_find(&planner->events, "topdown-total-slots", "", &slots);
    if (!error && slots.len && planner->events.events.at[slots.at[0]].whole_core)
        *cause =
            "this CPU counts topdown-total-slots for both threads of a core together, so "
            "the result is right only for whole cores. Count them all with -a, or turn SMT off";
    pt_vec_deinit(&slots);
    PT_EACH (index, indexes) {
        const struct metric_event *event = &planner->events.events.at[*index];
        if (event->whole_core && !*cause && !planner->blurred)
            planner->blurred = event->name ? event->name : event->text;
    }
    return error;
}

/* `pmu` is the type of core to count it on, or "" for all. */
static struct pt_error *add_demand(struct planner *planner, uint32_t index, const char *pmu)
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
    PT_TRY(find_events(planner, &term, pmu, events));
    const char *problem = term.fault, *cause = first_problem(planner, events);
    PT_TRY(check_whole_cores(planner, &compiler->definitions.list.at[index], events, &cause));
    if (!problem && cause)
        PT_TRY(pt_compiler_text(compiler, &problem, "metric %s cannot be counted here: %s",
                                formula->name, cause));
    if (problem) {
        events->len = 0;
        return pt_vec_push(&planner->problems, problem);
    }
    planner->countable++;
    if (planner->request->no_thresholds)
        return NULL;
    PT_TRY(pt_compile_threshold(compiler, index, plain, &term));
    return find_events(planner, &term, pmu, &planner->extras);
}

static bool is_wanted_on(const struct planner *planner, const struct pt_formula *formula,
                         const char *pmu)
{
    return (!planner->core_type || !strcmp(pmu, planner->core_type)) &&
           !pt_choice_omits(&planner->request->names, formula, pmu);
}

/* Plans one definition for each type of core that it is for, was asked for, and is here. */
static struct pt_error *add_definition(struct planner *planner, uint32_t index)
{
    struct pt_formula *formula = &planner->compiler.definitions.list.at[index].formula;
    size_t before = planner->demands.len;
    if (*formula->pmu && !metric_events_have_cores(&planner->events, formula->pmu))
        return NULL;
    if (is_wanted_on(planner, formula, formula->pmu)) {
        PT_TRY(add_demand(planner, index, formula->pmu));
    } else if (!*formula->pmu) {
        PT_EACH (pmu, &planner->events.trial.sysfs->pmus)
            if (pmu->core && is_wanted_on(planner, formula, pmu->name))
                PT_TRY(add_demand(planner, index, pmu->name));
    }
    formula->flags |= planner->demands.len > before ? PT_FORMULA_ASKED : 0;
    return NULL;
}

/* A group may well have metrics for cores that are not here, but one that was named is missed. */
static struct pt_error *add_pick(struct planner *planner, uint32_t first)
{
    const struct pt_definitions *definitions = &planner->compiler.definitions;
    const struct pt_formula *formula = &definitions->list.at[first].formula;
    size_t before = planner->demands.len;
    for (uint32_t i = first; i != PT_NONE; i = definitions->list.at[i].next)
        PT_TRY(add_definition(planner, i));
    enum pt_naming naming = pt_choice_naming(&planner->request->names, formula);
    if (naming == PT_NAMED_WITH_MODIFIERS)
        return pt_fail(PT_ERROR_USAGE,
                       "-M %s takes no modifiers when recording: use --all-user or --all-kernel",
                       formula->name);
    if (planner->demands.len > before)
        return NULL;
    PT_TRY(
        pt_compiler_text(&planner->compiler, &planner->absent,
                         "metric %s cannot be counted here: it is defined, or was asked for, only "
                         "for another type of core",
                         formula->name));
    return naming == PT_NAMED ? pt_vec_push(&planner->problems, planner->absent) : NULL;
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
    bool plain = event->name && !*event->terms && !*event->modifiers && !event->instance;
    PT_EACH (listed, &list->events)
        if (!strcasecmp(listed->event.name, plain ? event->name : event->text))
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

static const char *advice(const struct planner *planner)
{
    const struct pt_metric_set *set = planner->compiler.definitions.set;
    if (set && set->formulas.len)
        return "";
    if (!planner->events.trial.sysfs->core_count)
        return "\nThis machine has no hardware PMU";
    return "\nThe vendor's definition may use other events.\n" PT_HOW_TO_GET_VENDORS;
}

/* It is an error if no metric is left. */
static struct pt_error *tell_problems(struct planner *planner)
{
    if (!planner->countable)
        return pt_fail(PT_ERROR_UNSUPPORTED, "%s%s",
                       planner->problems.len ? planner->problems.at[0] : planner->absent,
                       advice(planner));
    PT_EACH (problem, &planner->problems)
        pt_warn(planner->log, "%s", *problem);
    if (planner->blurred)
        pt_warn(planner->log,
                "%s counts both threads of a core, also where the other runs something else. "
                "Metrics that use it are estimates, unless whole cores are counted (-a); and it "
                "needs root, or perf_event_paranoid 0 or less",
                planner->blurred);
    return NULL;
}

static struct pt_error *plan(struct planner *planner, struct record_metrics *metrics,
                             struct pt_event_list *list)
{
    struct pt_definitions *definitions = &planner->compiler.definitions;
    planner->compiler.countable = (struct pt_vocabulary){is_countable, planner};
    planner->events.set = definitions->set;
    PT_TRY(metric_events_begin(&planner->events));
    PT_TRY(pt_choose(definitions, &metrics->names, &planner->picks));
    PT_EACH (pick, &planner->picks)
        PT_TRY(add_pick(planner, *pick));
    if (planner->error)
        return NULL;
    PT_TRY(tell_problems(planner));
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

struct pt_error *record_metrics_use_files(struct record_metrics *metrics,
                                          const struct pt_schema *machine, const struct pt_log *log,
                                          struct pt_event_list *list)
{
    pt_local_files_init(&metrics->vendor, &metrics->files, machine, log);
    return pt_event_list_use_files(list, &metrics->vendor.source);
}

struct pt_error *record_metrics_add_events(struct record_metrics *metrics,
                                           const struct pt_schema *machine,
                                           const struct pt_log *log, struct pt_event_list *list)
{
    struct pt_local_files *vendor = &metrics->vendor;
    const pt_encodings *unused;
    if (!vendor->paths)
        pt_local_files_init(vendor, &metrics->files, machine, log);
    /* A file that cannot be read is an error even if nothing needs it. */
    if (metrics->names.len || metrics->files.len)
        PT_TRY(vendor->source.load(&vendor->source, &unused));
    if (!metrics->names.len)
        return NULL;
    const struct pt_metric_request request = {.library = vendor->library};
    struct planner planner = {
        metrics, machine, log, list->core_type,
        .events = {.trial.kernel = list->kernel, .watchdog = is_on(machine, PT_FACT_NMI_WATCHDOG)}};
    struct pt_error *error = pt_compiler_init(&planner.compiler, &request, machine, NULL, 0);
    if (!error)
        error = plan(&planner, metrics, list);
    planner_deinit(&planner);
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
    pt_local_files_deinit(&metrics->vendor);
    pt_vec_deinit(&metrics->names);
    pt_vec_deinit(&metrics->files);
    pt_schema_deinit(&metrics->definitions);
}
