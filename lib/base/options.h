/*
 * Parses command-line options from tables, which also give the help text, so the two cannot
 * disagree. An entry names a setter and the offset of a field in its group's target structure. A
 * command combines several groups, and so can share some with other commands.
 */
#pragma once

#include "lib/base/buf.h"
#include "lib/base/vec.h"

struct pt_option {
    const char *name;     /* after "--" */
    char letter;          /* or 0 */
    const char *argument; /* its name in the help, as "[=NAME]" if it is optional; or NULL */
    const char *help;     /* NULL hides the option */
    /* Gets the address of the group's target plus `offset`. With NULL, the value is an operand. */
    struct pt_error *(*set)(void *field, const char *argument);
    size_t offset;
};

struct pt_option_group {
    const char *title;
    const struct pt_option *options; /* up to one without a name */
    void *target;
};

/* Setters, by the type of their field. */
struct pt_error *pt_set_flag(void *field, const char *argument);   /* bool */
struct pt_error *pt_set_text(void *field, const char *argument);   /* const char * */
struct pt_error *pt_set_texts(void *field, const char *argument);  /* pt_strings, appended */
struct pt_error *pt_set_number(void *field, const char *argument); /* uint64_t */
struct pt_error *pt_set_count(void *field, const char *argument);  /* uint64_t, at least 1 */
struct pt_error *pt_set_list(void *field, const char *argument);   /* pt_ints, from "0,2-5" */
struct pt_error *pt_set_period(void *field,
                               const char *argument); /* uint64_t ns, from 5 (ms) or 2s */

struct pt_arguments {
    char **operands; /* NULL-terminated */
    size_t count;
    bool help; /* -h or --help was given */
};

/*
 * `groups` ends with a zeroed one. With `command_follows`, the first operand ends the options.
 * Uses getopt_long, and so its global state.
 */
struct pt_error *pt_options_parse(const struct pt_option_group *groups, bool command_follows,
                                  int argc, char **argv, struct pt_arguments *arguments);
void pt_options_help(const struct pt_option_group *groups, struct pt_buf *help);
