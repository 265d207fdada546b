#include "lib/metric/inputs.h"

#include "lib/model/coded_events.h"
#include "lib/model/facts.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* Formulas have these in seconds. */
static const struct time_name {
    const char *name, *fact;
} times[] = {
    {"duration_time", NULL},
    {"user_time", PT_FACT_USER_NS},
    {"system_time", PT_FACT_SYSTEM_NS},
};

static const struct time_name *find_time(const char *name)
{
    for (size_t i = 0; i < PT_COUNT(times); i++)
        if (!strcasecmp(name, times[i].name))
            return &times[i];
    return NULL;
}

static double nanoseconds_in(const char *unit)
{
    static const struct {
        const char *unit;
        double ns;
    } units[] = {{"msec", 1e6}, {"ms", 1e6}, {"usec", 1e3},   {"us", 1e3},
                 {"sec", 1e9},  {"s", 1e9},  {"seconds", 1e9}};
    for (size_t i = 0; i < PT_COUNT(units); i++)
        if (!strcmp(unit, units[i].unit))
            return units[i].ns;
    return 1;
}

static uint32_t find_any(const struct pt_compiler *compiler, const char *name)
{
    struct pt_event_name operand;
    pt_event_name_parse(&operand, name, "");
    return pt_matcher_find(&compiler->matcher, &operand, NULL);
}

static bool is_countable(const struct pt_compiler *compiler, const char *name)
{
    return compiler->countable.knows &&
           compiler->countable.knows(compiler->countable.context, name);
}

bool pt_inputs_is_event(const struct pt_compiler *compiler, const char *name)
{
    return find_time(name) || find_any(compiler, name) != PT_NONE || is_countable(compiler, name);
}

const char *pt_inputs_note(struct pt_compiler *compiler, const char *name)
{
    char key[2 * PT_NAME_BYTES];
    bool prefixed = !strncmp(name, PT_FACT_NOTE, strlen(PT_FACT_NOTE));
    snprintf(key, sizeof key, "%s%s", prefixed ? "" : PT_FACT_NOTE, name);
    compiler->work += compiler->schema->facts.len;
    return pt_fact(compiler->schema, key);
}

/* `sign` and `name` say what is missing. */
static struct pt_error *compile_missing(struct pt_compiler *compiler, const char *sign,
                                        const char *name, const char *problem,
                                        struct pt_compiled *term)
{
    struct pt_step step = {.op = PT_OP_EMPTY};
    PT_TRY(pt_compiler_text(compiler, &step.name, "%s%s", sign, name));
    PT_TRY(pt_compiler_text(compiler, &step.reason, "%s %s", step.name, problem));
    return pt_program_leaf(&compiler->program, step, term);
}

static struct pt_error *constant(struct pt_compiler *compiler, double value,
                                 struct pt_compiled *term)
{
    PT_TRY(pt_program_number(&compiler->program, value, term));
    pt_compiled_use_fact(term, value);
    return NULL;
}

static struct pt_error *compile_note(struct pt_compiler *compiler, const char *name,
                                     const char *text, struct pt_compiled *term)
{
    char *end;
    double value = pt_expr_number(text, &end);
    if (end > text && !end[strspn(end, " \t")] && isfinite(value))
        return constant(compiler, value, term);
    PT_TRY(compile_missing(compiler, "#", name, "is a note, but not a plain number", term));
    pt_compiled_use_fact(term, NAN);
    return NULL;
}

static struct pt_error *compile_literal(struct pt_compiler *compiler, const char *name,
                                        struct pt_compiled *term)
{
    if (!strcasecmp(name, "target_cpu"))
        return pt_program_number(&compiler->program,
                                 !!(compiler->schema->flags & PT_SCHEMA_CPU_WIDE), term);
    double value = pt_literal(&compiler->literals, name);
    if (!isnan(value))
        return constant(compiler, value, term);
    const char *note = pt_inputs_note(compiler, name);
    return note ? compile_note(compiler, name, note, term)
                : compile_missing(compiler, "#", name, "is not known for this recording", term);
}

static struct pt_error *compile_cpu_is(struct pt_compiler *compiler, const char *pattern,
                                       struct pt_compiled *term)
{
    const char *cpu_id = pt_fact(compiler->schema, PT_FACT_CPU_ID);
    if (!cpu_id)
        return compile_missing(compiler, "#", PT_FACT_CPU_ID, "is not known for this recording",
                               term);
    bool is;
    PT_TRY(pt_compiler_spend(compiler, 2000));
    PT_TRY(pt_cpu_id_matches(pattern, cpu_id, &is));
    return constant(compiler, is, term);
}

