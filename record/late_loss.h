/*
 * Marks a whole run as incomplete after it has been written. The kernel stops counting a process
 * that executes a setuid program, and for a descendant of the command that may show only when the
 * command ends (see usage_check.h). The run's earlier snapshots are in the file by then, so this
 * filter marks them while the file is repacked.
 */
#pragma once

#include "lib/model/stream.h"

/* Zeroed, it has none. */
struct late_losses {
    struct pt_keys runs;                  /* their ids */
    PT_VEC(struct pt_incident) incidents; /* one for each */
    struct pt_schema schema;              /* the segment's, with its run's incident */
    uint64_t revision;                    /* of the schema that was copied, plus 1 */
    PT_VEC(uint8_t) states;
};

void late_losses_deinit(struct late_losses *losses);
/* Takes the schema of each segment as it ends. */
struct pt_error *late_losses_note(struct late_losses *losses, const struct pt_schema *schema);
/* A pt_tape_filter, whose context is the losses. */
struct pt_error *late_losses_apply(void *losses, struct pt_record *record);
