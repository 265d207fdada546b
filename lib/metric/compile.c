#include "lib/metric/compile.h"

#include "lib/metric/inputs.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum {
    MOST_WORK = 200 * 1000 * 1000, /* in units of a few nanoseconds */
    NAME_WORK = 100,
    TEXT_BYTES = 1024,
};

struct pt_error *pt_compiler_init(struct pt_compiler *compiler,
                                  const struct pt_metric_request *request,
                                  const struct pt_schema *schema, const struct pt_event *events,
                                  size_t event_count)
{
    *compiler = (struct pt_compiler){.schema = schema};
    PT_TRY(pt_definitions_init(&compiler->definitions, request, schema, events, event_count));
    PT_TRY(pt_matcher_init(&compiler->matcher, events, event_count));
    return pt_literals_init(&compiler->literals, schema);
}

void pt_compiler_deinit(struct pt_compiler *compiler)
{
    pt_definitions_deinit(&compiler->definitions);
    pt_matcher_deinit(&compiler->matcher);
    pt_program_deinit(&compiler->program);
    pt_keys_deinit(&compiler->strings);
    pt_keys_deinit(&compiler->compiled);
    pt_vec_deinit(&compiler->terms);
    pt_vec_deinit(&compiler->stack);
}

struct pt_error *pt_compiler_text(struct pt_compiler *compiler, const char **text,
                                  const char *format, ...)
{
    char bytes[TEXT_BYTES];
    va_list args;
    va_start(args, format);
    vsnprintf(bytes, sizeof bytes, format, args);
    va_end(args);
    const char *kept = bytes;
    PT_TRY(pt_keys_intern(&compiler->strings, &kept, &(uint32_t){0}));
    *text = kept;
    return NULL;
}

struct pt_error *pt_compiler_spend(struct pt_compiler *compiler, uint64_t work)
{
    compiler->work += work;
    return compiler->work <= MOST_WORK
               ? NULL
               : pt_fail(PT_ERROR_LIMIT,
                         "too many metrics and events to match; choose some with -M");
}

static struct pt_error *compile_fault(struct pt_compiler *compiler, const char *fault,
                                      struct pt_compiled *term)
{
    struct pt_step step = {.op = PT_OP_EMPTY};
    PT_TRY(pt_compiler_text(compiler, &step.reason, "%.*s", (int)strcspn(fault, "\n"), fault));
    PT_TRY(pt_program_leaf(&compiler->program, step, term));
    term->fault = fault;
    return NULL;
}

static bool knows(void *context, const char *name)
{
    struct pt_compiler *compiler = context;
    compiler->work += NAME_WORK;
    return compiler->work <= MOST_WORK &&
           (pt_definitions_find(&compiler->definitions, name, "") != PT_NONE ||
            pt_inputs_note(compiler, name) || pt_inputs_is_event(compiler, name));
}

/* Sets `fault` if the text is wrong. */
static struct pt_error *parse(struct pt_compiler *compiler, const struct pt_definition *definition,
                              const char *text, struct pt_expr *expr, const char **fault)
{
    const struct pt_vocabulary vocabulary = {definition->origin == PT_ORIGIN_BUILTIN ? NULL : knows,
                                             compiler};
    struct pt_error *error = pt_expr_parse(expr, text, definition->start, vocabulary);
    if (!error || pt_error_kind(error) == PT_ERROR_MEMORY)
        return error;
    struct pt_error *other = pt_compiler_text(compiler, fault, "metric %s: %s",
                                              definition->formula.name, pt_error_message(error));
    pt_error_destroy(error);
    return other;
}

/*
 * The metric that a name in `from` means, or PT_NONE. Its own file's metrics come first, then
 * events, then other metrics; so a metric can have the name of the event that it is made from.
 */
static uint32_t find_metric(const struct pt_compiler *compiler, const struct pt_definition *from,
                            const char *name)
{
    const struct pt_definitions *definitions = &compiler->definitions;
    uint32_t own = pt_definitions_find_in(definitions, from->origin, name, from->formula.pmu);
    if (from->origin == PT_ORIGIN_BUILTIN)
        return own;
    uint32_t found =
        own != PT_NONE ? own : pt_definitions_find(definitions, name, from->formula.pmu);
    if (found == PT_NONE)
        return PT_NONE;
    const struct pt_definition *definition = &definitions->list.at[found];
    bool sure = found == own && definition != from && !strcmp(definition->formula.name, name);
    return sure || !pt_inputs_is_event(compiler, name) ? found : PT_NONE;
}