static struct pt_error *read_event(struct pt_compiler *compiler, uint32_t index, double factor,
                                   struct pt_compiled *term)
{
    const struct pt_event *event = &compiler->matcher.events[index];
    const struct pt_candidate *candidate = &compiler->matcher.candidates.at[index];
    bool unsupported = event->flags & PT_EVENT_NOT_SUPPORTED;
    struct pt_step step = {PT_OP_EVENT, .inputs = {index}, .number = factor};
    if (candidate->clock || find_time(candidate->spelling)) {
        step.op = PT_OP_CLOCK;
        step.number = nanoseconds_in(event->unit);
    }
    PT_TRY(pt_compiler_text(compiler, &step.name, "%s", event->name));
    PT_TRY(pt_compiler_text(compiler, &step.reason, "%s %s", event->name,
                            unsupported ? "is not supported" : "was not counted here"));
    PT_TRY(pt_program_leaf(&compiler->program, step, term));
    term->unsupported = unsupported;
    return NULL;
}

struct pt_error *pt_inputs_event(struct pt_compiler *compiler, uint32_t index,
                                 struct pt_compiled *term)
{
    return read_event(compiler, index, 1, term);
}

/* perf prints an event in its unit, and not the multiplier that it used. The kernel fixes these. */
static const struct {
    const char *pmu, *unit;
    double multiplier;
} printed_multipliers[] = {{"power", "Joules", 0x1p-32}, {"imc", "MiB", 0x1p-14}};

/* What turns a count into the event's unit; 0 if that is unknown. */
static double multiplier_of(const struct pt_event *event, const struct pt_candidate *candidate)
{
    if (!(event->flags & PT_EVENT_PRINTED))
        return pt_event_value(event, 1);
    for (size_t i = 0; i < PT_COUNT(printed_multipliers); i++)
        if (strstr(candidate->pmu, printed_multipliers[i].pmu) &&
            !strcmp(event->unit, printed_multipliers[i].unit))
            return printed_multipliers[i].multiplier;
    return !*event->unit;
}

/* Vendors write their formulas for counts as the hardware gives them. */
static struct pt_error *compile_raw(struct pt_compiler *compiler, uint32_t index,
                                    struct pt_compiled *term)
{
    const struct pt_event *event = &compiler->matcher.events[index];
    double multiplier = multiplier_of(event, &compiler->matcher.candidates.at[index]);
    if (multiplier == 0)
        return compile_missing(compiler, "the raw count of ", event->name,
                               "is not in perf's output", term);
    return read_event(compiler, index, 1 / multiplier, term);
}

/* Beside the events of one type of core, a clock is the time on that type. */
static struct pt_error *compile_clock(struct pt_compiler *compiler, uint32_t clock,
                                      uint32_t core_type, struct pt_compiled *term)
{
    const struct pt_matcher *matcher = &compiler->matcher;
    PT_TRY(read_event(compiler, clock, 1, term));
    PT_TRY(pt_compiler_spend(compiler, core_type ? matcher->candidates.len : 0));
    for (uint32_t i = 0; core_type && !term->unsupported && i < matcher->candidates.len; i++) {
        if (matcher->candidates.at[i].core_type != core_type ||
            matcher->events[i].flags & PT_EVENT_NOT_SUPPORTED)
            continue;
        struct pt_step step = {PT_OP_ON_TYPE, .inputs = {i}};
        PT_TRY(pt_compiler_text(compiler, &step.reason, "the time on %s is not known",
                                matcher->candidates.at[i].pmu));
        return pt_program_leaf(&compiler->program, step, term);
    }
    return NULL;
}

/* With SMT, top-down before Ice Lake divides by the slots of a core's two CPUs together. */
static bool counts_whole_core(const struct pt_event *event, const struct pt_candidate *candidate)
{
    return event->flags & PT_EVENT_HAS_ATTR && event->config & PT_RAW_ANY_THREAD &&
           !strcmp(candidate->spelling, "topdown-total-slots");
}

static struct pt_error *compile_of_core(struct pt_compiler *compiler, uint32_t index,
                                        struct pt_compiled *term)
{
    struct pt_step step = {PT_OP_ALL_CORES};
    step.reason = "with SMT, this CPU has top-down only for whole cores: record with -a, and "
                  "report --per-core or in total";
    struct pt_compiled terms[2];
    PT_TRY(read_event(compiler, index, 1, &terms[0]));
    PT_TRY(pt_program_leaf(&compiler->program, step, &terms[1]));
    PT_TRY(pt_program_apply(&compiler->program, PT_OP_MULTIPLY, terms));
    *term = terms[0];
    return NULL;
}

static struct pt_error *compile_count(struct pt_compiler *compiler, enum pt_origin origin,
                                      uint32_t index, struct pt_variant variant,
                                      struct pt_compiled *term)
{
    const struct pt_candidate *candidate = &compiler->matcher.candidates.at[index];
    if (candidate->clock)
        return compile_clock(compiler, index, variant.core_type, term);
    const struct pt_event *event = &compiler->matcher.events[index];
    if (origin == PT_ORIGIN_BUILTIN && counts_whole_core(event, candidate))
        return compile_of_core(compiler, index, term);
    return origin == PT_ORIGIN_USER || origin == PT_ORIGIN_BUILTIN ||
                   event->flags & PT_EVENT_CONTEXT
               ? read_event(compiler, index, 1, term)
               : compile_raw(compiler, index, term);
}

