/* An output whose temporary file is also removed when a signal ends the program. One at a time. */
#pragma once

#include "lib/base/output.h"

/* As pt_output_init. Signals that are ignored, or handled already, are left alone. */
struct pt_error *temporary_output_init(struct pt_output *output, const char *path, mode_t mode);
