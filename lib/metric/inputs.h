/*
 * Compiles the parts of a formula that read something: events, times such as duration_time, the
 * user's notes, and facts about the machine such as #num_cpus. An input that the recording lacks
 * becomes a step that has no value and says why. Only compile.c uses this.
 */
#pragma once

#include "lib/metric/compile.h"

/* Whether the name is that of an event, or of one of the times. */
bool pt_inputs_is_event(const struct pt_compiler *compiler, const char *name);
/* The text of the note, or NULL. */
const char *pt_inputs_note(struct pt_compiler *compiler, const char *name);

/* For any node that has a name, unless that is a metric's. `origin` is its formula's. */
struct pt_error *pt_inputs_compile(struct pt_compiler *compiler, enum pt_origin origin,
                                   const struct pt_node *node, struct pt_variant variant,
                                   struct pt_compiled *term);
struct pt_error *pt_inputs_event(struct pt_compiler *compiler, uint32_t event,
                                 struct pt_compiled *term);
