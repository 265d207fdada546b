/*
 * Removes private details from a stream of records, so that a recording can be shared. Counts are
 * kept; names of hosts, commands, threads and files, and addresses, are replaced by aliases. The
 * output is built afresh from the fields that may stay, so a field that is added to the model later
 * is left out until redactor.c lists it.
 */
#pragma once

#include "lib/base/arena.h"
#include "lib/model/stream.h"

/* Whether to redact, and which names stay all the same. Zeroed, it is off. */
struct pt_redact_request {
    bool on;
    bool phases, processes, threads;
    pt_strings notes; /* globs of facts, each beginning with "note." */
    struct pt_arena arena;
};

/* The options of record and convert. `at` is the offset of a request. */
#define PT_REDACT_OPTIONS(at)                                                                      \
    {"redact",    0,                                                                               \
     NULL,        "leave out names, commands, paths, notes and addresses",                         \
     pt_set_flag, (at) + offsetof(struct pt_redact_request, on)},                                  \
    {                                                                                              \
        "redact-keep", 0, "WHAT", "the same, but keep phases, processes, threads or note.KEY",     \
            pt_redact_set_keep, at                                                                 \
    }
struct pt_error *pt_redact_set_keep(void *field, const char *list);
bool pt_redact_keeps_note(const struct pt_redact_request *request, const char *key);
void pt_redact_request_deinit(struct pt_redact_request *request);

/* The secret behind the aliases. One key always gives one name the same alias. */
struct pt_redact_key {
    uint64_t words[2];
};

/*
 * The user's key, from $XDG_STATE_HOME/perftape/redact.key, which is made on first use. Where it
 * cannot be kept, this warns and gives a new one. `log` may be NULL.
 */
struct pt_error *pt_redact_key_load(const struct pt_log *log, struct pt_redact_key *key);

/*
 * A sink that puts the redacted records to `next`. It borrows that and `request`. It holds nothing
 * back, and its schema stays in place between records, so a tape writer behind it can be flushed.
 */
struct pt_error *pt_redactor_create(const struct pt_redact_key *key,
                                    const struct pt_redact_request *request, struct pt_sink *next,
                                    struct pt_sink **sink);
