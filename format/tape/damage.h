/*
 * Keeps account of the damage that the reader finds in a file. It warns the user, up to a limit,
 * and counts the damage in the source's health. The times whose counts were lost are collected as
 * incidents, which go into the schema when the segment ends.
 */
#pragma once

#include "lib/base/vec.h"
#include "lib/model/stream.h"

struct pt_damage {
    const char *name; /* of the file */
    const struct pt_log *log;
    struct pt_health *health;
    bool recent;                          /* there was damage since the caller last reset this */
    PT_VEC(struct pt_incident) incidents; /* of the open segment */
};

void pt_damage_found(struct pt_damage *damage, uint64_t offset, uint64_t size, const char *why);
/* Counts are lost in this time, which is empty if its end is unknown. */
struct pt_error *pt_damage_loss(struct pt_damage *damage, uint64_t offset, uint64_t start_ns,
                                uint64_t end_ns);
/* A recording has no end block. */
void pt_damage_unfinished(struct pt_damage *damage, uint64_t time_ns);
/* Moves the incidents to the schema of the segment, which ends at `time_ns`, `closed` or not. */
struct pt_error *pt_damage_move_incidents(struct pt_damage *damage, struct pt_schema *schema,
                                          uint64_t time_ns, bool closed);
