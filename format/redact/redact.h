/*
 * Removes private details from a stream of records, so that a recording can be shared. Counts are
 * kept; names of hosts, commands, threads and files, and addresses, are replaced by aliases. The
 * output is built afresh from the fields that may stay, so a field that is added to the model later
 * is left out until redactor.c lists it.
 */
#pragma once

#include "lib/model/stream.h"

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
 * A sink that puts the redacted records to `next`, which it borrows. It holds nothing back, and
 * its schema stays in place between records, so a tape writer behind it can be flushed.
 */
struct pt_error *pt_redactor_create(const struct pt_redact_key *key, struct pt_sink *next,
                                    struct pt_sink **sink);
