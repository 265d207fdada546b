#include "lib/model/facts.h"

#include "lib/base/number.h"
#include "lib/base/parse.h"
#include "lib/model/tables.h"

#include <string.h>

const char *const pt_summed_facts[] = {PT_FACT_MISSED_TICKS, PT_FACT_SAMPLED_TICKS,
                                       PT_FACT_RECORDER_CPU_NS};

bool pt_fact_is_summed(const char *key)
{
    for (size_t i = 0; i < PT_SUMMED_FACTS; i++)
        if (!strcmp(key, pt_summed_facts[i]))
            return true;
    return false;
}

static struct pt_fact *find(const struct pt_schema *schema, const char *key)
{
    PT_EACH (fact, &schema->facts)
        if (!strcmp(fact->key, key))
            return fact;
    return NULL;
}

struct pt_error *pt_fact_set(struct pt_schema *schema, const char *key, const char *value)
{
    struct pt_fact *fact = find(schema, key);
    return fact ? pt_schema_set_text(schema, &fact->value, value)
                : pt_table_append(schema, PT_TABLE_FACTS, &(struct pt_fact){key, value});
}

struct pt_error *pt_fact_set_number(struct pt_schema *schema, const char *key, uint64_t value)
{
    char text[PT_NUMBER_BYTES];
    pt_print_fixed(text, value, 0);
    return pt_fact_set(schema, key, text);
}

const char *pt_fact(const struct pt_schema *schema, const char *key)
{
    const struct pt_fact *fact = find(schema, key);
    return fact ? fact->value : NULL;
}

bool pt_fact_number(const struct pt_schema *schema, const char *key, uint64_t *value)
{
    const char *text = pt_fact(schema, key);
    return text && pt_parse_u64(text, value);
}
