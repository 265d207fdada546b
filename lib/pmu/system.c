#include "lib/pmu/system.h"

#include "lib/base/path.h"
#include "lib/linux/fields.h"
#include "lib/linux/small_file.h"
#include "lib/model/facts.h"

#include <dirent.h>
#include <errno.h>

struct describer {
    const struct pt_kernel *kernel;
    struct pt_schema *schema;
    struct pt_buf text, value;
};

static struct pt_error *set_value(struct describer *self, const char *key)
{
    struct pt_buf *value = &self->value;
    struct pt_error *error = value->len ? pt_fact_set(self->schema, key, pt_buf_text(value)) : NULL;
    value->len = 0;
    return error;
}

static struct pt_error *describe_memory(struct describer *self)
{
    struct pt_buf *text = &self->text;
    uint64_t kib;
    if (!pt_read_text(text, "%s/meminfo", self->kernel->procfs)) {
        if (pt_fields_number(text->at, "MemTotal:", &kib))
            PT_TRY(pt_fact_set_number(self->schema, PT_FACT_MEMORY_KIB, kib));
        if (pt_fields_number(text->at, "Hugetlb:", &kib))
            PT_TRY(pt_fact_set_number(self->schema, PT_FACT_HUGE_PAGES_KIB, kib));
    }
    /* "always [madvise] never" */
    const char *mode =
        pt_read_text(text, "%s/kernel/mm/transparent_hugepage/enabled", self->kernel->sysfs)
            ? NULL
            : strchr(text->at, '[');
    if (mode)
        pt_buf_add(&self->value, mode + 1, strcspn(mode + 1, "]"));
    return set_value(self, PT_FACT_TRANSPARENT_HUGE_PAGES);
}

static int is_named(const struct dirent *entry)
{
    return *entry->d_name != '.';
}

static struct pt_error *describe_mitigations(struct describer *self)
{
    struct pt_path folder;
    snprintf(folder.text, sizeof folder.text, "%s/devices/system/cpu/vulnerabilities",
             self->kernel->sysfs);
    struct dirent **entries;
    int count = scandir(folder.text, &entries, is_named, alphasort);
    if (count < 0)
        return errno == ENOMEM ? pt_fail_memory() : NULL;
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        if (!pt_read_text(&self->text, "%s/%s", folder.text, name) &&
            strcmp(self->text.at, "Not affected") != 0) {
            const char *remedy = pt_fields_after(self->text.at, "Mitigation: ");
            pt_buf_printf(&self->value, "%s%s (%s)", self->value.len ? ", " : "", name,
                          remedy ? remedy : self->text.at);
        }
        free(entries[i]);
    }
    free((void *)entries);
    if (count && !self->value.len)
        pt_buf_puts(&self->value, "none needed");
    return set_value(self, PT_FACT_MITIGATIONS);
}

/* "debian 12", from the two keys that are meant for programs. */
static struct pt_error *describe_distribution(struct describer *self)
{
    static const char *const keys[] = {"ID=", "VERSION_ID="};
    if (pt_read_text(&self->text, "%s/self/root/etc/os-release", self->kernel->procfs))
        return NULL;
    for (size_t i = 0; i < PT_COUNT(keys); i++) {
        const char *value = pt_fields_after(self->text.at, keys[i]);
        if (!value)
            break;
        value += strspn(value, "\"'");
        pt_buf_printf(&self->value, "%s%.*s", i ? " " : "", (int)strcspn(value, "\"'\r\n"), value);
    }
    return set_value(self, PT_FACT_DISTRIBUTION);
}

static struct pt_error *describe(struct describer *self)
{
    PT_TRY(describe_memory(self));
    PT_TRY(describe_mitigations(self));
    PT_TRY(describe_distribution(self));
    if (!pt_read_text(&self->value, "%s/cmdline", self->kernel->procfs))
        PT_TRY(set_value(self, PT_FACT_KERNEL_COMMAND_LINE));
    PT_TRY(pt_buf_check(&self->text));
    return pt_buf_check(&self->value);
}

struct pt_error *pt_system_describe(const struct pt_kernel *kernel, struct pt_schema *schema)
{
    struct describer self = {kernel, schema};
    struct pt_error *error = describe(&self);
    pt_buf_deinit(&self.text);
    pt_buf_deinit(&self.value);
    return error;
}
