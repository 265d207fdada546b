/* A series as a line of small bars. */
#pragma once

#include "lib/base/buf.h"

/* Appends a bar whose height is `share`, from 0 to 1. NaN is a hole, and not a low bar. */
void sparkline_add_bar(struct pt_buf *buf, double share);
