/*
 * The recorder's messages, and the status line that it keeps up to date on a terminal. All go to
 * standard error, because standard output belongs to the command or carries the recording. Any
 * thread may call these.
 */
#pragma once

#include "lib/base/error.h"

/* Zeroed, it has no status line. */
struct console {
    bool has_status;
    bool shared;     /* a command writes to the terminal too */
    int status_size; /* of the line on the screen, or 0 */
};

/* Turns the status line on, if standard error is a terminal that can show one. */
void console_start_status(struct console *console, bool shared);
/* Replaces the status line. Gives up rather than wait for the terminal. */
void console_status(struct console *console, const char *format, ...) PT_PRINTF(2);
void console_clear(struct console *console);
void console_say(struct console *console, const char *format, ...) PT_PRINTF(2);
/* Says and destroys the error. */
void console_fail(struct console *console, struct pt_error *error);
struct pt_log console_log(struct console *console);

struct size_text {
    char text[32];
};

/* ", 1.5 KiB", or nothing for 0. */
struct size_text console_size(uint64_t bytes);
