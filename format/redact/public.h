/*
 * Decides which texts may stay in a redacted recording: facts, event names, units, formulas and
 * paths. Each is checked against a list of what is known to be harmless, or a strict pattern.
 * Anything else counts as private.
 */
#pragma once

#include "lib/model/schema.h"

bool pt_public_fact(const struct pt_fact *fact);
/* Our own words and perf's for what was counted, with numbers: "pids 4,7 with children". */
bool pt_public_target(const char *target);
/* Letters, digits, '_', '.' and '-', as in the name of a PMU or a vendor's event; or "". */
bool pt_public_word(const char *text);
bool pt_public_unit(const char *unit);
/* A word, a tracepoint of the kernel's own, or a PMU with known terms; each with modifiers. */
bool pt_public_event(const char *name);
/* Its names are words, and its expressions have only public events and decimal numbers. */
bool pt_public_formula(const struct pt_formula *formula);
/* The kernel's own names for mappings, such as "[heap]". */
bool pt_public_path(const char *path);
/* Whether the place has one of our own names, such as "(unattributed)". */
bool pt_public_task(const struct pt_place *place);
