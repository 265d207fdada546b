/*
 * The load address of a binary is taken from its code mapping. A data mapping alone is ambiguous,
 * because neighbouring segments share pages of the file, and most of .bss is in no file at all.
 */
#include "lib/mem/symbols.h"

#include "lib/model/schema.h"

/* More than the mappings between a binary's code and its farthest data. */
enum {
    REACH = 8
};

/* The region itself or, for what may be .bss, the nearest region of a file below it. */
static const struct pt_region *file_region(const struct pt_files *files,
                                           const struct pt_space *space,
                                           const struct pt_region *region)
{
    for (int steps = 0; files->list.at[region->file].anonymous; steps++, region--)
        if (steps == REACH || region == space->regions.at)
            return NULL;
    return region;
}

static const struct pt_region *code_region(const struct pt_space *space,
                                           const struct pt_region *region)
{
    size_t index = (size_t)(region - space->regions.at);
    for (size_t step = 0; step < 2 * REACH; step++) {
        /* Data usually follows its code. An index below 0 wraps around. */
        size_t near = step < REACH ? index - step : index + 1 + step - REACH;
        const struct pt_region *other = near < space->regions.len ? &space->regions.at[near] : NULL;
        if (other && other->file == region->file && other->flags & PT_MAP_CODE)
            return other;
    }
    return NULL;
}

/* What the loader added to the addresses in the ELF file. */
static bool find_bias(const struct pt_binary *binary, const struct pt_region *code, uint64_t *bias)
{
    PT_EACH (segment, &binary->segments) {
        *bias = code->start - code->offset + segment->offset - segment->address;
        if (segment->code && segment->offset < code->offset + (code->end - code->start) &&
            code->offset < segment->offset + segment->file_bytes)
            return true;
    }
    return false;
}

/* Tells the loader's mappings from the program's own, and from those that are long gone. */
static bool is_loaded(const struct pt_binary *binary, uint64_t linked, bool in_file,
                      uint64_t offset)
{
    PT_EACH (segment, &binary->segments) {
        uint64_t within = linked - segment->address;
        if (within < segment->memory_bytes)
            return in_file ? offset == segment->offset + within : within >= segment->file_bytes;
    }
    return false;
}

struct pt_error *pt_symbol_find(struct pt_files *files, const struct pt_mem_task *task,
                                const struct pt_region *region, uint64_t address,
                                struct pt_binary_symbol *symbol)
{
    symbol->name = NULL;
    const struct pt_binary *binary = &files->list.at[region->file].binary;
    uint64_t bias = 0;
    if (!(region->flags & PT_MAP_KERNEL)) {
        const struct pt_region *backed = file_region(files, task->space, region);
        const struct pt_region *code = backed ? code_region(task->space, backed) : NULL;
        if (!code)
            return NULL;
        PT_TRY(pt_files_load(files, code->file, task->thread->pid));
        binary = &files->list.at[code->file].binary;
        uint64_t offset = address - region->start + region->offset;
        if (!find_bias(binary, code, &bias) ||
            !is_loaded(binary, address - bias, backed == region, offset))
            return NULL;
    }
    const struct pt_binary_symbol *found = pt_binary_find(binary, address - bias);
    if (found) {
        *symbol = *found;
        symbol->start += bias;
    }
    return NULL;
}
