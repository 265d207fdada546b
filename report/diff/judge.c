#include "report/diff/judge.h"

#include <string.h>

/* Below this share of the time, an extrapolated count deserves a warning. */
#define LOW_COVERAGE 0.5

enum {
    MOST_OUTLIERS_NAMED = 3
};

static void next_note(struct pt_buf *note)
{
    pt_buf_puts(note, note->len ? "; " : "");
}

static void note_outliers(struct pt_buf *note, enum diff_side side,
                          const struct diff_sample *sample)
{
    size_t count = 0;
    PT_EACH (value, &sample->values) {
        if (!value->outlier || count++ > MOST_OUTLIERS_NAMED)
            continue;
        if (count == 1) {
            next_note(note);
            pt_buf_printf(note, "outlier: %s run %u", diff_side_name(side), value->run);
        } else {
            pt_buf_printf(note, count > MOST_OUTLIERS_NAMED ? ", ..." : ", %u", value->run);
        }
    }
}

static void add_flaw(struct pt_buf *text, enum diff_side side, const struct diff_tally *tally,
                     bool with_reason)
{
    pt_buf_printf(text, "%s %s", diff_side_name(side), diff_tally_flaw(tally));
    if (tally->reason && with_reason)
        pt_buf_printf(text, " (%s)", tally->reason);
}

static void note_side(struct pt_buf *note, const struct diff_entry *entry, enum diff_side side,
                      bool with_reason)
{
    const struct diff_tally *tally = &entry->sides[side];
    const char *name = diff_side_name(side), *flaw = diff_tally_flaw(tally);
    if (flaw || !tally->values.count)
        next_note(note);
    if (flaw)
        add_flaw(note, side, tally, with_reason);
    else if (!tally->values.count && tally->absence && entry->row.kind != DIFF_RESOURCE)
        pt_buf_printf(note, "%s in %s", pt_status_name(tally->absence), name);
    else if (!tally->values.count)
        pt_buf_printf(note, "not in %s", name);
    note_outliers(note, side, &tally->sample);
}

static double coverage_of(const struct diff_entry *entry)
{
    return 1 - fmax(entry->sides[DIFF_BASE].uncounted, entry->sides[DIFF_NEW].uncounted);
}

static void test(const struct diff_matching *matching, const struct diff_entry *entry,
                 struct diff_row *row)
{
    enum diff_evidence evidence;
    struct pt_change change;
    bool has_means = diff_entry_compare(matching, entry, &change, &evidence);
    row->change_pct = has_means ? change.pct : NAN;
    row->ci_low_pct = row->ci_high_pct = row->p = row->p_adjusted = NAN;
    row->verdict = has_means ? DIFF_UNTESTED : DIFF_MISSING;
    if (!has_means || row->unsound || !evidence)
        return;
    row->verdict = DIFF_WITHIN_NOISE;
    row->evidence = evidence;
    row->p = row->p_adjusted = change.p;
    /* Only a formula can go below zero. */
    row->ci_low_pct = row->kind == DIFF_METRIC ? change.low_pct : fmax(change.low_pct, -100);
    row->ci_high_pct = change.high_pct;
}

/* Why the values of the two sides do not mean the same, or NULL. */
static const char *mismatch_of(const struct diff_entry *entry, bool unlike)
{
    if (entry->grows)
        return "not a rate: divide it by duration_time";
    bool mixed = (unlike && entry->row.kind == DIFF_METRIC) || __builtin_popcount(entry->modes) > 1;
    return mixed ? "counted in different modes" : NULL;
}

static bool has_flaw(const struct diff_entry *entry)
{
    return diff_tally_flaw(&entry->sides[DIFF_BASE]) || diff_tally_flaw(&entry->sides[DIFF_NEW]);
}

static struct pt_error *make_note(const struct diff_entry *entry, bool unlike, bool with_reasons,
                                  struct diff_result *result, struct diff_row *row)
{
    struct pt_buf note = {0};
    const char *mismatch = mismatch_of(entry, unlike);
    pt_buf_puts(&note, mismatch ? mismatch : "");
    for (int side = 0; side < DIFF_SIDES - result->one_case; side++)
        note_side(&note, entry, side, with_reasons);
    if (unlike && row->kind == DIFF_EVENT && row->verdict == DIFF_MISSING) {
        next_note(&note);
        diff_add_mode(&note, entry->identity.mode);
    }
    if (row->kind == DIFF_EVENT && coverage_of(entry) < 0.99) {
        next_note(&note);
        pt_buf_printf(&note, "counted %.0f%% of the time", 100 * coverage_of(entry));
    }
    return diff_result_keep(result, &note, with_reasons ? &row->note : &row->short_note);
}

