#include "report/explain/changes.h"

#include "lib/base/parse.h"
#include "lib/base/thread_pool.h"
#include "lib/series/pace.h"
#include "lib/stats/changes.h"
#include "lib/stats/median.h"

#include <math.h>

/* A change is shown if its size, from 0 to 1, is at least this. */
#define LEAST_SIZE 0.25
/* A lasting change of an event or a metric is shown from this share of its level on. */
#define LEAST_SHIFT 0.02
/* In a series that is not known, so many counts more or fewer are a lot. */
#define MANY_COUNTS 1000
/* Fewer are hardly ever worth a look. */
#define SOME_COUNTS 200

enum {
    MOST_SLACK = 15, /* slots */
    LONG_SLOTS = 10,
    SHORT_SLOTS = 3, /* a burst of so few may fill none of them */
    FEW_ALIKE = 5,
    SHARES = 16,
};

/* One series, as the detector takes it. */
struct series {
    PT_VEC(struct pt_span) spans;
    PT_VEC(struct pt_point) points;
    PT_VEC(double) values;
    double slot_seconds;
    bool is_rough;        /* its slots hold several intervals */
    double least_partial; /* a value that lacks counts is left out, unless it is above this */
    pt_found_changes found;
};

/* A series to search. */
struct job {
    uint32_t timeline;
    const struct pt_store *store;
    const struct pt_store_row *row;
};

struct jobs {
    PT_VEC(struct job) list;
    size_t searches; /* a series can take several */
};

/* One thread's share of the jobs. */
struct search {
    const struct timelines *timelines;
    double risk;
    const struct jobs *jobs;
    struct series series;
    explain_rows rows;
    size_t series_count, intervals;
    struct pt_error *error;
};

/* How large a change is against what is a lot. One that is over within a second counts for less. */
static double amount_of(const struct explain_row *row)
{
    double change = fabs(row->value - row->usual);
    double seconds = (double)(row->span.end_ns - row->span.start_ns) / PT_SECOND;
    if (row->known->much > 0)
        return change / row->known->much * fmin(1, seconds);
    return row->is_rate && !*row->unit ? fmin(1, change * seconds / MANY_COUNTS) : 1;
}

void changes_weigh(struct explain_row *row)
{
    double larger = fmax(fabs(row->value), fabs(row->usual));
    double relative = larger > 0 ? fmin(1, fabs(row->value - row->usual) / larger) : 0;
    /* Memory that is mostly free, or mostly in use, moves by a small share of itself. */
    if (row->is_context && !row->is_rate)
        relative = fmax(relative, 0.5);
    double amount = amount_of(row), size = sqrt(relative) * fmin(1, amount);
    double slots = (double)(row->span.end_ns - row->span.start_ns) / (double)row->slot_ns;
    double lasting = sqrt(fmin(1, slots / LONG_SLOTS));
    row->importance = size * (1 + log10(fmax(1, amount)) / 2) * (1 + 2 * lasting) / 3;
    bool is_count = row->is_rate && !*row->unit;
    double counts = fabs(row->value - row->usual) * slots * (double)row->slot_ns / PT_SECOND;
    bool is_sizable = !row->is_context && (!is_count || counts >= SOME_COUNTS);
    row->is_clear = is_sizable && is_count && relative >= 0.4;
    row->matters = size >= LEAST_SIZE || (is_sizable && row->shape == EXPLAIN_SHIFT &&
                                          relative >= LEAST_SHIFT && slots >= LONG_SLOTS);
}

/* What happens again and again says less each time, and much of the context is like that. */
static void weigh_as_one_of(struct explain_row *row, size_t alike)
{
    row->importance *= FEW_ALIKE / (double)alike;
    row->is_clear = !row->is_context && row->matters;
    row->matters = false;
}

