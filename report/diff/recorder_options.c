#include "report/diff/recorder_options.h"

#include "lib/base/parse.h"
#include "lib/model/facts.h"

#include <string.h>

enum {
    SHORTEST_ABBREVIATION = 5 /* "--tim", "--con" */
};

/* The size of the first word of a line that pt_quote_word wrote. */
static size_t word_size(const char *text)
{
    size_t size = 0;
    for (bool quoted = false; text[size] && (quoted || text[size] != ' '); size++) {
        if (text[size] == '\'')
            quoted = !quoted;
        else if (!quoted && text[size] == '\\' && text[size + 1])
            size++;
    }
    return size;
}

/* Where the value starts if the word is this option, or an abbreviation of it; else NULL. */
static const char *value_of(const char *word, const char *option)
{
    size_t size = strcspn(word, "= ");
    bool named = size >= SHORTEST_ABBREVIATION && word[size] && !strncmp(word, option, size);
    return named ? word + size + 1 : NULL;
}

struct diff_recorder_options diff_recorder_options(const struct pt_schema *schema)
{
    struct diff_recorder_options options = {0};
    const char *line = pt_fact(schema, PT_FACT_RECORDER_COMMAND);
    const char *command = pt_fact(schema, PT_FACT_COMMAND);
    if (!line || !command || strlen(command) > strlen(line))
        return options;
    /* The line ends with the command, whose options are its own. */
    const char *end = line + strlen(line) - strlen(command);
    for (const char *word = line; word < end; word += word_size(word) + 1) {
        const char *timeout = value_of(word, "--timeout");
        if (timeout && !pt_parse_fixed(timeout, word_size(timeout), 6, &options.timeout_ns))
            options.timeout_ns = 0;
        options.control |= value_of(word, "--control") != NULL;
    }
    return options;
}
