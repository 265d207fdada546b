#include "report/c2c/places.h"

enum owner {
    OWNER_NOBODY,
    OWNER_KERNEL,
    OWNER_FILE,
    OWNER_SPACE,
    OWNER_PROCESS
};

void c2c_places_deinit(struct c2c_places *places)
{
    pt_vec_deinit(&places->threads);
    pt_vec_deinit(&places->maps);
    pt_vec_deinit(&places->symbols);
    pt_vec_deinit(&places->space_of_process);
    pt_vec_deinit(&places->nodes);
    pt_vec_deinit(&places->thread_of);
    pt_vec_deinit(&places->map_of);
    pt_keys_deinit(&places->thread_keys);
    pt_keys_deinit(&places->process_keys);
    pt_keys_deinit(&places->map_keys);
    pt_keys_deinit(&places->symbol_keys);
    pt_keys_deinit(&places->cpu_keys);
    pt_keys_deinit(&places->strings);
}

static struct pt_error *keep(struct c2c_places *places, const char **text)
{
    return pt_keys_intern(&places->strings, text, &(uint32_t){0});
}

static struct pt_error *add_thread(struct c2c_places *places, const struct pt_place *place,
                                   uint32_t run, uint32_t *number)
{
    const uint64_t key[] = {run, (uint64_t)place->pid, (uint64_t)place->tid, place->born_ns};
    PT_TRY(pt_keys_add(&places->thread_keys, key, sizeof key, number));
    if (*number < places->threads.len)
        return NULL;
    struct c2c_thread thread = {run, 0, place->pid, place->tid, ""};
    PT_TRY(pt_keys_add(&places->process_keys, key, 2 * sizeof *key, &thread.process));
    PT_TRY(pt_vec_resize(&places->space_of_process, places->process_keys.list.len));
    return pt_vec_push(&places->threads, thread);
}

static struct pt_error *add_map(struct c2c_places *places, struct pt_map map, uint32_t run,
                                uint32_t *number)
{
    PT_TRY(keep(places, &map.path));
    map.build_id = "";
    const uint64_t key[] = {run,        map.space,  map.flags, map.start,          map.size,
                            map.offset, map.device, map.inode, (uintptr_t)map.path};
    PT_TRY(pt_keys_add(&places->map_keys, key, sizeof key, number));
    return *number < places->maps.len ? NULL : pt_vec_push(&places->maps, map);
}

/* Turns the segment's number for a map, which is its index plus 1, into the lasting one. */
static struct pt_error *find_map(struct c2c_places *places, const struct pt_schema *schema,
                                 uint32_t run, uint32_t *map)
{
    if (!*map)
        return NULL;
    if (places->map_of.len < *map)
        PT_TRY(pt_vec_resize(&places->map_of, schema->maps.len));
    uint32_t *known = &places->map_of.at[*map - 1];
    if (!*known) {
        PT_TRY(add_map(places, schema->maps.at[*map - 1], run, known));
        ++*known;
    }
    *map = *known;
    return NULL;
}

/* NULL unless the map is there, and belongs to a process. */
static const struct pt_map *user_map(const struct c2c_places *places, uint32_t number)
{
    const struct pt_map *map = number ? &places->maps.at[number - 1] : NULL;
    return map && !(map->flags & PT_MAP_KERNEL) ? map : NULL;
}

struct pt_error *c2c_places_find(struct c2c_places *places, const struct pt_schema *schema,
                                 uint32_t run, const struct pt_sample *sample,
                                 struct c2c_origin *origin)
{
    if (sample->place >= schema->places.len ||
        PT_MAX(sample->data_map, sample->code_map) > schema->maps.len)
        return pt_fail(PT_ERROR_DATA, "a sample names a thread or mapping that is not recorded");
    if (places->thread_of.len <= sample->place)
        PT_TRY(pt_vec_resize(&places->thread_of, schema->places.len));
    uint32_t *thread = &places->thread_of.at[sample->place];
    if (!*thread) {
        PT_TRY(add_thread(places, &schema->places.at[sample->place], run, thread));
        ++*thread;
    }
    *origin = (struct c2c_origin){*thread - 1, sample->data_map, sample->code_map};
    PT_TRY(find_map(places, schema, run, &origin->data_map));
    PT_TRY(find_map(places, schema, run, &origin->code_map));
    const struct pt_map *code = user_map(places, origin->code_map);
    if (code)
        places->space_of_process.at[places->threads.at[origin->thread].process] =
            code->space + 1ULL;
    return NULL;
}

