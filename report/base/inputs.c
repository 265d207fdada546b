#include "report/base/inputs.h"

#include "format/open.h"

struct pt_error *inputs_read(struct inputs *files, const struct pt_read_options *reading,
                             struct pt_sink *sink)
{
    struct pt_source *source;
    PT_TRY(pt_source_open(files->paths, files->count, reading, &source));
    struct pt_error *error = pt_pump(source, sink);
    files->health = source->health;
    pt_source_destroy(source);
    return error;
}
