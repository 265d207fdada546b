/* Turns a script on standard input (see tests/support/script.h) into a recording. */
#include "format/tape/tape.h"
#include "tests/support/script.h"

#include <stdio.h>
#include <unistd.h>

int main(void)
{
    char *script = NULL;
    struct pt_sink *sink = NULL;
    struct pt_error *error =
        getdelim(&script, &(size_t){0}, '\0', stdin) < 0
            ? pt_fail(PT_ERROR_USAGE, "no script")
            : pt_tape_writer_create(STDOUT_FILENO, "standard output", false, &sink);
    if (!error)
        error = script_play(script, sink);
    int status = error != NULL;
    if (error)
        fprintf(stderr, "mktape: %s\n", pt_error_message(error));
    pt_error_destroy(error);
    pt_sink_destroy(sink);
    free(script);
    return status;
}
