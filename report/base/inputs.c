#include "report/base/inputs.h"

#include "format/open.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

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

static struct pt_error *put(void *sink, const struct pt_record *record)
{
    return ((struct pt_sink *)sink)->put(sink, record);
}

struct pt_error *inputs_put(struct inputs *files, struct pt_sink *sink)
{
    return inputs_read(files, put, sink);
}

bool inputs_have_pipe(const struct inputs *files)
{
    for (size_t i = 0; i < files->count; i++) {
        const char *path = files->paths[i];
        struct stat status;
        if (!(strcmp(path, "-") ? stat(path, &status) : fstat(STDIN_FILENO, &status)) &&
            pt_is_pipe(status.st_mode))
            return true;
    }
    return false;
}

struct pt_error *inputs_keep_pipe(const char *const **paths)
{
    return inputs_keep_live_pipe(paths, (struct pt_pipe_wait){0});
}

struct pt_error *inputs_keep_live_pipe(const char *const **paths, struct pt_pipe_wait wait)
{
    static const char *const standard[] = {"-"};
    if (!pt_path_is_pipe(**paths))
        return NULL;
    struct pt_input input;
    struct pt_error *error = pt_input_init(&input, **paths);
    if (!error && !input.seekable) {
        input.pipe_wait = wait;
        error = pt_input_spool(&input);
        if (!error && (lseek(input.fd, 0, SEEK_SET) < 0 || dup2(input.fd, STDIN_FILENO) < 0))
            error = pt_fail_errno(errno, "cannot keep a copy of %s", input.name);
        *paths = standard;
    }
    pt_input_deinit(&input);
    return error;
}
