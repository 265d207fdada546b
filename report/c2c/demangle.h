/*
 * Turns the symbols of C++ and Rust back into the names in the source, with libiberty. A build
 * without that library leaves them as they are.
 */
#pragma once

#include "lib/base/buf.h"

/* Appends the name, without a function's parameters; or the symbol itself if it is not mangled. */
void c2c_demangle(struct pt_buf *text, const char *symbol);
