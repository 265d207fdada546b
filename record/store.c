#include "record/store.h"

#include "format/rotated.h"
#include "format/tape/tape.h"
#include "lib/base/clock.h"
#include "lib/base/input.h"
#include "lib/base/parse.h"
#include "record/file_check.h"
#include "record/late_loss.h"
#include "record/rotation.h"

#include <errno.h>
#include <malloc.h>
#include <sys/stat.h>

struct output {
    struct file file;
    struct pt_path rotated_name;
    struct late_losses late_losses;
    struct pt_sink *writer;
    struct pt_sink *sink; /* the writer, or what wraps it */
    bool full;            /* the next segment goes to another file */
    bool ended;           /* it has its end block */
};

struct store {
    const struct store_request *request;
    const struct pt_log *log;
    /* These take turns: while one is written, the other is finished by the worker. */
    struct output outputs[2], *current, *previous;
    struct worker worker;
    struct pt_redact_key key;
    uint64_t named_ms;
    bool opened, used, pipe;
    bool pruned;         /* what earlier runs left */
    bool checked;        /* the current file, since the last flush */
    bool previous_waits; /* to be finished, once the current one has been written to */
    bool whole;          /* the last thing written was the end of a segment */
    _Atomic uint64_t bytes;
};

static const char *choose_rotated_name(struct store *store, struct output *output)
{
    uint64_t now_ms = pt_clock_ns(CLOCK_REALTIME) / PT_MS;
    /* Names must rise even if the wall clock is set back. */
    store->named_ms = PT_MAX(now_ms, store->named_ms + 1);
    output->rotated_name = pt_rotated_name(store->request->path, store->named_ms);
    return output->rotated_name.text;
}

static struct pt_error *open_output(struct store *store, struct output *output)
{
    const struct store_request *request = store->request;
    struct file *file = &output->file;
    output->full = output->ended = false;
    if (request->fd)
        file_adopt(file, request->fd, request->path);
    else if (request->rotate_ns)
        PT_TRY(file_open(file, choose_rotated_name(store, output), FILE_NEW));
    else
        PT_TRY(file_open(file, request->path, request->append ? FILE_APPEND : FILE_REPLACE));
    store->opened = true;
    /* What is kept, and cannot be repacked later, is compressed well at once. */
    bool quick = *file->path || request->fd;
    PT_TRY(pt_tape_writer_create(file->open.fd, file->name, quick, &output->writer));
    if (request->fd)
        pt_tape_skip_zstd(output->writer);
    output->sink = output->writer;
    return request->redact.on
               ? pt_redactor_create(&store->key, &request->redact, output->writer, &output->sink)
               : NULL;
}

static struct pt_error *end_output(const struct store *store, struct output *output)
{
    PT_TRY(file_check(&output->file, store->log));
    PT_TRY(output->sink->put(output->sink, &(struct pt_record){.kind = PT_RECORD_NONE}));
    output->ended = true;
    return NULL;
}

/* A new file appears once it can be read. */
static struct pt_error *publish_if_written(struct store *store)
{
    struct output *output = store->current;
    if (!output->file.unpublished || !file_size(&output->file))
        return NULL;
    struct pt_error *error = file_publish(&output->file, output->rotated_name.text);
    while (error && store->request->rotate_ns && pt_error_errno(error) == EEXIST) {
        pt_error_destroy(error);
        error = file_publish(&output->file, choose_rotated_name(store, output));
    }
    /* Only now, so that a set whose recorder stopped between two files does not look finished. */
    return !error && store->previous_waits ? end_output(store, store->previous) : error;
}

static void destroy_sinks(struct output *output)
{
    if (output->sink != output->writer)
        pt_sink_destroy(output->sink);
    pt_sink_destroy(output->writer);
    output->sink = output->writer = NULL;
}

static struct pt_error *finish_output(const struct store *store, struct output *output,
                                      uint64_t *bytes)
{
    bool repack =
        output->ended && (pt_tape_fragmented(output->writer) || output->late_losses.incidents.len);
    output->file.filter = (struct pt_tape_filter){late_losses_apply, &output->late_losses};
    /* Repacking is the recorder's peak of memory, so nothing is kept that it does not need. */
    destroy_sinks(output);
    if (repack)
        malloc_trim(0);
    struct pt_error *error = file_finish(&output->file, repack, store->log);
    late_losses_deinit(&output->late_losses);
    *bytes = file_size(&output->file);
    file_close(&output->file);
    return error;
}

