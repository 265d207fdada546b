#include "format/open.h"
#include "format/tape/tape.h"

struct pt_error *pt_source_over(struct pt_input *input, const struct pt_read_options *options,
                                struct pt_source **source)
{
    bool tape;
    PT_TRY(pt_tape_sniff(input, false, &tape));
    if (!input->ready)
        return pt_fail(PT_ERROR_DATA, "%s is empty", input->name);
    if (!tape)
        PT_TRY(pt_tape_sniff(input, true, &tape));
    if (tape)
        return pt_tape_reader_create(input, options, source);
    return pt_fail(PT_ERROR_DATA, "%s is not a recording", input->name);
}
