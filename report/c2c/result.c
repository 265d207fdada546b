#include "report/c2c/result.h"

#include "lib/base/parse.h"

void c2c_result_deinit(struct c2c_result *result)
{
    PT_EACH (line, &result->lines) {
        PT_EACH (offset, &line->offsets) {
            pt_vec_deinit(&offset->cpus);
            pt_vec_deinit(&offset->nodes);
        }
        pt_vec_deinit(&line->offsets);
        pt_vec_deinit(&line->cpus);
        pt_vec_deinit(&line->nodes);
    }
    pt_vec_deinit(&result->lines);
    pt_vec_deinit(&result->parts);
    pt_keys_deinit(&result->strings);
}

const char *c2c_verdict_name(enum c2c_verdict verdict)
{
    static const char *const names[] = {"likely false sharing", "true sharing", "read-only",
                                        "one thread", "unknown"};
    return names[verdict];
}

struct pt_error *c2c_list_add(pt_ints *list, int number)
{
    if (pt_list_has(list, number))
        return NULL;
    PT_TRY(pt_vec_push(list, number));
    size_t at = list->len - 1;
    for (; at && list->at[at - 1] > number; at--)
        list->at[at] = list->at[at - 1];
    list->at[at] = number;
    return NULL;
}
