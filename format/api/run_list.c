#include "format/api/run_list.h"

#include "lib/base/number.h"
#include "lib/base/parse.h"
#include "lib/model/facts.h"

#include <string.h>

void pt_run_list_deinit(struct pt_run_list *list)
{
    pt_keys_deinit(&list->pairs);
    pt_vec_deinit(&list->facts);
    pt_vec_deinit(&list->first_fact);
    pt_vec_deinit(&list->common);
    pt_keys_deinit(&list->keys);
    pt_keys_deinit(&list->event_keys);
    pt_vec_deinit(&list->events);
    pt_buf_deinit(&list->scratch);
}

/* Numbers two strings together. The table's copy has a NUL between them. */
static struct pt_error *add_pair(struct pt_buf *scratch, struct pt_keys *table, const char *first,
                                 const char *second, uint32_t *number)
{
    scratch->len = 0;
    pt_buf_add(scratch, first, strlen(first) + 1);
    pt_buf_puts(scratch, second);
    PT_TRY(pt_buf_check(scratch));
    return pt_keys_add(table, scratch->at, scratch->len, number);
}

static struct pt_fact pair_at(const struct pt_keys *table, uint32_t number)
{
    const char *first = table->list.at[number].bytes;
    return (struct pt_fact){first, first + strlen(first) + 1};
}

/* Adds or replaces, in the latest run. */
static struct pt_error *set_fact(struct pt_run_list *list, const char *key, const char *value)
{
    uint32_t pair, index;
    size_t first = list->first_fact.at[list->first_fact.len - 1];
    PT_TRY(add_pair(&list->scratch, &list->pairs, key, value, &pair));
    PT_TRY(pt_keys_add(&list->keys, key, strlen(key), &index));
    PT_TRY(pt_vec_resize(&list->facts, first + list->keys.list.len));
    list->facts.at[first + index] = pair;
    return NULL;
}

static struct pt_error *set_number(struct pt_run_list *list, const char *key, pt_u128 number)
{
    char text[PT_NUMBER_BYTES];
    pt_print_fixed(text, number, 0);
    return set_fact(list, key, text);
}

static struct pt_error *add_event(struct pt_run_list *list, const char *name, const char *unit,
                                  unsigned traits)
{
    uint32_t number;
    PT_TRY(add_pair(&list->scratch, &list->event_keys, name, unit, &number));
    if (number == list->events.len) {
        const struct pt_fact kept = pair_at(&list->event_keys, number);
        return pt_vec_push(&list->events, (struct pt_known_event){kept.key, kept.value, traits});
    }
    list->events.at[number].traits &= traits | ~(unsigned)PT_TRAIT_NOT_SUPPORTED;
    return NULL;
}

static struct pt_error *take_schema(struct pt_run_list *list, const struct pt_schema *schema)
{
    list->revision = schema->revision;
    PT_EACH (fact, &schema->facts)
        if (!pt_fact_is_summed(fact->key))
            PT_TRY(set_fact(list, fact->key, fact->value));
    if (schema->epoch_ns)
        PT_TRY(set_number(list, "started_ns", schema->epoch_ns));
    if (schema->period_ns)
        PT_TRY(set_number(list, "period_ns", schema->period_ns));
    PT_EACH (event, &schema->events)
        PT_TRY(add_event(list, event->name, event->unit, pt_event_traits(event->flags)));
    PT_EACH (series, &schema->context)
        PT_TRY(
            add_event(list, series->name, series->unit,
                      PT_TRAIT_CONTEXT | (series->flags & PT_CONTEXT_LEVEL ? PT_TRAIT_LEVEL : 0)));
    return NULL;
}

static struct pt_error *begin_segment(struct pt_run_list *list, const struct pt_schema *schema)
{
    bool new_run;
    PT_TRY(pt_timeline_begin(&list->timeline, NULL, schema, &new_run));
    if (new_run) {
        pt_keys_deinit(&list->keys);
        memset(list->sums, 0, sizeof list->sums);
        PT_TRY(pt_vec_push(&list->first_fact, list->facts.len));
    }
    return take_schema(list, schema);
}

static struct pt_error *end_segment(struct pt_run_list *list, const struct pt_schema *schema)
{
    PT_TRY(take_schema(list, schema));
    for (size_t i = 0; i < PT_SUMMED_FACTS; i++) {
        uint64_t number;
        if (!pt_fact_number(schema, pt_summed_facts[i], &number))
            continue;
        list->sums[i] += number;
        PT_TRY(set_number(list, pt_summed_facts[i], list->sums[i]));
    }
    return NULL;
}

/* A run has a pair at most once, so one that occurs as often as there are runs is in all. */
static struct pt_error *find_common(struct pt_run_list *list)
{
    PT_VEC(uint32_t) uses = {0};
    struct pt_error *error = pt_vec_resize(&uses, list->pairs.list.len);
    for (size_t i = 0; !error && i < list->facts.len; i++)
        if (++uses.at[list->facts.at[i]] == list->first_fact.len)
            error = pt_vec_push(&list->common, list->facts.at[i]);
    pt_vec_deinit(&uses);
    return error;
}

struct pt_error *pt_run_list_put(struct pt_run_list *list, const struct pt_record *record)
{
    if (record->kind == PT_RECORD_NONE)
        return find_common(list);
    if (record->kind == PT_RECORD_BEGIN)
        return begin_segment(list, record->schema);
    if (record->kind == PT_RECORD_END)
        return end_segment(list, record->schema);
    return record->schema->revision == list->revision ? NULL : take_schema(list, record->schema);
}

struct pt_fact pt_run_list_fact(const struct pt_run_list *list, uint32_t run, size_t index)
{
    const struct pt_fact none = {0};
    if (!run)
        return index < list->common.len ? pair_at(&list->pairs, list->common.at[index]) : none;
    if (run > list->first_fact.len)
        return none;
    size_t first = list->first_fact.at[run - 1];
    size_t end = run < list->first_fact.len ? list->first_fact.at[run] : list->facts.len;
    return index < end - first ? pair_at(&list->pairs, list->facts.at[first + index]) : none;
}
