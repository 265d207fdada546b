#include "report/explain/words.h"

#include "lib/base/buf.h"

#include <math.h>
#include <string.h>

enum {
    MOST_IN_SENTENCE = 3,
    PREFIXES = 7,
};

static void add_scaled(struct pt_buf *text, double value, int digits, double step,
                       const char *const prefixes[PREFIXES])
{
    size_t prefix = 0;
    for (; prefix + 1 < PREFIXES && fabs(value) >= 999.5; prefix++)
        value /= step;
    pt_buf_printf(text, "%.*g%s", digits, value, prefixes[prefix]);
}

static void add_digits(struct pt_buf *text, const struct explain_row *row, double value, int digits)
{
    static const char *const counts[] = {"", "k", "M", "G", "T", "P", "E"};
    static const char *const bytes[] = {" B", " KiB", " MiB", " GiB", " TiB", " PiB", " EiB"};
    enum known_style style = row->known->style;
    if (value == 0) {
        pt_buf_puts(text, "0");
    } else if (style == STYLE_CPUS) {
        double cpus = strcmp(row->unit, "msec") ? value : value / 1000;
        int zeros = cpus > 0 && cpus < 0.0095 ? (int)fmin(6, -log10(cpus / 0.95) - 1) : 0;
        pt_buf_printf(text, "%.*f CPUs", digits - 1 + zeros, cpus);
    } else if (style == STYLE_SHARE) {
        pt_buf_printf(text, "%.*f%%", digits - 3, 100 * value);
    } else {
        add_scaled(text, value, digits, style == STYLE_BYTES ? 1024 : 1000,
                   style == STYLE_BYTES ? bytes : counts);
        if (style == STYLE_PLAIN && *row->unit)
            pt_buf_printf(text, "%s%s", *row->unit == '%' ? "" : " ", row->unit);
        pt_buf_puts(text, row->is_rate ? "/s" : "");
    }
}

/* Such as "310k/s", with enough digits to tell the usual value from the new one. */
static void add_value(struct pt_buf *text, const struct explain_row *row, double value)
{
    double share = fabs(row->value - row->usual) / fmax(fabs(row->value), fabs(row->usual));
    add_digits(text, row, value, share < 0.002 ? 5 : share < 0.02 ? 4 : 3);
}

static void add_task(struct pt_buf *text, const struct explain_who *who)
{
    pt_buf_puts(text, who->name);
    if (who->tid > 0 && who->tid != who->pid)
        pt_buf_printf(text, " (thread %d)", who->tid);
    else if (who->pid > 0)
        pt_buf_printf(text, " (pid %d)", who->pid);
}

static void add_subject(struct pt_buf *text, const struct explain_row *row)
{
    pt_buf_puts(text, row->known->words ? row->known->words : row->name);
    if (strcmp(row->scope, "all") != 0)
        pt_buf_printf(text, " of %s", row->scope);
}

static void add_silence(struct pt_buf *text, const struct explain_finding *finding,
                        const struct explain_row *row)
{
    add_task(text, &row->who);
    pt_buf_puts(text, " fell silent, after a steady ");
    add_value(text, row, row->usual);
    if (row->known->style != STYLE_CPUS)
        pt_buf_printf(text, " of %s", row->name);
    size_t others = 0;
    PT_EACH (other, &finding->rows)
        others += other->is_silence && other != row;
    if (others)
        pt_buf_printf(text, ", as did %zu other task%s", others, others == 1 ? "" : "s");
}

static void add_change(struct pt_buf *text, const struct explain_row *row,
                       const struct explain_row *before)
{
    bool rose = row->value > row->usual;
    add_subject(text, row);
    if (!before || before->is_silence || rose != (before->value > before->usual))
        pt_buf_puts(text, rose ? " rose" : " fell");
    pt_buf_puts(text, " from ");
    add_value(text, row, row->usual);
    pt_buf_puts(text, " to ");
    add_value(text, row, row->value);
}

static bool is_told(const struct explain_row *const *told, size_t count,
                    const struct explain_row *row)
{
    for (size_t i = 0; i < count; i++) {
        bool same =
            !strcmp(told[i]->name, row->name) ||
            (row->known->driver > DRIVER_NONE && told[i]->known->driver == row->known->driver &&
             told[i]->known->style == row->known->style);
        if (row->is_silence ? told[i]->is_silence : same)
            return true;
    }
    return false;
}

static void add_sentence(struct pt_buf *text, const struct explain_finding *finding)
{
    const struct explain_row *told[MOST_IN_SENTENCE];
    size_t count = 0;
    PT_EACH (row, &finding->rows)
        if (count < MOST_IN_SENTENCE && row->matters == finding->rows.at->matters &&
            !is_told(told, count, row))
            told[count++] = row;
    for (size_t i = 0; i < count; i++) {
        pt_buf_puts(text, !i ? "" : i + 1 < count ? ", " : ", and ");
        if (told[i]->is_silence)
            add_silence(text, finding, told[i]);
        else
            add_change(text, told[i], i ? told[i - 1] : NULL);
    }
    pt_buf_puts(text, ".");
}

static void add_who(struct pt_buf *text, const struct explain_finding *finding)
{
    const struct explain_row *row = explain_clearest_of_who(finding);
    if (row->is_silence)
        return;
    add_task(text, &row->who);
    if (row->who.children)
        pt_buf_printf(text, ", with %u short-lived process%s that it started,", row->who.children,
                      row->who.children == 1 ? "" : "es");
    static const char *const drivers[DRIVERS] = {[DRIVER_CPU_TIME] = "CPU time",
                                                 [DRIVER_BIRTHS] = "new tasks",
                                                 [DRIVER_MEMORY] = "resident memory",
                                                 [DRIVER_READ] = "disk reads",
                                                 [DRIVER_WRITTEN] = "disk writes"};
    pt_buf_printf(text, " accounts for %.0f%% of the change in ", 100 * row->who.share);
    if (drivers[row->known->driver])
        pt_buf_puts(text, drivers[row->known->driver]);
    else
        add_subject(text, row);
    pt_buf_puts(text, ".");
}

static struct pt_error *keep(struct pt_buf *text, struct pt_arena *arena, const char **kept)
{
    if (!text->len)
        return pt_buf_check(text);
    *kept = pt_buf_text(text);
    text->len = 0;
    PT_TRY(pt_buf_check(text));
    return pt_arena_keep(arena, kept);
}

struct pt_error *words_describe(struct explain_finding *finding, struct pt_arena *arena)
{
    finding->text = finding->rows.at->text;
    if (finding->text)
        return NULL;
    struct pt_buf text = {0};
    add_sentence(&text, finding);
    struct pt_error *error = keep(&text, arena, &finding->text);
    if (!error && finding->who.name)
        add_who(&text, finding);
    error = error ? error : keep(&text, arena, &finding->who_text);
    pt_buf_deinit(&text);
    return error;
}
