#include "lib/base/text.h"

#include <ctype.h>
#include <string.h>

/* The size of the character at `at`, or 0 if it is not valid UTF-8. */
static size_t decode(const uint8_t *at, uint32_t *code)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    *code = *at;
    if (*at < 0x80)
        return 1;
    size_t size = (size_t)__builtin_clz(~((uint32_t)*at << 24));
    if (size < 2 || size > 4)
        return 0;
    *code &= 0x7fU >> size;
    for (size_t i = 1; i < size; i++) {
        if ((at[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (at[i] & 0x3f);
    }
    bool surrogate = *code >= 0xd800 && *code < 0xe000;
    return *code < least[size] || *code > 0x10ffff || surrogate ? 0 : size;
}

/* Includes the characters that break a line or reorder what follows them. */
static bool is_control(uint32_t code)
{
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

static bool is_always_plain(uint8_t byte)
{
    return (byte >= '+' && byte <= ';') || ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z') ||
           byte == ' ' || byte == '(' || byte == ')' || byte == '%';
}

/* Returns false if the character can stand as it is. */
static bool add_escaped(struct pt_buf *buf, uint32_t code, enum pt_escape style)
{
    static const char *const special[] = {
        [PT_ESCAPE_TERMINAL] = "",
        [PT_ESCAPE_MESSAGE] = "",
        [PT_ESCAPE_JSON] = "\"\\<",
        [PT_ESCAPE_HTML] = "&<>\"'",
        [PT_ESCAPE_MARKDOWN] = "\\`*_[]<>|~&$!#@",
    };
    bool control = is_control(code);
    if (!control && (code >= 0x80 || !strchr(special[style], (int)code)))
        return false;
    if (style == PT_ESCAPE_MESSAGE && code == '\n')
        pt_buf_puts(buf, "\n  ");
    else if (style == PT_ESCAPE_JSON && (control || code == '<'))
        pt_buf_printf(buf, "\\u%04x", code);
    else if (control)
        pt_buf_printf(buf, code < 0x100 ? "\\x%02x" : "\\u%04x", code);
    else if (style == PT_ESCAPE_HTML || (style == PT_ESCAPE_MARKDOWN && strchr("<>", (int)code)))
        pt_buf_printf(buf, "&#%u;", code);
    else
        pt_buf_printf(buf, "\\%c", (char)code);
    return true;
}

void pt_escape(struct pt_buf *buf, const char *text, enum pt_escape style)
{
    const uint8_t *start = (const uint8_t *)text;
    for (const uint8_t *at = start; *at;) {
        /* Most text is plain, and is copied a run at a time. */
        size_t plain = 0;
        while (is_always_plain(at[plain]))
            plain++;
        pt_buf_add(buf, at, plain);
        at += plain;
        if (!*at)
            break;
        uint32_t code;
        size_t size = decode(at, &code);
        /* Markdown leaves an underscore inside a word alone, and names are full of them. */
        bool in_word = code == '_' && at > start && isalnum(at[-1]) && isalnum(at[1]);
        if (!size)
            pt_buf_puts(buf, "\xef\xbf\xbd");
        else if (in_word || !add_escaped(buf, code, style))
            pt_buf_add(buf, at, size);
        at += PT_MAX(size, 1);
    }
}

size_t pt_text_width(const char *text, size_t size)
{
    size_t width = 0;
    for (size_t i = 0; i < size; i++)
        width += (text[i] & 0xc0) != 0x80;
    return width;
}
