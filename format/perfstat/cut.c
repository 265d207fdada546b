/*
 * The part of lines.h that deals with bytes: it finds where a line ends, and removes a terminal's
 * escapes and binary data.
 */
#include "format/perfstat/lines.h"

#define HARD_SPACE "\u00a0"

enum {
    READ_BYTES = 1 << 16,
    MOST_OBJECT_BYTES = 2048,
    SHORTEST_ROW_BYTES = 5, /* 1,,cs */
    ERASED_BYTES = 64,
    ESCAPE = 0x1b
};

/* The offset of the first control character but a tab, or `size`. */
static size_t find_control(const uint8_t *bytes, size_t at, size_t size)
{
    const uint64_t ones = UINT64_MAX / 255;
    while (at < size) {
        for (uint64_t word; at + 8 <= size; at += 8) {
            memcpy(&word, bytes + at, 8);
            if ((word - ones * ' ') & ~word & ones * 0x80)
                break;
        }
        for (size_t end = PT_MIN(at + 8, size); at < end; at++)
            if (bytes[at] < ' ' && bytes[at] != '\t')
                return at;
    }
    return size;
}

/* Copies the line without control characters, terminals' escapes, or web pages' hard spaces. */
static struct pt_error *clean(struct pt_stat_lines *lines)
{
    struct span text = lines->text;
    lines->clean.len = 0;
    char *start = pt_buf_room(&lines->clean, span_size(text)), *out = start;
    if (!start)
        return pt_fail_memory();
    for (; !span_empty(text); text.at++) {
        if (span_take(&text, (char[]){ESCAPE, '[', 0})) {
            while (!span_empty(text) && *text.at < '@')
                text.at++;
            if (span_empty(text))
                break;
        } else if (span_starts(text, HARD_SPACE)) {
            *out++ = ' ';
            text.at++;
        } else if ((uint8_t)*text.at >= ' ' || *text.at == '\t') {
            *out++ = *text.at;
        }
    }
    lines->text = (struct span){start, out};
    return NULL;
}

/* Erased storage reads as 0 or 0xff. Text has no control characters but a terminal's. */
static bool is_binary(struct span text, const char *at)
{
    uint8_t byte = (uint8_t)*at;
    if (byte == 0xff)
        return at - text.at >= 3 && !memcmp(at - 3, "\xff\xff\xff", 3);
    return byte < '\a' || (byte > 0x0f && byte < ' ' && byte != ESCAPE);
}

/* What is on the two sides of binary data need not be of one line, so they are never joined. */
static void drop_binary(struct pt_stat_lines *lines)
{
    const struct span text = lines->text;
    size_t stretch = 0;
    for (const char *at = text.at; span_size(text) >= SHORTEST_ROW_BYTES && at < text.end; at++) {
        stretch = is_binary(text, at) ? stretch + 1 : 0;
        if (stretch)
            lines->text.at = at + 1;
        lines->binary |= stretch > 0;
        lines->erased |= stretch >= ERASED_BYTES;
    }
}

/* Sets `text` to the next line, or to as much of it as the limit allows. */
static struct pt_error *cut(struct pt_stat_lines *lines)
{
    struct pt_input *input = lines->input;
    PT_TRY(pt_input_skip(input, lines->taken));
    size_t size = 0;
    bool dirty = false, ended = false;
    while (!ended && size <= PT_STAT_MOST_LINE_BYTES) {
        if (size == input->ready) {
            PT_TRY(pt_input_peek(input, size + (lines->live || !input->seekable ? 1 : READ_BYTES)));
            if (size == input->ready)
                break;
        }
        size_t most = PT_MIN(input->ready, PT_STAT_MOST_LINE_BYTES + 1);
        size = find_control(input->at, size, most);
        ended = size < most && (input->at[size] == '\n' || input->at[size] == '\r');
        if (size < most && !ended) {
            dirty = true;
            size++;
        }
    }
    const char *at = input->at ? (const char *)input->at : "";
    lines->text = (struct span){at, at + size};
    lines->taken = size + ended;
    lines->number = lines->endings + 1;
    lines->endings += ended && !(lines->after_return && !size && *at == '\n');
    lines->after_return = ended && at[size] == '\r';
    lines->too_long = size > PT_STAT_MOST_LINE_BYTES;
    lines->unterminated = !ended && !lines->too_long;
    if (dirty || memchr(at, 0xff, size))
        drop_binary(lines);
    return dirty || memchr(at, *HARD_SPACE, size) ? clean(lines) : NULL;
}

/* Extends a lone "{" to the whole of a counter that jq has spread over lines. */
static struct pt_error *gather_object(struct pt_stat_lines *lines)
{
    struct pt_input *input = lines->input;
    size_t size = lines->taken - 1;
    PT_TRY(pt_input_peek(input, size + MOST_OBJECT_BYTES));
    const char *at = (const char *)input->at;
    const char *end = memchr(at + size, '}', PT_MIN(input->ready - size, MOST_OBJECT_BYTES));
    struct span object = {at, end ? end + 1 : at};
    lines->text = (struct span){at, at};
    if (!span_find(object, "\"counter-value\"") || memchr(at, 0, span_size(object)))
        return NULL;
    lines->text = object;
    lines->taken = span_size(object);
    for (at += size + 1; at < end; at++)
        lines->endings += *at == '\n' && !(at == object.at + size + 1 && lines->after_return);
    lines->after_return = false;
    return NULL;
}

struct pt_error *pt_stat_lines_cut(struct pt_stat_lines *lines)
{
    /* The rest of a line that was too long. */
    while (lines->too_long)
        PT_TRY(cut(lines));
    PT_TRY(cut(lines));
    bool lone_brace = span_last(lines->text) == '{' && span_size(span_trim(lines->text)) == 1;
    return lone_brace && !lines->unterminated && !lines->too_long ? gather_object(lines) : NULL;
}
