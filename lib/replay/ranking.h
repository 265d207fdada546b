/*
 * Sends the scopes of one window with the highest first, for --sort, and adds up all but the first
 * few as the scope "(others)", for --top. It keeps only one number for each scope, and asks for a
 * scope's cells again when it is that scope's turn.
 */
#pragma once

#include "lib/base/buf.h"
#include "lib/replay/finish.h"

#define PT_NAME_OTHERS "(others)"

/* The scopes of one window. The functions fill in the finisher's cells, with the metrics. */
struct pt_scope_list {
    size_t count;
    /* `exists` is false if the scope has no part in the window. */
    struct pt_error *(*load)(void *context, uint32_t index, struct pt_frame *frame, bool *exists);
    struct pt_error *(*load_sum)(void *context, const uint32_t *indices, size_t count,
                                 struct pt_frame *frame);
    void *context;
};

/* Set the first three members and zero the rest. */
struct pt_ranking {
    struct pt_finisher *finisher;
    struct pt_error *(*send)(void *context, struct pt_frame *frame); /* it may change the frame */
    void *context;

    uint32_t event, metric; /* what ranks the scopes; the other is PT_NONE */
    bool has_had_key, has_warned;
    PT_VEC(struct pt_ranked) ranked;
    PT_VEC(uint32_t) others;
    struct pt_keys cgroups; /* each event that a cgroup of the window has, and its path */
    PT_VEC(struct pt_cell) inner_cells; /* for each event */
    struct pt_buf key;
};

void pt_ranking_deinit(struct pt_ranking *ranking);
/* Sends the list as it is, unless the query ranks. Fails if nothing has the name to sort by. */
struct pt_error *pt_ranking_send(struct pt_ranking *ranking, const struct pt_scope_list *list);

/* Gives a frame the scope "(others)", with no CPUs yet. */
void pt_frame_name_others(struct pt_frame *frame);
/* Adds one scope's cell to that of "(others)". */
void pt_cell_add_scope(struct pt_cell *sum, const struct pt_cell *part);
