#include "tests/support/rig.h"

#include "tests/support/check.h"

struct rig rig_create(enum fake_machine machine)
{
    struct fake_kernel *fake = fake_kernel_create(machine);
    return (struct rig){fake, .list.kernel = &fake->kernel};
}

static void clear(struct rig *rig)
{
    pt_counters_close(rig->counters);
    rig->counters = NULL;
    pt_event_list_deinit(&rig->list);
    rig->warnings.len = 0;
}

void rig_destroy(struct rig *rig)
{
    clear(rig);
    assert_int_equal(rig->fake->open_count, 0);
    fake_kernel_destroy(rig->fake);
    pt_buf_deinit(&rig->warnings);
    pt_buf_deinit(&rig->text);
}

struct pt_error *rig_parse(struct rig *rig, const char *events)
{
    clear(rig);
    return pt_event_list_parse(&rig->list, events);
}

static void keep_warning(void *warnings, const char *message)
{
    pt_buf_printf(warnings, "%s\n", message);
}

struct pt_error *rig_probe(struct rig *rig, const char *events, struct pt_target target)
{
    PT_TRY(rig_parse(rig, events));
    return pt_event_list_probe(&rig->list, &target, &(struct pt_log){keep_warning, &rig->warnings});
}

struct pt_error *rig_start(struct rig *rig, const char *events, struct pt_target target)
{
    PT_TRY(rig_probe(rig, events, target));
    size_t before = rig->fake->open_count;
    PT_TRY(pt_counters_open(&rig->list, &target, &rig->counters));
    assert_int_equal(rig->fake->open_count - before, pt_counters_descriptors(&rig->list, &target));
    return pt_counters_enable(rig->counters, true);
}

const char *rig_names(struct rig *rig)
{
    rig->text.len = 0;
    PT_EACH (listed, &rig->list.events)
        pt_buf_printf(&rig->text, "%s%s", rig->text.len ? " " : "", listed->event.name);
    return pt_buf_text(&rig->text);
}

const char *rig_groups(struct rig *rig)
{
    rig->text.len = 0;
    PT_EACH (instance, &rig->list.instances) {
        if (rig->text.len)
            pt_buf_puts(&rig->text, instance->leads ? " | " : " ");
        pt_buf_puts(&rig->text, rig->list.events.at[instance->event].event.name);
    }
    return pt_buf_text(&rig->text);
}
