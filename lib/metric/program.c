#include "lib/metric/program.h"

#include "lib/model/topology.h"

#include <math.h>
#include <string.h>
#include <zlib.h>

enum {
    MOST_STEPS = 1 << 20
};

static inline bool has_number(const struct pt_value *value)
{
    return value->status < PT_NOT_COUNTED;
}

static inline struct pt_value known(double number)
{
    return (struct pt_value){number, NULL, 1, PT_MEASURED};
}

static inline struct pt_value empty(uint32_t status, const char *reason)
{
    return (struct pt_value){0, reason, 0, status};
}

static inline double calculate(enum pt_op op, double a, double b)
{
    switch (op) {
    case PT_OP_OR:
        return a != 0 || b != 0;
    case PT_OP_XOR:
        return (a != 0) != (b != 0);
    case PT_OP_AND:
        return a != 0 && b != 0;
    case PT_OP_LESS:
        return a < b;
    case PT_OP_GREATER:
        return a > b;
    case PT_OP_AT_MOST:
        return a <= b;
    case PT_OP_AT_LEAST:
        return a >= b;
    case PT_OP_EQUAL:
        return a == b;
    case PT_OP_UNEQUAL:
        return a != b;
    case PT_OP_ADD:
        return a + b;
    case PT_OP_SUBTRACT:
        return a - b;
    case PT_OP_MULTIPLY:
        return a * b;
    case PT_OP_DIVIDE:
        return a / b;
    case PT_OP_MODULO:
        return fmod(trunc(a), trunc(b));
    case PT_OP_MIN:
        return PT_MIN(a, b);
    case PT_OP_MAX:
        return PT_MAX(a, b);
    case PT_OP_RATIO:
        return b == 0 ? 0 : a / b;
    default:
        return b; /* the value that a condition chose */
    }
}

/* One side can settle `|` and `&`, so a threshold works without all of its inputs. */
static struct pt_value without_input(enum pt_op op, const struct pt_value *a,
                                     const struct pt_value *b)
{
    struct pt_value other = has_number(a) ? *a : *b;
    other.number = other.number != 0;
    if (has_number(&other) && op == (other.number != 0 ? PT_OP_OR : PT_OP_AND))
        return other;
    return a->status >= b->status ? *a : *b;
}

static inline struct pt_value operate(const struct pt_step *step, const struct pt_value *values)
{
    const struct pt_value *a = &values[step->inputs[0]], *b = &values[step->inputs[1]];
    if (step->op == PT_OP_IF) {
        if (!has_number(b))
            return *b;
        const struct pt_value *chosen = b->number != 0 ? a : &values[step->inputs[2]];
        a = b;
        b = chosen;
    }
    uint32_t status = PT_MAX(a->status, b->status);
    if (status >= PT_NOT_COUNTED)
        return without_input(step->op, a, b);
    double number = calculate(step->op, a->number, b->number);
    if (isfinite(number))
        return (struct pt_value){number, NULL, PT_MIN(a->coverage, b->coverage), status,
                                 a->incident ? a->incident : b->incident};
    bool by_zero = b->number == 0 || step->op == PT_OP_MODULO;
    return empty(PT_NOT_COUNTED, by_zero ? PT_REASON_DIVISION_BY_ZERO : "the result is too large");
}

static inline struct pt_value read_event(const struct pt_step *step, const struct pt_frame *frame)
{
    const struct pt_cell *cell = &frame->event_cells[step->inputs[0]];
    if (!cell->present)
        return empty(PT_ABSENT, step->reason);
    if (!pt_cell_has_value(cell))
        return (struct pt_value){0, step->reason, 0, cell->status, cell->incident};
    double number = cell->value * step->number;
    number = step->op == PT_OP_CLOCK ? rint(number) : number;
    if (!isfinite(number))
        return empty(PT_NOT_COUNTED, "the result is too large");
    return (struct pt_value){number, NULL, cell->coverage, cell->status, cell->incident};
}

