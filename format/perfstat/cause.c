#include "format/perfstat/cause.h"

enum {
    MOST_SIGNS = 6
};

static bool has_sign(struct span text, const char *const signs[MOST_SIGNS])
{
    for (size_t i = 0; i < MOST_SIGNS && signs[i]; i++)
        if (span_find(text, signs[i]))
            return true;
    return false;
}

bool pt_stat_is_encoded(struct span text)
{
    static const char *const escapes[MOST_SIGNS] = {"=3D", "=C2=A0", "=E2=80"};
    if (!span_find(text, "="))
        return false;
    /* A line is broken with one "=" at its end. An arrow in a remark may end in several. */
    return (span_last(text) == '=' && !span_ends(text, "==") && !span_ends(text, "<=")) ||
           span_ends(text, "=20") || has_sign(text, escapes);
}

bool pt_stat_is_changed(struct span text)
{
    return (span_take(&text, "-") || span_take(&text, "+")) && is_blank(span_first(text));
}

const char *pt_stat_cause(struct span text, const struct pt_stat_line *line)
{
    static const char *const markup[MOST_SIGNS] = {"&lt;", "&nbsp;", "</", "<pre", "<code", "<br"};
    if (pt_stat_is_encoded(text))
        return "is from a mail that is still encoded as quoted-printable (save it as plain text)";
    if (has_sign(text, markup))
        return "has HTML markup in a counter (copy the text from a browser)";
    if (span_find(text, "`") || span_find(text, "**"))
        return "has Markdown's signs in a counter (remove each ` and *)";
    if (pt_stat_is_changed(text))
        return "is from a diff, whose - and + rows are two outputs (give each as a file)";
    if (line->cause)
        return line->cause;
    if (line->layout == PT_STAT_TEXT && line->columns.value_end && !line->has_metric &&
        (span_empty(line->name) || pt_stat_is_unit(line->name)) &&
        (is_digit(span_last(span_trim(text))) || !span_empty(line->name)))
        return "has a count but no event (join the lines, if they were wrapped)";
    return "looks like a counter but cannot be read";
}

static const struct {
    const char *signs[MOST_SIGNS], *description;
} contents[] = {
    [PT_STAT_UNKNOWN_TEXT] =
        {{NULL},
         "expected a recording, a perf.data file, or the output of perf stat, such as '1,234 "
         "cycles'\n(perf stat writes to standard error unless it has -o; with --metric-only it "
         "prints no counts)"},
    [PT_STAT_EVENT_LIST] = {{"List of pre-defined events", "[Hardware event]"},
                            "it is the output of perf list, not of perf stat"},
    [PT_STAT_METRICS] = {{"tma_", "insn per cycle", "retiring", "\"metric-value\""},
                         "it holds metrics, not counts; run perf stat without --metric-only or "
                         "--topdown, and name the metrics with -M"},
    [PT_STAT_PROFILE] = {{"# Overhead ", "# Children ", "Event count (approx.)"},
                         "it is a profile from perf report, not the output of perf stat"},
    [PT_STAT_ENCODED_MAIL] = {{"Content-Transfer-Encoding: base64", "=C2=A0=C2=A0"},
                              "it is a mail that is still encoded; save it as plain text"},
    [PT_STAT_LIKWID] = {{"likwid-perfctr", "| Counter |"},
                        "it is the output of likwid-perfctr, not of perf stat"},
    [PT_STAT_PCM] = {{"Processor Counter Monitor", "Performance Counter Monitor"},
                     "it is the output of Intel's PCM, not of perf stat"},
    [PT_STAT_TOPLEV] = {{"Area,Value,Unit", "Area;Value;Unit", "% Slots", "-full on ",
                         "-full-perf on "},
                        "it holds toplev's metrics, not counts; give the output of perf stat"},
    [PT_STAT_SIMPLEPERF_SHEET] = {{"Total test time;", "Total test time\t", "Total test time\""},
                                  "it is simpleperf's CSV, changed by a spreadsheet or the like; "
                                  "give the file that simpleperf wrote"},
};

enum pt_stat_content pt_stat_content_of(struct span text)
{
    size_t content = PT_COUNT(contents) - 1;
    while (content && !has_sign(text, contents[content].signs))
        content--;
    return (enum pt_stat_content)content;
}

const char *pt_stat_describe_content(enum pt_stat_content content)
{
    return contents[content].description;
}
