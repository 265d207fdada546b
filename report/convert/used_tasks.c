#include "report/convert/used_tasks.h"

#include "lib/base/buf.h"

#include <string.h>

struct used_place {
    uint32_t process; /* or PT_NONE */
    uint32_t name;
    bool is_needed;
    bool names_process; /* it is the process, or the first of its threads */
};

void used_tasks_deinit(struct used_tasks *used)
{
    pt_vec_deinit(&used->places);
    pt_vec_deinit(&used->starts);
    pt_vec_deinit(&used->states);
    pt_processes_deinit(&used->processes);
    pt_keys_deinit(&used->names);
    pt_keys_deinit(&used->firsts);
}

static struct pt_error *add_snapshot(struct used_tasks *used, const struct pt_record *record)
{
    const struct pt_snapshot *snapshot = &record->snapshot;
    PT_TRY(pt_vec_resize(&used->states, record->schema->series.len));
    /* Any task that is known may have run in a gap, and has rows that say so. */
    if (snapshot->flags & PT_SNAPSHOT_GAP && used->states.len)
        memset(used->states.at, PT_INCOMPLETE, used->states.len);
    for (size_t i = 0; i < snapshot->count && !(snapshot->flags & PT_SNAPSHOT_BASE); i++)
        used->states.at[i] |= snapshot->states[i];
    return NULL;
}

/* A run or a cgroup in which no task existed has rows too, so one series of each stays. */
static struct pt_error *is_first(struct used_tasks *used, const struct pt_place *place,
                                 uint32_t event, bool *first)
{
    uint32_t key[] = {event, (uint32_t)place->cpu, place->pid >= 0, place->tid >= 0, 0}, number;
    size_t known = used->firsts.list.len;
    PT_TRY(pt_keys_add(&used->names, place->cgroup, strlen(place->cgroup), &key[4]));
    PT_TRY(pt_keys_add(&used->firsts, key, sizeof key, &number));
    *first = number == known;
    return NULL;
}

static struct pt_error *end_segment(struct used_tasks *used, const struct pt_schema *schema,
                                    struct used_place *places)
{
    PT_TRY(pt_processes_grow(&used->processes, schema, &(bool){false}));
    for (size_t i = 0; i < schema->places.len; i++) {
        const struct pt_place *place = &schema->places.at[i];
        places[i].process = used->processes.of_place.at[i];
        places[i].is_needed |= place->pid <= 0 && place->tid <= 0;
        places[i].names_process = place->tid < 0 || place->tid == place->pid;
        PT_TRY(pt_keys_add(&used->names, place->thread, strlen(place->thread), &places[i].name));
    }
    PT_TRY(pt_vec_resize(&used->states, schema->series.len));
    for (size_t i = 0; i < schema->series.len; i++) {
        const struct pt_series *series = &schema->series.at[i];
        bool first;
        PT_TRY(is_first(used, &schema->places.at[series->place], series->event, &first));
        places[series->place].is_needed |= first || used->states.at[i];
    }
    used->states.len = 0;
    pt_processes_begin_segment(&used->processes);
    pt_keys_deinit(&used->firsts);
    return NULL;
}

/* A report takes a process's name from its first thread, and orders names by their first task. */
static struct pt_error *add_relatives(struct used_tasks *used)
{
    enum {
        NEEDED = 1,
        PASSED = 2
    };
    size_t process_count = used->processes.list.len;
    uint8_t *processes = calloc(process_count + used->names.list.len + 1, 1);
    if (!processes)
        return pt_fail_memory();
    uint8_t *names = processes + process_count;
    PT_EACH (place, &used->places)
        if (place->is_needed && place->process != PT_NONE)
            processes[place->process] = NEEDED;
    PT_EACH (place, &used->places) {
        if (place->process != PT_NONE && processes[place->process]) {
            place->is_needed |= place->names_process || processes[place->process] == NEEDED;
            processes[place->process] = PASSED;
        }
        if (place->is_needed)
            names[place->name] = NEEDED;
    }
    PT_EACH (place, &used->places) {
        place->is_needed |= names[place->name] == NEEDED;
        names[place->name] = PASSED;
    }
    free(processes);
    return NULL;
}

struct pt_error *used_tasks_put(struct used_tasks *used, const struct pt_record *record)
{
    if (record->kind == PT_RECORD_NONE)
        return add_relatives(used);
    if (record->kind == PT_RECORD_BEGIN)
        return pt_vec_push(&used->starts, used->places.len);
    if (record->kind == PT_RECORD_SNAPSHOT)
        return add_snapshot(used, record);
    size_t start = used->starts.at[used->starts.len - 1];
    /* One more, so that there is an array even where there are no places. */
    PT_TRY(pt_vec_reserve(&used->places, start + record->schema->places.len + 1));
    PT_TRY(pt_vec_resize(&used->places, start + record->schema->places.len));
    struct used_place *places = used->places.at + start;
    if (record->kind == PT_RECORD_END)
        return end_segment(used, record->schema, places);
    for (size_t i = 0; i < record->sample_count; i++)
        places[record->samples[i].place].is_needed = true;
    return NULL;
}

bool used_tasks_has(const struct used_tasks *used, size_t segment, uint32_t place)
{
    return used->places.at[used->starts.at[segment] + place].is_needed;
}
