#include "lib/model/processes.h"

#include <string.h>

void pt_processes_deinit(struct pt_processes *processes)
{
    pt_vec_deinit(&processes->list);
    pt_vec_deinit(&processes->of_place);
    pt_vec_deinit(&processes->of_pid);
    pt_keys_deinit(&processes->pids);
    pt_keys_deinit(&processes->names);
    *processes = (struct pt_processes){0};
}

void pt_processes_begin_segment(struct pt_processes *processes)
{
    processes->of_place.len = processes->series = 0;
}

static bool stands_for_process(const struct pt_place *place)
{
    return place->tid < 0 || place->tid == place->pid;
}

static struct pt_error *find(struct pt_processes *processes, const struct pt_place *place,
                             uint32_t *process)
{
    uint32_t number;
    PT_TRY(pt_keys_add(&processes->pids, &place->pid, sizeof place->pid, &number));
    bool first = stands_for_process(place), known = number < processes->of_pid.len;
    *process = known ? processes->of_pid.at[number] : PT_NONE;
    /* The places of pid 0 are not one process. */
    if (known && place->pid && (!first || processes->list.at[*process].born_ns == place->born_ns))
        return NULL;
    struct pt_process new = {place->thread, first ? place->born_ns : 0, PT_ANY};
    PT_TRY(pt_keys_intern(&processes->names, &new.name, &(uint32_t){0}));
    PT_TRY(pt_vec_resize(&processes->of_pid, processes->pids.list.len));
    *process = processes->of_pid.at[number] = (uint32_t)processes->list.len;
    return pt_vec_push(&processes->list, new);
}

struct pt_error *pt_processes_grow(struct pt_processes *processes, const struct pt_schema *schema,
                                   bool *renamed)
{
    *renamed = false;
    while (processes->of_place.len < schema->places.len)
        PT_TRY(pt_vec_push(&processes->of_place, PT_NONE));
    /* Memory samples have places of their own, whose times of birth differ a little. */
    for (; processes->series < schema->series.len; processes->series++) {
        uint32_t place = schema->series.at[processes->series].place;
        if (schema->places.at[place].pid >= 0 && processes->of_place.at[place] == PT_NONE)
            PT_TRY(find(processes, &schema->places.at[place], &processes->of_place.at[place]));
    }
    for (size_t i = 0; i < schema->places.len; i++) {
        const struct pt_place *place = &schema->places.at[i];
        if (processes->of_place.at[i] == PT_NONE || !stands_for_process(place))
            continue;
        struct pt_process *process = &processes->list.at[processes->of_place.at[i]];
        process->parent = place->parent;
        if (!strcmp(process->name, place->thread))
            continue;
        const char *name = place->thread;
        PT_TRY(pt_keys_intern(&processes->names, &name, &(uint32_t){0}));
        process->name = name;
        *renamed = true;
    }
    return NULL;
}

void pt_processes_widen(const struct pt_processes *processes, uint32_t index,
                        struct pt_place *place)
{
    if (index >= processes->of_place.len || processes->of_place.at[index] == PT_NONE)
        return;
    const struct pt_process *process = &processes->list.at[processes->of_place.at[index]];
    place->tid = PT_ANY;
    place->thread = process->name;
    place->born_ns = process->born_ns;
    place->parent = process->parent;
}
