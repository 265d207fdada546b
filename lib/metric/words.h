/*
 * Finds where a name in a formula ends. Event names can contain '-' and '/', which are also
 * operators: "page-faults" is one name, and "cycles-instructions" is a subtraction. The known names
 * decide where they can, and the usual spelling of events decides the rest.
 */
#pragma once

#include "lib/metric/expr.h"

/* The size of the unquoted name that starts `text`; 0 if none does. */
size_t pt_word_size(const char *text, struct pt_vocabulary vocabulary);
/* Removes the escapes, and turns '@' into '/', in place. */
void pt_word_spell(char *word);
