#include "record/console.h"

#include "lib/base/text.h"

#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

void console_start_status(struct console *console, bool shared)
{
    const char *terminal = getenv("TERM");
    console->has_status = isatty(STDERR_FILENO) && (!terminal || strcmp(terminal, "dumb") != 0);
    console->shared = shared;
}

/* Beside a command's output, the line keeps to the right edge and leaves the cursor alone. */
static void draw(const struct console *console, const char *text, int size)
{
    if (console->shared)
        fprintf(stderr, "\0337\033[999C\033[%dD%*s\0338", size, size, text);
    else
        fprintf(stderr, "\r\033[K%s", text);
}

static bool can_draw(int size)
{
    pid_t foreground = tcgetpgrp(STDERR_FILENO);
    struct winsize window;
    return (foreground < 0 || foreground == getpgrp()) &&
           (ioctl(STDERR_FILENO, TIOCGWINSZ, &window) || !window.ws_col || size < window.ws_col) &&
           poll(&(struct pollfd){STDERR_FILENO, POLLOUT, 0}, 1, 0) > 0;
}

void console_status(struct console *console, const char *format, ...)
{
    if (!console->has_status)
        return;
    char text[128];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    flockfile(stderr);
    int size = PT_MAX((int)strlen(text), console->status_size);
    if (can_draw(size))
        draw(console, text, console->status_size = size);
    funlockfile(stderr);
}

void console_clear(struct console *console)
{
    flockfile(stderr);
    if (console->status_size && can_draw(0))
        draw(console, "", console->status_size);
    console->status_size = 0;
    funlockfile(stderr);
}

void console_say(struct console *console, const char *format, ...)
{
    char message[4096];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    struct pt_buf safe = {0};
    pt_escape(&safe, message, PT_ESCAPE_MESSAGE);
    const char *text = pt_buf_text(&safe);
    console_clear(console);
    fprintf(stderr, "perftape: %s\n", safe.failed ? "out of memory" : text);
    pt_buf_deinit(&safe);
}

void console_fail(struct console *console, struct pt_error *error)
{
    console_say(console, "%s", pt_error_message(error));
    pt_error_destroy(error);
}

static void warn(void *context, const char *message)
{
    console_say(context, "warning: %s", message);
}

struct pt_log console_log(struct console *console)
{
    return (struct pt_log){warn, console};
}

struct size_text console_size(uint64_t bytes)
{
    struct size_text size = {""};
    bool large = bytes >> 20;
    if (bytes)
        snprintf(size.text, sizeof size.text, ", %.1f %s", (double)bytes / (large ? 1 << 20 : 1024),
                 large ? "MiB" : "KiB");
    return size;
}
