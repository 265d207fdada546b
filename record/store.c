#include "record/store.h"

#include "format/redact.h"
#include "format/tape/tape.h"
#include "lib/base/parse.h"
#include "record/file.h"
#include "record/rotation.h"

#include <errno.h>
#include <malloc.h>
#include <time.h>

struct output {
    struct file file;
    struct rotation_name name;
    struct pt_sink *writer;
    struct pt_sink *entrance; /* the writer, or what wraps it */
    bool ended;
};

struct store {
    const struct store_request *request;
    const struct pt_log *log;
    /* These take turns: while one is written, the other is finished by the worker. */
    struct output outputs[2], *current, *previous;
    struct worker worker;
    struct pt_redact_key key;
    uint64_t named_ms;
    bool opened, used;
    bool previous_waits; /* to be finished, once the current one has been written to */
    bool whole;          /* the last thing written was the end of a segment */
    _Atomic uint64_t bytes;
};

static struct pt_error *open_rotated(struct store *store, struct output *output)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    uint64_t now_ms = (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / PT_MS;
    for (;;) {
        /* Names must rise even if the wall clock is set back. */
        store->named_ms = PT_MAX(now_ms, store->named_ms + 1);
        output->name = rotation_name(store->request->path, store->named_ms);
        struct pt_error *error = file_open(&output->file, output->name.text, FILE_NEW);
        if (!error || pt_error_errno(error) != EEXIST)
            return error;
        pt_error_destroy(error);
    }
}

static struct pt_error *open_output(struct store *store, struct output *output)
{
    const struct store_request *request = store->request;
    struct file *file = &output->file;
    output->ended = false;
    PT_TRY(request->rotate_ns
               ? open_rotated(store, output)
               : file_open(file, request->path, request->append ? FILE_APPEND : FILE_REPLACE));
    store->opened = true;
    /* What cannot be repacked later is compressed well at once. */
    PT_TRY(pt_tape_writer_create(file->fd, file->name, *file->path, &output->writer));
    output->entrance = output->writer;
    return request->redact ? pt_redactor_create(&store->key, output->writer, &output->entrance)
                           : NULL;
}

static void destroy_sinks(struct output *output)
{
    if (output->entrance != output->writer)
        pt_sink_destroy(output->entrance);
    pt_sink_destroy(output->writer);
    output->entrance = output->writer = NULL;
}

static struct pt_error *finish_output(const struct store *store, struct output *output)
{
    bool repack = pt_tape_fragmented(output->writer);
    /* Repacking is the recorder's peak of memory, so nothing is kept that it does not need. */
    destroy_sinks(output);
    if (repack)
        malloc_trim(0);
    struct pt_error *error = file_finish(&output->file, repack, store->log);
    file_close(&output->file);
    return error;
}

/* A new file that could not be written must not push out a good one. */
static void prune(const struct store *store)
{
    const struct store_request *request = store->request;
    if (!request->keep || !store->bytes)
        return;
    struct pt_error *error = rotation_prune(request->path, request->keep, store_name(store));
    if (error)
        pt_warn(store->log, "%s", pt_error_message(error));
    pt_error_destroy(error);
}

static struct pt_error *retire_previous(void *context)
{
    struct store *store = context;
    PT_TRY(finish_output(store, store->previous));
    prune(store);
    return NULL;
}

static void start_retiring(struct store *store)
{
    if (store->previous_waits)
        worker_start(&store->worker, retire_previous, store);
    store->previous_waits = false;
}

static struct pt_error *rotate(struct store *store)
{
    store->bytes = file_size(&store->current->file);
    start_retiring(store);
    PT_TRY(worker_wait(&store->worker));
    struct output *next = store->previous;
    store->previous = store->current;
    store->current = next;
    store->previous_waits = true;
    store->bytes = 0;
    return open_output(store, next);
}

struct pt_error *store_put(struct store *store, const struct pt_record *record)
{
    store->whole = false;
    if (store->current->ended)
        PT_TRY(rotate(store));
    struct output *output = store->current;
    store->used |= record->kind == PT_RECORD_SNAPSHOT;
    PT_TRY(output->entrance->put(output->entrance, record));
    output->ended = record->kind == PT_RECORD_NONE;
    store->whole = record->kind == PT_RECORD_END;
    return NULL;
}

struct pt_error *store_flush(struct store *store)
{
    struct output *output = store->current;
    PT_TRY(pt_tape_flush(output->writer));
    store->bytes = file_size(&output->file);
    start_retiring(store);
    return file_written(&output->file);
}

struct pt_error *store_finish(struct store *store)
{
    start_retiring(store);
    PT_TRY(worker_wait(&store->worker));
    if (!store->whole)
        return NULL;
    PT_TRY(store_put(store, &(struct pt_record){.kind = PT_RECORD_NONE}));
    PT_TRY(finish_output(store, store->current));
    store->bytes = file_size(&store->current->file);
    prune(store);
    return NULL;
}

bool store_is_stream(const struct store *store)
{
    return !*store->current->file.path;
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
    bool unused = !store->used && (store->opened || file->displaced);
    if (unused || (file->created && !file_size(file)))
        file_undo(file);
    for (size_t i = 0; i < PT_COUNT(store->outputs); i++) {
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
    store->current->file.fd = store->previous->file.fd = -1;
    struct pt_error *error = request->redact ? pt_redact_key_load(log, &store->key) : NULL;
    if (!error)
        error = open_output(store, store->current);
    if (error)
        store_destroy(store);
    else
        *result = store;
    return error;
}
