/*
 * Reads several files as one source, opening each when the one before it ends. It adds up their
 * sizes and damage, and after the last file it can go on to the later files of a rotated set that
 * is being followed.
 */
#include "format/file_list.h"
#include "format/follow.h"
#include "format/open.h"

#include <errno.h>

struct chain {
    struct pt_source source;
    struct pt_read_options options;
    struct pt_file_list files;
    const char *const *paths; /* those of them that are left */
    size_t left;
    struct pt_input input;
    struct pt_source *current;
    struct pt_health before; /* of the files that are done */
    struct pt_follower follower;
    struct pt_path found; /* by the follower */
    bool several;         /* there is more than one file */
};

static void close_current(struct chain *chain)
{
    pt_source_destroy(chain->current);
    chain->current = NULL;
    pt_input_deinit(&chain->input);
    chain->before = chain->source.health;
}

static void add_health(struct chain *chain)
{
    const struct pt_health *before = &chain->before, *now = &chain->current->health;
    chain->source.health = (struct pt_health){
        .format = now->format,
        .bytes_read = before->bytes_read + now->bytes_read,
        .bytes_total = before->bytes_total + now->bytes_total,
        .snapshots = before->snapshots + now->snapshots,
        .damaged = before->damaged + now->damaged,
        .unfinished = before->unfinished || now->unfinished,
    };
}

/* Sets `*path` to NULL if there are no more. */
static struct pt_error *take_path(struct chain *chain, const char **path)
{
    *path = chain->left ? *chain->paths++ : NULL;
    chain->left -= chain->left > 0;
    if (!chain->options.wait || chain->left)
        return NULL;
    if (*path)
        pt_follow_find_set(*path, &chain->found);
    else
        PT_TRY(pt_follow_next(&chain->follower, &chain->found));
    if (*chain->found.text) {
        *path = chain->found.text;
        chain->several = true;
    }
    return NULL;
}

/* `*skipped` is why a rotated file has nothing to read, if the rest of its set still can be. */
static struct pt_error *open_file(struct chain *chain, const char *path, struct pt_error **skipped)
{
    struct pt_input *input = &chain->input;
    bool in_set = chain->several && pt_rotated_base_size(path);
    struct pt_error *error = pt_input_init(input, path);
    input->pipe_wait = chain->options.pipe_wait;
    if (chain->options.wait && !chain->left)
        pt_follow_file(&chain->follower, path, input);
    /* While a set is read, --keep is at work on it. A killed recorder could leave one empty. */
    bool removed =
        error && pt_error_errno(error) == ENOENT && (chain->options.wait || chain->files.listed);
    if (!error)
        error = pt_source_over(input, &chain->options, &chain->current);
    bool empty = error && pt_error_kind(error) == PT_ERROR_DATA && !input->ready && !input->offset;
    if (!in_set || !(removed || empty))
        return error;
    chain->source.health.unfinished |= empty;
    *skipped = error;
    return NULL;
}

/* Leaves `current` NULL if there are no more. */
static struct pt_error *open_next(struct chain *chain)
{
    struct pt_error *skipped = NULL;
    for (;;) {
        const char *path;
        struct pt_error *error = take_path(chain, &path);
        /* Nothing at all could be read. */
        if (!error && !path && !chain->source.health.format)
            return skipped;
        if (skipped)
            pt_warn(&chain->options.log, "%s; it is left out", pt_error_message(skipped));
        pt_error_destroy(skipped);
        skipped = NULL;
        close_current(chain);
        if (error || !path)
            return error;
        PT_TRY(open_file(chain, path, &skipped));
        if (!skipped) {
            add_health(chain);
            return NULL;
        }
    }
}

static struct pt_error *next(struct pt_source *source, struct pt_record *record)
{
    struct chain *chain = (struct chain *)source;
    while (chain->current) {
        PT_TRY(chain->current->next(chain->current, record));
        add_health(chain);
        if (record->kind == PT_RECORD_BEGIN)
            record->rotated = pt_rotated_wrote(chain->input.name, record->schema);
        if (record->kind == PT_RECORD_BEGIN && chain->options.wait)
            pt_follow_segment(&chain->follower, record->schema, chain->input.name);
        if (record->kind != PT_RECORD_NONE || (!chain->left && !chain->options.wait))
            return NULL;
        PT_TRY(open_next(chain));
    }
    *record = (struct pt_record){.kind = PT_RECORD_NONE};
    return NULL;
}

static void destroy(struct pt_source *source)
{
    close_current((struct chain *)source);
    pt_file_list_deinit(&((struct chain *)source)->files);
    free(source);
}

static struct pt_error *open_first(struct chain *chain, const char *const *paths, size_t count)
{
    const struct pt_read_options *options = &chain->options;
    PT_TRY(pt_file_list_init(&chain->files, paths, count));
    const struct pt_range range = {options->from_ns,
                                   options->until_ns ? options->until_ns : UINT64_MAX};
    chain->several = chain->files.paths.len > 1;
    if (options->dated)
        PT_TRY(pt_file_list_narrow(&chain->files, range));
    chain->paths = chain->files.paths.at;
    chain->left = chain->files.paths.len;
    return open_next(chain);
}

struct pt_error *pt_source_open(const char *const *paths, size_t count,
                                const struct pt_read_options *options, struct pt_source **source)
{
    struct chain *chain = malloc(sizeof *chain);
    if (!chain)
        return pt_fail_memory();
    *chain = (struct chain){.source = {.next = next, .destroy = destroy},
                            .options = *options,
                            .input = {.fd = -1},
                            .follower.options = &chain->options};
    struct pt_error *error = open_first(chain, paths, count);
    if (error)
        destroy(&chain->source);
    else
        *source = &chain->source;
    return error;
}

struct pt_read_options *pt_source_options(struct pt_source *source)
{
    return &((struct chain *)source)->options;
}
