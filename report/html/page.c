#include "report/html/page.h"

#include "lib/base/parse.h"
#include "lib/base/text.h"
#include "lib/model/facts.h"
#include "report/base/clock_time.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum {
    LONGEST_TEXT = 600,
    MOST_PROPERTIES = 100,
    MOST_WARNINGS = 100,
    WARNINGS_IN_SIGHT = 5
};

static const unsigned char style[] = {
#include "page.css.inc"
};

static const unsigned char script[] = {
#include "page.js.inc"
};

static void add_text(struct pt_buf *buf, const char *text, enum pt_escape escape)
{
    char clipped[LONGEST_TEXT + 1];
    size_t size = strnlen(text, LONGEST_TEXT);
    while (size && (text[size] & 0xc0) == 0x80)
        size--;
    *(char *)mempcpy(clipped, text, size) = '\0';
    pt_escape(buf, clipped, escape);
    if (text[size])
        pt_buf_puts(buf, "…");
}

void html_put(struct pt_buf *buf, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    for (const char *at; (at = strchr(format, '%'));) {
        pt_buf_add(buf, format, (size_t)(at - format));
        char spec[8] = "";
        size_t size = 2 + strspn(at + 1, "+.0123456789lz");
        memcpy(spec, at, PT_MIN(size, sizeof spec - 1));
        format = at + size;
        if (format[-1] == 's')
            add_text(buf, va_arg(arguments, const char *), PT_ESCAPE_HTML);
        else if (format[-1] == '%')
            pt_buf_byte(buf, '%');
        else if (strchr("fg", format[-1]))
            pt_buf_printf(buf, spec, va_arg(arguments, double));
        else if (spec[1] == 'z')
            pt_buf_printf(buf, "%zu", va_arg(arguments, size_t));
        else if (spec[1] == 'l')
            pt_buf_printf(buf, "%llx", va_arg(arguments, unsigned long long));
        else
            pt_buf_printf(buf, spec, (unsigned)va_arg(arguments, int));
    }
    va_end(arguments);
    pt_buf_puts(buf, format);
}

void html_json_text(struct pt_buf *buf, const char *text)
{
    pt_buf_byte(buf, '"');
    add_text(buf, text, PT_ESCAPE_JSON);
    pt_buf_byte(buf, '"');
}

/* A page has many thousands of numbers, so the usual ones are spared pow, log10 and printf. */
static double power_of_ten(int exponent)
{
    return exponent <= PT_MOST_DECIMALS ? (double)(int64_t)pt_power_of_ten((unsigned)exponent)
                                        : pow(10, exponent);
}

static int whole_digits(double size)
{
    if (size < 1 || size >= 1e18)
        return (int)floor(log10(size)) + 1;
    uint64_t whole = (uint64_t)(int64_t)size;
    unsigned fewest =
        (unsigned)(64 - __builtin_clzll(whole)) * 1233 >> 12; /* log10(2) in 4096ths */
    return (int)(fewest + (whole >= pt_power_of_ten(fewest)));
}

void html_integer(struct pt_buf *buf, long value)
{
    char text[PT_NUMBER_BYTES] = "-";
    pt_buf_add(buf, text,
               (size_t)(pt_print_fixed(text + (value < 0), (pt_u128)labs(value), 0) - text));
}

void html_json_number(struct pt_buf *buf, double value, int digits)
{
    if (!isfinite(value) || fabs(value) < 1e-200) {
        pt_buf_puts(buf, isfinite(value) ? "0" : "null");
        return;
    }
    int exponent = whole_digits(fabs(value)) - digits;
    long whole =
        lround(exponent < 0 ? value * power_of_ten(-exponent) : value / power_of_ten(exponent));
    for (; exponent < 0 && whole % 10 == 0; exponent++)
        whole /= 10;
    html_integer(buf, whole);
    if (exponent) {
        pt_buf_byte(buf, 'e');
        html_integer(buf, exponent);
    }
}

void html_json_count(struct pt_buf *buf, double count)
{
    /* Sums of many are shown with two decimals. */
    double digits = count == floor(count) ? 15 : ceil(log10(fabs(count))) + 5;
    html_json_number(buf, count, (int)fmin(fmax(digits, 9), 15));
}

struct html_number html_short(double value)
{
    static const char *const prefixes[] = {"", " k", " M", " G", " T", " P"};
    size_t step = 0;
    for (; fabs(value) >= 999.5 && step + 1 < PT_COUNT(prefixes); step++)
        value /= 1000;
    struct html_number number;
    snprintf(number.text, sizeof number.text, "%.3g%s", value, prefixes[step]);
    return number;
}

static struct html_number for_people(struct value value)
{
    struct html_number number = {""};
    value_for_people(&value, number.text);
    return number;
}

struct html_number html_real(double value)
{
    return for_people(value_real(value));
}

