/*
 * The part of batch.h that deals with lines which are not read as counters. Such a line is damage
 * only if it is shaped like a counter and its neighbours agree; anything else is somebody's text.
 * Damage is warned about, and it is noted between which rows it stood, so that loss.c can work out
 * what is missing.
 */
#include "format/perfstat/batch.h"

#include <stdarg.h>
#include <stdio.h>

void pt_stat_batch_damage(struct pt_stat_batch *batch, const char *format, ...)
{
    const char *name = batch->lines.input->name;
    if (++batch->health->damaged == PT_STAT_MOST_WARNINGS + 1)
        pt_warn(&batch->options->log, "%s: there is more damage, which is not listed", name);
    if (batch->health->damaged > PT_STAT_MOST_WARNINGS)
        return;
    char message[PT_STAT_QUOTED_BYTES + 200];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    pt_warn(&batch->options->log, "%s: %s", name, message);
}

static void add_skipped(struct pt_stat_skipped *to, struct pt_stat_skipped more)
{
    to->lines += more.lines;
    to->rows += more.rows;
    to->binary |= more.binary;
}

/* The lines may be of the block above or of the one below. */
static void note(struct pt_stat_batch *batch, struct pt_stat_skipped skipped)
{
    add_skipped(&batch->skipped, skipped);
    if (!batch->count)
        return;
    add_skipped(&batch->blocks[batch->count - 1].within, skipped);
    batch->blocks[batch->count - 1].damaged = true;
}

static bool has_word(struct span text, struct span word)
{
    for (const char *at; !span_empty(word) && !span_empty(text) &&
                         (at = memmem(text.at, span_size(text), word.at, span_size(word)));
         text.at = at + 1)
        if (!(at > text.at && is_letter(at[-1])) &&
            !is_letter(span_first((struct span){at + span_size(word), text.end})))
            return true;
    return false;
}

/* Whether the line has the event that every interval starts with. */
static bool names_first_event(const struct pt_stat_batch *batch)
{
    const struct pt_key *first = &batch->counters.list.at[0];
    const char *event = (const char *)memrchr(first->bytes, 0, first->size - 1) + 1;
    return has_word(batch->lines.text, span_of(event));
}

/* Whether the line starts with a time as perf prints it, which is not before the latest row's. */
static bool starts_with_time(const struct pt_stat_batch *batch)
{
    struct span text = span_trim(batch->lines.content), time = span_take_digits(&text);
    struct pt_stat_line line = {0};
    if (!span_take(&text, ".") || span_size(span_take_digits(&text)) != 9)
        return false;
    time.end = text.at;
    return pt_stat_set_time(&line, time) && line.time_ns >= batch->time_ns;
}

static bool resembles_row(const struct pt_stat_batch *batch)
{
    return !batch->counters.list.len || names_first_event(batch) || starts_with_time(batch) ||
           span_find(batch->lines.content, "\"counter-value\"");
}

static struct pt_stat_quote quote_line(struct pt_stat_batch *batch)
{
    const struct pt_stat_lines *lines = &batch->lines;
    struct span text = span_trim(lines->text);
    struct pt_stat_quote quote = {lines->number, pt_stat_cause(lines->content, &lines->line)};
    memcpy(quote.text, text.at, PT_MIN(span_size(text), PT_STAT_QUOTED_BYTES));
    if (!batch->first_unreadable.number && lines->line.sure)
        batch->first_unreadable = quote;
    return quote;
}

#define QUOTE_FORMAT "line %llu %s: %s"

static void warn_of_line(struct pt_stat_batch *batch, const struct pt_stat_quote *quote)
{
    if (quote->told)
        batch->health->damaged++;
    else
        pt_stat_batch_damage(batch, QUOTE_FORMAT, quote->number, quote->cause, quote->text);
}

void pt_stat_batch_reject(struct pt_stat_batch *batch)
{
    const struct pt_stat_lines *lines = &batch->lines;
    struct pt_stat_quote quote = quote_line(batch);
    bool cut = lines->unterminated && !lines->line.complete;
    batch->health->unfinished |= cut;
    batch->continuable = false;
    batch->about.has_figures = true;
    if (cut) {
        pt_warn(&batch->options->log, "%s: line %llu is cut short, and is left out",
                lines->input->name, quote.number);
    } else if (lines->too_long) {
        pt_stat_batch_damage(batch, "line %llu is longer than %d bytes, and is left out",
                             quote.number, PT_STAT_MOST_LINE_BYTES);
    } else {
        warn_of_line(batch, &quote);
    }
    note(batch, (struct pt_stat_skipped){.lines = 1, .rows = cut || resembles_row(batch)});
}

