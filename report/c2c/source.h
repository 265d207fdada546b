/*
 * Finds the source line of an instruction. The reporter may run on another machine, so a local file
 * is used only if it has the recorded build id.
 */
#pragma once

#include "lib/model/schema.h"

/* A zeroed one is empty. */
struct c2c_sources {
    struct pt_keys build_ids, places;
    PT_VEC(struct c2c_binary) binaries; /* for each of `build_ids` */
    pt_strings lines;                   /* for each of `places` */
    struct pt_arena arena;
    struct c2c_libdw *dw; /* loaded for the first binary */
};

void c2c_sources_deinit(struct c2c_sources *sources);
/*
 * Gives "file.c:12" or "", valid until deinit. It tries `paths`, the map's own path, and the
 * system's folder of debug files.
 */
struct pt_error *c2c_sources_find(struct c2c_sources *sources, const pt_strings *paths,
                                  const struct pt_map *map, uint64_t ip, const char **line);
