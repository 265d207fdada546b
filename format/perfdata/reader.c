#include "format/perfdata/perfdata.h"

#include <string.h>

struct pt_error *pt_perfdata_sniff(struct pt_input *input, bool *found)
{
    PT_TRY(pt_input_peek(input, 8));
    *found = input->ready >= 8 && !memcmp(input->at, "PERFILE2", 8);
    return NULL;
}

struct pt_error *pt_perfdata_reader_create(struct pt_input *input,
                                           const struct pt_read_options *options,
                                           struct pt_source **source)
{
    (void)options;
    (void)source;
    return pt_fail(PT_ERROR_UNSUPPORTED, "%s is a perf.data, which cannot be read yet",
                   input->name);
}
