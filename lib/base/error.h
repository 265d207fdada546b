/*
 * Errors and warnings. A function that can fail returns a struct pt_error *, which is NULL on
 * success and otherwise holds a kind and a message for the user. The caller owns it: it passes it
 * on, usually with PT_TRY, or destroys it. The library never prints, so its warnings go to a pt_log
 * that the caller supplies. The few macros that every file needs are here too.
 */
#pragma once

#include "lib/include/perftape/base.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PT_PRINTF(at) __attribute__((format(printf, at, (at) + 1)))
#define PT_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define PT_MIN(a, b) ((a) < (b) ? (a) : (b))
#define PT_MAX(a, b) ((a) > (b) ? (a) : (b))

typedef unsigned __int128 pt_u128;

#define PT_TRY(call)                                                                               \
    do {                                                                                           \
        struct pt_error *try_error_ = (call);                                                      \
        if (try_error_)                                                                            \
            return try_error_;                                                                     \
    } while (0)

struct pt_error *pt_error_create(enum pt_error_kind kind, int number, const char *format, ...)
    PT_PRINTF(3);
struct pt_error *pt_error_memory(void);

/* Tells static analysis that failing never looks like success. */
static inline struct pt_error *pt_error_sure(struct pt_error *error)
{
    if (!error)
        __builtin_unreachable();
    return error;
}

#define pt_fail(kind, ...) pt_error_sure(pt_error_create(kind, 0, __VA_ARGS__))
/* The message gets ": " and the text of the (positive) errno. */
#define pt_fail_errno(number, ...)                                                                 \
    pt_error_sure(pt_error_create(PT_ERROR_SYSTEM, number, __VA_ARGS__))
#define pt_fail_memory() pt_error_sure(pt_error_memory())

/* Puts a place and ": " before the message. Consumes `error`; NULL stays NULL. */
struct pt_error *pt_error_at(struct pt_error *error, const char *format, ...) PT_PRINTF(2);
/* Keeps the first of two results, so that cleaning up cannot hide the cause. */
struct pt_error *pt_error_first(struct pt_error *first, struct pt_error *second);

/* Where the library's warnings go. Zeroed, or NULL, it drops them. */
struct pt_log {
    void (*warn)(void *context, const char *message);
    void *context;
};

void pt_warn(const struct pt_log *log, const char *format, ...) PT_PRINTF(2);
