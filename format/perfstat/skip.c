/*
 * The part of batch.h that deals with lines which are skipped although they may have held counts.
 * It warns about them, and notes between which rows they stood, so that loss.c can work out what is
 * missing.
 */
#include "format/perfstat/batch.h"

#include <stdarg.h>
#include <stdio.h>

enum {
    MOST_WARNINGS = 20,
    QUOTED_BYTES = 100
};

void pt_stat_batch_damage(struct pt_stat_batch *batch, const char *format, ...)
{
    const char *name = batch->lines.input->name;
    if (++batch->health->damaged == MOST_WARNINGS + 1)
        pt_warn(&batch->options->log, "%s: there is more damage, which is not listed", name);
    if (batch->health->damaged > MOST_WARNINGS)
        return;
    char message[2 * QUOTED_BYTES + 100];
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

static bool has_word(struct span text, const char *word)
{
    for (const char *at; *word && (at = span_find(text, word)); text.at = at + 1)
        if (!(at > text.at && is_letter(at[-1])) &&
            !is_letter(span_first((struct span){at + strlen(word), text.end})))
            return true;
    return false;
}

/* Whether the line has an interval's time, or the event that every interval starts with. */
static bool resembles_row(const struct pt_stat_batch *batch)
{
    if (!batch->counters.list.len)
        return true;
    const struct pt_key *first = &batch->counters.list.at[0];
    const char *event = (const char *)memrchr(first->bytes, 0, first->size - 1) + 1;
    struct span text = span_trim(batch->lines.text), rest = text;
    size_t whole = span_size(span_take_digits(&rest));
    return has_word(text, event) || span_find(text, "\"counter-value\"") ||
           (whole && whole < 9 && span_take(&rest, ".") && span_size(span_take_digits(&rest)) == 9);
}

void pt_stat_batch_reject(struct pt_stat_batch *batch)
{
    const struct pt_stat_lines *lines = &batch->lines;
    struct span text = span_trim(lines->text);
    unsigned long long number = lines->number;
    bool cut = lines->unterminated && !lines->line.complete;
    batch->health->unfinished |= cut;
    if (cut) {
        pt_warn(&batch->options->log, "%s: line %llu is cut short, and is left out",
                lines->input->name, number);
    } else if (lines->too_long) {
        pt_stat_batch_damage(batch, "line %llu is longer than %d bytes, and is left out", number,
                             PT_STAT_MOST_LINE_BYTES);
    } else {
        pt_stat_batch_damage(batch, "line %llu looks like a counter but cannot be read: %.*s",
                             number, (int)PT_MIN(span_size(text), QUOTED_BYTES), text.at);
    }
    note(batch, (struct pt_stat_skipped){.lines = 1, .rows = cut || resembles_row(batch)});
}

void pt_stat_batch_skip_other(struct pt_stat_batch *batch)
{
    if (batch->about.timed && !batch->skipped.doubtful_line && resembles_row(batch))
        batch->skipped.doubtful_line = batch->lines.number;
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
