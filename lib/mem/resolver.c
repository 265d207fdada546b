#include "lib/mem/resolver.h"

#include "lib/base/parse.h"
#include "lib/mem/symbols.h"

enum {
    BATCH_SAMPLES = 4096
};

void pt_resolver_deinit(struct pt_resolver *resolver)
{
    pt_queue_deinit(&resolver->queue);
    pt_files_deinit(&resolver->files);
    pt_mem_tasks_deinit(&resolver->tasks);
    pt_keys_deinit(&resolver->maps);
    pt_keys_deinit(&resolver->symbols);
    pt_vec_deinit(&resolver->samples);
}

void pt_resolver_begin(struct pt_resolver *resolver, struct pt_schema *schema)
{
    resolver->schema = schema;
    schema->flags |= PT_SCHEMA_HAS_SAMPLES;
    schema->revision++;
    pt_keys_deinit(&resolver->maps);
    pt_keys_deinit(&resolver->symbols);
    PT_EACH (thread, &resolver->tasks.threads)
        thread->place = PT_NONE;
}

bool pt_resolver_wants_segment(const struct pt_resolver *resolver)
{
    const struct pt_schema *schema = resolver->schema;
    return schema->maps.len > PT_MOST_MAPS / 2 || schema->symbols.len > PT_MOST_SYMBOLS / 2 ||
           schema->incidents.len > PT_MOST_INCIDENTS / 4 || schema->places.len > PT_MOST_PLACES / 2;
}

struct pt_error *pt_resolver_add(struct pt_resolver *resolver, struct pt_activity *activity,
                                 const struct pt_file_id *file)
{
    if (activity->kind == PT_ACTIVITY_MAP)
        PT_TRY(pt_files_add(&resolver->files, file, &activity->region.file));
    return activity->kind == PT_ACTIVITY_NONE ? NULL : pt_queue_push(&resolver->queue, activity);
}

static uint64_t since_origin(const struct pt_resolver *resolver, uint64_t time_ns)
{
    return resolver->has_origin && time_ns > resolver->origin_ns ? time_ns - resolver->origin_ns
                                                                 : 0;
}

/* Finds a row's number, or gives it the next one. PT_NONE if the table is full. */
static struct pt_error *number_row(struct pt_resolver *resolver, struct pt_keys *keys, size_t most,
                                   const uint64_t *key, size_t key_bytes, uint32_t *number)
{
    if (keys->list.len < most)
        return pt_keys_add(keys, key, key_bytes, number);
    *number = pt_keys_find(keys, key, key_bytes);
    if (*number == PT_NONE && !resolver->overflowed) {
        pt_warn(resolver->log, "too many mappings or symbols at once: some samples go without");
        resolver->overflowed = true;
    }
    return NULL;
}

static struct pt_error *enter_map(struct pt_resolver *resolver, const struct pt_mem_task *task,
                                  const struct pt_region *region, uint32_t *number)
{
    struct pt_schema *schema = resolver->schema;
    const struct pt_file *file = &resolver->files.list.at[region->file];
    bool shared = region->flags & PT_MAP_SHARED;
    struct pt_map map = {.space = region->flags & PT_MAP_KERNEL ? 0 : task->space->number,
                         .flags = region->flags,
                         .start = region->start,
                         .size = region->end - region->start,
                         .offset = shared || !file->anonymous ? region->offset : 0};
    /* Without the size, so that a growing heap stays one map. */
    const uint64_t key[] = {map.start, map.offset, (uint64_t)map.space << 32 | region->file,
                            map.flags};
    PT_TRY(number_row(resolver, &resolver->maps, PT_MOST_MAPS, key, sizeof key, number));
    if (*number < schema->maps.len && schema->maps.at[*number].size < map.size) {
        schema->maps.at[*number].size = map.size;
        schema->revision++;
    }
    if (*number != schema->maps.len)
        return NULL;
    if (map.flags & PT_MAP_CODE)
        PT_TRY(pt_files_load(&resolver->files, region->file, task->thread->pid));
    map.device = shared ? file->id.device : 0;
    map.inode = shared ? file->id.inode : 0;
    map.path = file->id.path;
    map.build_id = file->id.build_id;
    return pt_schema_add_map(schema, map);
}

/* Enters the map and the symbol at an address, and gives the map as a sample holds it. */
static struct pt_error *enter_address(struct pt_resolver *resolver, const struct pt_mem_task *task,
                                      uint64_t address, uint32_t *map_plus_one)
{
    const struct pt_region *region = pt_regions_find(&task->space->regions, address);
    if (!region)
        region = pt_regions_find(&resolver->tasks.kernel.regions, address);
    if (!region)
        return NULL;
    uint32_t map, number;
    struct pt_binary_symbol symbol;
    PT_TRY(enter_map(resolver, task, region, &map));
    PT_TRY(pt_symbol_find(&resolver->files, task, region, address, &symbol));
    *map_plus_one = map + 1;
    if (map == PT_NONE || !symbol.name)
        return NULL;
    const uint64_t key[] = {map, symbol.start};
    PT_TRY(number_row(resolver, &resolver->symbols, PT_MOST_SYMBOLS, key, sizeof key, &number));
    if (number != resolver->schema->symbols.len)
        return NULL;
    return pt_schema_add_symbol(resolver->schema,
                                (struct pt_symbol){map, symbol.start, symbol.size, symbol.name});
}

