#include "report/explain/findings.h"

#include "lib/base/parse.h"

#include <string.h>

/* A clear change is shown if it has this share of the importance of the greatest. */
#define DWARFED 0.3

static int order(double a, double b)
{
    return (a > b) - (a < b);
}

static int rows_by_importance(const void *left, const void *right)
{
    const struct explain_row *a = left, *b = right;
    int result = order(b->matters, a->matters);
    result = result ? result : order(b->importance, a->importance);
    result = result ? result : order((double)a->span.start_ns, (double)b->span.start_ns);
    result = result ? result : strcmp(a->name, b->name);
    result = result ? result : strcmp(a->scope, b->scope);
    return result ? result : order(a->timeline, b->timeline);
}

static int rows_by_timeline(const void *left, const void *right)
{
    const struct explain_row *a = left, *b = right;
    int result = order(a->timeline, b->timeline);
    return result ? result : rows_by_importance(a, b);
}

static int findings_by_importance(const void *left, const void *right)
{
    const struct explain_finding *a = left, *b = right;
    int result = order(b->rows.at->matters, a->rows.at->matters);
    result = result ? result : order(b->importance, a->importance);
    return result ? result : rows_by_importance(a->rows.at, b->rows.at);
}

static uint64_t distance(uint64_t a, uint64_t b)
{
    return a > b ? a - b : b - a;
}

static uint64_t length(const struct explain_row *row)
{
    return row->span.end_ns - row->span.start_ns;
}

static bool is_same_moment(const struct explain_row *lead, const struct explain_row *row)
{
    if (lead->shape == EXPLAIN_CONDITION || row->shape == EXPLAIN_CONDITION)
        return false;
    /* Two tasks that stop are two findings, unless they are of one program. */
    if (lead->is_silence && row->is_silence)
        return (!strcmp(lead->who.name, row->who.name) ||
                (lead->who.pid > 0 && lead->who.pid == row->who.pid)) &&
               distance(lead->span.start_ns, row->span.start_ns) <=
                   PT_MAX(PT_SECOND, PT_MAX(lead->slack_ns, row->slack_ns));
    /* One that stops may show as a fall. */
    const struct explain_row *other = lead->is_silence ? row : lead;
    if ((lead->is_silence || row->is_silence) && !explain_is_fall(other))
        return false;
    uint64_t slack_ns = PT_MAX(lead->slack_ns, row->slack_ns);
    if (distance(lead->span.start_ns, row->span.start_ns) <= slack_ns)
        return true;
    if (lead->shape == EXPLAIN_SHIFT || row->is_silence || row->span.start_ns < lead->span.start_ns)
        return false;
    /* A level takes a while to follow a burst, and may not come back. */
    if (row->shape == EXPLAIN_SHIFT)
        return row->span.start_ns < lead->span.end_ns + (row->is_rate ? 0 : slack_ns) &&
               (!row->is_rate || !row->matters);
    return row->span.end_ns <= lead->span.end_ns + slack_ns &&
           (!row->matters || 2 * length(row) >= length(lead) ||
            row->span.end_ns + slack_ns >= lead->span.end_ns);
}

/* Each further series adds less. */
static void rank(struct explain_result *result)
{
    PT_EACH (finding, &result->findings) {
        qsort(finding->rows.at, finding->rows.len, sizeof *finding->rows.at, rows_by_importance);
        finding->importance = 0;
        for (size_t i = 0; i < finding->rows.len; i++)
            finding->importance += finding->rows.at[i].importance / (double)((i + 1) * (i + 1));
    }
    if (result->findings.len)
        qsort(result->findings.at, result->findings.len, sizeof *result->findings.at,
              findings_by_importance);
}

static void admit_clear_changes(explain_rows *rows)
{
    double greatest = 0;
    PT_EACH (row, rows)
        if (row->matters && row->shape != EXPLAIN_CONDITION)
            greatest = PT_MAX(greatest, row->importance);
    PT_EACH (row, rows)
        row->matters |= row->is_clear && row->importance >= DWARFED * greatest;
}