static struct pt_error *add_row(const struct diff_matching *matching, struct diff_entry *entry,
                                bool unlike, struct diff_result *result)
{
    for (int side = 0; side < DIFF_SIDES; side++)
        PT_TRY(diff_tally_finish(&entry->sides[side]));
    struct diff_row row = entry->row;
    row.unsound = mismatch_of(entry, unlike) || has_flaw(entry);
    test(matching, entry, &row);
    if (result->one_case && entry->sides[DIFF_BASE].values.count)
        row.verdict = DIFF_UNTESTED;
    PT_TRY(make_note(entry, unlike, true, result, &row));
    row.short_note = row.note;
    if (row.unsound)
        PT_TRY(make_note(entry, unlike, false, result, &row));
    PT_TRY(pt_vec_reserve(&result->rows, result->rows.len + 1));
    for (int side = 0; side < DIFF_SIDES; side++) {
        row.sides[side] = entry->sides[side].sample;
        entry->sides[side].sample = (struct diff_sample){0};
    }
    result->rows.at[result->rows.len++] = row;
    return NULL;
}

/* Rows that are the same constant on both sides could never have been false alarms. */
static bool is_a_test(const struct diff_row *row)
{
    return row->evidence && !(row->ci_low_pct == 0 && row->ci_high_pct == 0);
}

static struct pt_error *give_verdicts(struct diff_result *result)
{
    PT_VEC(double *) tests = {0};
    PT_TRY(pt_vec_reserve(&tests, result->rows.len));
    PT_EACH (row, &result->rows)
        if (is_a_test(row))
            tests.at[tests.len++] = &row->p_adjusted;
    pt_holm(tests.at, tests.len);
    pt_vec_deinit(&tests);
    PT_EACH (row, &result->rows)
        if (row->p_adjusted < PT_ALPHA)
            row->verdict = row->change_pct > 0 ? DIFF_UP : DIFF_DOWN;
    return NULL;
}

static int by_weight(const void *left, const void *right)
{
    static const int ranks[] = {[DIFF_UP] = 0,
                                [DIFF_DOWN] = 0,
                                [DIFF_UNTESTED] = 1,
                                [DIFF_WITHIN_NOISE] = 2,
                                [DIFF_MISSING] = 3};
    const struct diff_row *a = left, *b = right;
    const double pairs[][2] = {{a->run, b->run},
                               {(double)a->window, (double)b->window},
                               {ranks[a->verdict], ranks[b->verdict]},
                               {fabs(b->change_pct), fabs(a->change_pct)},
                               {a->order, b->order}};
    for (size_t i = 0; i < PT_COUNT(pairs); i++)
        if (islessgreater(pairs[i][0], pairs[i][1]))
            return pairs[i][0] < pairs[i][1] ? -1 : 1;
    return 0;
}

void diff_sort_rows(struct diff_result *result)
{
    if (result->rows.len)
        qsort(result->rows.at, result->rows.len, sizeof *result->rows.at, by_weight);
}

static struct pt_error *warn_of_flaw(const struct diff_tally *tally, enum diff_side side,
                                     struct diff_result *result)
{
    struct pt_buf text = {0};
    add_flaw(&text, side, tally, true);
    pt_buf_puts(&text, "; the rows that this affects are not tested");
    return diff_result_add(result, &result->warnings, &text);
}

