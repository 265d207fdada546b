/* What one segment of any input may hold. docs/format.md lists these; they only ever go up. */
#pragma once

enum {
    PT_MOST_CASES = 1000,
    PT_MOST_CPUS = 1 << 16,
    PT_MOST_EVENTS = 1 << 14,
    PT_MOST_PLACES = 1 << 18,
    PT_MOST_SERIES = 1 << 20,
    PT_MOST_FACTS = 1 << 12,
    PT_MOST_PHASES = 1 << 16,
    PT_MOST_INCIDENTS = 1 << 16,
    PT_MOST_FORMULAS = 1 << 14,
    PT_MOST_MAPS = 1 << 16,
    PT_MOST_SYMBOLS = 1 << 18,
    PT_MOST_CONTEXT = 1 << 14,
    PT_MOST_STRING_BYTES = 1 << 16,
};
