#include "format/codec/fit.h"

#include "format/codec/regress.h"

#include <math.h>

enum {
    TERM_BITS = 48, /* what a term adds to the plan */
    QUICK_REFERENCES = 4,
    TRIAL_VALUES = 1024,
    WEIGHT_BITS = 14,
};

struct model {
    struct pt_regression line;
    struct pt_term terms[PT_REGRESS_INPUTS];
};

struct search {
    const struct pt_fit *fit;
    size_t points, at[PT_REGRESS_POINTS], row[PT_REGRESS_POINTS];
    double target[PT_REGRESS_POINTS];
    double inputs[PT_REGRESS_INPUTS][PT_REGRESS_POINTS]; /* for each of a model's terms */
    double term_cost;                                    /* in bits a value */
};

static const struct pt_reference *reference_at(const struct pt_fit *fit, uint32_t distance)
{
    for (size_t i = 0; i < fit->reference_count; i++)
        if (fit->references[i].distance == distance)
            return &fit->references[i];
    return NULL;
}

static void sample(struct search *s)
{
    const struct pt_fit *fit = s->fit;
    size_t count = (fit->rows - 1) * fit->lanes;
    s->points = PT_MIN(count, fit->effort == PT_FIT_QUICK ? 32U : PT_REGRESS_POINTS);
    for (size_t i = 0; i < s->points; i++) {
        /* Scattered within each stride, so as not to fall in step with the lanes or a period. */
        size_t start = i * count / s->points, stride = (i + 1) * count / s->points - start;
        s->at[i] = fit->lanes + start + (i * 0x9e3779b1U >> 16) % stride;
        s->row[i] = s->at[i] / fit->lanes;
        s->target[i] = (double)(int64_t)fit->x[s->at[i]];
    }
    s->term_cost = fit->least_gain + (double)TERM_BITS / (double)PT_MAX(count, 1);
}

static void set_term(struct search *s, struct model *model, size_t index, struct pt_term term)
{
    const struct pt_fit *fit = s->fit;
    const struct pt_reference *reference = reference_at(fit, term.distance);
    size_t lanes = fit->lanes;
    for (size_t p = 0; p < s->points; p++) {
        size_t i = s->at[p];
        uint64_t value =
            fit->x[term.kind == PT_TERM_NEIGHBOUR && i > s->row[p] * lanes ? i - 1 : i - lanes];
        if (reference) {
            const uint64_t *y = reference->y + (reference->narrow ? s->row[p] : i);
            uint64_t before = *(y - (reference->narrow ? 1 : lanes));
            value = term.kind == PT_TERM_RATIO ? pt_ratio(value, *y, before)
                    : term.kind == PT_TERM_NOW ? *y
                                               : before;
        }
        s->inputs[index][p] = (double)(int64_t)value;
    }
    model->terms[index] = term;
    model->line.inputs[index] = s->inputs[index];
    model->line.weights[index] = 1;
    model->line.count = index + 1;
}

static void reload(struct search *s, const struct model *model)
{
    struct model scratch;
    for (size_t i = 0; i < model->line.count; i++)
        set_term(s, &scratch, i, model->terms[i]);
}

static double cost(const struct search *s, const struct model *model)
{
    double bits = model->line.bits;
    for (size_t i = 0; i < model->line.count; i++)
        bits += s->term_cost + (model->terms[i].kind == PT_TERM_RATIO ? s->fit->least_gain : 0);
    return bits;
}

static void keep_better(const struct search *s, struct model *best, const struct model *other)
{
    if (cost(s, other) < cost(s, best))
        *best = *other;
}

static size_t list_terms(const struct pt_fit *fit, struct pt_term *terms)
{
    size_t count = 0;
    bool search = fit->effort == PT_FIT_SEARCH;
    terms[count++] = (struct pt_term){.kind = PT_TERM_PAST};
    if (fit->lanes > 1)
        terms[count++] = (struct pt_term){.kind = PT_TERM_NEIGHBOUR};
    for (size_t i = 0; i < fit->reference_count && (search || i < QUICK_REFERENCES); i++) {
        terms[count++] = (struct pt_term){PT_TERM_NOW, fit->references[i].distance, 0};
        if (search)
            terms[count++] = (struct pt_term){PT_TERM_RATIO, fit->references[i].distance, 0};
    }
    return count;
}

