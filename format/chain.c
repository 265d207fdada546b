/* Several files as one source. */
#include "format/open.h"

struct chain {
    struct pt_source source;
    struct pt_read_options options;
    const char *const *paths;
    size_t left;
    struct pt_input input;
    struct pt_source *current;
    struct pt_health before; /* of the files that are done */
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

static struct pt_error *open_next(struct chain *chain)
{
    close_current(chain);
    chain->left--;
    PT_TRY(pt_input_init(&chain->input, *chain->paths++));
    if (!chain->left) {
        chain->input.wait = chain->options.wait;
        chain->input.wait_context = chain->options.wait_context;
    }
    PT_TRY(pt_source_over(&chain->input, &chain->options, &chain->current));
    add_health(chain);
    return NULL;
}

static struct pt_error *next(struct pt_source *source, struct pt_record *record)
{
    struct chain *chain = (struct chain *)source;
    for (;;) {
        PT_TRY(chain->current->next(chain->current, record));
        add_health(chain);
        if (record->kind != PT_RECORD_NONE || !chain->left)
            return NULL;
        PT_TRY(open_next(chain));
    }
}

static void destroy(struct pt_source *source)
{
    close_current((struct chain *)source);
    free(source);
}

struct pt_error *pt_source_open(const char *const *paths, size_t count,
                                const struct pt_read_options *options, struct pt_source **source)
{
    static const char *const default_path = PT_DEFAULT_FILE;
    struct chain *chain = malloc(sizeof *chain);
    if (!chain)
        return pt_fail_memory();
    *chain = (struct chain){.source = {.next = next, .destroy = destroy},
                            .options = *options,
                            .paths = count ? paths : &default_path,
                            .left = PT_MAX(count, 1),
                            .input = {.fd = -1}};
    struct pt_error *error = open_next(chain);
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