/* Whether the lines above show that one which is shaped like a counter is of this run. */
static bool fits_run(const struct pt_stat_batch *batch, const struct pt_stat_line *line)
{
    if (!batch->blocks_read)
        return line->sure && line->adjacent && batch->lines.context.titled &&
               (line->layout == PT_STAT_TEXT || batch->about.simpleperf);
    if (line->layout != batch->layout || batch->about.has_elapsed)
        return false;
    bool beside_rows = line->adjacent || !batch->interrupted;
    if (line->sure && (beside_rows || line->has_running))
        return true;
    if (batch->about.timed && line->timed) {
        /* perf pads its time with blanks, and a program hardly does. */
        bool padded = span_starts(batch->lines.content, "  ") && starts_with_time(batch);
        if (line->sure || padded || line->time_ns == batch->time_ns)
            return true;
    }
    /* Prose quotes a row of text totals, but hardly any other. */
    return (batch->about.timed || line->layout != PT_STAT_TEXT) && names_first_event(batch);
}

/* Whether a last line that did not parse looks like the start of a row that was cut short. */
static bool is_truncated_row(const struct pt_stat_batch *batch)
{
    char first = span_first(span_trim(batch->lines.text));
    bool scoped = batch->counters.list.len && *batch->counters.list.at[0].bytes;
    return batch->lines.unterminated && batch->blocks_read && !batch->about.has_elapsed &&
           !batch->interrupted &&
           (is_digit(first) || first == '{' || span_starts(span_trim(batch->lines.text), "<n") ||
            (scoped && (first == 'C' || first == 'S' || first == 'N')));
}

/* Keeps a line that the row below it may yet show to be damage. */
static void add_suspect(struct pt_stat_batch *batch, const struct pt_stat_line *line)
{
    struct pt_stat_suspects *suspects = &batch->suspects;
    if (!suspects->skipped.lines || suspects->layout != line->layout) {
        suspects->skipped = (struct pt_stat_skipped){0};
        suspects->sure = suspects->lasting = false;
    }
    struct pt_stat_quote quote = quote_line(batch);
    /* A broken row of some other output takes nothing from this one, but is worth a word. */
    bool annotated = line->has_metric || line->has_share || line->layout == PT_STAT_JSON;
    quote.told = line->sure && annotated && batch->suspects_told < PT_STAT_MOST_WARNINGS;
    batch->suspects_told += quote.told;
    if (quote.told)
        pt_warn(&batch->options->log, "%s: " QUOTE_FORMAT, batch->lines.input->name, quote.number,
                quote.cause, quote.text);
    if (suspects->skipped.lines < PT_STAT_MOST_WARNINGS)
        suspects->quotes[suspects->skipped.lines] = quote;
    add_skipped(&suspects->skipped,
                (struct pt_stat_skipped){.lines = 1, .rows = resembles_row(batch)});
    suspects->layout = line->layout;
    suspects->time_ns = line->time_ns;
    suspects->sure |= line->sure || (line->timed && batch->headed);
    suspects->lasting |= line->timed || line->layout != PT_STAT_TEXT;
}

/* Notes what the input may be, as long as it has shown no counters. */
static void note_content(struct pt_stat_batch *batch)
{
    const struct pt_stat_lines *lines = &batch->lines;
    enum pt_stat_content content = pt_stat_content_of(lines->text);
    struct span text = span_trim(lines->content);
    bool titled = lines->context.titled;
    batch->about.has_figures |= content == PT_STAT_METRICS || (titled && span_has_digit(text));
    /* --metric-only prints bare numbers below the title. */
    if (lines->line.kind == PT_STAT_METRIC || (titled && is_digit(span_last(text))))
        content = PT_MAX(content, PT_STAT_METRICS);
    batch->content = PT_MAX(batch->content, content);
}

