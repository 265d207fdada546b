/*
 * Raises the limit on open file descriptors. Every event takes one for each CPU or thread, so a
 * recording can need far more than the usual 1024.
 */
#pragma once

#include "lib/base/error.h"

/*
 * Raises the limit as far as the hard one, or further if that takes it and is allowed. Returns
 * whether there is room for `count` beside what the rest of the recorder needs.
 */
bool pt_descriptors_allow(size_t count);
/* The same, with an error that says how many are needed. */
struct pt_error *pt_descriptors_require(size_t count);
