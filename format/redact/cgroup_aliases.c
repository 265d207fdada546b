#include "format/redact/cgroup_aliases.h"

#include "lib/model/cgroup_path.h"

struct pt_error *pt_cgroup_aliases_init(struct pt_cgroup_aliases *aliases,
                                        const struct pt_schema *schema)
{
    *aliases = (struct pt_cgroup_aliases){0};
    PT_EACH (place, &schema->places) {
        if (!*place->cgroup)
            continue;
        uint32_t number;
        aliases->path.len = 0;
        pt_cgroup_path(&aliases->path, place->cgroup);
        PT_TRY(pt_buf_check(&aliases->path));
        PT_TRY(pt_keys_add(&aliases->paths, aliases->path.at, aliases->path.len, &number));
        if (number == aliases->names.len)
            PT_TRY(pt_vec_push(&aliases->names, place->cgroup));
    }
    return NULL;
}

void pt_cgroup_aliases_deinit(struct pt_cgroup_aliases *aliases)
{
    pt_keys_deinit(&aliases->paths);
    pt_vec_deinit(&aliases->names);
    pt_buf_deinit(&aliases->path);
    pt_buf_deinit(&aliases->alias);
}

struct pt_error *pt_cgroup_alias(struct pt_cgroup_aliases *aliases, const struct pt_redact_key *key,
                                 const char **name)
{
    struct pt_buf *path = &aliases->path, *alias = &aliases->alias;
    char room[PT_ALIAS_BYTES];
    path->len = alias->len = 0;
    pt_cgroup_path(path, *name);
    for (size_t size = 1; size < path->len; size++) {
        uint32_t outer =
            path->at[size - 1] == '/' ? pt_keys_find(&aliases->paths, path->at, size) : PT_NONE;
        if (outer != PT_NONE)
            pt_buf_printf(alias, "%s/", pt_alias(key, "cgroup", aliases->names.at[outer], room));
    }
    pt_buf_puts(alias, pt_alias(key, "cgroup", *name, room));
    *name = pt_buf_text(alias);
    PT_TRY(pt_buf_check(path));
    return pt_buf_check(alias);
}