static struct pt_error *compile_sources(struct pt_compiler *compiler, uint32_t index,
                                        struct pt_compiled *term)
{
    const struct pt_event *event = &compiler->matcher.events[index];
    const struct pt_candidate *candidate = &compiler->matcher.candidates.at[index];
    /* perf's text hides how many instances it added up. */
    if (event->flags & PT_EVENT_PRINTED && !event->sources && candidate->uncore &&
        !candidate->numbered)
        return compile_missing(compiler, "#sources of ", event->name, "is not in perf's output",
                               term);
    return pt_program_number(&compiler->program, PT_MAX(event->sources, 1), term);
}

/* The event's count, or its number of sources, over all instances of its PMU. */
static struct pt_error *compile_event(struct pt_compiler *compiler, enum pt_origin origin,
                                      const struct pt_node *node, struct pt_variant variant,
                                      struct pt_compiled *term)
{
    const struct pt_matcher *matcher = &compiler->matcher;
    struct pt_event_name operand;
    pt_event_name_parse(&operand, node->name, "");
    uint32_t event = pt_matcher_find(matcher, &operand, &variant);
    if (event == PT_NONE) {
        bool elsewhere = pt_matcher_find(matcher, &operand, NULL) != PT_NONE;
        return compile_missing(compiler, "", node->name,
                               elsewhere ? "was not recorded with matching modifiers and core type"
                                         : "was not recorded",
                               term);
    }
    bool typed = matcher->candidates.at[event].core_type;
    struct pt_compiled sum[2];
    for (size_t i = 0; event != PT_NONE; event = pt_matcher_sibling(matcher, &operand, event)) {
        PT_TRY(pt_compiler_spend(compiler, matcher->candidates.at[event].namesakes));
        PT_TRY(node->op == PT_OP_NAME ? compile_count(compiler, origin, event, variant, &sum[i])
                                      : compile_sources(compiler, event, &sum[i]));
        if (i)
            PT_TRY(pt_program_apply(&compiler->program, PT_OP_ADD, sum));
        i = 1;
    }
    *term = sum[0];
    term->follows_type = typed && !*operand.pmu;
    return NULL;
}

static struct pt_error *compile_time(struct pt_compiler *compiler, const struct time_name *time,
                                     struct pt_compiled *term)
{
    struct pt_program *program = &compiler->program;
    uint32_t event = find_any(compiler, time->name);
    bool timeless = compiler->schema->flags & PT_SCHEMA_NO_TIME;
    if (!time->fact && timeless && event == PT_NONE)
        return compile_missing(compiler, "", time->name, "is not in the input", term);
    if (!time->fact && !timeless) {
        const char *reason = "the length of this row is not known";
        return pt_program_leaf(program, (struct pt_step){PT_OP_DURATION, .reason = reason}, term);
    }
    struct pt_compiled parts[2];
    if (event != PT_NONE) {
        PT_TRY(pt_inputs_event(compiler, event, &parts[0]));
    } else {
        uint64_t ns;
        if (!pt_fact_number(compiler->schema, time->fact, &ns))
            return compile_missing(compiler, "", time->name, "was not recorded", term);
        const struct pt_step step = {PT_OP_OF_RUN, .number = (double)ns,
                                     .reason =
                                         "user and system time are only known for a whole run"};
        PT_TRY(pt_program_leaf(program, step, &parts[0]));
        pt_compiled_use_fact(&parts[0], step.number);
    }
    PT_TRY(pt_program_number(program, 1e9, &parts[1]));
    PT_TRY(pt_program_apply(program, PT_OP_DIVIDE, parts));
    *term = parts[0];
    return NULL;
}

static struct pt_error *compile_has_event(struct pt_compiler *compiler, const char *name,
                                          struct pt_compiled *term)
{
    uint32_t event = find_any(compiler, name);
    bool has =
        event != PT_NONE && !(compiler->matcher.events[event].flags & PT_EVENT_NOT_SUPPORTED);
    return pt_program_number(&compiler->program, has || is_countable(compiler, name), term);
}

struct pt_error *pt_inputs_compile(struct pt_compiler *compiler, enum pt_origin origin,
                                   const struct pt_node *node, struct pt_variant variant,
                                   struct pt_compiled *term)
{
    if (node->op == PT_OP_LITERAL)
        return compile_literal(compiler, node->name, term);
    if (node->op == PT_OP_CPU_IS)
        return compile_cpu_is(compiler, node->name, term);
    if (node->op == PT_OP_HAS_EVENT)
        return compile_has_event(compiler, node->name, term);
    if (node->op == PT_OP_NAME && find_time(node->name))
        return compile_time(compiler, find_time(node->name), term);
    const char *note = node->op == PT_OP_NAME ? pt_inputs_note(compiler, node->name) : NULL;
    if (note && !pt_inputs_is_event(compiler, node->name))
        return compile_note(compiler, node->name, note, term);
    return compile_event(compiler, origin, node, variant, term);
}
