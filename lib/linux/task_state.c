#include "lib/linux/task_state.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

/* The fields after the name, as proc(5) numbers them. */
enum {
    LETTER = 3,
    PARENT,
    FLAGS = 9,
    MINOR_FAULTS,
    CHILDREN_MINOR_FAULTS,
    MAJOR_FAULTS,
    CHILDREN_MAJOR_FAULTS,
    USER_TICKS,
    SYSTEM_TICKS,
    CHILDREN_USER_TICKS,
    CHILDREN_SYSTEM_TICKS,
    THREADS = 20,
    STARTED = 22,
    IGNORED_SIGNALS = 33,
    FIELDS
};

enum {
    FLAG_EXITING = 4,
    FLAG_OF_KERNEL = 0x200000
};

void pt_task_state_parse(const char *text, struct pt_task_state *state)
{
    *state = (struct pt_task_state){0};
    /* The name can hold any character. */
    const char *name = strchr(text, '('), *name_end = strrchr(text, ')');
    if (!name || !name_end || name_end < name || strlen(name_end) < strlen(") R "))
        return;
    uint64_t fields[FIELDS] = {0};
    const char *at = name_end + strlen(") R");
    for (int i = LETTER + 1; i < FIELDS; i++) {
        char *end;
        fields[i] = strtoull(at, &end, 10);
        at = end;
    }
    *state = (struct pt_task_state){
        .letter = name_end[2],
        .exiting = fields[FLAGS] & FLAG_EXITING,
        .ignores_children = fields[IGNORED_SIGNALS] >> (SIGCHLD - 1) & 1,
        .of_kernel = fields[FLAGS] & FLAG_OF_KERNEL,
        .parent = (int)fields[PARENT],
        .threads = fields[THREADS],
        .started = fields[STARTED],
        .faults = fields[MINOR_FAULTS] + fields[MAJOR_FAULTS],
        .user_ticks = fields[USER_TICKS],
        .system_ticks = fields[SYSTEM_TICKS],
        .children_faults = fields[CHILDREN_MINOR_FAULTS] + fields[CHILDREN_MAJOR_FAULTS],
        .children_user_ticks = fields[CHILDREN_USER_TICKS],
        .children_system_ticks = fields[CHILDREN_SYSTEM_TICKS],
    };
    memcpy(state->name, name + 1, PT_MIN((size_t)(name_end - name - 1), sizeof state->name - 1));
}