struct pt_error *findings_join(explain_rows *rows, struct explain_result *result)
{
    admit_clear_changes(rows);
    if (rows->len)
        qsort(rows->at, rows->len, sizeof *rows->at, rows_by_timeline);
    size_t first = 0; /* of the findings on the row's timeline */
    PT_EACH (row, rows) {
        if (row > rows->at && row->timeline != row[-1].timeline)
            first = result->findings.len;
        size_t index = first;
        while (index < result->findings.len &&
               !is_same_moment(result->findings.at[index].rows.at, row))
            index++;
        PT_TRY(pt_vec_resize(&result->findings, PT_MAX(result->findings.len, index + 1)));
        PT_TRY(pt_vec_push(&result->findings.at[index].rows, *row));
    }
    rank(result);
    return NULL;
}

static bool does_it_again(const struct explain_result *result, const struct explain_row *row)
{
    PT_EACH (finding, &result->findings)
        PT_EACH (other, &finding->rows)
            if (other != row && other->is_regular && other->timeline == row->timeline &&
                other->name == row->name && other->who.name &&
                !strcmp(other->who.name, row->who.name))
                return true;
    return false;
}

void findings_drop_regular(struct explain_result *result)
{
    PT_EACH (finding, &result->findings)
        PT_EACH (row, &finding->rows)
            row->is_usual = row->is_regular && (!row->who.name || does_it_again(result, row));
    size_t findings = 0;
    PT_EACH (finding, &result->findings) {
        size_t rows = 0;
        PT_EACH (row, &finding->rows)
            if (!row->is_usual)
                finding->rows.at[rows++] = *row;
        finding->rows.len = rows;
        finding->who = (struct explain_who){0};
        PT_EACH (row, &finding->rows)
            if (!finding->who.name && row->matters == finding->rows.at->matters)
                finding->who = row->who;
        if (rows)
            result->findings.at[findings++] = *finding;
        else
            pt_vec_deinit(&finding->rows);
    }
    result->findings.len = findings;
}

/* What a shift says is all at its start. */
static bool touch(const struct explain_row *a, const struct explain_row *b)
{
    uint64_t slack_ns = PT_MAX(a->slack_ns, b->slack_ns);
    uint64_t a_end = a->shape == EXPLAIN_SHIFT ? a->span.start_ns : a->span.end_ns;
    uint64_t b_end = b->shape == EXPLAIN_SHIFT ? b->span.start_ns : b->span.end_ns;
    return a->timeline == b->timeline && a->span.start_ns <= b_end + slack_ns &&
           b->span.start_ns <= a_end + slack_ns;
}

static bool is_same_task(const struct explain_who *a, const struct explain_who *b)
{
    return a->name && b->name && a->pid == b->pid && (a->pid > 0 || !strcmp(a->name, b->name));
}

struct pt_error *findings_join_by_who(struct explain_result *result)
{
    struct explain_finding *all = result->findings.at;
    for (size_t i = 1; i < result->findings.len; i++) {
        size_t into = all[i].who.name ? 0 : i;
        while (into < i && !(is_same_task(&all[into].who, &all[i].who) &&
                             touch(all[into].rows.at, all[i].rows.at)))
            into++;
        if (into == i)
            continue;
        PT_EACH (row, &all[i].rows) {
            row->importance = PT_MIN(row->importance, all[into].rows.at->importance / 2);
            PT_TRY(pt_vec_push(&all[into].rows, *row));
        }
        pt_vec_deinit(&all[i].rows);
        memmove(&all[i], &all[i + 1], (--result->findings.len - i) * sizeof *all);
        i--;
    }
    rank(result);
    return NULL;
}

void findings_keep(struct explain_result *result, size_t most)
{
    while (result->findings.len) {
        struct explain_finding *last = &result->findings.at[result->findings.len - 1];
        if (result->findings.len <= most && last->rows.at->matters)
            break;
        pt_vec_deinit(&last->rows);
        result->findings.len--;
        result->left_out++;
    }
}