static struct pt_value read_time_on_type(const struct pt_step *step, const struct pt_frame *frame)
{
    const struct pt_cell *cell = &frame->event_cells[step->inputs[0]];
    if (!cell->present || cell->able_ns < 0)
        return empty(cell->present ? PT_NOT_COUNTED : PT_ABSENT, step->reason);
    return (struct pt_value){cell->able_ns, NULL, 1,
                             cell->status == PT_PARTIAL ? PT_PARTIAL : PT_MEASURED, cell->incident};
}

static bool has_whole_cores(const struct pt_frame *frame)
{
    const struct pt_place *place = &frame->place;
    const struct pt_schema *schema = frame->schema;
    if (!(schema->flags & PT_SCHEMA_CPU_WIDE) ||
        (schema->places.len && *schema->places.at[0].cgroup))
        return false;
    uint32_t count = 0;
    PT_EACH (cpu, &schema->cpus)
        count += pt_topology_within(cpu, place);
    return place->cpu < 0 && count && place->cpu_count >= count;
}

static bool is_whole_run(const struct pt_frame *frame)
{
    const struct pt_place *place = &frame->place;
    return frame->whole_run && place->cpu < 0 && place->socket < 0 && place->core < 0 &&
           place->node < 0 && place->tid < 0 && !*place->thread && !*place->cgroup;
}

/* The kernel's account of a command leaves out the processes that it did not wait for. */
static struct pt_value read_of_run(const struct pt_step *step, const struct pt_frame *frame)
{
    if (!is_whole_run(frame))
        return empty(PT_ABSENT, step->reason);
    PT_EACH (incident, &frame->schema->incidents)
        if (incident->kind == PT_INCIDENT_STILL_RUNNING)
            return (struct pt_value){step->number, NULL, 1, PT_PARTIAL, incident->kind};
    return known(step->number);
}

void pt_program_run(struct pt_program *program, const struct pt_frame *frame)
{
    struct pt_value *values = program->values.at;
    for (size_t i = 0; i < program->live.len; i++) {
        uint32_t index = program->live.at[i];
        const struct pt_step *step = &program->steps.at[index];
        if (step->op >= PT_OP_IF)
            values[index] = operate(step, values);
        else if (step->op == PT_OP_DURATION)
            values[index] = frame->has_time ? known((double)frame->duration_ns / 1e9)
                                            : empty(PT_ABSENT, step->reason);
        else if (step->op == PT_OP_OF_RUN)
            values[index] = read_of_run(step, frame);
        else if (step->op == PT_OP_ON_TYPE)
            values[index] = read_time_on_type(step, frame);
        else if (step->op == PT_OP_ALL_CORES)
            values[index] = has_whole_cores(frame) ? known(1) : empty(PT_NOT_COUNTED, step->reason);
        else
            values[index] = read_event(step, frame);
    }
}

static struct pt_error *add_step(struct pt_program *program, const struct pt_step *step,
                                 uint32_t *index)
{
    _Static_assert(sizeof *step == 24 + 2 * sizeof(char *), "padding would be part of the key");
    PT_TRY(pt_keys_add(&program->shared, step, sizeof *step, index));
    if (*index < program->steps.len)
        return NULL;
    if (*index >= MOST_STEPS)
        return pt_fail(PT_ERROR_LIMIT, "the metrics need more than %d operations", MOST_STEPS);
    PT_TRY(pt_vec_push(&program->steps, *step));
    return pt_vec_push(&program->values, step->op == PT_OP_NUMBER ? known(step->number)
                                                                  : empty(PT_ABSENT, step->reason));
}

struct pt_error *pt_program_leaf(struct pt_program *program, struct pt_step step,
                                 struct pt_compiled *term)
{
    bool reads = step.op == PT_OP_EVENT || step.op == PT_OP_CLOCK;
    *term = (struct pt_compiled){.event = reads ? step.inputs[0] : PT_NONE,
                                 .lacks = step.op == PT_OP_EMPTY};
    return add_step(program, &step, &term->step);
}

