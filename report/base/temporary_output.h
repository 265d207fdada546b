/*
 * An output is written under a temporary name, and renamed when it is whole. This one also removes
 * that file when a signal ends the program. There can be only one at a time.
 */
#pragma once

#include "lib/base/output.h"

/* As pt_output_init. Signals that are ignored, or handled already, are left alone. */
struct pt_error *temporary_output_init(struct pt_output *output, const char *path, mode_t mode);