static struct pt_error *find_usual_slot(struct series *series, const struct pt_store_row *row)
{
    series->values.len = 0;
    PT_EACH (point, &row->points)
        if (point->seconds > 0)
            PT_TRY(pt_vec_push(&series->values, point->seconds));
    series->slot_seconds =
        series->values.len ? pt_median(series->values.at, series->values.len) : 0;
    return NULL;
}

static bool is_partial(struct pt_point point)
{
    return point.flags & PT_POINT_MISSING;
}

/*
 * A count that lacks a part can still show a rise. And where tasks come and go all the time, nearly
 * every value lacks a little, so none can be spared.
 */
static struct pt_error *find_least_partial(struct series *series, const struct pt_store_row *row)
{
    size_t partial = 0;
    series->values.len = 0;
    PT_EACH (point, &row->points) {
        if (point->seconds > 0 && is_partial(*point))
            partial++;
        else if (point->seconds > 0)
            PT_TRY(pt_vec_push(&series->values, pt_point_mean(*point)));
    }
    size_t whole = series->values.len;
    series->least_partial = partial >= whole ? -INFINITY
                            : row->is_metric ? INFINITY
                                             : pt_median(series->values.at, whole);
    return NULL;
}

/* Marks and the last snapshot leave slivers of time, which are noisier. Each joins a neighbour. */
static struct pt_error *gather(struct series *series, const struct pt_store *store,
                               const struct pt_store_row *row)
{
    PT_TRY(find_usual_slot(series, row));
    PT_TRY(find_least_partial(series, row));
    series->is_rough = store->grain_ns;
    series->spans.len = series->points.len = 0;
    for (size_t i = 0; i < row->points.len; i++) {
        struct pt_point point = row->points.at[i];
        size_t last = series->points.len - 1;
        if (!(point.seconds > 0) ||
            (is_partial(point) && pt_point_mean(point) <= series->least_partial))
            continue;
        bool joins =
            series->points.len && series->spans.at[last].end_ns == store->slots.at[i].start_ns &&
            fmin(series->points.at[last].seconds, point.seconds) < series->slot_seconds / 2 &&
            series->points.at[last].seconds + point.seconds < 1.75 * series->slot_seconds;
        if (joins) {
            pt_point_merge(&series->points.at[last], point);
            series->spans.at[last].end_ns = store->slots.at[i].end_ns;
            continue;
        }
        PT_TRY(pt_vec_push(&series->points, point));
        PT_TRY(pt_vec_push(&series->spans, store->slots.at[i]));
    }
    return pt_vec_resize(&series->values, series->points.len);
}

static struct pt_span span_of(const struct series *series, size_t first, size_t end)
{
    return (struct pt_span){series->spans.at[first].start_ns, series->spans.at[end - 1].end_ns};
}

/* The weaker a step is, the less sure its place. */
static uint64_t slack_of(const struct pt_found_change *change, uint64_t slot_ns)
{
    double weakness = change->noise / (change->value - change->usual);
    return (uint64_t)(fmin(MOST_SLACK, 2 + 30 * weakness * weakness) * (double)slot_ns);
}

static double partial_share(const struct series *series, size_t first, size_t end)
{
    size_t partial = 0;
    for (size_t i = first; i < end; i++)
        partial += is_partial(series->points.at[i]);
    return (double)partial / (double)(end - first);
}

/* Whether the change may only be that counts went missing, or ceased to. */
static bool is_loss(const struct series *series, const struct pt_found_change *change,
                    bool is_metric)
{
    double more = partial_share(series, change->first, change->end) -
                  partial_share(series, change->usual_first, change->usual_end);
    return fabs(more) > 0.5 && (is_metric || (more > 0) == (change->value < change->usual));
}

static bool is_covered(const explain_rows *rows, size_t first, struct pt_span span)
{
    for (const struct explain_row *row = rows->at + first; row < rows->at + rows->len; row++) {
        uint64_t end_ns = row->shape == EXPLAIN_SHIFT ? row->span.start_ns : row->span.end_ns;
        if (span.start_ns <= end_ns + row->slot_ns &&
            span.end_ns + row->slot_ns >= row->span.start_ns)
            return true;
    }
    return false;
}

