#include "lib/pmu/syntax.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

#define SPACE " \t\r\n"
#define ENDS ",{}" SPACE

enum {
    MOST_EVENT_BYTES = 4096
};

struct scanner {
    const char *at;
    struct pt_arena *arena;
    pt_specs *specs;
    uint32_t groups;
};

static struct pt_error *copy(struct pt_arena *arena, const char *start, const char *end,
                             const char **text)
{
    *text = pt_arena_copy(arena, start, (size_t)(end - start));
    return *text ? NULL : pt_fail_memory();
}

/* The first `stop` outside quotes, or the end. */
static const char *find_unquoted(const char *at, char stop)
{
    for (char quote = 0; *at && (quote || *at != stop); at++)
        if (*at == '\'' || *at == '"')
            quote = !quote ? *at : quote == *at ? 0 : quote;
    return at;
}

static bool take(struct scanner *s, char wanted)
{
    s->at += strspn(s->at, SPACE);
    if (*s->at != wanted)
        return false;
    s->at++;
    return true;
}

static struct pt_error *expected(const struct scanner *s, const char *what)
{
    if (!*s->at)
        return pt_fail(PT_ERROR_USAGE, "expected %s at the end", what);
    return pt_fail(PT_ERROR_USAGE, "expected %s at '%.40s'", what, s->at);
}

/* What follows a closing slash or brace, or a head. */
static struct pt_error *scan_modifiers(struct scanner *s, const char **modifiers)
{
    s->at += *s->at == ':';
    const char *start = s->at;
    s->at += strspn(s->at, PT_MODIFIERS ":");
    if (*s->at && !strchr(ENDS, *s->at))
        return expected(s, "modifiers (of " PT_MODIFIERS ") or ','");
    return copy(s->arena, start, s->at, modifiers);
}

/* The end of the head of an event without slashes, which runs up to `end`. */
static const char *before_modifiers(const char *start, const char *end)
{
    for (const char *at = end; at > start && strchr(PT_MODIFIERS ":", at[-1]); at--)
        if (at[-1] == ':')
            end = at - 1;
    return end;
}

static struct pt_error *scan_event(struct scanner *s, uint32_t group)
{
    struct pt_spec spec = {.group_modifiers = "", .group = group};
    const char *start = s->at += strspn(s->at, SPACE), *end = start + strcspn(start, "/" ENDS);
    if (!strncmp(start, "mem:", 4) && *end == '/' && isdigit((uint8_t)end[1]))
        end += 1 + strcspn(end + 1, "/" ENDS);
    if (*end != '/')
        end = before_modifiers(start, end);
    if (end == start)
        return expected(s, "an event");
    PT_TRY(copy(s->arena, start, end, &spec.head));
    s->at = end;
    if (*end == '/') {
        s->at = find_unquoted(end + 1, '/');
        if (!*s->at)
            return expected(s, "a closing '/'");
        PT_TRY(copy(s->arena, end + 1, s->at++, &spec.body));
    }
    PT_TRY(scan_modifiers(s, &spec.modifiers));
    if (s->at - start > MOST_EVENT_BYTES)
        return pt_fail(PT_ERROR_LIMIT, "an event is over %d bytes long", MOST_EVENT_BYTES);
    PT_TRY(copy(s->arena, start, s->at, &spec.text));
    return pt_vec_push(s->specs, spec);
}

static struct pt_error *scan_group(struct scanner *s)
{
    size_t first = s->specs->len;
    uint32_t group = ++s->groups;
    do
        PT_TRY(scan_event(s, group));
    while (take(s, ','));
    if (!take(s, '}'))
        return expected(s, "',' or '}'");
    const char *modifiers;
    PT_TRY(scan_modifiers(s, &modifiers));
    for (size_t i = first; i < s->specs->len; i++)
        s->specs->at[i].group_modifiers = modifiers;
    return NULL;
}

static struct pt_error *scan_list(struct scanner *s)
{
    do {
        s->at += strspn(s->at, SPACE);
        const char *brace = s->at + strcspn(s->at, "/" ENDS); /* a group may have a name */
        if (*brace == '{')
            s->at = brace + 1;
        PT_TRY(*brace == '{' ? scan_group(s) : scan_event(s, 0));
    } while (take(s, ',') && s->at[strspn(s->at, SPACE)]);
    return take(s, '\0') ? NULL : expected(s, "','");
}

struct pt_error *pt_parse_specs(const char *text, struct pt_arena *arena, pt_specs *specs)
{
    struct scanner scanner = {text, arena, specs, 0};
    return pt_error_at(scan_list(&scanner), "events '%.200s'", text);
}

/* Without the space and the quotes around it. */
static struct pt_error *copy_word(struct pt_arena *arena, const char *start, const char *end,
                                  const char **word)
{
    while (start < end && strchr(SPACE, *start))
        start++;
    while (start < end && strchr(SPACE, end[-1]))
        end--;
    bool quoted = end - start > 1 && strchr("'\"", *start) && end[-1] == *start;
    return copy(arena, start + quoted, end - quoted, word);
}

struct pt_error *pt_parse_terms(const char *body, struct pt_arena *arena, pt_terms *terms)
{
    for (const char *end; *body; body = end + (*end == ',')) {
        end = find_unquoted(body, ',');
        const char *equals = memchr(body, '=', (size_t)(end - body));
        struct pt_term term = {0};
        PT_TRY(copy_word(arena, body, equals ? equals : end, &term.key));
        if (equals)
            PT_TRY(copy_word(arena, equals + 1, end, &term.value));
        if (*term.key || equals)
            PT_TRY(pt_vec_push(terms, term));
    }
    return NULL;
}

bool pt_parse_term_number(const char *text, const char **end, uint64_t *value)
{
    char *rest;
    errno = 0;
    *value = strtoull(text, &rest, strncasecmp(text, "0x", 2) ? 10 : 16);
    if (end)
        *end = rest;
    return isdigit((uint8_t)*text) && !errno && (end || !*rest);
}
