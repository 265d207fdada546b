#include "lib/base/quote.h"

#include <string.h>

void pt_quote_word(struct pt_buf *line, const char *word)
{
    static const char plain[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-+=.,:/@%";
    bool quoted = !*word || word[strspn(word, plain)];
    pt_buf_repeat(line, ' ', line->len > 0);
    pt_buf_repeat(line, '\'', quoted);
    for (; *word; word++) {
        if (*word == '\'')
            pt_buf_puts(line, "'\\'");
        pt_buf_byte(line, (uint8_t)*word);
    }
    pt_buf_repeat(line, '\'', quoted);
}

size_t pt_quoted_word_size(const char *text)
{
    size_t size = 0;
    for (bool quoted = false; text[size] && (quoted || text[size] != ' '); size++) {
        if (text[size] == '\'')
            quoted = !quoted;
        else if (!quoted && text[size] == '\\' && text[size + 1])
            size++;
    }
    return size;
}
