#include "lib/linux/fields.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

const char *pt_fields_after(const char *text, const char *key)
{
    for (const char *at = text; (at = strstr(at, key)); at++)
        if (at == text || at[-1] == '\n')
            return at + strlen(key);
    return NULL;
}

bool pt_fields_sum(const char *words, uint64_t columns, uint64_t *sum)
{
    *sum = 0;
    for (const char *at = words; at && columns; columns >>= 1) {
        while (*at == ' ' || *at == '\t')
            at++;
        const char *number = at;
        for (; *at > ' '; at++)
            number = *at == '=' ? at + 1 : number;
        if (!(columns & 1))
            continue;
        if (!isdigit((unsigned char)*number))
            return false;
        *sum += strtoull(number, NULL, 10);
    }
    return words;
}