enum part {
    MEANS,
    HIGHS,
    LOWS
};

static double part_of(struct pt_point point, enum part part)
{
    if (part == MEANS || !pt_point_has_peak(point))
        return pt_point_mean(point);
    return part == HIGHS ? point.high : point.low;
}

static struct pt_point merged(const struct series *series, size_t first, size_t end)
{
    struct pt_point all = {0};
    for (size_t i = first; i < end; i++)
        pt_point_merge(&all, series->points.at[i]);
    return all;
}

/* As a whole; or if it is short, at its furthest. */
static double reach_of(const struct series *series, const struct pt_found_change *change,
                       const struct explain_row *row)
{
    double value = row->value;
    if (change->shape != PT_SHIFT && change->end - change->first <= SHORT_SLOTS)
        value = part_of(merged(series, change->first, change->end),
                        row->value > row->usual ? HIGHS : LOWS);
    return value - row->usual;
}

/* Lets the shift that ends at this one be timed alike. */
static void tell_shift_before(explain_rows *rows, size_t first, const struct explain_row *next)
{
    for (struct explain_row *row = rows->at + first; row < rows->at + rows->len; row++) {
        if (row->shape != EXPLAIN_SHIFT || row->span.end_ns != next->span.start_ns)
            continue;
        row->rough.next_reach = next->rough.reach;
        row->rough.next_slack_ns = next->slack_ns;
    }
}

/* `like` has what all rows of the series share. Those from `first` on are its own. */
static struct pt_error *search_part(struct search *search, enum part part, struct explain_row like,
                                    size_t first)
{
    struct series *series = &search->series;
    for (size_t i = 0; i < series->points.len; i++)
        series->values.at[i] = part_of(series->points.at[i], part);
    double grain = like.known->grain / (like.is_rate ? series->slot_seconds : 1);
    const struct explain_result *result = search->timelines->result;
    const struct pt_change_search wanted = {series->values.at, series->values.len, search->risk,
                                            *like.unit && !*like.known->name ? 0 : grain,
                                            .keeps_regular =
                                                result->task_option && !result->scope_option};
    PT_TRY(pt_find_changes(&wanted, &series->found));
    PT_EACH (change, &series->found) {
        if (is_loss(series, change, like.is_metric))
            continue;
        struct explain_row row = like;
        row.shape = change->shape == PT_SHIFT ? EXPLAIN_SHIFT
                    : change->shape == PT_DIP ? EXPLAIN_DIP
                                              : EXPLAIN_BURST;
        row.span = span_of(series, change->first, change->end);
        if (part != MEANS && (change->shape != (part == HIGHS ? PT_BURST : PT_DIP) ||
                              is_covered(&search->rows, first, row.span)))
            continue;
        row.usual_span = span_of(series, change->usual_first, change->usual_end);
        row.slack_ns = slack_of(change, like.slot_ns);
        row.usual = change->usual;
        row.value = change->value;
        if (part != MEANS)
            row.usual = pt_point_mean(merged(series, change->usual_first, change->usual_end));
        if (series->is_rough)
            row.rough =
                (struct explain_rough){reach_of(series, change, &row), series->least_partial};
        if (row.shape == EXPLAIN_SHIFT && search->rows.len > first)
            tell_shift_before(&search->rows, first, &row);
        changes_weigh(&row);
        row.is_regular = change->is_regular;
        if (change->alike)
            weigh_as_one_of(&row, change->alike);
        PT_TRY(pt_vec_push(&search->rows, row));
    }
    return NULL;
}

static bool is_searched(const struct explain_timeline *timeline, const struct pt_store_row *row,
                        bool all_metrics)
{
    /* With --context, the counts have a copy of the context. */
    const struct pt_store_row *of_context = pt_store_find(&timeline->context, row->id);
    if (of_context && of_context != row)
        return false;
    return !known_series(row->name, row->is_metric)->repeats || (row->is_metric && all_metrics);
}