static struct pt_error *add_symbol(struct c2c_places *places, struct pt_symbol symbol)
{
    if (symbol.map >= places->map_of.len || !places->map_of.at[symbol.map])
        return NULL;
    symbol.map = places->map_of.at[symbol.map] - 1;
    uint32_t number;
    PT_TRY(pt_keys_add(&places->symbol_keys, (uint64_t[]){symbol.map, symbol.start}, 16, &number));
    PT_TRY(keep(places, &symbol.name));
    return number < places->symbols.len ? NULL : pt_vec_push(&places->symbols, symbol);
}

struct pt_error *c2c_places_end(struct c2c_places *places, const struct pt_schema *schema,
                                uint32_t run)
{
    for (size_t i = 0; i < places->thread_of.len; i++) {
        if (!places->thread_of.at[i])
            continue;
        const char **name = &places->threads.at[places->thread_of.at[i] - 1].name;
        *name = schema->places.at[i].thread;
        PT_TRY(keep(places, name));
    }
    for (size_t i = 0; i < places->map_of.len; i++) {
        if (!places->map_of.at[i] || !*schema->maps.at[i].build_id)
            continue;
        const char **build_id = &places->maps.at[places->map_of.at[i] - 1].build_id;
        *build_id = schema->maps.at[i].build_id;
        PT_TRY(keep(places, build_id));
    }
    PT_EACH (symbol, &schema->symbols)
        PT_TRY(add_symbol(places, *symbol));
    PT_EACH (cpu, &schema->cpus) {
        uint32_t number;
        PT_TRY(pt_keys_add(&places->cpu_keys, (int64_t[]){run, cpu->number}, 16, &number));
        PT_TRY(pt_vec_resize(&places->nodes, places->cpu_keys.list.len));
        places->nodes.at[number] = cpu->node;
    }
    places->thread_of.len = places->map_of.len = 0;
    return NULL;
}

static int compare_symbols(const void *left, const void *right)
{
    const struct pt_symbol *a = left, *b = right;
    if (a->map != b->map)
        return a->map < b->map ? -1 : 1;
    return (a->start > b->start) - (a->start < b->start);
}

void c2c_places_sort(struct c2c_places *places)
{
    if (places->symbols.len)
        qsort(places->symbols.at, places->symbols.len, sizeof *places->symbols.at, compare_symbols);
}

const struct pt_symbol *c2c_places_symbol(const struct c2c_places *places, uint32_t map,
                                          uint64_t address)
{
    const struct pt_symbol wanted = {.map = map - 1, .start = address};
    size_t low = 0, high = map ? places->symbols.len : 0;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (compare_symbols(&places->symbols.at[middle], &wanted) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    const struct pt_symbol *symbol = low ? &places->symbols.at[low - 1] : NULL;
    return symbol && symbol->map == wanted.map && address - symbol->start < PT_MAX(symbol->size, 1)
               ? symbol
               : NULL;
}

struct c2c_byte c2c_places_byte(const struct c2c_places *places, const struct c2c_origin *origin,
                                uint64_t address)
{
    const struct pt_map *data = user_map(places, origin->data_map);
    if (!address)
        return (struct c2c_byte){{OWNER_NOBODY}, 0};
    if (data && data->flags & PT_MAP_SHARED)
        return (struct c2c_byte){{OWNER_FILE, data->device, data->inode},
                                 address - data->start + data->offset};
    if (data)
        return (struct c2c_byte){{OWNER_SPACE, data->space}, address};
    if (origin->data_map || address >> 63)
        return (struct c2c_byte){{OWNER_KERNEL}, address};

    /* Its mapping was not recorded, so the instruction or the process must tell the space. */
    const struct pt_map *code = user_map(places, origin->code_map);
    uint32_t process = places->threads.at[origin->thread].process;
    uint64_t space = code ? code->space + 1ULL : places->space_of_process.at[process];
    return space ? (struct c2c_byte){{OWNER_SPACE, space - 1}, address}
                 : (struct c2c_byte){{OWNER_PROCESS, process}, address};
}

int c2c_places_node(const struct c2c_places *places, uint32_t run, int cpu)
{
    uint32_t number = pt_keys_find(&places->cpu_keys, (int64_t[]){run, cpu}, 16);
    return number == PT_NONE ? PT_ANY : places->nodes.at[number];
}
