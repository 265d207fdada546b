/* cmocka, and assertions about our errors. */
#pragma once

#include "lib/base/error.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state __attribute__((unused)))

static inline void check_ok(struct pt_error *error, const char *call)
{
    if (!error)
        return;
    fail_msg("%s: %s", call, pt_error_message(error));
    abort();
}

static inline void check_fails(struct pt_error *error, const char *words, const char *call)
{
    if (!error || !strstr(pt_error_message(error), words))
        fail_msg("%s: wanted '%s', got '%s'", call, words,
                 error ? pt_error_message(error) : "success");
    pt_error_destroy(error);
}

#define assert_ok(call) check_ok(call, #call)
/* The error's message must contain `words`. */
#define assert_fails(call, words) check_fails(call, words, #call)

/* splitmix64: tests are seeded. */
static inline uint64_t random_next(uint64_t *seed)
{
    uint64_t z = *seed += 0x9e3779b97f4a7c15U;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9U;
    z = (z ^ z >> 27) * 0x94d049bb133111ebU;
    return z ^ z >> 31;
}