/* Where a slot holds many intervals, a short burst may show only in its extremes. */
static enum part last_part(const struct pt_store *store)
{
    return store->grain_ns ? LOWS : MEANS;
}

static struct pt_error *list_jobs(const struct explain_result *result, bool all_metrics,
                                  struct jobs *jobs)
{
    for (uint32_t i = 0; i < result->timelines.len; i++) {
        const struct explain_timeline *timeline = &result->timelines.at[i];
        const struct pt_store *stores[] = {&timeline->counts, &timeline->context};
        for (size_t store = 0; store < PT_COUNT(stores); store++) {
            PT_EACH (row, &stores[store]->rows) {
                if (!is_searched(timeline, row, all_metrics))
                    continue;
                PT_TRY(pt_vec_push(&jobs->list, (struct job){i, stores[store], row}));
                jobs->searches += last_part(stores[store]) + 1;
            }
        }
    }
    return NULL;
}

static struct pt_error *search_series(struct search *search, const struct job *job)
{
    const struct pt_store_row *row = job->row;
    PT_TRY(gather(&search->series, job->store, row));
    const struct explain_row like = {
        .timeline = job->timeline,
        .slot_ns = (uint64_t)fmax(1, search->series.slot_seconds * PT_SECOND),
        .scope = search->timelines->scope_labels.at[row->id.scope],
        .name = row->name,
        .unit = row->unit,
        .id = row->id,
        .known = known_series(row->name, row->is_metric),
        .is_rate = row->is_rate,
        .is_metric = row->is_metric,
        .is_context = job->store == &search->timelines->result->timelines.at[job->timeline].context,
    };
    size_t first = search->rows.len;
    for (enum part part = MEANS; part <= last_part(job->store); part++)
        PT_TRY(search_part(search, part, like, first));
    search->series_count += search->series.points.len > 0;
    search->intervals = PT_MAX(search->intervals, search->series.points.len);
    return NULL;
}

static void search_share(void *searches, size_t share)
{
    struct search *search = (struct search *)searches + share;
    size_t count = search->jobs->list.len, end = count * (share + 1) / SHARES;
    for (size_t i = count * share / SHARES; i < end && !search->error; i++)
        search->error = search_series(search, &search->jobs->list.at[i]);
    pt_vec_deinit(&search->series.spans);
    pt_vec_deinit(&search->series.points);
    pt_vec_deinit(&search->series.values);
    pt_vec_deinit(&search->series.found);
}

static struct pt_error *search_all(const struct timelines *timelines, const struct jobs *jobs,
                                   explain_rows *rows)
{
    struct explain_result *result = timelines->result;
    struct search shares[SHARES];
    for (size_t i = 0; i < SHARES; i++)
        shares[i] =
            (struct search){timelines, EXPLAIN_RISK / (double)PT_MAX(jobs->searches, 1), jobs};
    struct pt_thread_pool pool;
    pt_thread_pool_init(&pool);
    pt_thread_pool_start(&pool, search_share, shares, SHARES, jobs->searches >= SHARES);
    pt_thread_pool_deinit(&pool);
    struct pt_error *error = NULL;
    for (struct search *share = shares; share < shares + SHARES; share++) {
        error = pt_error_first(error, share->error);
        PT_EACH (row, &share->rows)
            error = error ? error : pt_vec_push(rows, *row);
        pt_vec_deinit(&share->rows);
        result->series += share->series_count;
        result->intervals = PT_MAX(result->intervals, share->intervals);
    }
    return error;
}

struct pt_error *changes_find(const struct timelines *timelines, bool all_metrics,
                              explain_rows *rows)
{
    struct jobs jobs = {0};
    struct pt_error *error = list_jobs(timelines->result, all_metrics, &jobs);
    if (!error)
        error = search_all(timelines, &jobs, rows);
    pt_vec_deinit(&jobs.list);
    return error;
}
