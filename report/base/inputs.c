#include "report/base/inputs.h"

#include "format/open.h"

struct pt_error *inputs_read(struct inputs *files, inputs_reader *take, void *context)
{
    struct pt_source *source;
    PT_TRY(pt_source_open(files->paths, files->count, &files->reading, &source));
    struct pt_record record;
    struct pt_error *error;
    do {
        error = source->next(source, &record);
        files->health = source->health;
        if (!error && take)
            error = take(context, &record);
    } while (!error && record.kind != PT_RECORD_NONE);
    pt_source_destroy(source);
    return error;
}
