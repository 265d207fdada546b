/* Turns a command's words back into one line that can be pasted into a shell. */
#pragma once

#include "lib/base/buf.h"

/* Appends a word so that a shell would give it back, after a space unless `line` is empty. */
void pt_quote_word(struct pt_buf *line, const char *word);
/* The size of the first word of a line that pt_quote_word wrote. */
size_t pt_quoted_word_size(const char *text);
