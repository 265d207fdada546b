/*
 * Escapes text for a terminal, JSON, HTML or Markdown. Names of threads, files and events come from
 * recordings that anyone may have made, so they can hold control characters, markup or invalid
 * UTF-8.
 */
#pragma once

#include "lib/base/buf.h"

enum pt_escape {
    PT_ESCAPE_TERMINAL, /* control characters become \xNN */
    PT_ESCAPE_MESSAGE,  /* the same, but a new line is kept, and indented */
    PT_ESCAPE_JSON,     /* the inside of a string; safe in an HTML script element too */
    PT_ESCAPE_HTML,     /* text, or a quoted attribute */
    PT_ESCAPE_MARKDOWN, /* a table cell, or running text */
};

/* Appends `text`. The result is always valid UTF-8: a stray byte becomes U+FFFD. */
void pt_escape(struct pt_buf *buf, const char *text, enum pt_escape style);
/* The characters in valid UTF-8, as an estimate of its width. */
size_t pt_text_width(const char *text, size_t size);
