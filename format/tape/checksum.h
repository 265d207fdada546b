/*
 * The CRC-32 of a recording. Checking every byte is most of the work where blocks are not decoded,
 * so several threads read and check a large payload at once.
 */
#pragma once

#include "lib/base/input.h"
#include "lib/base/thread_pool.h"

uint32_t pt_checksum(uint32_t seed, const void *bytes, size_t size);
/*
 * Makes the input's first `skip + size` bytes ready, and gives the checksum of the last `size`.
 * `*sum` is left alone if the input ends before them. The pool is idle.
 */
struct pt_error *pt_checksum_input(struct pt_input *input, size_t skip, size_t size,
                                   struct pt_thread_pool *pool, uint32_t *sum);
