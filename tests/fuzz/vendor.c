/* Any bytes as a map file, and as a vendor's JSON whose metrics are then compiled. */
#include "format/vendor/entries.h"
#include "format/vendor/mapfile.h"
#include "lib/metric/binding.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

struct library {
    struct pt_metric_library base;
    struct pt_metric_set set;
};

static struct pt_error *load(struct pt_metric_library *library, const char *cpu_id,
                             const struct pt_metric_set **set)
{
    (void)cpu_id;
    *set = &((struct library *)library)->set;
    return NULL;
}

static struct pt_error *compile(struct library *library, const json_t *list, json_t *standard)
{
    static const struct pt_event events[] = {{"LOADS.ALL", "", "", .group = 1},
                                             {"LOADS.MISS", "", "", .group = 1},
                                             {"loads.all", "", "cpu_core", .group = 2}};
    PT_TRY(pt_vendor_index(list, standard));
    PT_TRY(pt_vendor_add(&library->set, list, standard, ""));
    PT_TRY(pt_vendor_link_parents(&library->set));
    const struct pt_metric_request request = {.library = &library->base};
    struct pt_binding binding;
    struct pt_error *error =
        pt_binding_init(&binding, &request, &(struct pt_schema){0}, events, PT_COUNT(events));
    pt_binding_deinit(&binding);
    return error;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *bytes = size ? (const char *)data : "";
    char *text = strndup(bytes, size);
    pt_map_rows rows = {0};
    if (text)
        pt_error_destroy(pt_mapfile_parse(text, "Example-6-8F-1", &rows));
    pt_vec_deinit(&rows);
    free(text);

    struct library library = {.base.load = load};
    json_t *list, *standard = json_object();
    pt_error_destroy(pt_vendor_parse(bytes, size, &list));
    if (list)
        pt_error_destroy(compile(&library, list, standard));
    json_decref(list);
    json_decref(standard);
    pt_metric_set_deinit(&library.set);
    return 0;
}
