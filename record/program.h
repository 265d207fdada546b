/* The facts about what is run. */
#pragma once

#include "lib/model/schema.h"

/* Sets a fact to `start` and then the quoted words. */
struct pt_error *program_set_words(struct pt_schema *schema, const char *key, const char *start,
                                   char *const *words);
/* Sets the program's path and, where it is an ELF file that has one, its build id. */
struct pt_error *program_describe(struct pt_schema *schema, const char *path);
