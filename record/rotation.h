/* Removes the old files of a rotated recording, for --keep. */
#pragma once

#include "lib/base/error.h"

/*
 * Removes the oldest files named after `base` until `keep` are left, `spared` among them, and the
 * empty and temporary files of dead recorders. What a recorder is still writing stays.
 */
struct pt_error *rotation_prune(const char *base, uint64_t keep, const char *spared);
