#include "lib/model/stream.h"

void pt_source_destroy(struct pt_source *source)
{
    if (source)
        source->destroy(source);
}

void pt_sink_destroy(struct pt_sink *sink)
{
    if (sink)
        sink->destroy(sink);
}

struct pt_error *pt_copy_records(struct pt_source *source, struct pt_sink *sink)
{
    struct pt_record record;
    do {
        PT_TRY(source->next(source, &record));
        PT_TRY(sink->put(sink, &record));
    } while (record.kind != PT_RECORD_NONE);
    return NULL;
}

bool pt_wants_no_series(void *context, const struct pt_schema *schema, uint32_t series)
{
    (void)context;
    (void)schema;
    (void)series;
    return false;
}
