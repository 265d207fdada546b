#include "lib/base/options.h"

#include "lib/base/parse.h"

#include <getopt.h>
#include <string.h>

enum {
    MOST_OPTIONS = 160,
    FIRST_CODE = 256,
    HELP_COLUMN = 30
};

struct pt_error *pt_set_flag(void *field, const char *argument)
{
    (void)argument;
    *(bool *)field = true;
    return NULL;
}

struct pt_error *pt_set_text(void *field, const char *argument)
{
    *(const char **)field = argument;
    return NULL;
}

struct pt_error *pt_set_texts(void *field, const char *argument)
{
    return pt_vec_push((pt_strings *)field, argument);
}

struct pt_error *pt_set_number(void *field, const char *argument)
{
    if (!pt_parse_u64(argument, field))
        return pt_fail(PT_ERROR_USAGE, "'%s' is not a whole number", argument);
    return NULL;
}

struct pt_error *pt_set_count(void *field, const char *argument)
{
    PT_TRY(pt_set_number(field, argument));
    return *(uint64_t *)field ? NULL : pt_fail(PT_ERROR_USAGE, "must be at least 1");
}

struct pt_error *pt_set_list(void *field, const char *argument)
{
    return pt_parse_list(argument, field);
}

struct pt_error *pt_set_period(void *field, const char *argument)
{
    uint64_t *ns = field;
    if (!pt_parse_duration(argument, strlen(argument), PT_MS, ns) || *ns < PT_MS ||
        *ns > INT64_MAX / 2)
        return pt_fail(
            PT_ERROR_USAGE,
            "'%s' is not a number of milliseconds, at least 1, or a duration such as 2s or 5m",
            argument);
    return NULL;
}

/* The groups, in getopt's terms. */
struct flat {
    struct option longs[MOST_OPTIONS + 2];
    const struct pt_option *options[MOST_OPTIONS];
    char *targets[MOST_OPTIONS];
    char letters[2 * MOST_OPTIONS + 5];
    int count;
};

static bool is_optional(const struct pt_option *option)
{
    return option->argument && *option->argument == '[';
}

static void flatten(const struct pt_option_group *group, bool command_follows, struct flat *flat)
{
    char *letter = stpcpy(flat->letters, command_follows ? "+:h" : "-:h");
    for (; group->options; group++) {
        for (const struct pt_option *o = group->options; o->name && flat->count < MOST_OPTIONS;
             o++) {
            int i = flat->count++, code = o->letter ? o->letter : FIRST_CODE + i;
            int takes = is_optional(o) ? optional_argument : o->argument != NULL;
            flat->longs[i] = (struct option){o->name, takes, NULL, code};
            flat->options[i] = o;
            flat->targets[i] = group->target;
            if (o->letter)
                *letter++ = o->letter;
            if (o->letter && takes == required_argument)
                *letter++ = ':';
        }
    }
    flat->longs[flat->count] = (struct option){"help", no_argument, NULL, 'h'};
}

static bool gives_operand(const struct flat *flat, int code)
{
    for (int i = 0; i < flat->count; i++)
        if (flat->longs[i].val == code)
            return !flat->options[i]->set;
    return code == 1;
}

static struct pt_error *apply(const struct flat *flat, int code, const char *word)
{
    if (code == ':')
        return pt_fail(PT_ERROR_USAGE, "%s needs a value (see --help)", word);
    for (int i = 0; i < flat->count; i++) {
        const struct pt_option *option = flat->options[i];
        if (flat->longs[i].val != code)
            continue;
        struct pt_error *error = option->set(flat->targets[i] + option->offset, optarg);
        return option->letter ? pt_error_at(error, "-%c", option->letter)
                              : pt_error_at(error, "--%s", option->name);
    }
    if (optopt > 0 && optopt < FIRST_CODE && strncmp(word, "--", 2) != 0)
        return pt_fail(PT_ERROR_USAGE, "unknown option -%c (see --help)", optopt);
    return pt_fail(PT_ERROR_USAGE, "unknown or ambiguous option %s (see --help)", word);
}

struct pt_error *pt_options_parse(const struct pt_option_group *groups, bool command_follows,
                                  int argc, char **argv, struct pt_arguments *arguments)
{
    struct flat flat = {0};
    flatten(groups, command_follows, &flat);
    *arguments = (struct pt_arguments){0};
    /* Operands are gathered in their order, over the words that have been read. */
    int count = optind = 0;
    for (int code; (code = getopt_long(argc, argv, flat.letters, flat.longs, NULL)) != -1;) {
        if (code == 'h')
            arguments->help = true;
        else if (gives_operand(&flat, code))
            argv[++count] = optarg;
        else
            PT_TRY(apply(&flat, code, argv[optind - 1]));
    }
    arguments->operands = argv + optind - count;
    arguments->count = (size_t)argc - (size_t)(optind - count);
    memmove((void *)arguments->operands, (void *)(argv + 1), (size_t)count * sizeof *argv);
    return NULL;
}

void pt_options_help(const struct pt_option_group *groups, struct pt_buf *help)
{
    for (; groups->options; groups++) {
        if (groups->title)
            pt_buf_printf(help, "\n%s:\n", groups->title);
        for (const struct pt_option *option = groups->options; option->name; option++) {
            if (!option->help)
                continue;
            size_t start = help->len;
            if (option->letter)
                pt_buf_printf(help, "  -%c, ", option->letter);
            else
                pt_buf_puts(help, "      ");
            pt_buf_printf(help, "--%s%s%s", option->name, is_optional(option) ? "" : " ",
                          option->argument ? option->argument : "");
            size_t width = help->len - start;
            pt_buf_repeat(help, ' ', width < HELP_COLUMN ? HELP_COLUMN - width : 2);
            pt_buf_printf(help, "%s\n", option->help);
        }
    }
}
