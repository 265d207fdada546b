#include "report/diff/names.h"

#include "lib/model/names.h"

#include <string.h>

void diff_names_deinit(struct diff_names *names)
{
    pt_keys_deinit(&names->spellings);
    pt_keys_deinit(&names->words);
    pt_vec_deinit(&names->identities);
}

static uint32_t mode_of(const char *modifiers)
{
    /* Naming one of a group leaves out the others. */
    static const struct {
        const char *group;
        char letter;
        enum diff_mode without;
    } letters[] = {{"ukh", 'u', DIFF_NO_USER},
                   {"ukh", 'k', DIFF_NO_KERNEL},
                   {"GH", 'G', DIFF_NO_GUEST},
                   {"GH", 'H', DIFF_NO_HOST}};
    uint32_t mode = strchr(modifiers, 'I') ? DIFF_NO_IDLE : 0;
    for (size_t i = 0; i < PT_COUNT(letters); i++)
        if (strpbrk(modifiers, letters[i].group) && !strchr(modifiers, letters[i].letter))
            mode |= letters[i].without;
    return mode;
}

struct pt_error *diff_identify(struct diff_names *names, const struct pt_event *event,
                               struct diff_identity *identity)
{
    uint32_t number;
    PT_TRY(pt_keys_add(&names->spellings, event->name, strlen(event->name), &number));
    if (number == names->identities.len) {
        struct pt_name name;
        pt_name_split(event->name, &name);
        size_t pmu_size = strcmp(name.pmu, "cpu") != 0 ? strlen(name.pmu) : 0;
        PT_TRY(pt_keys_add(&names->words, name.pmu, pmu_size, &identity->pmu));
        PT_TRY(pt_keys_add(&names->words, name.base, strlen(name.base), &identity->base));
        identity->mode = mode_of(name.modifiers);
        PT_TRY(pt_vec_push(&names->identities, *identity));
    }
    *identity = names->identities.at[number];
    identity->mode |= (event->flags & PT_EVENT_NO_USER ? DIFF_NO_USER : 0) |
                      (event->flags & PT_EVENT_NO_KERNEL ? DIFF_NO_KERNEL : 0);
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
    pt_buf_printf(buf, "%s%s%s%s", levels[mode & (DIFF_NO_USER | DIFF_NO_KERNEL)],
                  mode & DIFF_NO_GUEST ? " (host only)" : "",
                  mode & DIFF_NO_HOST ? " (guest only)" : "",
                  mode & DIFF_NO_IDLE ? " (without idle time)" : "");
}