static void refine(struct model *model, int rounds)
{
    double point_weights[PT_REGRESS_POINTS];
    while (rounds-- && isfinite(model->line.bits)) {
        struct model next = *model;
        pt_regress_point_weights(&model->line, point_weights);
        pt_regress_solve(&next.line, point_weights);
        if (next.line.bits >= model->line.bits)
            return;
        *model = next;
    }
}

/* Tries each term on top of `best`, and keeps the one that helps most. */
static bool extend(struct search *s, struct model *best, const struct pt_term *terms, size_t count)
{
    double point_weights[PT_REGRESS_POINTS];
    const struct model before = *best;
    struct model found = {.line.bits = INFINITY};
    pt_regress_point_weights(&before.line, point_weights);
    for (size_t i = 0; i < count + before.line.count; i++) {
        struct pt_term term = i < count ? terms[i] : before.terms[i - count];
        /* A column's last value is worth trying where its present one is in use. */
        if (i >= count && !term.distance)
            continue;
        term.kind = i < count ? term.kind : PT_TERM_BEFORE;
        struct model model = before;
        set_term(s, &model, before.line.count, term);
        pt_regress_solve(&model.line, point_weights);
        keep_better(s, &found, &model);
    }
    reload(s, &found);
    refine(&found, 3);
    keep_better(s, best, &found);
    return best->line.count > before.line.count;
}

static struct model refit(struct search *s, const struct model *start, const struct pt_plan *plan)
{
    struct model model = *start;
    double point_weights[PT_REGRESS_POINTS];
    reload(s, start);
    pt_regress_point_weights(&start->line, point_weights);
    model.line.count = 0;
    for (const struct pt_term *term = plan->terms; term < plan->terms + plan->term_count; term++)
        if (term->kind != PT_TERM_ERROR && model.line.count < PT_REGRESS_INPUTS &&
            (!term->distance || reference_at(s->fit, term->distance)))
            set_term(s, &model, model.line.count, *term);
    pt_regress_solve(&model.line, point_weights);
    refine(&model, 3);
    return model;
}

static struct model choose(struct search *s, const struct pt_plan *earlier)
{
    struct pt_term terms[2 + 2 * PT_MOST_REFERENCES];
    size_t count = list_terms(s->fit, terms);
    struct model none = {.line = {.points = s->points, .target = s->target}};
    pt_regress_centre(&none.line);
    struct model best = none;
    for (size_t i = 0; i < count; i++) {
        struct model model = none;
        set_term(s, &model, 0, terms[i]);
        pt_regress_centre(&model.line);
        keep_better(s, &best, &model);
    }
    if (s->fit->effort == PT_FIT_AGAIN) {
        struct model model = refit(s, &best, earlier);
        keep_better(s, &best, &model);
    } else if (s->fit->effort == PT_FIT_SEARCH) {
        extend(s, &none, terms, count);
        keep_better(s, &best, &none);
        reload(s, &best);
        while (best.line.count < PT_REGRESS_INPUTS && extend(s, &best, terms, count))
            continue;
    }
    reload(s, &best);
    return best;
}

static int64_t whole(double value)
{
    return fabs(value) < 0x1p62 ? llround(value) : 0;
}

/* Rounds the weights to as few bits as leave the error alone, and keep the sum in 63. */
static void quantise(const struct search *s, struct model *model, struct pt_plan *plan)
{
    struct pt_regression *line = &model->line;
    double largest = 1, widest = 1;
    bool plain = true;
    for (size_t k = 0; k < line->count; k++) {
        plain &= line->weights[k] == 1;
        for (size_t i = 0; i < s->points; i++) {
            largest = fmax(largest, fabs(line->inputs[k][i] * line->weights[k]));
            widest = fmax(widest, fabs(line->inputs[k][i] - line->inputs[k][0]));
        }
    }
    double wanted = PT_MAX(log2(widest) - line->bits + 5, 4),
           room = 62 - WEIGHT_BITS / 2.0 - log2(largest);
    int shift = plain ? 0 : (int)fmax(0, fmin(wanted, room));
    *plan =
        (struct pt_plan){.term_count = (uint8_t)line->count, .shift = (uint8_t)shift, .step = 1};
    double constant = line->constant + (plain ? 0 : 0.5); /* the shift rounds down */
    for (size_t k = 0; k < line->count; k++) {
        plan->terms[k] = model->terms[k];
        plan->terms[k].weight = whole(ldexp(line->weights[k], shift));
        constant +=
            (line->weights[k] - ldexp((double)plan->terms[k].weight, -shift)) * line->inputs[k][0];
    }
    plan->constant = (uint64_t)whole(constant);
}

