#include "lib/metric/variants.h"

#include <string.h>

/* Lists the groups that have the event or a twin of it, each once. */
static struct pt_error *add_votes(struct pt_compiler *compiler, uint32_t event, pt_ints *votes)
{
    const struct pt_matcher *matcher = &compiler->matcher;
    const struct pt_candidate *candidate = &matcher->candidates.at[event];
    uint32_t last = 0;
    for (uint32_t i = matcher->first.at[candidate->key]; i != PT_NONE && candidate->on_core;
         i = matcher->candidates.at[i].next) {
        uint32_t group = matcher->events[i].group;
        if (!group || group == last || !pt_matcher_are_twins(matcher, i, event))
            continue;
        PT_TRY(pt_vec_push(votes, (int)group));
        last = group;
    }
    return pt_compiler_spend(compiler, 10ULL * candidate->namesakes);
}

static int by_value(const void *a, const void *b)
{
    return (*(const int *)a > *(const int *)b) - (*(const int *)a < *(const int *)b);
}

static struct pt_error *vote(struct pt_compiler *compiler, struct pt_bound_metric *metric,
                             pt_ints *votes)
{
    struct pt_program *program = &compiler->program;
    bool choice = false;
    PT_TRY(pt_program_reach(program, &metric->term.step, 1));
    PT_TRY(pt_compiler_spend(compiler, 10 * program->reached.len));
    PT_EACH (index, &program->reached) {
        const struct pt_step *step = &program->steps.at[*index];
        if (step->op != PT_OP_EVENT)
            continue;
        choice |= compiler->matcher.candidates.at[step->inputs[0]].namesakes > 1;
        PT_TRY(add_votes(compiler, step->inputs[0], votes));
    }
    if (!choice || !votes->len)
        return NULL;
    qsort(votes->at, votes->len, sizeof *votes->at, by_value);
    for (size_t i = 0, most = 1; i + most < votes->len; i++) {
        for (; i + most < votes->len && votes->at[i + most] == votes->at[i]; most++)
            metric->variant.group = (uint32_t)votes->at[i];
    }
    return pt_compile(compiler, metric->definition, metric->variant, &metric->term);
}

/* Where an event was counted several times, takes it from the group with most of the others. */
static struct pt_error *settle_group(struct pt_compiler *compiler, struct pt_bound_metric *metric)
{
    pt_ints votes = {0};
    struct pt_error *error = vote(compiler, metric, &votes);
    pt_vec_deinit(&votes);
    return error;
}

struct search {
    struct pt_compiler *compiler;
    pt_bound_metrics *bound;
    struct pt_bound_metric nearest; /* of those that lack an input */
    bool found;
};

static struct pt_error *try_variant(struct search *search, struct pt_bound_metric metric,
                                    bool *complete)
{
    PT_TRY(pt_compile(search->compiler, metric.definition, metric.variant, &metric.term));
    const struct pt_definition *definition =
        &search->compiler->definitions.list.at[metric.definition];
    *complete = metric.term.lacks == 0;
    /* Page faults have no type of core, and are not to be divided by the time on one. */
    if (*complete && metric.variant.core_type && !metric.term.follows_type &&
        !*definition->formula.pmu && definition->rate_of == PT_NONE)
        return NULL;
    if (!*complete) {
        if (!search->nearest.pmu || metric.term.lacks < search->nearest.term.lacks)
            search->nearest = metric;
        return NULL;
    }
    search->found = true;
    PT_TRY(settle_group(search->compiler, &metric));
    PT_EACH (earlier, search->bound)
        if (earlier->term.step == metric.term.step)
            return NULL;
    return pt_vec_push(search->bound, metric);
}

/* Only the built-in metrics go on to "cycles:u" where there is a plain "cycles". */
static struct pt_error *try_modifiers(struct search *search, struct pt_bound_metric metric,
                                      const struct pt_definition *definition)
{
    const struct pt_matcher *matcher = &search->compiler->matcher;
    for (uint32_t modifiers = 0; modifiers < PT_COUNT(matcher->has_modifiers); modifiers++) {
        if (!matcher->has_modifiers[modifiers] ||
            (definition->rate_of != PT_NONE &&
             matcher->candidates.at[definition->rate_of].modifiers != modifiers))
            continue;
        bool complete;
        metric.variant.modifiers = modifiers;
        PT_TRY(try_variant(search, metric, &complete));
        if (complete && !modifiers && definition->origin != PT_ORIGIN_BUILTIN)
            break;
    }
    return NULL;
}

static struct pt_error *try_core_types(struct search *search, uint32_t index)
{
    const struct pt_definition *definition = &search->compiler->definitions.list.at[index];
    const struct pt_keys *types = &search->compiler->matcher.core_types;
    struct pt_bound_metric metric = {index, .pmu = definition->formula.pmu};
    if (*metric.pmu) {
        metric.variant.core_type = pt_keys_find(types, metric.pmu, strlen(metric.pmu));
        return try_modifiers(search, metric, definition);
    }
    if (definition->rate_of != PT_NONE) {
        metric.variant.core_type =
            search->compiler->matcher.candidates.at[definition->rate_of].core_type;
        return try_modifiers(search, metric, definition);
    }
    for (; metric.variant.core_type < types->list.len; metric.variant.core_type++) {
        metric.pmu = types->list.at[metric.variant.core_type].bytes;
        PT_TRY(try_modifiers(search, metric, definition));
    }
    return NULL;
}

static struct pt_error *give_names(struct pt_compiler *compiler, pt_bound_metrics *bound)
{
    bool by_pmu = false, by_modifiers = false;
    PT_EACH (metric, bound) {
        by_pmu |= strcmp(metric->pmu, bound->at[0].pmu) != 0;
        by_modifiers |= metric->variant.modifiers != bound->at[0].variant.modifiers;
    }
    PT_EACH (metric, bound) {
        const char *name = compiler->definitions.list.at[metric->definition].formula.name;
        char letters[sizeof PT_MODIFIER_LETTERS];
        pt_modifiers_print(by_modifiers ? metric->variant.modifiers : 0, letters);
        PT_TRY(by_pmu && *metric->pmu ? pt_compiler_text(compiler, &metric->name, "%s/%s/%s",
                                                         metric->pmu, name, letters)
                                      : pt_compiler_text(compiler, &metric->name, "%s%s%s", name,
                                                         *letters ? ":" : "", letters));
    }
    return NULL;
}

struct pt_error *pt_compile_variants(struct pt_compiler *compiler, uint32_t definition, bool always,
                                     pt_bound_metrics *bound)
{
    bound->len = 0;
    for (; definition != PT_NONE; definition = compiler->definitions.list.at[definition].next) {
        struct search search = {compiler, .bound = bound};
        PT_TRY(try_core_types(&search, definition));
        if (always && !search.found)
            PT_TRY(pt_vec_push(bound, search.nearest));
    }
    return give_names(compiler, bound);
}
