/* What has been wrong with a file so far: its warnings, its health, and its incidents. */
#pragma once

#include "lib/base/vec.h"
#include "lib/model/stream.h"

struct pt_harm {
    const char *name; /* of the file */
    const struct pt_log *log;
    struct pt_health *health;
    bool recent;                          /* there was damage since the caller last reset this */
    PT_VEC(struct pt_incident) incidents; /* of the open segment */
};

void pt_harm_damage(struct pt_harm *harm, uint64_t offset, uint64_t size, const char *why);
/* Counts are lost in this time, which is empty if its end is unknown. */
struct pt_error *pt_harm_loss(struct pt_harm *harm, uint64_t offset, uint64_t start_ns,
                              uint64_t end_ns);
/* A recording has no end block. */
void pt_harm_unfinished(struct pt_harm *harm, uint64_t time_ns);
/* Moves the incidents to the schema of the segment, which ends at `time_ns`, `closed` or not. */
struct pt_error *pt_harm_settle(struct pt_harm *harm, struct pt_schema *schema, uint64_t time_ns,
                                bool closed);