static struct pt_error *compile_leaf(struct pt_compiler *compiler, const struct pt_definition *from,
                                     const struct pt_node *node, struct pt_variant variant,
                                     struct pt_compiled *term)
{
    if (node->op == PT_OP_NUMBER)
        return pt_program_number(&compiler->program, node->number, term);
    if (from->rate_of != PT_NONE && !strcmp(node->name, "count"))
        return pt_inputs_event(compiler, from->rate_of, term);
    uint32_t metric = node->op == PT_OP_NAME ? find_metric(compiler, from, node->name) : PT_NONE;
    return metric != PT_NONE ? pt_compile(compiler, metric, variant, term)
                             : pt_inputs_compile(compiler, from->origin, node, variant, term);
}

static struct pt_error *compile_expr(struct pt_compiler *compiler, const struct pt_definition *from,
                                     const struct pt_expr *expr, struct pt_variant variant,
                                     struct pt_compiled *term)
{
    PT_EACH (node, &expr->nodes) {
        size_t arity = pt_op_arity(node->op);
        PT_TRY(pt_compiler_spend(compiler, *node->name ? NAME_WORK : NAME_WORK / 4));
        if (arity) {
            compiler->stack.len -= arity - 1;
            PT_TRY(pt_program_apply(&compiler->program, node->op,
                                    &compiler->stack.at[compiler->stack.len - 1]));
        } else {
            PT_TRY(compile_leaf(compiler, from, node, variant, term));
            PT_TRY(pt_vec_push(&compiler->stack, *term));
        }
    }
    *term = compiler->stack.at[--compiler->stack.len];
    return NULL;
}

static struct pt_error *compile_definition(struct pt_compiler *compiler,
                                           struct pt_definition *definition,
                                           struct pt_variant variant, struct pt_compiled *term)
{
    const struct pt_formula *formula = &definition->formula;
    if (!definition->parsed)
        PT_TRY(parse(compiler, definition, formula->expression, &definition->expr,
                     &definition->fault));
    definition->parsed = true;
    const char *fault = definition->fault;
    if (definition->compiling)
        PT_TRY(pt_compiler_text(compiler, &fault, "metric %s is defined in a cycle: it uses itself",
                                formula->name));
    else if (compiler->depth == PT_MOST_REFERENCES)
        PT_TRY(pt_compiler_text(compiler, &fault,
                                "metric %s is nested deeper than the limit of %d metrics",
                                formula->name, PT_MOST_REFERENCES));
    if (fault)
        return compile_fault(compiler, fault, term);
    definition->compiling = true;
    compiler->depth++;
    PT_TRY(compile_expr(compiler, definition, &definition->expr, variant, term));
    compiler->depth--;
    definition->compiling = false;
    return NULL;
}

struct pt_error *pt_compile(struct pt_compiler *compiler, uint32_t definition,
                            struct pt_variant variant, struct pt_compiled *term)
{
    /* With the depth in the key, a metric is never refused for the chain of another. */
    const uint32_t key[] = {definition, variant.core_type, variant.modifiers, variant.group,
                            compiler->depth};
    struct pt_definition *self = &compiler->definitions.list.at[definition];
    uint32_t number = pt_keys_find(&compiler->compiled, key, sizeof key);
    if (number != PT_NONE) {
        *term = compiler->terms.at[number];
        return NULL;
    }
    PT_TRY(compile_definition(compiler, self, variant, term));
    PT_TRY(pt_keys_add(&compiler->compiled, key, sizeof key, &number));
    return pt_vec_push(&compiler->terms, *term);
}

struct pt_error *pt_compile_threshold(struct pt_compiler *compiler, uint32_t definition,
                                      struct pt_variant variant, struct pt_compiled *term)
{
    const struct pt_definition *self = &compiler->definitions.list.at[definition];
    if (!*self->formula.threshold)
        return pt_program_number(&compiler->program, 0, term);
    /* From a copy, its own name means the metric, even where an event has that name too. */
    const struct pt_definition from = *self;
    struct pt_expr expr = {0};
    const char *fault = NULL;
    struct pt_error *error = parse(compiler, self, self->formula.threshold, &expr, &fault);
    if (!error)
        error = fault ? compile_fault(compiler, fault, term)
                      : compile_expr(compiler, &from, &expr, variant, term);
    pt_expr_deinit(&expr);
    return error;
}

struct pt_error *pt_compiler_inputs(struct pt_compiler *compiler, const struct pt_compiled *term,
                                    bool only_missing, pt_strings *names)
{
    struct pt_program *program = &compiler->program;
    PT_TRY(pt_program_reach(program, &term->step, 1));
    PT_EACH (index, &program->reached) {
        const struct pt_step *step = &program->steps.at[*index];
        if (step->name &&
            (!only_missing || step->op == PT_OP_EMPTY ||
             compiler->matcher.events[step->inputs[0]].flags & PT_EVENT_NOT_SUPPORTED))
            PT_TRY(pt_vec_push(names, step->name));
    }
    return pt_compiler_spend(compiler, 10 * program->reached.len);
}