static void residuals_of(const struct pt_fit *fit, const struct pt_plan *plan, size_t rows,
                         uint64_t *residuals)
{
    uint64_t errors[PT_MOST_LANES] = {0};
    struct pt_stretch stretch = {.plan = plan, .lanes = fit->lanes, .errors = errors};
    for (size_t row = 0; row < rows; row += stretch.rows) {
        stretch.rows = PT_MIN(rows - row, PT_STRETCH / fit->lanes);
        stretch.first = !row;
        stretch.x = fit->x + row * fit->lanes;
        for (size_t k = 0; k < plan->term_count; k++) {
            const struct pt_reference *reference = reference_at(fit, plan->terms[k].distance);
            stretch.narrow[k] = reference && reference->narrow;
            stretch.y[k] =
                reference ? reference->y + row * (stretch.narrow[k] ? 1 : fit->lanes) : stretch.x;
        }
        pt_predict(&stretch, residuals + row * fit->lanes, false);
    }
}

static double trial(const struct pt_fit *fit, const struct pt_plan *plan, uint64_t *residuals)
{
    size_t rows = PT_MIN(fit->rows, TRIAL_VALUES / fit->lanes), count = rows * fit->lanes;
    residuals_of(fit, plan, rows, residuals);
    double bits = 0;
    for (size_t i = 0; i < count; i++)
        bits += pt_bits_of((float)(int64_t)residuals[i]);
    return bits / (double)count;
}

/* Jitter in when a counter is read makes each error undo the one before; a sample cannot see it. */
static void add_feedback(const struct search *s, struct pt_plan *plan, uint64_t *residuals)
{
    static const int sixteenths[] = {-6, -11, -14, -16};
    struct pt_plan other = *plan;
    int more = PT_MAX(4 - plan->shift, 0);
    other.shift += more;
    for (size_t k = 0; k < other.term_count; k++)
        other.terms[k].weight = (int64_t)((uint64_t)other.terms[k].weight << more);
    struct pt_term *term = &other.terms[other.term_count++];
    double least = trial(s->fit, plan, residuals) - s->term_cost;
    for (size_t i = 0; i < PT_COUNT(sixteenths); i++) {
        *term = (struct pt_term){PT_TERM_ERROR, 0, sixteenths[i] * (1LL << (other.shift - 4))};
        double bits = trial(s->fit, &other, residuals);
        if (bits < least) {
            least = bits;
            *plan = other;
        } else if (bits > least + 0.5) {
            break;
        }
    }
}

static uint64_t common_step(const uint64_t *x, size_t count)
{
    uint64_t step = 0;
    for (size_t i = 0; i < count && step != 1; i++) {
        for (uint64_t rest = step ? x[i] % step : x[i], next; rest; rest = next) {
            next = step % rest;
            step = rest;
        }
    }
    return PT_MAX(step, 1);
}

bool pt_fit(const struct pt_fit *fit, struct pt_plan *plan, uint64_t *residuals)
{
    struct search s;
    s.fit = fit;
    bool close = false;
    sample(&s);
    if (s.points) {
        struct model model = choose(&s, plan);
        struct pt_regression plain = {.points = s.points, .target = s.target};
        pt_regress_measure(&plain);
        quantise(&s, &model, plan);
        close = plain.bits < model.line.bits + 2 && (plan->term_count || plan->constant);
        if (fit->effort != PT_FIT_QUICK && fit->rows > 8)
            add_feedback(&s, plan, residuals);
    } else {
        *plan = (struct pt_plan){0};
    }
    plan->step = common_step(fit->x, fit->rows * fit->lanes);
    residuals_of(fit, plan, fit->rows, residuals);
    return close;
}