static struct pt_error *enter_thread(struct pt_resolver *resolver, struct pt_mem_thread *thread)
{
    if (thread->place != PT_NONE)
        return NULL;
    struct pt_place place = PT_PLACE_ANYWHERE;
    place.pid = PT_MAX(thread->pid, PT_ANY);
    place.tid = PT_MAX(thread->tid, PT_ANY);
    place.born_ns = since_origin(resolver, thread->born_ns);
    place.thread = thread->name;
    PT_TRY(pt_schema_add_place(resolver->schema, place));
    thread->place = (uint32_t)resolver->schema->places.len - 1;
    return NULL;
}

static struct pt_error *add_sample(struct pt_resolver *resolver, const struct pt_mem_task *task,
                                   const struct pt_activity *activity)
{
    if (!resolver->has_origin)
        resolver->origin_ns = activity->time_ns;
    resolver->has_origin = true;
    PT_TRY(enter_thread(resolver, task->thread));
    struct pt_sample sample = {.time_ns = since_origin(resolver, activity->time_ns),
                               .address = activity->sample.address,
                               .ip = activity->sample.ip,
                               .data_source = activity->sample.data_source,
                               .latency = activity->sample.latency,
                               .cpu = activity->cpu,
                               .place = task->thread->place};
    if (!activity->sample.in_guest) {
        PT_TRY(enter_address(resolver, task, sample.ip, &sample.code_map));
        PT_TRY(enter_address(resolver, task, sample.address, &sample.data_map));
    }
    resolver->total++;
    resolver->with_address += sample.address != 0;
    resolver->time_ns = PT_MAX(resolver->time_ns, sample.time_ns);
    return pt_vec_push(&resolver->samples, sample);
}

/* A burst of losses makes one incident. */
static struct pt_error *add_loss(struct pt_resolver *resolver, const struct pt_activity *activity)
{
    struct pt_schema *schema = resolver->schema;
    uint64_t time_ns =
        activity->time_ns ? since_origin(resolver, activity->time_ns) : resolver->time_ns;
    size_t count = schema->incidents.len;
    struct pt_incident *last = count ? &schema->incidents.at[count - 1] : NULL;
    resolver->lost += activity->lost;
    if (!last || last->kind != PT_INCIDENT_LOST_SAMPLES ||
        (time_ns > last->end_ns + 100 * PT_MS && count < PT_MOST_INCIDENTS / 2))
        return pt_schema_add_incident(schema,
                                      (struct pt_incident){PT_INCIDENT_LOST_SAMPLES, activity->cpu,
                                                           time_ns, time_ns, activity->lost});
    last->cpu = last->cpu == activity->cpu ? last->cpu : PT_ANY;
    last->end_ns = PT_MAX(last->end_ns, time_ns);
    last->count += activity->lost;
    schema->revision++;
    return NULL;
}

static struct pt_error *follow(struct pt_resolver *resolver, const struct pt_activity *activity)
{
    if (activity->kind == PT_ACTIVITY_LOST)
        return activity->lost ? add_loss(resolver, activity) : NULL;
    struct pt_mem_task task;
    PT_TRY(pt_mem_tasks_follow(&resolver->tasks, activity, &task));
    if (activity->kind == PT_ACTIVITY_SAMPLE)
        return add_sample(resolver, &task, activity);
    bool renamed = activity->kind == PT_ACTIVITY_NAME || activity->kind == PT_ACTIVITY_EXEC;
    if (!renamed || task.thread->place == PT_NONE)
        return NULL;
    struct pt_place *place = &resolver->schema->places.at[task.thread->place];
    return pt_schema_set_text(resolver->schema, &place->thread, task.thread->name);
}

struct pt_error *pt_resolver_next(struct pt_resolver *resolver, struct pt_record *record)
{
    struct pt_activity activity;
    resolver->samples.len = 0;
    while (resolver->samples.len < BATCH_SAMPLES && pt_queue_pop(&resolver->queue, &activity))
        PT_TRY(follow(resolver, &activity));
    *record = (struct pt_record){.kind = PT_RECORD_SAMPLES,
                                 .schema = resolver->schema,
                                 .samples = resolver->samples.at,
                                 .sample_count = resolver->samples.len};
    return NULL;
}
