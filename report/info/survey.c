#include "report/info/survey.h"

#include "lib/model/facts.h"
#include "report/info/describe.h"

#include <math.h>
#include <string.h>

void survey_deinit(struct survey *survey)
{
    info_sheet_deinit(&survey->first);
    info_sheet_deinit(&survey->later);
    info_sheet_deinit(&survey->current);
}

static void add_snapshot(struct survey *survey, const struct pt_snapshot *snapshot)
{
    struct survey_times *times = &survey->times;
    struct pt_step step = pt_timeline_step(&survey->timeline, &(struct pt_query){0}, snapshot);
    if (step.kind == PT_STEP_SKIP)
        return;
    if (!times->intervals && !times->gaps)
        times->start_ns = step.start_ns;
    times->end_ns = step.end_ns;
    if (step.kind == PT_STEP_GAP) {
        times->gaps++;
        times->lost_ns += step.end_ns - step.start_ns;
    } else {
        times->intervals++;
        times->paused_ns += snapshot->flags & PT_SNAPSHOT_PAUSED ? step.end_ns - step.start_ns : 0;
    }
}

static void describe_times(struct info_sheet *run, const struct survey_times *times, bool timeless)
{
    uint64_t span_ns = times->end_ns - times->start_ns;
    const struct {
        const char *name;
        uint64_t digits;
        unsigned decimals;
        bool always;
    } rows[] = {
        {"intervals", times->intervals, 0, true},
        {"start_s", times->start_ns, 9, false},
        {"duration_s", span_ns, 9, !timeless},
        {"paused_s", times->paused_ns, 9, false},
        {"gaps", times->gaps, 0, false},
        {"gaps_s", times->lost_ns, 9, false},
        {"memory_samples", times->samples, 0, false},
    };
    for (size_t i = 0; i < PT_COUNT(rows); i++)
        if (rows[i].digits || rows[i].always)
            info_set(run, rows[i].name, value_fixed(rows[i].digits, rows[i].decimals));
    struct value cost = info_get(run, PT_FACT_RECORDER_CPU_NS);
    if (cost.kind == VALUE_FIXED && span_ns && !info_get(run, PT_FACT_CUT).kind)
        info_set(run, "recorder_cpu_pct",
                 value_real(round(1e5 * (double)cost.digits / (double)span_ns) / 1e3));
}

static bool same(struct value a, struct value b)
{
    if (a.kind != b.kind || a.kind == VALUE_EMPTY)
        return a.kind == b.kind;
    if (a.kind == VALUE_TEXT)
        return !strcmp(a.text, b.text);
    return a.kind == VALUE_REAL ? a.real == b.real : a.digits == b.digits;
}

static struct pt_error *note_differences(struct survey *survey, uint32_t run)
{
    struct pt_buf label = {0};
    const struct info_sheet *const sheets[] = {&survey->first, &survey->current};
    for (size_t i = 0; i < PT_COUNT(sheets); i++) {
        PT_EACH (name, &sheets[i]->names.list) {
            struct value value = info_get(&survey->current, name->bytes);
            bool in_first = pt_keys_find(&survey->first.names, name->bytes, name->size) != PT_NONE;
            if (in_first && same(value, info_get(&survey->first, name->bytes)))
                continue;
            label.len = 0;
            pt_buf_printf(&label, "run%u.%s", run, name->bytes);
            info_set(&survey->later, pt_buf_text(&label), value);
        }
    }
    survey->later.failed |= label.failed;
    pt_buf_deinit(&label);
    return info_sheet_check(&survey->later);
}

static struct pt_error *end_run(struct survey *survey, uint32_t run)
{
    if (!run)
        return NULL;
    if (survey->full)
        describe_times(&survey->current, &survey->times, survey->timeless);
    PT_TRY(info_sheet_check(&survey->current));
    if (run == 1) {
        survey->first = survey->current;
        survey->current = (struct info_sheet){0};
    } else if (survey->full) {
        PT_TRY(note_differences(survey, run));
    }
    info_sheet_deinit(&survey->current);
    survey->times = (struct survey_times){0};
    return NULL;
}

struct pt_error *survey_put(struct survey *survey, const struct pt_record *record)
{
    uint32_t run = survey->timeline.run;
    bool new_run;
    switch (record->kind) {
    case PT_RECORD_BEGIN:
        PT_TRY(pt_timeline_begin(&survey->timeline, record->schema, &new_run));
        return new_run ? end_run(survey, run) : NULL;
    case PT_RECORD_SNAPSHOT:
        add_snapshot(survey, &record->snapshot);
        return NULL;
    case PT_RECORD_SAMPLES:
        survey->times.samples += record->sample_count;
        return NULL;
    case PT_RECORD_END:
        survey->timeless = record->schema->flags & PT_SCHEMA_NO_TIME;
        if (survey->full || run == 1)
            describe_segment(&survey->current, record->schema, survey->full);
        return NULL;
    default:
        return end_run(survey, run);
    }
}
