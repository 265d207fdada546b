#include "report/info/file_info.h"

#include "lib/model/facts.h"
#include "report/base/clock_time.h"
#include "report/info/describe.h"

#include <math.h>
#include <string.h>

void file_info_deinit(struct file_info *file_info)
{
    properties_deinit(&file_info->first);
    properties_deinit(&file_info->later);
    properties_deinit(&file_info->current);
}

static void add_snapshot(struct file_info *file_info, const struct pt_snapshot *snapshot)
{
    struct run_times *times = &file_info->times;
    struct pt_step step = pt_timeline_step(&file_info->timeline, file_info->query, snapshot);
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

static void add_samples(struct file_info *file_info, const struct pt_record *record)
{
    const struct pt_range range = pt_timeline_range(&file_info->timeline, file_info->query);
    struct run_times *times = &file_info->times;
    for (size_t i = 0; i < record->sample_count; i++) {
        uint64_t time_ns = record->samples[i].time_ns;
        if (!pt_range_has(range, time_ns))
            continue;
        times->first_sample_ns =
            times->samples++ ? PT_MIN(times->first_sample_ns, time_ns) : time_ns;
        times->last_sample_ns = PT_MAX(times->last_sample_ns, time_ns);
    }
}

static void describe_times(struct properties *run, const struct file_info *file_info)
{
    const struct run_times *times = &file_info->times;
    bool narrowed = file_info->query->from_ns || file_info->query->until_ns;
    /* A perf.data file with samples has no snapshots. */
    bool counted = times->intervals || times->gaps;
    uint64_t start_ns = counted ? times->start_ns : times->first_sample_ns;
    uint64_t end_ns = counted ? times->end_ns : times->last_sample_ns, span_ns = end_ns - start_ns;
    const struct {
        const char *name;
        uint64_t digits;
        unsigned decimals;
        bool always;
    } rows[] = {
        {"intervals", times->intervals, 0, true},
        {"start_s", start_ns, 9, false},
        {"duration_s", span_ns, 9, !file_info->timeless},
        {"paused_s", times->paused_ns, 9, false},
        {"gaps", times->gaps, 0, false},
        {"gaps_s", times->lost_ns, 9, false},
        {"memory_samples", times->samples, 0, false},
    };
    for (size_t i = 0; i < PT_COUNT(rows); i++)
        if (rows[i].digits || rows[i].always)
            properties_set(run, rows[i].name, value_fixed(rows[i].digits, rows[i].decimals));
    if (times->epoch_ns && (times->intervals || times->samples)) {
        properties_set(run, "start_time",
                       value_text(clock_text_utc(times->epoch_ns + start_ns).text));
        properties_set(run, "end_time", value_text(clock_text_utc(times->epoch_ns + end_ns).text));
    }
    struct value cost = properties_get(run, PT_FACT_RECORDER_CPU_NS);
    if (cost.kind == VALUE_FIXED && span_ns && !narrowed && !properties_get(run, PT_FACT_CUT).kind)
        properties_set(run, "recorder_cpu_pct",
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

static struct pt_error *note_differences(struct file_info *file_info, uint32_t run)
{
    struct pt_buf label = {0};
    const struct properties *const lists[] = {&file_info->first, &file_info->current};
    for (size_t i = 0; i < PT_COUNT(lists); i++) {
        PT_EACH (name, &lists[i]->names.list) {
            struct value value = properties_get(&file_info->current, name->bytes);
            bool in_first =
                pt_keys_find(&file_info->first.names, name->bytes, name->size) != PT_NONE;
            if (in_first && same(value, properties_get(&file_info->first, name->bytes)))
                continue;
            label.len = 0;
            pt_buf_printf(&label, "run%u.%s", run, name->bytes);
            properties_set(&file_info->later, pt_buf_text(&label), value);
        }
    }
    file_info->later.failed |= label.failed;
    pt_buf_deinit(&label);
    return properties_check(&file_info->later);
}

static struct pt_error *end_run(struct file_info *file_info, uint32_t run)
{
    if (!run)
        return NULL;
    describe_times(&file_info->current, file_info);
    PT_TRY(properties_check(&file_info->current));
    if (run == 1) {
        file_info->first = file_info->current;
        file_info->current = (struct properties){0};
    } else {
        PT_TRY(note_differences(file_info, run));
    }
    properties_deinit(&file_info->current);
    file_info->times = (struct run_times){0};
    return NULL;
}

struct pt_error *file_info_put(void *context, const struct pt_record *record)
{
    struct file_info *file_info = context;
    uint32_t run = file_info->timeline.run;
    bool new_run;
    switch (record->kind) {
    case PT_RECORD_BEGIN:
        PT_TRY(pt_timeline_begin(&file_info->timeline, file_info->query, record->schema, &new_run));
        PT_TRY(new_run ? end_run(file_info, run) : NULL);
        file_info->times.rotated |= record->rotated;
        return NULL;
    case PT_RECORD_SNAPSHOT:
        add_snapshot(file_info, &record->snapshot);
        return pt_timeline_check_date(&file_info->timeline);
    case PT_RECORD_SAMPLES:
        add_samples(file_info, record);
        return pt_timeline_check_date(&file_info->timeline);
    case PT_RECORD_END:
        file_info->timeless = record->schema->flags & PT_SCHEMA_NO_TIME;
        if (file_info->query->when.clock ||
            (file_info->clock_if_rotated && file_info->times.rotated))
            file_info->times.epoch_ns = record->schema->epoch_ns;
        describe_segment(&file_info->current, record->schema, true);
        return NULL;
    default:
        return end_run(file_info, run);
    }
}
