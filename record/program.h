/*
 * Stores what is being measured in the recording: the command line, and the program's path and
 * build id. A comparison can then tell whether two recordings are of the same build.
 */
#pragma once

#include "lib/model/schema.h"

/* Sets a fact to `start` and then the quoted words. */
struct pt_error *program_set_words(struct pt_schema *schema, const char *key, const char *start,
                                   char *const *words);
/* Sets the program's path and, where it is an ELF file that has one, its build id. */
struct pt_error *program_describe(struct pt_schema *schema, const char *path);
