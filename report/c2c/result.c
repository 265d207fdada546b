#include "report/c2c/result.h"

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
