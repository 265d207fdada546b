/*
 * Growable arrays of any type: PT_VEC(int) is a structure with the items at `at`, and their number
 * in `len`. A zeroed one is empty. Growing can move the items, so pointers to them do not survive
 * it. The macros evaluate `vec` more than once.
 */
#pragma once

#include "lib/base/error.h"

#include <stdlib.h>

#define PT_VEC(type)                                                                               \
    struct {                                                                                       \
        __typeof__(type) *at;                                                                      \
        size_t len, cap;                                                                           \
    }

typedef PT_VEC(const char *) pt_strings;
typedef PT_VEC(int) pt_ints;

struct pt_error *pt_vec_reserve_raw(void *at, size_t *cap, size_t want, size_t item_size);
struct pt_error *pt_vec_resize_raw(void *at, size_t *len, size_t *cap, size_t want,
                                   size_t item_size);

#define pt_vec_reserve(vec, want)                                                                  \
    pt_vec_reserve_raw(&(vec)->at, &(vec)->cap, want, sizeof *(vec)->at)
/* New items are zeroed. */
#define pt_vec_resize(vec, want)                                                                   \
    pt_vec_resize_raw(&(vec)->at, &(vec)->len, &(vec)->cap, want, sizeof *(vec)->at)
#define pt_vec_push(vec, ...)                                                                      \
    (pt_vec_reserve(vec, (vec)->len + 1)                                                           \
         ? pt_fail_memory()                                                                        \
         : ((vec)->at[(vec)->len] = (__VA_ARGS__), (vec)->len++, (struct pt_error *)NULL))
#define pt_vec_deinit(vec) (free((void *)(vec)->at), (vec)->at = NULL, (vec)->len = (vec)->cap = 0)

/* NOLINTBEGIN(bugprone-macro-parentheses): `item` is being declared */
#define PT_EACH(item, vec)                                                                         \
    for (__typeof__(*(vec)->at) *item = (vec)->at; (item) && (item) < (vec)->at + (vec)->len;      \
         (item)++)
/* NOLINTEND(bugprone-macro-parentheses) */
