#include "report/bench/cases.h"

#include "lib/model/limits.h"

#include <string.h>
#include <wordexp.h>

struct maker {
    struct bench_cases *cases;
    const struct bench_options *options;
    PT_VEC(pt_strings) values; /* of each parameter */
    size_t count;              /* of the cases */
    struct pt_buf text;
};

static struct pt_error *keep_text(struct maker *maker, const char **text)
{
    *text = pt_buf_text(&maker->text);
    PT_TRY(pt_buf_check(&maker->text));
    maker->text.len = 0;
    return pt_arena_keep(&maker->cases->arena, text);
}

/* A backslash keeps a comma, or another backslash, in the value. */
static struct pt_error *split_list(struct maker *maker, const char *at, pt_strings *values)
{
    for (;; at++) {
        if (*at && *at != ',') {
            at += *at == '\\' && (at[1] == ',' || at[1] == '\\');
            pt_buf_byte(&maker->text, (uint8_t)*at);
            continue;
        }
        const char *value;
        PT_TRY(keep_text(maker, &value));
        PT_TRY(pt_vec_push(values, value));
        if (!*at)
            return NULL;
    }
}

static bool is_placeholder(const char *at, const char *name)
{
    size_t size = strlen(name);
    return *at == '{' && !strncmp(at + 1, name, size) && at[1 + size] == '}';
}

static bool mentions(const char *text, const char *name)
{
    while (*text && !is_placeholder(text, name))
        text++;
    return *text;
}

/* Appends to the maker's text. */
static void fill_in(struct maker *maker, const struct bench_case *made, const char *at)
{
    const pt_strings *names = &maker->options->parameters.names;
    while (*at) {
        size_t i = 0;
        while (i < names->len && !is_placeholder(at, names->at[i]))
            i++;
        if (i == names->len) {
            pt_buf_byte(&maker->text, (uint8_t)*at++);
        } else {
            pt_buf_puts(&maker->text, made->values.at[i]);
            at += strlen(names->at[i]) + 2;
        }
    }
}

static struct pt_error *split_words(struct maker *maker, const char *line, pt_strings *words)
{
    wordexp_t split;
    int result = wordexp(line, &split, WRDE_NOCMD);
    if (result == WRDE_NOSPACE)
        return pt_fail_memory();
    if (result == WRDE_SYNTAX)
        return pt_fail(PT_ERROR_USAGE, "'%s' has an unclosed quote or bracket", line);
    if (result)
        return pt_fail(PT_ERROR_USAGE,
                       "'%s' needs a shell for its pipes, brackets or the like: add --shell sh%s",
                       line, strchr(line, '{') ? ", or -L for a {parameter}" : "");
    struct pt_error *error = NULL;
    for (size_t i = 0; !error && i < split.we_wordc; i++) {
        const char *word = split.we_wordv[i];
        error = pt_arena_keep(&maker->cases->arena, &word);
        error = error ? error : pt_vec_push(words, word);
    }
    wordfree(&split);
    PT_TRY(error);
    if (!words->len)
        return pt_fail(PT_ERROR_USAGE, "'%s' is no command", line);
    if ((*words->at)[strcspn(*words->at, "=/")] == '=')
        return pt_fail(PT_ERROR_USAGE, "'%s' sets a variable: put env before it, or add --shell sh",
                       line);
    return NULL;
}

/* Only the timed command goes without a shell. */
static struct pt_error *set_command(struct maker *maker, struct bench_case *made,
                                    enum bench_command which, const char *text)
{
    if (!text)
        return NULL;
    const char *shell = maker->options->shell;
    bool none = !shell || !strcmp(shell, "none");
    pt_strings *words = &made->words[which];
    fill_in(maker, made, text);
    PT_TRY(keep_text(maker, &text));
    if (none && which == BENCH_TIMED)
        return split_words(maker, text, words);
    PT_TRY(split_words(maker, none || !strcmp(shell, "default") ? "/bin/sh" : shell, words));
    PT_TRY(pt_vec_push(words, "-c"));
    return pt_vec_push(words, text);
}

/* An option can be given for each case, or for each command. NULL if it does not reach this one. */
static const char *choose(const struct maker *maker, const pt_strings *given, size_t index)
{
    size_t commands = maker->options->commands.len;
    if (given->len <= commands)
        index %= commands;
    return index < given->len ? given->at[index] : NULL;
}

