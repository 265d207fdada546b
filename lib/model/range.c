#include "lib/model/range.h"

#include "lib/base/number.h"
#include "lib/base/parse.h"
#include "lib/model/facts.h"

#include <string.h>

struct pt_range pt_range_in_run(struct pt_range dated, const struct pt_schema *schema)
{
    dated.from_ns -= PT_MIN(dated.from_ns, schema->epoch_ns);
    if (dated.until_ns != UINT64_MAX)
        dated.until_ns -= PT_MIN(dated.until_ns, schema->epoch_ns);
    return dated;
}

bool pt_range_get(const struct pt_schema *schema, struct pt_range *range)
{
    const char *text = pt_fact(schema, PT_FACT_CUT), *comma = text ? strchr(text, ',') : NULL;
    struct pt_range found = *range = (struct pt_range){0, UINT64_MAX};
    if (!comma || !pt_parse_fixed(text, (size_t)(comma - text), 9, &found.from_ns) ||
        (comma[1] && !pt_parse_fixed(comma + 1, strlen(comma + 1), 9, &found.until_ns)))
        return false;
    *range = found;
    return true;
}

struct pt_error *pt_range_narrow(struct pt_schema *schema, struct pt_range range)
{
    struct pt_range old;
    pt_range_get(schema, &old);
    uint64_t from_ns = PT_MIN(PT_MAX(range.from_ns, old.from_ns), old.until_ns);
    uint64_t until_ns = PT_MAX(PT_MIN(range.until_ns, old.until_ns), from_ns);
    char text[2 * PT_NUMBER_BYTES], *end = pt_print_fixed(text, from_ns, 9);
    *end++ = ',';
    *end = '\0';
    if (until_ns != UINT64_MAX)
        pt_print_fixed(end, until_ns, 9);
    return pt_fact_set(schema, PT_FACT_CUT, text);
}
