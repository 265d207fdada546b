/* Reads an ELF file's GNU build id, which tells one build of a program from another. */
#pragma once

#include "lib/base/buf.h"

#include <libelf.h>

/* Appends it in hex, or nothing if there is none. `elf` may be NULL. */
void pt_build_id(Elf *elf, struct pt_buf *hex);
