/* --redact-keep: what the user has chosen to leave in a redacted recording. */
#include "format/redact/redact.h"
#include "lib/model/facts.h"

#include <fnmatch.h>
#include <string.h>

static struct pt_error *keep_note(struct pt_redact_request *request, const char *word, size_t size)
{
    const char *glob = pt_arena_copy(&request->arena, word, size);
    return glob ? pt_vec_push(&request->notes, glob) : pt_fail_memory();
}

static struct pt_error *keep(struct pt_redact_request *request, const char *word, size_t size)
{
    const struct {
        const char *word;
        bool *flag;
    } kinds[] = {{"phases", &request->phases},
                 {"processes", &request->processes},
                 {"threads", &request->threads}};
    for (size_t i = 0; i < PT_COUNT(kinds); i++) {
        if (strlen(kinds[i].word) == size && !memcmp(kinds[i].word, word, size)) {
            *kinds[i].flag = true;
            return NULL;
        }
    }
    if (size > strlen(PT_FACT_NOTE) && !strncmp(word, PT_FACT_NOTE, strlen(PT_FACT_NOTE)))
        return keep_note(request, word, size);
    return pt_fail(PT_ERROR_USAGE, "'%.*s' is not phases, processes, threads or note.KEY",
                   (int)PT_MIN(size, 200), word);
}

struct pt_error *pt_redact_set_keep(void *field, const char *list)
{
    struct pt_redact_request *request = field;
    request->on = true;
    for (size_t size;; list += size + 1) {
        list += strspn(list, " ");
        size = strcspn(list, ",");
        PT_TRY(keep(request, list, size));
        if (!list[size])
            return NULL;
    }
}

bool pt_redact_keeps_note(const struct pt_redact_request *request, const char *key)
{
    PT_EACH (glob, &request->notes)
        if (!strcmp(*glob, key) || !fnmatch(*glob, key, 0))
            return true;
    return false;
}

void pt_redact_request_deinit(struct pt_redact_request *request)
{
    pt_vec_deinit(&request->notes);
    pt_arena_deinit(&request->arena);
}