/* A new file that could not be written must not push out a good one. */
static void prune(const struct store *store)
{
    const struct store_request *request = store->request;
    if (!request->keep || !store->bytes)
        return;
    struct pt_error *error =
        rotation_prune(request->path, request->keep, store->current->rotated_name.text);
    if (error)
        pt_warn(store->log, "%s", pt_error_message(error));
    pt_error_destroy(error);
}

static struct pt_error *finish_previous(void *context)
{
    struct store *store = context;
    PT_TRY(finish_output(store, store->previous, &(uint64_t){0}));
    prune(store);
    return NULL;
}

static void start_finishing_previous(struct store *store)
{
    if (store->previous_waits)
        worker_start(&store->worker, finish_previous, store);
    store->previous_waits = false;
}

static struct pt_error *rotate(struct store *store)
{
    store->bytes = file_size(&store->current->file);
    start_finishing_previous(store);
    PT_TRY(worker_wait(&store->worker));
    struct output *next = store->previous;
    store->previous = store->current;
    store->current = next;
    store->previous_waits = true;
    store->bytes = 0;
    return open_output(store, next);
}

/* Once for each batch, before any of it is written. */
static struct pt_error *check_current(struct store *store)
{
    if (!store->checked)
        PT_TRY(file_check(&store->current->file, store->log));
    store->checked = true;
    return NULL;
}

struct pt_error *store_put(struct store *store, const struct pt_record *record)
{
    store->whole = false;
    if (store->current->full)
        PT_TRY(rotate(store));
    struct output *output = store->current;
    output->full = record->kind == PT_RECORD_NONE;
    if (output->full)
        return NULL;
    PT_TRY(check_current(store));
    store->used |= record->kind == PT_RECORD_SNAPSHOT;
    PT_TRY(output->sink->put(output->sink, record));
    PT_TRY(publish_if_written(store));
    store->whole = record->kind == PT_RECORD_END;
    return store->whole ? late_losses_note(&output->late_losses, record->schema) : NULL;
}

struct pt_error *store_flush(struct store *store)
{
    struct output *output = store->current;
    PT_TRY(check_current(store));
    store->checked = false;
    PT_TRY(pt_tape_flush(output->writer));
    PT_TRY(publish_if_written(store));
    store->bytes = file_size(&output->file);
    /* A service that fails before each first rotation must not fill the disk. */
    if (!store->pruned && store->bytes && !store->previous_waits)
        prune(store);
    store->pruned |= store->bytes > 0;
    start_finishing_previous(store);
    return file_written(&output->file);
}

struct pt_error *store_finish(struct store *store)
{
    start_finishing_previous(store);
    PT_TRY(worker_wait(&store->worker));
    if (!store->whole || store->current->file.changed_by_other)
        return NULL;
    PT_TRY(end_output(store, store->current));
    uint64_t bytes;
    PT_TRY(finish_output(store, store->current, &bytes));
    store->bytes = bytes;
    prune(store);
    return NULL;
}

bool store_may_block(const struct store *store)
{
    /* perftape stat stops reading only to print, and has nothing to print before a snapshot. */
    return !*store->current->file.path && (store->used || !store->request->fd);
}

bool store_is_pipe(const struct store *store)
{
    return store->pipe;
}

const char *store_name(const struct store *store)
{
    return store->current->file.name;
}

uint64_t store_bytes(const struct store *store)
{
    return store->bytes;
}

void store_destroy(struct store *store)
{
    if (!store)
        return;
    pt_error_destroy(worker_wait(&store->worker));
    struct file *file = &store->current->file;
    /* A file that was refused is someone else's. */
    if (!store->used && store->opened)
        file_undo(file);
    for (size_t i = 0; i < PT_COUNT(store->outputs); i++) {
        late_losses_deinit(&store->outputs[i].late_losses);
        destroy_sinks(&store->outputs[i]);
        file_close(&store->outputs[i].file);
    }
    free(store);
}

struct pt_error *store_create(const struct store_request *request, const struct pt_log *log,
                              struct store **result)
{
    struct store *store = calloc(1, sizeof *store);
    if (!store)
        return pt_fail_memory();
    store->request = request;
    store->log = log;
    store->current = &store->outputs[0];
    store->previous = &store->outputs[1];
    store->current->file = store->previous->file = (struct file){.open.fd = -1, .named_fd = -1};
    struct pt_error *error = request->redact.on ? pt_redact_key_load(log, &store->key) : NULL;
    if (!error)
        error = open_output(store, store->current);
    struct stat status;
    store->pipe =
        !error && !fstat(store->current->file.open.fd, &status) && pt_is_pipe(status.st_mode);
    if (error)
        store_destroy(store);
    else
        *result = store;
    return error;
}
