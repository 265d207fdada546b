#include "lib/metric/binding.h"

#include "lib/base/nearest.h"
#include "lib/metric/choose.h"
#include "lib/model/event_key.h"

#include <string.h>

struct binder {
    struct pt_binding *binding;
    struct pt_compiler *compiler;
    const struct pt_metric_request *request;
    pt_picks choices;
    size_t asked; /* the first so many of `choices` have a row whatever the events are */
    PT_VEC(struct pt_branch) branches;
    pt_bound_metrics variants;
    struct pt_keys names;
    PT_VEC(bool) has_metric; /* for each event: one stands beside it */
    pt_steps roots;
};

static struct pt_error *keep(struct binder *binder, const char **text)
{
    return pt_keys_intern(&binder->compiler->strings, text, &(uint32_t){0});
}

static struct pt_error *add_scaled(struct binder *binder, const struct pt_bound_metric *bound,
                                   double scale, uint32_t *step)
{
    struct pt_program *program = &binder->compiler->program;
    struct pt_compiled terms[2] = {bound->term};
    if (scale != 1) {
        PT_TRY(pt_program_number(program, scale, &terms[1]));
        PT_TRY(pt_program_apply(program, PT_OP_MULTIPLY, terms));
    }
    *step = terms[0].step;
    return pt_vec_push(&binder->roots, *step);
}

static struct pt_error *add_metric(struct binder *binder, const struct pt_bound_metric *bound,
                                   struct pt_metric metric, bool optional)
{
    struct pt_compiler *compiler = binder->compiler;
    const struct pt_definition *definition = &compiler->definitions.list.at[bound->definition];
    uint32_t number, count = (uint32_t)binder->names.list.len;
    PT_TRY(pt_keys_add(&binder->names, bound->name, strlen(bound->name), &number));
    if (number < count)
        return NULL;
    struct pt_compiled threshold;
    PT_TRY(pt_compile_threshold(compiler, bound->definition, bound->variant, &threshold));
    PT_TRY(pt_vec_push(&binder->roots, threshold.step));
    struct pt_output_steps output = {.threshold = threshold.step, .optional = optional};
    PT_TRY(add_scaled(binder, bound, definition->formula.scale, &output.value));

    metric.name = bound->name;
    metric.unit = definition->formula.unit;
    metric.description = definition->formula.description;
    metric.mode = pt_modifiers_mode(bound->variant.modifiers);
    metric.is_rate = definition->rate_of != PT_NONE;
    metric.uses_facts = bound->term.uses_facts;
    metric.facts = bound->term.facts;
    PT_TRY(keep(binder, &metric.unit));
    PT_TRY(keep(binder, &metric.description));
    metric.label = metric.event == PT_NONE ? metric.unit : definition->label;
    PT_TRY(pt_vec_push(&binder->binding->list, metric));
    return pt_vec_push(&binder->binding->outputs, output);
}

static struct pt_error *explain_lack(struct pt_compiler *compiler, const char *metric,
                                     const struct pt_step *step, const char **warning)
{
    struct pt_nearest nearest = pt_nearest_to(step->name);
    for (size_t i = 0; i < compiler->matcher.candidates.len; i++)
        pt_nearest_offer(&nearest, compiler->matcher.candidates.at[i].spelling,
                         compiler->matcher.events[i].name);
    const char *question = pt_nearest_question(&nearest);
    return pt_compiler_text(compiler, warning, "metric %s: %s%s%s", metric, step->reason,
                            question ? "; " : "", question ? question : "");
}

/* A wrong definition only stops the report if it is the user's own, or all that was asked for. */
static struct pt_error *check(struct binder *binder, const struct pt_bound_metric *bound)
{
    struct pt_compiler *compiler = binder->compiler;
    bool own = compiler->definitions.list.at[bound->definition].origin == PT_ORIGIN_USER;
    const char *warning = bound->term.fault;
    if (warning && (own || (binder->request->names.len && binder->asked == 1)))
        return pt_fail(PT_ERROR_USAGE, "%s", warning);
    if (!warning && own && bound->term.lacks > 0) {
        PT_TRY(pt_program_reach(&compiler->program, &bound->term.step, 1));
        PT_EACH (index, &compiler->program.reached) {
            const struct pt_step *step = &compiler->program.steps.at[*index];
            if (step->op == PT_OP_EMPTY && step->name && !warning)
                PT_TRY(explain_lack(compiler, bound->name, step, &warning));
        }
    }
    return warning ? pt_vec_push(&binder->binding->warnings, warning) : NULL;
}

/* The trees of different core types come one after the other. */
static struct pt_error *add_tree(struct binder *binder, uint32_t core_type)
{
    size_t types = binder->compiler->matcher.core_types.list.len;
    PT_EACH (branch, &binder->branches) {
        bool asked = branch->index < binder->asked;
        PT_TRY(pt_compile_variants(binder->compiler, binder->choices.at[branch->index], asked,
                                   &binder->variants));
        PT_TRY(pt_choose_variants(&binder->compiler->definitions, &binder->request->names,
                                  &binder->variants));
        PT_EACH (bound, &binder->variants) {
            if (PT_MIN(bound->variant.core_type, types - 1) != core_type)
                continue;
            PT_TRY(check(binder, bound));
            PT_TRY(add_metric(binder, bound,
                              (struct pt_metric){.event = PT_NONE, .depth = branch->depth},
                              !asked));
        }
    }
    return NULL;
}

static bool has_topdown_events(const struct pt_matcher *matcher)
{
    PT_EACH (key, &matcher->keys.list)
        if (!strncmp(key->bytes, "topdown-", strlen("topdown-")))
            return true;
    return false;
}

