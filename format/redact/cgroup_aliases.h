/*
 * A total leaves out a cgroup that is inside another, and tells that from their names. So the alias
 * of such a cgroup is a path too, which begins with the aliases of those around it.
 */
#pragma once

#include "format/redact/alias.h"
#include "lib/base/buf.h"
#include "lib/base/keys.h"

/* Those of one schema. Zeroed, it has none. */
struct pt_cgroup_aliases {
    struct pt_keys paths;
    pt_strings names; /* for each of `paths` */
    struct pt_buf path, alias;
};

/* The schema is borrowed. Deinit even after a failure. */
struct pt_error *pt_cgroup_aliases_init(struct pt_cgroup_aliases *aliases,
                                        const struct pt_schema *schema);
void pt_cgroup_aliases_deinit(struct pt_cgroup_aliases *aliases);
/* Points `name` at its alias, which lasts until the next call. "" stays "". */
struct pt_error *pt_cgroup_alias(struct pt_cgroup_aliases *aliases, const struct pt_redact_key *key,
                                 const char **name);
