#include "lib/model/context.h"

#include <ctype.h>
#include <string.h>

bool pt_context_is_named(const char *pattern)
{
    static const char *const prefixes[] = {"host.", "task.", "cgroup."};
    for (size_t i = 0; i < PT_COUNT(prefixes); i++)
        if (!strncasecmp(pattern, prefixes[i], strlen(prefixes[i])))
            return true;
    return false;
}

bool pt_context_is_mentioned(const char *formula)
{
    bool in_word = false;
    for (const char *at = formula; *at; at++) {
        if (!in_word && pt_context_is_named(at))
            return true;
        in_word = isalnum((unsigned char)*at) || strchr("_.", *at);
    }
    return false;
}