/* Once for each reason, or else for the first flaw. A metric only repeats those of its inputs. */
static struct pt_error *warn_of_flaws(const struct diff_matching *matching, enum diff_side side,
                                      struct diff_result *result)
{
    const struct diff_tally *first = NULL;
    struct pt_keys reasons = {0};
    struct pt_error *error = NULL;
    PT_EACH (entry, &matching->entries) {
        const struct diff_tally *tally = &entry->sides[side];
        size_t known = reasons.list.len;
        if (!error && tally->reason)
            error = pt_keys_add(&reasons, tally->reason, strlen(tally->reason), &(uint32_t){0});
        if (!error && reasons.list.len > known)
            error = warn_of_flaw(tally, side, result);
        if (!first && entry->row.kind != DIFF_METRIC &&
            (entry->row.kind == DIFF_RESOURCE ? tally->partial : diff_tally_flaw(tally) != NULL))
            first = tally;
    }
    if (!error && first && !reasons.list.len)
        error = warn_of_flaw(first, side, result);
    pt_keys_deinit(&reasons);
    return error;
}

static struct pt_error *warn_of_coverage(const struct diff_matching *matching,
                                         struct diff_result *result)
{
    const struct diff_entry *worst = NULL;
    PT_EACH (entry, &matching->entries)
        if (entry->row.kind == DIFF_EVENT && (!worst || coverage_of(entry) < coverage_of(worst)))
            worst = entry;
    if (!worst || coverage_of(worst) > LOW_COVERAGE)
        return NULL;
    return diff_result_say(result, &result->warnings,
                           "low multiplexing coverage: %.200s was counted only %.1f%% of the time; "
                           "record fewer events at once",
                           worst->row.name, 100 * coverage_of(worst));
}

struct pt_error *diff_judge(struct diff_matching *matching, bool unlike, struct diff_result *result)
{
    for (int side = 0; side < DIFF_SIDES; side++)
        PT_TRY(warn_of_flaws(matching, side, result));
    PT_TRY(warn_of_coverage(matching, result));
    PT_EACH (entry, &matching->entries) {
        entry->row.order = (uint32_t)(entry - matching->entries.at);
        PT_TRY(add_row(matching, entry, unlike, result));
    }
    result->names = matching->strings;
    result->spellings = matching->spellings;
    matching->strings = (struct pt_keys){0};
    matching->spellings = (diff_spellings){0};
    PT_TRY(give_verdicts(result));
    diff_sort_rows(result);
    return NULL;
}

struct pt_error *diff_judge_so_far(const struct diff_matching *matching, struct diff_result *result)
{
    PT_EACH (entry, &matching->entries) {
        struct diff_row row = entry->row;
        row.note = row.short_note = "";
        row.unsound = has_flaw(entry);
        for (int side = 0; side < DIFF_SIDES; side++) {
            const struct pt_stats *values = &entry->sides[side].values;
            row.sides[side] = (struct diff_sample){.runs = values->count,
                                                   .mean = values->count ? values->mean : NAN,
                                                   .stddev = pt_stats_stddev(values)};
        }
        test(matching, entry, &row);
        PT_TRY(pt_vec_push(&result->rows, row));
    }
    PT_EACH (spelling, &matching->spellings)
        PT_TRY(pt_vec_push(&result->spellings, *spelling));
    return NULL;
}

struct pt_error *diff_add_remarks(struct diff_result *result)
{
    bool single = false, spreadless = false, within_run = false, corrected = false;
    PT_EACH (row, &result->rows) {
        bool alone = row->sides[DIFF_BASE].runs == 1 || row->sides[DIFF_NEW].runs == 1;
        if (row->verdict == DIFF_UNTESTED && !row->unsound && !result->one_case)
            *(alone ? &single : &spreadless) = true;
        within_run |= row->evidence == DIFF_WITHIN_RUN;
        corrected |= row->verdict == DIFF_WITHIN_NOISE && row->p < PT_ALPHA;
    }
    const struct {
        bool needed;
        const char *text;
    } remarks[] = {
        {single, "A single run says nothing of the noise between runs, so its changes are "
                 "untested. Record each side with -r 10."},
        {spreadless, "A perf stat summary has no spread for metrics, sums or scopes, so they are "
                     "untested."},
        {within_run, "These intervals are within-run: they allow for the noise over time inside a "
                     "recording, not for the noise between runs."},
        {corrected, "Verdicts allow for the number of rows, and intervals do not: an interval can "
                    "leave out 0 and still be within the noise."},
    };
    for (size_t i = 0; i < PT_COUNT(remarks); i++)
        if (remarks[i].needed)
            PT_TRY(pt_vec_push(&result->remarks, remarks[i].text));
    return NULL;
}
