#include "report/diff/names.h"

#include "lib/model/event_name.h"

#include <string.h>

void diff_names_deinit(struct diff_names *names)
{
    pt_keys_deinit(&names->spellings);
    pt_keys_deinit(&names->words);
    pt_vec_deinit(&names->identities);
}

struct pt_error *diff_identify(struct diff_names *names, const struct pt_event *event,
                               struct diff_identity *identity)
{
    uint32_t number;
    PT_TRY(pt_keys_add(&names->spellings, event->name, strlen(event->name), &number));
    if (number == names->identities.len) {
        struct pt_event_name name;
        pt_event_name_parse(&name, event->name, "");
        PT_TRY(pt_keys_add(&names->words, name.key, strlen(name.key), &identity->base));
        identity->of_core_type = pt_pmu_is_core_type(name.pmu);
        PT_TRY(pt_vec_push(&names->identities, *identity));
    }
    *identity = names->identities.at[number];
    identity->mode = pt_event_mode(event);
    return NULL;
}

const char *diff_base_name(const struct diff_names *names, struct diff_identity identity)
{
    return names->words.list.at[identity.base].bytes;
}

void diff_add_mode(struct pt_buf *buf, uint32_t mode)
{
    static const char *const levels[] = {"user and kernel", "kernel only", "user only",
                                         "hypervisor only"};
    pt_buf_printf(buf, "%s%s%s%s", levels[mode & (PT_MODE_NO_USER | PT_MODE_NO_KERNEL)],
                  mode & PT_MODE_NO_GUEST ? " (host only)" : "",
                  mode & PT_MODE_NO_HOST ? " (guest only)" : "",
                  mode & PT_MODE_NO_IDLE ? " (without idle time)" : "");
}
