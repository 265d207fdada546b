#include "lib/model/names.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

static const char *const aliases[][2] = {
    {"cpu-cycles", "cycles"},
    {"branch-instructions", "branches"},
    {"idle-cycles-frontend", "stalled-cycles-frontend"},
    {"idle-cycles-backend", "stalled-cycles-backend"},
    {"faults", "page-faults"},
    {"cs", "context-switches"},
    {"migrations", "cpu-migrations"},
};

static bool are_modifiers(const char *text)
{
    return *text && !text[strspn(text, "ukhIGHpPSDWeb")];
}

static void set_part(char *part, const char *text, size_t size)
{
    size = PT_MIN(size, PT_NAME_BYTES - 1);
    for (size_t i = 0; i < size; i++)
        part[i] = (char)tolower((unsigned char)text[i]);
    part[size] = '\0';
}

static void add_modifiers(struct pt_name *name, const char *text)
{
    size_t used = strlen(name->modifiers);
    snprintf(name->modifiers + used, sizeof name->modifiers - used, "%.15s", text);
}

/* The filter becomes a term of the base. */
static void split_filtered(const char *text, const char *filter, struct pt_name *name)
{
    const char *close = strrchr(filter, '/');
    set_part(name->base, text, (size_t)(filter - text));
    size_t used = strlen(name->base);
    snprintf(name->base + used, sizeof name->base - used, ",%.*s", (int)(close - filter - 1),
             filter + 1);
    add_modifiers(name, close + 1 + (close[1] == ':'));
}

void pt_name_split(const char *text, struct pt_name *name)
{
    char rest[2 * PT_NAME_BYTES], *base = rest;
    *(char *)mempcpy(rest, text, strnlen(text, sizeof rest - 1)) = '\0';
    name->pmu[0] = name->modifiers[0] = '\0';
    const char *filter = strstr(text, PT_FILTER_TERM);
    if (filter && strchr(filter + 1, '/')) {
        split_filtered(text, filter, name);
        return;
    }
    /* Newer perfs print "cycles:u [cpu_core]". */
    char *bracket = strstr(rest, " [");
    if (bracket && rest[strlen(rest) - 1] == ']') {
        set_part(name->pmu, bracket + 2, strlen(bracket + 2) - 1);
        *bracket = '\0';
    }
    char *open = strchr(rest, '/'), *close = strrchr(rest, '/');
    if (open != close && open && close) {
        set_part(name->pmu, rest, (size_t)(open - rest));
        add_modifiers(name, close + 1 + (close[1] == ':'));
        *close = '\0';
        base = open + 1;
    }
    char *colon = strrchr(base, ':');
    if (colon && are_modifiers(colon + 1)) {
        add_modifiers(name, colon + 1);
        *colon = '\0';
    }
    set_part(name->base, base, strlen(base));
    for (size_t i = 0; i < PT_COUNT(aliases); i++)
        if (!strcmp(name->base, aliases[i][0]))
            set_part(name->base, aliases[i][1], strlen(aliases[i][1]));
}
