#include "lib/model/namesakes.h"

#include "lib/base/number.h"

void pt_namesakes_deinit(struct pt_namesakes *namesakes)
{
    pt_keys_deinit(&namesakes->labels);
    pt_vec_deinit(&namesakes->first_births);
    pt_buf_deinit(&namesakes->text);
    *namesakes = (struct pt_namesakes){0};
}

struct pt_error *pt_namesakes_label(struct pt_namesakes *namesakes, const struct pt_frame *frame,
                                    const char **label)
{
    *label = frame->scope;
    if (frame->place.tid < 0 && frame->place.pid < 0)
        return NULL;
    struct pt_buf *text = &namesakes->text;
    text->len = 0;
    pt_buf_add(text, &frame->run, sizeof frame->run);
    pt_buf_puts(text, frame->scope);
    PT_TRY(pt_buf_check(text));
    uint32_t number;
    PT_TRY(pt_keys_add(&namesakes->labels, text->at, text->len, &number));
    if (number == namesakes->first_births.len)
        return pt_vec_push(&namesakes->first_births, frame->place.born_ns);
    if (namesakes->first_births.at[number] == frame->place.born_ns)
        return NULL;
    char born[PT_NUMBER_BYTES];
    pt_print_fixed(born, frame->place.born_ns, 9);
    text->len = 0;
    pt_buf_printf(text, "%s, born at %s s", frame->scope, born);
    *label = pt_buf_text(text);
    return pt_buf_check(text);
}