static struct pt_error *add_beside(struct binder *binder, uint32_t index)
{
    struct pt_compiler *compiler = binder->compiler;
    const struct pt_definition *definition = &compiler->definitions.list.at[index];
    if (definition->origin != PT_ORIGIN_BUILTIN || definition->formula.flags & PT_FORMULA_HELPER ||
        (definition->rate_of != PT_NONE && binder->has_metric.at[definition->rate_of]))
        return NULL;
    /* Compiling these only to drop them would delay every short report. */
    if (!strncmp(definition->formula.groups, "Topdown", strlen("Topdown")) &&
        !has_topdown_events(&compiler->matcher))
        return NULL;
    PT_TRY(pt_compile_variants(compiler, index, false, &binder->variants));
    PT_EACH (bound, &binder->variants) {
        struct pt_metric metric = {.event = bound->term.event};
        if (definition->beside) {
            struct pt_event_name operand;
            pt_event_name_parse(&operand, definition->beside, "");
            metric.event = pt_matcher_find(&compiler->matcher, &operand, &bound->variant);
        }
        if (metric.event == PT_NONE)
            continue;
        binder->has_metric.at[metric.event] |= !bound->term.unsupported;
        PT_TRY(add_metric(binder, bound, metric, true));
    }
    return NULL;
}

/* Definitions in --metrics-file override those of the same name that the recorder stored. */
static struct pt_error *choose_stored(struct binder *binder)
{
    const struct pt_definitions *definitions = &binder->compiler->definitions;
    for (uint32_t i = 0; i < definitions->list.len; i++) {
        const struct pt_definition *definition = &definitions->list.at[i];
        const char *name = definition->formula.name;
        if (definition->formula.flags & PT_FORMULA_ASKED &&
            pt_definitions_find_in(definitions, PT_ORIGIN_RECORDING, name, NULL) == i &&
            pt_definitions_find_in(definitions, PT_ORIGIN_USER, name, NULL) == PT_NONE)
            PT_TRY(pt_vec_push(&binder->choices, pt_definitions_find(definitions, name, NULL)));
    }
    return NULL;
}

/* Those of the named files that can be worked out from the events. */
static struct pt_error *choose_possible(struct binder *binder)
{
    const struct pt_definitions *definitions = &binder->compiler->definitions;
    for (uint32_t i = 0; i < definitions->list.len; i++) {
        const char *name = definitions->list.at[i].formula.name;
        if (definitions->list.at[i].origin != PT_ORIGIN_LIBRARY ||
            pt_definitions_find(definitions, name, NULL) != i)
            continue;
        uint32_t stored = pt_definitions_find_in(definitions, PT_ORIGIN_RECORDING, name, NULL);
        if (stored != PT_NONE && definitions->list.at[stored].formula.flags & PT_FORMULA_ASKED)
            continue;
        PT_TRY(pt_compile_variants(binder->compiler, i, false, &binder->variants));
        if (binder->variants.len && binder->variants.at[0].term.event != PT_NONE)
            PT_TRY(pt_vec_push(&binder->choices, i));
    }
    return NULL;
}

static struct pt_error *bind(struct binder *binder, size_t event_count)
{
    const struct pt_definitions *definitions = &binder->compiler->definitions;
    const pt_strings *names = &binder->request->names;
    for (uint32_t i = 0; i < binder->request->formulas.len; i++)
        PT_TRY(pt_vec_push(&binder->choices, i));
    PT_TRY(names->len ? pt_choose(definitions, names, &binder->choices) : choose_stored(binder));
    size_t recorded = 0;
    const struct pt_event *events = binder->compiler->matcher.events;
    for (size_t i = 0; i < event_count; i++)
        recorded += *events[i].name && !(events[i].flags & (PT_EVENT_TOTAL | PT_EVENT_CONTEXT));
    PT_EACH (event, &binder->compiler->schema->events)
        recorded += !!(event->flags & PT_EVENT_OF_PROCESS);
    /* Where -e has left events out, it has left out the stored metrics that need them. */
    bool narrowed = !names->len && recorded < binder->compiler->schema->events.len;
    binder->asked = narrowed ? binder->request->formulas.len : binder->choices.len;
    if (!names->len)
        PT_TRY(choose_possible(binder));
    PT_TRY(pt_vec_resize(&binder->branches, binder->choices.len));
    PT_TRY(pt_arrange(definitions, &binder->choices, binder->branches.at));
    for (uint32_t type = 0; type < binder->compiler->matcher.core_types.list.len; type++)
        PT_TRY(add_tree(binder, type));

    PT_TRY(pt_vec_resize(&binder->has_metric, event_count));
    for (uint32_t i = 0; i < definitions->list.len && !names->len; i++)
        PT_TRY(add_beside(binder, i));
    return pt_program_finish(&binder->compiler->program, &binder->roots);
}

struct pt_error *pt_binding_init(struct pt_binding *binding,
                                 const struct pt_metric_request *request,
                                 const struct pt_schema *schema, const struct pt_event *events,
                                 size_t event_count)
{
    *binding = (struct pt_binding){0};
    PT_TRY(pt_compiler_init(&binding->compiler, request, schema, events, event_count));
    struct binder binder = {binding, &binding->compiler, .request = request};
    struct pt_error *error = bind(&binder, event_count);
    pt_vec_deinit(&binder.choices);
    pt_vec_deinit(&binder.branches);
    pt_vec_deinit(&binder.variants);
    pt_vec_deinit(&binder.has_metric);
    pt_vec_deinit(&binder.roots);
    pt_keys_deinit(&binder.names);
    return error;
}

void pt_binding_deinit(struct pt_binding *binding)
{
    pt_compiler_deinit(&binding->compiler);
    pt_vec_deinit(&binding->list);
    pt_vec_deinit(&binding->outputs);
    pt_vec_deinit(&binding->warnings);
}
