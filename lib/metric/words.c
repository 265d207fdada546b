#include "lib/metric/words.h"

#include "lib/model/names.h"

#include <ctype.h>
#include <string.h>

void pt_word_spell(char *word)
{
    char *out = word;
    for (const char *at = word; *at; at++) {
        if (*at == '\\' && at[1])
            *out++ = *++at;
        else
            *out++ = *at == '@' ? '/' : *at;
    }
    *out = '\0';
}

static bool is_known(struct pt_vocabulary vocabulary, const char *text, size_t size)
{
    char word[PT_NAME_BYTES];
    if (!vocabulary.knows || !size || size >= sizeof word)
        return false;
    memcpy(word, text, size);
    word[size] = '\0';
    pt_word_spell(word);
    return vocabulary.knows(vocabulary.context, word);
}

/* A name as perf reads it. Between two '@', signs need no escape. */
static size_t plain_size(const char *text)
{
    size_t size = 0;
    for (bool terms = false; text[size]; size++) {
        char next = text[size];
        if (next == '\\' && text[size + 1])
            size++;
        else if (next == '@')
            terms = !terms;
        else if (!isalnum((unsigned char)next) && !strchr(terms ? "_.:?-,=" : "_.:?", next))
            break;
    }
    return size;
}

/* The size with one more "-piece", or `size` if there is none. */
static size_t extend(const char *text, size_t size)
{
    if (size >= PT_NAME_BYTES || text[size] != '-' || !isalnum((unsigned char)text[size + 1]))
        return size;
    return size + 1 + plain_size(text + size + 1);
}

/* The longest run of hyphenated pieces that is a known name, or 0. */
static size_t known_size(const char *text, struct pt_vocabulary vocabulary)
{
    size_t best = 0;
    for (size_t size = plain_size(text), last = 0; size > last;
         last = size, size = extend(text, size))
        if (is_known(vocabulary, text, size))
            best = size;
    return best;
}

static size_t hyphenated_size(const char *text, struct pt_vocabulary vocabulary)
{
    size_t first = plain_size(text), whole = first;
    while (extend(text, whole) > whole)
        whole = extend(text, whole);
    if (whole == first)
        return first;
    size_t known = known_size(text, vocabulary);
    if (known == whole || (known && (isdigit((unsigned char)text[known + 1]) ||
                                     known_size(text + known + 1, vocabulary))))
        return known;
    /* The kernel's names have hyphens, the vendors' dots and underscores, and none has both. */
    return strcspn(text, "_.") < first && !memchr(text, ':', first) ? first : whole;
}

/* The size of "pmu/terms/modifiers", given that of "pmu"; 0 if the slashes divide. */
static size_t slashed_size(const char *text, size_t size, struct pt_vocabulary vocabulary)
{
    if (text[size] != '/')
        return 0;
    const char *terms = text + size + 1, *end = terms;
    while (isalnum((unsigned char)*end) || (*end && strchr("_.:-,=", *end)))
        end++;
    if (*end != '/' || end == terms)
        return 0;
    bool assigns = memchr(terms, '=', (size_t)(end - terms));
    for (end++; isalpha((unsigned char)*end);)
        end++;
    char next = end[strspn(end, " \t\r\n")];
    bool no_divisor = end[-1] == '/' && (!next || strchr("+*/%<>=!&|^,)", next));
    size = (size_t)(end - text);
    return assigns || no_divisor || is_known(vocabulary, text, size) ? size : 0;
}

size_t pt_word_size(const char *text, struct pt_vocabulary vocabulary)
{
    if (!isalpha((unsigned char)*text) && *text != '_')
        return 0;
    size_t size = hyphenated_size(text, vocabulary), slashed = slashed_size(text, size, vocabulary);
    return slashed ? slashed : size;
}
