#include "lib/base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MESSAGE_BYTES = 2048
};

struct pt_error {
    enum pt_error_kind kind;
    int number;
    char message[MESSAGE_BYTES];
};

static const struct pt_error no_memory = {PT_ERROR_MEMORY, ENOMEM, "out of memory"};

struct pt_error *pt_error_memory(void)
{
    return (struct pt_error *)&no_memory;
}

static void append_cause(char *message, const char *cause)
{
    size_t used = strlen(message);
    snprintf(message + used, MESSAGE_BYTES - used, ": %.1500s", cause);
}

struct pt_error *pt_error_create(enum pt_error_kind kind, int number, const char *format, ...)
{
    struct pt_error *error = malloc(sizeof *error);
    if (!error)
        return pt_error_memory();
    error->kind = kind;
    error->number = number;
    va_list args;
    va_start(args, format);
    vsnprintf(error->message, MESSAGE_BYTES, format, args);
    va_end(args);
    if (number)
        append_cause(error->message, strerror(number));
    return error;
}

struct pt_error *pt_error_at(struct pt_error *error, const char *format, ...)
{
    if (!error || error == &no_memory)
        return error;
    char message[MESSAGE_BYTES];
    va_list args;
    va_start(args, format);
    vsnprintf(message, MESSAGE_BYTES / 4, format, args);
    va_end(args);
    append_cause(message, error->message);
    memcpy(error->message, message, strlen(message) + 1);
    return error;
}

struct pt_error *pt_error_first(struct pt_error *first, struct pt_error *second)
{
    if (!first)
        return second;
    pt_error_destroy(second);
    return first;
}

enum pt_error_kind pt_error_kind(const struct pt_error *error)
{
    return error->kind;
}

const char *pt_error_message(const struct pt_error *error)
{
    return error->message;
}

int pt_error_errno(const struct pt_error *error)
{
    return error->number;
}

void pt_error_destroy(struct pt_error *error)
{
    if (error != &no_memory)
        free(error);
}

void pt_warn(const struct pt_log *log, const char *format, ...)
{
    if (!log || !log->warn)
        return;
    char message[MESSAGE_BYTES];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    log->warn(log->context, message);
}
