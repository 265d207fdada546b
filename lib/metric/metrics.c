#include "lib/metric/metrics.h"

#include "lib/base/buf.h"
#include "lib/metric/binding.h"
#include "lib/model/context.h"
#include "lib/model/facts.h"

#include <string.h>

struct pt_metrics {
    struct pt_metric_request request;
    struct pt_log log;
    struct pt_binding binding;
    struct pt_buf
        bound_to; /* describes the inputs of `binding`, where that is enough to reuse it */
    struct pt_keys warned;
};

struct pt_error *pt_metrics_create(const struct pt_metric_request *request,
                                   const struct pt_log *log, struct pt_metrics **metrics)
{
    PT_TRY(pt_definitions_check(request));
    *metrics = calloc(1, sizeof **metrics);
    if (!*metrics)
        return pt_fail_memory();
    (*metrics)->request = *request;
    if (log)
        (*metrics)->log = *log;
    return NULL;
}

void pt_metrics_destroy(struct pt_metrics *metrics)
{
    if (!metrics)
        return;
    pt_binding_deinit(&metrics->binding);
    pt_buf_deinit(&metrics->bound_to);
    pt_keys_deinit(&metrics->warned);
    free(metrics);
}

/* A log of many short runs would otherwise spend its time compiling the built-in metrics. */
static void describe(struct pt_buf *key, const struct pt_schema *schema,
                     const struct pt_event *events, size_t event_count)
{
    pt_buf_varint(key, schema->flags);
    for (const struct pt_event *event = events; event_count--; event++) {
        const char *texts[] = {event->name, event->unit, event->pmu};
        for (size_t i = 0; i < PT_COUNT(texts); i++)
            pt_buf_add(key, texts[i], strlen(texts[i]) + 1);
        pt_buf_varint(key, event->flags);
        pt_buf_varint(key, event->group);
        pt_buf_varint(key, event->config);
    }
}

static struct pt_error *warn_once(struct pt_metrics *metrics)
{
    PT_EACH (warning, &metrics->binding.warnings) {
        uint32_t number, count = (uint32_t)metrics->warned.list.len;
        PT_TRY(pt_keys_add(&metrics->warned, *warning, strlen(*warning), &number));
        if (number == count)
            pt_warn(&metrics->log, "%s", *warning);
    }
    return NULL;
}

static struct pt_error *rebind(struct pt_metrics *metrics, const struct pt_schema *schema,
                               const struct pt_event *events, size_t event_count)
{
    const struct pt_metric_request *request = &metrics->request;
    struct pt_buf last = metrics->bound_to, *key = &metrics->bound_to;
    *key = (struct pt_buf){0};
    if (!request->formulas.len && !request->library && !schema->formulas.len)
        describe(key, schema, events, event_count);
    bool same = key->len && key->len == last.len && !memcmp(key->at, last.at, last.len);
    pt_buf_deinit(&last);
    PT_TRY(pt_buf_check(key));
    if (same)
        return NULL;
    pt_binding_deinit(&metrics->binding);
    PT_TRY(pt_binding_init(&metrics->binding, request, schema, events, event_count));
    return warn_once(metrics);
}

struct pt_error *pt_metrics_bind(struct pt_metrics *metrics, const struct pt_schema *schema,
                                 const struct pt_event *events, size_t event_count,
                                 const struct pt_metric **list, size_t *count)
{
    if (!metrics->request.none)
        PT_TRY(rebind(metrics, schema, events, event_count));
    *list = metrics->binding.list.at;
    *count = metrics->binding.list.len;
    return NULL;
}

static bool mention_context(const struct pt_formula *formulas, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (pt_context_is_mentioned(formulas[i].expression) ||
            (formulas[i].threshold && pt_context_is_mentioned(formulas[i].threshold)))
            return true;
    return false;
}

struct pt_error *pt_metric_files_use_context(const struct pt_metric_request *request,
                                             const struct pt_schema *schema, bool *uses)
{
    *uses = !request->none && mention_context(schema->formulas.at, schema->formulas.len);
    if (*uses || request->none || !request->library)
        return NULL;
    const char *cpu_id = pt_fact(schema, PT_FACT_CPU_ID);
    const struct pt_metric_set *set;
    PT_TRY(request->library->load(request->library, cpu_id ? cpu_id : "", &set));
    *uses = mention_context(set->formulas.at, set->formulas.len);
    return NULL;
}

static void mark_named(const struct pt_compiler *compiler, const char *name, bool *named)
{
    const struct pt_matcher *matcher = &compiler->matcher;
    uint32_t metric = pt_definitions_find(&compiler->definitions, name, NULL);
    if (metric != PT_NONE && compiler->definitions.list.at[metric].rate_of != PT_NONE)
        named[compiler->definitions.list.at[metric].rate_of] = true;
    struct pt_event_name operand;
    pt_event_name_parse(&operand, name, "");
    uint32_t key = pt_keys_find(&matcher->keys, operand.key, strlen(operand.key));
    for (uint32_t i = key == PT_NONE ? key : matcher->first.at[key]; i != PT_NONE;
         i = matcher->candidates.at[i].next)
        named[i] = true;
}

void pt_metrics_mark_named(const struct pt_metrics *metrics, bool *named)
{
    const struct pt_compiler *compiler = &metrics->binding.compiler;
    PT_EACH (definition, &compiler->definitions.list) {
        if (definition->origin != PT_ORIGIN_USER)
            break;
        PT_EACH (node, &definition->expr.nodes)
            if (node->name)
                mark_named(compiler, node->name, named);
    }
    PT_EACH (metric, &metrics->binding.list)
        if (metric->is_rate && metric->event == PT_NONE)
            mark_named(compiler, metric->name, named);
}

void pt_metrics_evaluate(struct pt_metrics *metrics, const struct pt_frame *frame,
                         struct pt_cell *cells)
{
    struct pt_binding *binding = &metrics->binding;
    pt_program_run(&binding->compiler.program, frame);
    const struct pt_value *values = binding->compiler.program.values.at;
    for (size_t i = 0; i < binding->outputs.len; i++) {
        const struct pt_output_steps *output = &binding->outputs.at[i];
        const struct pt_value *value = &values[output->value];
        struct pt_cell *cell = &cells[i];
        *cell = PT_CELL(value->status == PT_ABSENT ? PT_NOT_COUNTED : value->status);
        cell->present = !output->optional || value->status < PT_NOT_SUPPORTED;
        cell->value = value->number + 0.0; /* never -0 */
        cell->coverage = value->coverage;
        cell->reason = value->reason;
        pt_cell_explain(cell, value->incident);
        cell->flagged = value->status < PT_NOT_COUNTED && values[output->threshold].number != 0;
    }
}