static struct pt_error *set_name(struct maker *maker, struct bench_case *made, size_t index)
{
    const struct bench_options *options = maker->options;
    const char *given = choose(maker, &options->names, index);
    const char *pattern = given ? given : options->commands.at[index % options->commands.len];
    struct pt_buf *text = &maker->text;
    fill_in(maker, made, pattern);
    for (size_t i = 0; options->names.len <= options->commands.len && i < made->values.len; i++)
        if (!mentions(pattern, options->parameters.names.at[i]))
            pt_buf_printf(text, " (%s = %s)", options->parameters.names.at[i], made->values.at[i]);
    if (!text->len || text->len > PT_MOST_STRING_BYTES / 2)
        return pt_fail(PT_ERROR_USAGE, "case %zu needs a name of 1 to %d bytes: give one with -n",
                       index + 1, PT_MOST_STRING_BYTES / 2);
    while (!text->failed && pt_keys_find(&maker->cases->names, text->at, text->len) != PT_NONE)
        pt_buf_printf(text, " #%zu", index + 1);
    PT_TRY(keep_text(maker, &made->name));
    return pt_keys_intern(&maker->cases->names, &made->name, &(uint32_t){0});
}

/* The command changes fastest, and then the first parameter. */
static struct pt_error *make_case(struct maker *maker, size_t index)
{
    const struct bench_options *options = maker->options;
    struct bench_case *made = &maker->cases->list.at[index];
    size_t rest = index / options->commands.len;
    PT_EACH (values, &maker->values) {
        PT_TRY(pt_vec_push(&made->values, values->at[rest % values->len]));
        rest /= values->len;
    }
    const char *texts[BENCH_COMMANDS] = {
        [BENCH_TIMED] = options->commands.at[index % options->commands.len],
        [BENCH_SETUP] = options->setup,
        [BENCH_PREPARE] = choose(maker, &options->prepare, options->prepare.len == 1 ? 0 : index),
        [BENCH_CLEANUP] = options->cleanup};
    for (enum bench_command which = 0; which < BENCH_COMMANDS; which++)
        PT_TRY(set_command(maker, made, which, texts[which]));
    return set_name(maker, made, index);
}

static struct pt_error *count_cases(struct maker *maker)
{
    const struct bench_options *options = maker->options;
    PT_TRY(pt_vec_resize(&maker->values, options->parameters.lists.len));
    maker->count = options->commands.len;
    for (size_t i = 0; i < maker->values.len && maker->count <= PT_MOST_CASES; i++) {
        PT_TRY(split_list(maker, options->parameters.lists.at[i], &maker->values.at[i]));
        maker->count *= maker->values.at[i].len;
    }
    if (maker->count > PT_MOST_CASES)
        return pt_fail(PT_ERROR_LIMIT, "a benchmark has at most %d cases", PT_MOST_CASES);
    return NULL;
}

static struct pt_error *check(const struct maker *maker)
{
    const struct bench_options *options = maker->options;
    size_t commands = options->commands.len, prepares = options->prepare.len;
    if (options->names.len > maker->count)
        return pt_fail(PT_ERROR_USAGE, "there are more names (-n) than cases");
    if (prepares > 1 && prepares != commands && prepares != maker->count)
        return pt_fail(PT_ERROR_USAGE, "give --prepare once, or once for each command");
    if (options->limits.len && maker->count < 2)
        return pt_fail(PT_ERROR_USAGE, "--fail-on needs two commands: the base, and a new one");
    /* Each setup would undo the one before it, and every case would measure the last. */
    for (size_t i = 0; options->setup && i < maker->values.len; i++) {
        const char *name = options->parameters.names.at[i];
        bool used = maker->values.at[i].len < 2 || !mentions(options->setup, name);
        PT_EACH (command, &options->commands)
            used |= mentions(*command, name);
        PT_EACH (command, &options->prepare)
            used |= mentions(*command, name);
        if (!used)
            return pt_fail(PT_ERROR_USAGE,
                           "every --setup runs before the first round, so the cases would all be "
                           "the same: use {%s} in the command too, or --prepare instead",
                           name);
    }
    return NULL;
}

static struct pt_error *make(struct maker *maker)
{
    PT_TRY(count_cases(maker));
    PT_TRY(check(maker));
    PT_TRY(pt_vec_resize(&maker->cases->list, maker->count));
    for (size_t i = 0; i < maker->count; i++)
        PT_TRY(make_case(maker, i));
    return NULL;
}

struct pt_error *bench_cases_make(struct bench_cases *cases, const struct bench_options *options)
{
    struct maker maker = {cases, options};
    struct pt_error *error = make(&maker);
    PT_EACH (values, &maker.values)
        pt_vec_deinit(values);
    pt_vec_deinit(&maker.values);
    pt_buf_deinit(&maker.text);
    return error;
}

void bench_cases_deinit(struct bench_cases *cases)
{
    PT_EACH (made, &cases->list) {
        for (int which = 0; which < BENCH_COMMANDS; which++)
            pt_vec_deinit(&made->words[which]);
        pt_vec_deinit(&made->values);
    }
    pt_vec_deinit(&cases->list);
    pt_keys_deinit(&cases->names);
    pt_arena_deinit(&cases->arena);
}
