#include "tests/support/event_fixture.h"

#include "tests/support/check.h"

struct event_fixture fixture_create(enum fake_machine machine)
{
    struct fake_kernel *fake = fake_kernel_create(machine);
    return (struct event_fixture){fake, .list.kernel = &fake->kernel};
}

static void clear(struct event_fixture *fixture)
{
    pt_counters_close(fixture->counters);
    fixture->counters = NULL;
    pt_event_list_deinit(&fixture->list);
    fixture->warnings.len = 0;
}

void fixture_destroy(struct event_fixture *fixture)
{
    clear(fixture);
    assert_int_equal(fixture->fake->open_count, 0);
    fake_kernel_destroy(fixture->fake);
    pt_buf_deinit(&fixture->warnings);
    pt_buf_deinit(&fixture->text);
}

struct pt_error *fixture_parse(struct event_fixture *fixture, const char *events)
{
    clear(fixture);
    return pt_event_list_parse(&fixture->list, events);
}

static void keep_warning(void *warnings, const char *message)
{
    pt_buf_printf(warnings, "%s\n", message);
}

struct pt_error *fixture_probe(struct event_fixture *fixture, const char *events,
                               struct pt_target target)
{
    PT_TRY(fixture_parse(fixture, events));
    return pt_event_list_probe(&fixture->list, &target,
                               &(struct pt_log){keep_warning, &fixture->warnings});
}

struct pt_error *fixture_start(struct event_fixture *fixture, const char *events,
                               struct pt_target target)
{
    PT_TRY(fixture_probe(fixture, events, target));
    size_t before = fixture->fake->open_count;
    PT_TRY(pt_counters_open(&fixture->list, &target, &fixture->counters));
    assert_int_equal(fixture->fake->open_count - before,
                     pt_counters_descriptors(&fixture->list, &target));
    return pt_counters_enable(fixture->counters, true);
}

const char *fixture_names(struct event_fixture *fixture)
{
    fixture->text.len = 0;
    PT_EACH (listed, &fixture->list.events)
        pt_buf_printf(&fixture->text, "%s%s", fixture->text.len ? " " : "", listed->event.name);
    return pt_buf_text(&fixture->text);
}

const char *fixture_groups(struct event_fixture *fixture)
{
    fixture->text.len = 0;
    PT_EACH (instance, &fixture->list.instances) {
        if (fixture->text.len)
            pt_buf_puts(&fixture->text, instance->leads ? " | " : " ");
        pt_buf_puts(&fixture->text, fixture->list.events.at[instance->event].event.name);
    }
    return pt_buf_text(&fixture->text);
}
