#include "report/base/inputs.h"

#include "format/open.h"
#include "lib/replay/replay.h"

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

struct tee {
    struct pt_sink sink, *first, *second;
};

static struct pt_error *put_both(struct pt_sink *sink, const struct pt_record *record)
{
    const struct tee *tee = (struct tee *)sink;
    PT_TRY(tee->first->put(tee->first, record));
    return tee->second->put(tee->second, record);
}

struct pt_error *cli_feed(struct inputs *files, struct pt_sink *replay, struct pt_sink *extra)
{
    struct pt_read_options reading = files->reading;
    pt_replay_hint(replay, !extra, &reading);
    struct tee tee = {{.put = put_both}, extra, replay};
    return inputs_read(files, &reading, extra ? &tee.sink : replay);
}
