#include "lib/model/event_key.h"

#include "lib/model/event_name.h"

#include <string.h>

/* The numbers that one key has, as a list through `next`. */
struct pt_key_repeats {
    uint32_t first, last;
    uint32_t free; /* none before this one is free in the list `list` */
    uint64_t list;
};

struct pt_numbered {
    uint32_t next;
    uint64_t list; /* the last that had it */
    bool is_repeat;
};

static uint32_t mode_of(const char *modifiers)
{
    /* Naming one of a group leaves out the others. */
    static const struct {
        const char *group;
        char letter;
        enum pt_mode without;
    } letters[] = {{"ukh", 'u', PT_MODE_NO_USER},
                   {"ukh", 'k', PT_MODE_NO_KERNEL},
                   {"GH", 'G', PT_MODE_NO_GUEST},
                   {"GH", 'H', PT_MODE_NO_HOST}};
    uint32_t mode = strchr(modifiers, 'I') ? PT_MODE_NO_IDLE : 0;
    for (size_t i = 0; i < PT_COUNT(letters); i++)
        if (strpbrk(modifiers, letters[i].group) && !strchr(modifiers, letters[i].letter))
            mode |= letters[i].without;
    return mode;
}

uint32_t pt_event_mode(const struct pt_event *event)
{
    struct pt_name name;
    pt_name_split(event->name, &name);
    return mode_of(name.modifiers) | (event->flags & PT_EVENT_NO_USER ? PT_MODE_NO_USER : 0) |
           (event->flags & PT_EVENT_NO_KERNEL ? PT_MODE_NO_KERNEL : 0);
}

uint32_t pt_modifiers_mode(uint32_t modifiers)
{
    char letters[sizeof PT_MODIFIER_LETTERS];
    pt_modifiers_print(modifiers, letters);
    return mode_of(letters);
}

/* The event's own `pmu` is left out, because perf's output has only what is in the name. */
void pt_event_key(const struct pt_event *event, struct pt_buf *key)
{
    /* The context has one spelling, and many series in every run. */
    if (event->flags & PT_EVENT_CONTEXT) {
        pt_buf_puts(key, event->name);
        return;
    }
    struct pt_event_name name;
    pt_event_name_parse(&name, event->name, "");
    bool cut_short = strlen(event->name) >= PT_NAME_BYTES;
    pt_buf_printf(key, "%s/%s/%x%s", name.pmu, cut_short ? event->name : name.key,
                  pt_event_mode(event), name.modifiers & PT_MODIFIER_LATENCY ? "R" : "");
}

void pt_event_numbers_deinit(struct pt_event_numbers *numbers)
{
    pt_keys_deinit(&numbers->keys);
    pt_keys_deinit(&numbers->spellings);
    pt_vec_deinit(&numbers->repeats);
    pt_vec_deinit(&numbers->of_spelling);
    pt_vec_deinit(&numbers->numbered);
    pt_buf_deinit(&numbers->scratch);
}

void pt_event_numbers_begin(struct pt_event_numbers *numbers)
{
    numbers->list++;
}

/* Each of these two leaves its bytes in `scratch`. A spelling is known without parsing the name. */
static struct pt_error *spell(struct pt_event_numbers *numbers, const struct pt_event *event)
{
    struct pt_buf *scratch = &numbers->scratch;
    uint32_t flags = event->flags & (PT_EVENT_CONTEXT | PT_EVENT_NO_USER | PT_EVENT_NO_KERNEL);
    scratch->len = 0;
    pt_buf_add(scratch, &flags, sizeof flags);
    pt_buf_add(scratch, event->unit, strlen(event->unit) + 1);
    pt_buf_puts(scratch, event->name);
    return pt_buf_check(scratch);
}

static struct pt_error *make_key(struct pt_event_numbers *numbers, const struct pt_event *event)
{
    struct pt_buf *scratch = &numbers->scratch;
    scratch->len = 0;
    pt_event_key(event, scratch);
    pt_buf_add(scratch, "", 1);
    pt_buf_puts(scratch, event->unit);
    return pt_buf_check(scratch);
}

static bool take(struct pt_event_numbers *numbers, uint32_t number)
{
    bool is_free = numbers->numbered.at[number].list != numbers->list;
    numbers->numbered.at[number].list = numbers->list;
    return is_free;
}

static struct pt_error *take_by_key(struct pt_event_numbers *numbers, const struct pt_event *event,
                                    uint32_t *number)
{
    uint32_t key;
    PT_TRY(make_key(numbers, event));
    PT_TRY(pt_keys_add(&numbers->keys, numbers->scratch.at, numbers->scratch.len, &key));
    if (key == numbers->repeats.len)
        PT_TRY(pt_vec_push(&numbers->repeats, (struct pt_key_repeats){PT_NONE, PT_NONE, PT_NONE}));
    struct pt_key_repeats *repeats = &numbers->repeats.at[key];
    if (repeats->list != numbers->list)
        repeats->free = repeats->first;
    repeats->list = numbers->list;
    while (repeats->free != PT_NONE && !take(numbers, repeats->free))
        repeats->free = numbers->numbered.at[repeats->free].next;
    *number = repeats->free;
    if (*number != PT_NONE)
        return NULL;
    *number = (uint32_t)numbers->numbered.len;
    PT_TRY(pt_vec_push(&numbers->numbered,
                       (struct pt_numbered){PT_NONE, numbers->list, repeats->first != PT_NONE}));
    *(repeats->first == PT_NONE ? &repeats->first : &numbers->numbered.at[repeats->last].next) =
        *number;
    repeats->last = *number;
    return NULL;
}

struct pt_error *pt_event_numbers_add(struct pt_event_numbers *numbers,
                                      const struct pt_event *events, size_t count, uint32_t *result)
{
    const struct pt_buf *scratch = &numbers->scratch;
    for (size_t i = 0; i < count; i++) {
        PT_TRY(spell(numbers, &events[i]));
        uint32_t spelling = pt_keys_find(&numbers->spellings, scratch->at, scratch->len);
        bool taken = spelling != PT_NONE && take(numbers, numbers->of_spelling.at[spelling]);
        result[i] = taken ? numbers->of_spelling.at[spelling] : PT_NONE;
    }
    for (size_t i = 0; i < count; i++) {
        if (result[i] != PT_NONE)
            continue;
        uint32_t spelling;
        PT_TRY(take_by_key(numbers, &events[i], &result[i]));
        PT_TRY(spell(numbers, &events[i]));
        PT_TRY(pt_keys_add(&numbers->spellings, scratch->at, scratch->len, &spelling));
        if (spelling == numbers->of_spelling.len)
            PT_TRY(pt_vec_push(&numbers->of_spelling, result[i]));
    }
    return NULL;
}

bool pt_event_numbers_is_repeat(const struct pt_event_numbers *numbers, uint32_t number)
{
    return numbers->numbered.at[number].is_repeat;
}
