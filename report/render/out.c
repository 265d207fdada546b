#include "report/render/out.h"

#include "report/base/temporary_output.h"

#include <string.h>
#include <unistd.h>

enum {
    DRAIN_BYTES = 128 << 10,
    MOST_WARNINGS = 1000
};

static struct pt_error *set_format(void *field, const char *argument)
{
    static const char *const names[] = {"text", "csv", "json", "markdown", "html"};
    for (size_t i = 0; i < PT_COUNT(names); i++) {
        if (!strcasecmp(argument, names[i])) {
            *(enum out_format *)field = (enum out_format)i;
            return NULL;
        }
    }
    return pt_fail(PT_ERROR_USAGE, "'%s' is not text, csv, json, markdown or html", argument);
}

struct pt_option_group out_option_group(struct out_options *target)
{
    static const struct pt_option options[] = {
        {"format", 0, "FORMAT", "text (the default), csv, json, markdown or html", set_format,
         offsetof(struct out_options, format)},
        {"output", 'o', "FILE", "write here instead of to standard output", pt_set_text,
         offsetof(struct out_options, path)},
        {0},
    };
    return (struct pt_option_group){"Output", options, target};
}

struct pt_error *out_init(struct out *out, const char *path)
{
    *out = (struct out){0};
    PT_TRY(temporary_output_init(&out->file, path ? path : "-", 0666));
    const char *no_colour = getenv("NO_COLOR"), *terminal = getenv("TERM");
    out->colour = isatty(out->file.fd) && !(no_colour && *no_colour) &&
                  !(terminal && !strcmp(terminal, "dumb"));
    return NULL;
}

struct pt_error *out_close(struct out *out, struct pt_error *error)
{
    if (!error)
        error = out_flush(out);
    if (!error)
        error = pt_output_commit(&out->file);
    pt_buf_deinit(&out->buf);
    pt_keys_deinit(&out->warnings);
    pt_output_deinit(&out->file);
    return error;
}

struct pt_error *out_flush(struct out *out)
{
    PT_TRY(pt_buf_check(&out->buf));
    size_t size = out->buf.len;
    out->buf.len = 0;
    return pt_write_all(out->file.fd, out->buf.at, size, out->file.name);
}

struct pt_error *out_drain(struct out *out)
{
    return out->buf.len >= DRAIN_BYTES || out->buf.failed ? out_flush(out) : NULL;
}

void out_keep_warning(struct out *out, const char *message)
{
    if (out->warnings.list.len == MOST_WARNINGS)
        return;
    struct pt_error *error = pt_keys_intern(&out->warnings, &message, &(uint32_t){0});
    out->buf.failed |= error != NULL;
    pt_error_destroy(error);
}

static void out_style(struct out *out, enum out_style style)
{
    static const char *const codes[] = {"\033[0m",  "\033[1m",  "\033[2m", "\033[31m",
                                        "\033[32m", "\033[33m", "\033[36m"};
    if (out->colour)
        pt_buf_puts(&out->buf, codes[style]);
}

void out_text(struct out *out, const char *text, int width, enum out_style style)
{
    struct pt_buf *buf = &out->buf;
    bool styled = style != OUT_PLAIN && *text;
    if (styled)
        out_style(out, style);
    size_t start = buf->len;
    pt_escape(buf, text, PT_ESCAPE_TERMINAL);
    size_t size = buf->len - start, used = size ? pt_text_width(buf->at + start, size) : 0;
    size_t padding = (size_t)abs(width) > used ? (size_t)abs(width) - used : 0;
    if (width > 0) {
        pt_buf_repeat(buf, ' ', padding);
        if (!buf->failed) {
            memmove(buf->at + start + padding, buf->at + start, size);
            memset(buf->at + start, ' ', padding);
        }
    }
    if (styled)
        out_style(out, OUT_PLAIN);
    if (width < 0)
        pt_buf_repeat(buf, ' ', padding);
}

void out_end_line(struct out *out)
{
    while (out->buf.len && out->buf.at[out->buf.len - 1] == ' ')
        out->buf.len--;
    pt_buf_byte(&out->buf, '\n');
}
