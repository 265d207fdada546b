/*
 * The threads, mappings and symbols that samples refer to. Each segment numbers them anew, so they
 * get numbers here that last through the whole input.
 */
#pragma once

#include "lib/model/sample.h"
#include "lib/model/schema.h"

struct c2c_thread {
    uint32_t run, process;
    int32_t pid, tid;
    const char *name;
};

/* A zeroed one is empty. */
struct c2c_places {
    PT_VEC(struct c2c_thread) threads;
    PT_VEC(struct pt_map) maps;
    PT_VEC(struct pt_symbol) symbols;   /* `map` is an index in `maps` */
    PT_VEC(uint64_t) space_of_process;  /* the last one seen, plus 1; or 0 */
    pt_ints nodes;                      /* for each of `cpu_keys` */
    PT_VEC(uint32_t) thread_of, map_of; /* by the open segment's index: the number plus 1, or 0 */
    struct pt_keys thread_keys, process_keys, map_keys, symbol_keys, cpu_keys, strings;
};

/* A sample's thread, and its maps as an index plus 1, or 0. */
struct c2c_origin {
    uint32_t thread, data_map, code_map;
};

/* A byte of memory, equal for all who can reach it. */
struct c2c_byte {
    uint64_t owner[3];
    uint64_t position;
};

void c2c_places_deinit(struct c2c_places *places);
struct pt_error *c2c_places_find(struct c2c_places *places, const struct pt_schema *schema,
                                 uint32_t run, const struct pt_sample *sample,
                                 struct c2c_origin *origin);
/* Takes the names and the topology, which are only complete when a segment ends. */
struct pt_error *c2c_places_end(struct c2c_places *places, const struct pt_schema *schema,
                                uint32_t run);
/* Call it after the last segment, before c2c_places_symbol. */
void c2c_places_sort(struct c2c_places *places);

struct c2c_byte c2c_places_byte(const struct c2c_places *places, const struct c2c_origin *origin,
                                uint64_t address);
/* NULL if none holds the address. `map` is as in a c2c_origin. */
const struct pt_symbol *c2c_places_symbol(const struct c2c_places *places, uint32_t map,
                                          uint64_t address);
/* PT_ANY if unknown. */
int c2c_places_node(const struct c2c_places *places, uint32_t run, int cpu);
