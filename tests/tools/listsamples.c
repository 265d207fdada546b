/* Prints every sample of a file as CSV, with its thread, mappings and symbols, and any losses. */
#include "format/open.h"

#include <inttypes.h>
#include <stdio.h>

static void print_address(const struct pt_schema *schema, uint64_t address, uint32_t map_plus_one)
{
    const struct pt_map none = {.path = "", .build_id = ""};
    const struct pt_map *map = map_plus_one ? &schema->maps.at[map_plus_one - 1] : &none;
    struct pt_symbol found = {.start = address, .name = ""};
    PT_EACH (symbol, &schema->symbols)
        if (symbol->map + 1 == map_plus_one && address - symbol->start < symbol->size)
            found = *symbol;
    printf(",%" PRIu64 ",\"%s\",%s,%u,%u,%" PRIu64 ",%" PRIu64 ",%s,%" PRIu64, address, map->path,
           map->build_id, map->space, map->flags, map->inode, address - map->start + map->offset,
           found.name, address - found.start);
}

static struct pt_error *put(struct pt_sink *sink, const struct pt_record *record)
{
    (void)sink;
    const struct pt_schema *schema = record->schema;
    for (size_t i = 0; record->kind == PT_RECORD_SAMPLES && i < record->sample_count; i++) {
        const struct pt_sample *sample = &record->samples[i];
        const struct pt_place *place = &schema->places.at[sample->place];
        printf("%u,%" PRIu64 ",%d,%d,\"%s\",%d,%" PRIu64 ",%u", schema->part, sample->time_ns,
               place->pid, place->tid, place->thread, sample->cpu, sample->data_source,
               sample->latency);
        print_address(schema, sample->ip, sample->code_map);
        print_address(schema, sample->address, sample->data_map);
        putchar('\n');
    }
    if (record->kind == PT_RECORD_END)
        PT_EACH (incident, &schema->incidents)
            if (incident->kind == PT_INCIDENT_LOST_SAMPLES)
                fprintf(stderr, "lost %" PRIu64 "\n", incident->count);
    return NULL;
}

int main(int argc, char **argv)
{
    struct pt_source *source = NULL;
    struct pt_error *error = pt_source_open((const char *const *)argv + 1, (size_t)argc - 1,
                                            &(struct pt_read_options){0}, &source);
    puts("part,time,pid,tid,thread,cpu,source,latency,"
         "ip,code_path,code_build_id,code_space,code_flags,code_inode,code_offset,function,in_"
         "function,"
         "address,path,build_id,space,flags,inode,offset,variable,in_variable");
    if (!error)
        error = pt_copy_records(source, &(struct pt_sink){.put = put});
    if (error)
        fprintf(stderr, "%s\n", pt_error_message(error));
    int status = error ? 2 : 0;
    pt_error_destroy(error);
    pt_source_destroy(source);
    return status;
}
