/*
 * Named values, in the order in which they were first given. A value can be a sum or a list that
 * grows, so that a run's segments add up to one description.
 */
#pragma once

#include "lib/base/buf.h"
#include "lib/base/keys.h"
#include "report/base/value.h"

struct property {
    struct pt_buf text;
    struct value number; /* if there is no text */
};

/* Zeroed, it is empty. As in a pt_buf, running out of memory is sticky. */
struct properties {
    struct pt_keys names;
    PT_VEC(struct property) entries; /* one for each name */
    struct pt_keys items;            /* what the lists have already */
    struct pt_buf scratch;
    bool failed;
};

void properties_deinit(struct properties *properties);
struct pt_error *properties_check(const struct properties *properties);

/* Consumes the error, if any, for properties_check to report. False once there has been one. */
bool properties_succeeds(struct properties *properties, struct pt_error *error);
/* Adds or replaces. Both texts are copied. */
void properties_set(struct properties *properties, const char *name, struct value value);
/* Adds to the number that is there. */
void properties_add(struct properties *properties, const char *name, uint64_t count);
/* Appends an item to a list, unless it is there already. */
void properties_list(struct properties *properties, const char *name, const char *format, ...)
    PT_PRINTF(3);

/* Empty if there is no such name. A text is valid until the properties change. */
struct value properties_get(const struct properties *properties, const char *name);
