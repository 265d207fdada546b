#include "report/summary/task_series.h"

#include <string.h>

enum {
    MOST_SLOTS = 2400,
    /* Past so many entries, the slots are cut down to the fewest. */
    MANY_ENTRIES = 400000,
    FEWEST_SLOTS = 120,
};

void task_series_deinit(struct task_series *series)
{
    pt_vec_deinit(&series->slots);
    pt_vec_deinit(&series->entries);
    pt_vec_deinit(&series->tasks);
    pt_keys_deinit(&series->ids);
    pt_keys_deinit(&series->names);
}

void task_counts_add(struct task_counts *into, const struct task_counts *counts)
{
    for (size_t i = 0; i < TASK_COLUMNS; i++) {
        into->values[i] += counts->values[i];
        into->flags[i] |= counts->flags[i];
    }
}

/* There is room for one more entry. */
static void add_entry(struct task_series *series, struct task_entry entry)
{
    struct task *task = &series->tasks.at[entry.task];
    struct task_entry *entries = series->entries.at;
    uint32_t last = task->last;
    if (last != PT_NONE && entries[last].slot == entry.slot) {
        task_counts_add(&entries[last].counts, &entry.counts);
        return;
    }
    task->last = (uint32_t)series->entries.len++;
    entries[task->last] = entry;
    entries[task->last].next = PT_NONE;
    *(last == PT_NONE ? &task->first : &entries[last].next) = task->last;
}

/* In place: no slot or entry moves to a later position. */
static void coarsen(struct task_series *series)
{
    struct pt_span *slots = series->slots.at;
    size_t entries = series->entries.len, next = 0;
    uint32_t last = 0;
    series->entries.len = 0;
    PT_EACH (task, &series->tasks)
        task->first = task->last = PT_NONE;
    for (size_t i = 0; i < series->slots.len; i++) {
        if (i && !pt_same_grain(slots[last], slots[i], series->grain_ns))
            slots[++last] = slots[i];
        slots[last].end_ns = slots[i].end_ns;
        for (; next < entries && series->entries.at[next].slot == i; next++) {
            struct task_entry entry = series->entries.at[next];
            entry.slot = last;
            add_entry(series, entry);
        }
    }
    series->slots.len = last + 1;
}

void task_series_thin(struct task_series *series, size_t most)
{
    while (series->slots.len > most) {
        const struct pt_span *slots = series->slots.at;
        uint64_t time_ns = slots[series->slots.len - 1].end_ns - slots->start_ns;
        series->grain_ns = pt_next_grain(series->grain_ns, time_ns, most);
        coarsen(series);
    }
}

/* Makes the last slot the one that takes the interval. */
static struct pt_error *advance(struct task_series *series, struct pt_span time)
{
    struct pt_span *last = series->slots.len ? &series->slots.at[series->slots.len - 1] : NULL;
    if (last && (time.end_ns <= last->end_ns || pt_same_grain(*last, time, series->grain_ns))) {
        last->end_ns = PT_MAX(last->end_ns, time.end_ns);
        return NULL;
    }
    PT_TRY(pt_vec_push(&series->slots, time));
    task_series_thin(series, series->entries.len > MANY_ENTRIES
                                 ? PT_MAX(series->slots.len / 2, FEWEST_SLOTS)
                                 : MOST_SLOTS);
    return NULL;
}

static bool is_nothing(const struct task_counts *counts)
{
    for (size_t i = 0; i < TASK_COLUMNS; i++)
        if (counts->values[i] != 0 || counts->flags[i])
            return false;
    return true;
}

struct pt_error *task_series_add(struct task_series *series, struct pt_span time,
                                 const struct pt_frame *frame, const char *label,
                                 const struct task_counts *counts)
{
    PT_TRY(advance(series, time));
    if (is_nothing(counts))
        return NULL;
    const struct pt_place *place = &frame->place;
    const uint64_t id[] = {(uint64_t)place->pid << 32 | (uint32_t)place->tid, place->born_ns};
    uint32_t number;
    PT_TRY(pt_keys_add(&series->ids, id, sizeof id, &number));
    if (number == series->tasks.len)
        PT_TRY(pt_vec_push(&series->tasks, (struct task){"", PT_NONE, PT_NONE}));
    struct task *task = &series->tasks.at[number];
    if (strcmp(task->name, label) != 0) {
        PT_TRY(pt_keys_intern(&series->names, &label, &(uint32_t){0}));
        task->name = label;
    }
    PT_TRY(pt_vec_reserve(&series->entries, series->entries.len + 1));
    add_entry(series,
              (struct task_entry){number, (uint32_t)series->slots.len - 1, .counts = *counts});
    return NULL;
}