struct pt_error *pt_program_number(struct pt_program *program, double number,
                                   struct pt_compiled *term)
{
    struct pt_step step = {PT_OP_NUMBER, .number = number};
    if (!isfinite(number))
        step = (struct pt_step){PT_OP_EMPTY, .reason = "the formula gives NaN"};
    return pt_program_leaf(program, step, term);
}

void pt_compiled_use_fact(struct pt_compiled *term, double value)
{
    term->facts = (uint32_t)crc32_z(term->facts, (const Bytef *)&value, sizeof value);
    term->uses_facts = true;
}

static void merge_input(struct pt_compiled *term, const struct pt_compiled *input)
{
    term->lacks += input->lacks;
    if (input->uses_facts)
        pt_compiled_use_fact(term, input->facts);
    term->unsupported |= input->unsupported;
    term->follows_type |= input->follows_type;
    if (term->event == PT_NONE)
        term->event = input->event;
    if (!term->fault)
        term->fault = input->fault;
}

struct pt_error *pt_program_apply(struct pt_program *program, enum pt_op op,
                                  struct pt_compiled *terms)
{
    const struct pt_step *second = &program->steps.at[terms[1].step];
    if (op == PT_OP_IF && second->op == PT_OP_NUMBER) {
        terms[0] = terms[second->number != 0 ? 0 : 2];
        merge_input(&terms[0], &terms[1]);
        return NULL;
    }
    struct pt_step step = {op, .inputs = {terms[0].step}};
    for (size_t i = 1; i < pt_op_arity(op); i++) {
        step.inputs[i] = terms[i].step;
        merge_input(&terms[0], &terms[i]);
    }
    if (second->op == PT_OP_NUMBER && program->steps.at[terms[0].step].op == PT_OP_NUMBER) {
        struct pt_value value = operate(&step, program->values.at);
        if (has_number(&value))
            step = (struct pt_step){PT_OP_NUMBER, .number = value.number};
    }
    return add_step(program, &step, &terms[0].step);
}

static struct pt_error *visit(struct pt_program *program, uint32_t step)
{
    if (program->seen.at[step])
        return NULL;
    program->seen.at[step] = true;
    return pt_vec_push(&program->reached, step);
}

static int by_index(const void *a, const void *b)
{
    uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
    return (left > right) - (left < right);
}

struct pt_error *pt_program_reach(struct pt_program *program, const uint32_t *roots, size_t count)
{
    PT_TRY(pt_vec_resize(&program->seen, program->steps.len));
    PT_EACH (step, &program->reached)
        program->seen.at[*step] = false;
    program->reached.len = 0;
    for (size_t i = 0; i < count; i++)
        PT_TRY(visit(program, roots[i]));
    for (size_t i = 0; i < program->reached.len; i++) {
        const struct pt_step *step = &program->steps.at[program->reached.at[i]];
        for (size_t input = 0; input < pt_op_arity(step->op); input++)
            PT_TRY(visit(program, step->inputs[input]));
    }
    if (program->reached.len)
        qsort(program->reached.at, program->reached.len, sizeof *program->reached.at, by_index);
    return NULL;
}

struct pt_error *pt_program_finish(struct pt_program *program, const pt_steps *roots)
{
    PT_TRY(pt_program_reach(program, roots->at, roots->len));
    PT_EACH (index, &program->reached) {
        enum pt_op op = program->steps.at[*index].op;
        if (op != PT_OP_NUMBER && op != PT_OP_EMPTY)
            PT_TRY(pt_vec_push(&program->live, *index));
    }
    return NULL;
}

void pt_program_deinit(struct pt_program *program)
{
    pt_vec_deinit(&program->steps);
    pt_vec_deinit(&program->values);
    pt_vec_deinit(&program->seen);
    pt_vec_deinit(&program->live);
    pt_vec_deinit(&program->reached);
    pt_keys_deinit(&program->shared);
}
