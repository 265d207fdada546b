#include "format/codec/job_groups.h"

void pt_job_groups_deinit(struct pt_job_groups *groups)
{
    pt_vec_deinit(&groups->of_series);
    pt_vec_deinit(&groups->groups);
    pt_vec_deinit(&groups->starts);
    pt_vec_deinit(&groups->latest);
}

static uint32_t number_of(struct pt_job_groups *groups, size_t start, uint32_t group)
{
    if (group == PT_NONE)
        return PT_NONE;
    if (groups->latest.at[group] <= start) {
        groups->groups.at[groups->groups.len++] = group;
        groups->latest.at[group] = groups->groups.len;
    }
    return (uint32_t)(groups->latest.at[group] - 1 - start);
}

struct pt_error *pt_job_groups_make(struct pt_job_groups *groups, const struct pt_columns *columns,
                                    const struct pt_grouping *grouping)
{
    groups->groups.len = groups->latest.len = 0;
    PT_TRY(pt_vec_resize(&groups->of_series, columns->series));
    PT_TRY(pt_vec_reserve(&groups->groups, columns->series));
    PT_TRY(pt_vec_resize(&groups->starts, columns->jobs.len));
    PT_TRY(pt_vec_resize(&groups->latest, grouping->count));
    for (size_t job = 0; job + 1 < columns->jobs.len; job++) {
        for (size_t i = columns->jobs.at[job]; i < columns->jobs.at[job + 1]; i += PT_FIELDS) {
            const struct pt_lanes_view bundle = pt_columns_bundle(columns, i);
            for (const uint32_t *series = bundle.series;
                 series < bundle.series + bundle.columns->lanes; series++)
                groups->of_series.at[*series] =
                    number_of(groups, groups->starts.at[job], grouping->groups[*series]);
        }
        groups->starts.at[job + 1] = groups->groups.len;
    }
    return NULL;
}
