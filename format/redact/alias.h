/*
 * Replaces private names and addresses with aliases, made by a keyed hash. With the same key, a
 * name always gets the same alias, so redacted recordings can still be compared. Without the key,
 * nobody can check a guess at what an alias stands for.
 */
#pragma once

#include "format/redact/redact.h"

enum {
    PT_ALIAS_BYTES = 32
};

/* SipHash-2-4. */
uint64_t pt_keyed_hash(const struct pt_redact_key *key, const void *bytes, size_t size);
/* Writes "KIND-3fa9c2e01b77" to `alias`, and returns it. "" stays "". */
const char *pt_alias(const struct pt_redact_key *key, const char *kind, const char *text,
                     char alias[PT_ALIAS_BYTES]);
/* Shuffles the address space in blocks of 128 bytes. 0 and the top bit stay. */
uint64_t pt_alias_address(const struct pt_redact_key *key, uint64_t address);
