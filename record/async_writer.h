/*
 * A sink that moves writing to another thread, so that a snapshot does not wait for compression or
 * a disk. Records are copied into one batch while a worker puts the previous batch into the store.
 * Only if the waiting batch grows too large does the caller block. A failure is reported by a later
 * call, and records are dropped after that.
 */
#pragma once

#include "record/store.h"

/* `store` is borrowed. The open segment's schema must stay in its place for the calls below. */
struct pt_error *async_writer_create(struct store *store, struct pt_sink **writer);
/*
 * Has the same records written to a second store, by another thread, and without rotation. While
 * that one is slow or after it has failed, the first goes on as if it were alone.
 */
struct pt_error *async_writer_add_copy(struct pt_sink *writer, struct store *store);
/* Starts writing all that was put. `taken` is false if the last batch is still being written. */
struct pt_error *async_writer_offer(struct pt_sink *writer, bool *taken);
/* Returns when all that was put has been written. */
struct pt_error *async_writer_drain(struct pt_sink *writer);
/*
 * The same, before the caller frees its schema. If its segment is open, the file stays unfinished.
 */
struct pt_error *async_writer_release_schema(struct pt_sink *writer);