void pt_stat_batch_skip(struct pt_stat_batch *batch)
{
    const struct pt_stat_line *line = &batch->lines.line;
    /* A counter comes here if it is unlike the run's, as an interval's is that lost its time. */
    bool shaped = line->kind == PT_STAT_UNREADABLE ||
                  (line->kind == PT_STAT_COUNTER && line->gap >= PT_STAT_WIDE_GAP);
    if (!batch->blocks_read)
        note_content(batch);
    if (line->kind == PT_STAT_METRIC) {
        batch->continuable = false;
        return;
    }
    if ((shaped && fits_run(batch, line)) || is_truncated_row(batch)) {
        pt_stat_batch_reject(batch);
    } else {
        if (batch->about.timed && !batch->skipped.doubtful_line && resembles_row(batch))
            batch->skipped.doubtful_line = batch->lines.number;
        batch->skipped.doubtful_time |= batch->about.timed && starts_with_time(batch);
        if (shaped)
            add_suspect(batch, line);
        else if (!batch->suspects.lasting)
            batch->suspects.skipped.lines = 0;
        batch->continuable &= line->kind == PT_STAT_OTHER;
    }
    batch->interrupted = true;
}

/* Whether the suspects are of the same output as the row below them. */
static bool are_like(const struct pt_stat_suspects *suspects, const struct pt_stat_line *row)
{
    if (row->timed && row->time_ns == suspects->time_ns)
        return true;
    if (row->layout != suspects->layout)
        return false;
    return suspects->sure || (row->timed && has_word(span_of(suspects->quotes[0].text), row->name));
}

void pt_stat_batch_judge_suspects(struct pt_stat_batch *batch)
{
    const struct pt_stat_line *line = &batch->lines.line;
    struct pt_stat_suspects *suspects = &batch->suspects;
    struct pt_stat_skipped skipped = suspects->skipped;
    /* A line that only might be a row shows nothing about the others. */
    bool doubtful = line->kind == PT_STAT_COUNTER && line->layout == PT_STAT_TEXT && !line->sure;
    if (!doubtful || !suspects->lasting)
        suspects->skipped.lines = 0;
    if (!skipped.lines || doubtful || !are_like(suspects, line))
        return;
    for (uint64_t i = 0; i < skipped.lines; i++)
        warn_of_line(batch, &suspects->quotes[PT_MIN(i, PT_STAT_MOST_WARNINGS - 1)]);
    batch->about.has_figures = true;
    note(batch, skipped);
}

struct pt_error *pt_stat_batch_refuse(const struct pt_stat_batch *batch)
{
    const char *name = batch->lines.input->name;
    const struct pt_stat_quote *quote = &batch->first_unreadable;
    if (quote->number && batch->content < PT_STAT_LIKWID)
        return pt_fail(PT_ERROR_DATA,
                       "%s has no counters that can be read: line %llu %s: %s\n(give perf stat's "
                       "output as it was printed, without added columns or reformatted numbers)",
                       name, quote->number, quote->cause, quote->text);
    return pt_fail(PT_ERROR_DATA, "%s has no counters: %s", name,
                   pt_stat_describe_content(batch->content));
}

static void warn_of_binary(struct pt_stat_batch *batch, uint64_t line)
{
    pt_stat_batch_damage(batch,
                         "line %llu has binary data, in place of which there may have been "
                         "counters",
                         (unsigned long long)line);
}

void pt_stat_batch_skip_binary(struct pt_stat_batch *batch)
{
    const struct pt_stat_lines *lines = &batch->lines;
    bool in_run = !batch->about.has_elapsed && (batch->blocks_read || batch->title.len);
    /* Outside a run it may be the program's output, which a title below would confirm. */
    if (!in_run && !lines->erased) {
        if (!batch->binary_line)
            batch->binary_line = lines->number;
        return;
    }
    warn_of_binary(batch, lines->number);
    note(batch, (struct pt_stat_skipped){.binary = true});
    batch->erased_start |= lines->erased && !batch->blocks_read;
}

struct pt_stat_skipped pt_stat_batch_take_skipped(struct pt_stat_batch *batch)
{
    struct pt_stat_skipped skipped = batch->skipped;
    if (batch->binary_line)
        warn_of_binary(batch, batch->binary_line);
    skipped.binary |= batch->binary_line || batch->erased_start;
    batch->skipped = (struct pt_stat_skipped){0};
    batch->binary_line = 0;
    batch->erased_start = false;
    return skipped;
}