struct html_number html_count(uint64_t count)
{
    return for_people(value_count(count));
}

double html_round_up(double value)
{
    if (!(value > 0))
        return 0;
    double power = pow(10, floor(log10(value))), rest = value / power;
    return power * (rest <= 1 ? 1 : rest <= 2 ? 2 : rest <= 5 ? 5 : 10);
}

static void add_byline(struct pt_buf *buf, const struct properties *about)
{
    static const struct {
        const char *name, *format;
    } parts[] = {
        {PT_FACT_HOSTNAME, "<li>%s</li>"},
        {PT_FACT_CPU_MODEL, "<li>%s</li>"},
        {PT_FACT_CPUS_ONLINE, "<li>%s CPUs</li>"},
        {PT_FACT_KERNEL, "<li>Linux %s</li>"},
        {"started", "<li>%s</li>"},
    };
    pt_buf_puts(buf, "<ul class=\"byline\">");
    for (size_t i = 0; i < PT_COUNT(parts); i++) {
        char text[PT_NUMBER_BYTES];
        struct value value = properties_get(about, parts[i].name);
        if (value.kind)
            html_put(buf, parts[i].format, value_for_people(&value, text));
    }
    pt_buf_puts(buf, "</ul>\n");
}

static void add_warnings(struct pt_buf *buf, const struct pt_keys *warnings)
{
    size_t count = warnings->list.len;
    for (size_t i = 0; i < PT_MIN(count, MOST_WARNINGS); i++) {
        if (i == WARNINGS_IN_SIGHT)
            pt_buf_puts(buf, "<details><summary>More warnings</summary>\n");
        html_put(buf, "<p class=\"notice warn\"><b>Warning:</b> %s</p>\n",
                 warnings->list.at[i].bytes);
    }
    if (count > MOST_WARNINGS)
        pt_buf_puts(buf, "<p class=\"hint\">The rest were printed to standard error.</p>\n");
    pt_buf_puts(buf, count > WARNINGS_IN_SIGHT ? "</details>\n" : "");
}

void html_begin(struct out *out, const char *kind, const char *title,
                const struct properties *about)
{
    struct pt_buf *buf = &out->buf;
    html_put(buf,
             "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
             "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
             "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
             "img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
             "<title>%s · perftape %s</title>\n<style>\n",
             title, kind);
    pt_buf_add(buf, style, sizeof style);
    html_put(buf,
             "</style>\n</head>\n<body>\n<header>\n<p class=\"brand\"><b>perftape</b> %s</p>\n"
             "<h1>%s</h1>\n",
             kind, title);
    if (about)
        add_byline(buf, about);
    pt_buf_puts(buf, "</header>\n<main>\n");
    add_warnings(buf, &out->warnings);
}

void html_end(struct pt_buf *buf)
{
    pt_buf_puts(buf, "</main>\n<footer>Made by perftape " PT_VERSION "</footer>\n<script>\n"
                     "\"use strict\";\n");
    pt_buf_add(buf, script, sizeof script);
    pt_buf_puts(buf, "</script>\n</body>\n</html>\n");
}

void html_window(struct pt_buf *buf, uint64_t epoch_ns, uint64_t start_ns, uint64_t end_ns)
{
    if (epoch_ns)
        html_put(buf, " · %s", clock_text_range(epoch_ns + start_ns, epoch_ns + end_ns).text);
    else
        html_put(buf, " · %.3f to %.3f s", (double)start_ns / PT_SECOND,
                 (double)end_ns / PT_SECOND);
}

void html_tile(struct pt_buf *buf, const char *value, const char *unit, const char *label,
               const char *caveat)
{
    html_put(buf, "<div><span>%s</span><p><b>%s</b> %s", label, value, unit);
    if (*caveat)
        html_put(buf, " <span class=\"tag warn\">%s</span>", caveat);
    pt_buf_puts(buf, "</p></div>\n");
}

void html_properties(struct pt_buf *buf, const struct properties *properties)
{
    size_t count = PT_MIN(properties->names.list.len, MOST_PROPERTIES);
    pt_buf_puts(buf, "<dl>\n");
    for (size_t i = 0; i < count; i++) {
        char text[PT_NUMBER_BYTES];
        const char *name = properties->names.list.at[i].bytes;
        struct value value = properties_get(properties, name);
        html_put(buf, "<div><dt>%s</dt><dd>%s</dd></div>\n", name, value_for_people(&value, text));
    }
    pt_buf_puts(buf, "</dl>\n");
    html_omitted(buf, properties->names.list.len - count, "rows", "See perftape info");
}

void html_omitted(struct pt_buf *buf, uint64_t count, const char *what, const char *advice)
{
    if (count)
        html_put(buf, "<p class=\"hint\">More %s, not shown: %s. %s.</p>\n", what,
                 html_count(count).text, advice);
}
