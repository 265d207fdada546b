/* perftape: finds the command and runs it. */
#include "report/cli/cli.h"
#include "report/commands/commands.h"

#include <stdio.h>
#include <string.h>

static const struct {
    const char *name, *summary;
    int (*run)(int argc, char **argv);
} commands[] = {
    {"stat", "count and print, as perf stat does", command_stat},
    {"record", "count, and write a recording", command_record},
    {"report", "replay: totals, intervals, metrics", command_report},
    {"explain", "when something happened, what changed, and who did it", command_explain},
    {"diff", "compare two recordings; gate a CI job", command_diff},
    {"bench", "run commands in turn until the comparison is sure", command_bench},
    {"history", "many recordings: the trend, and the first bad one", command_history},
    {"c2c", "memory accesses by cache line", command_c2c},
    {"info", "what was recorded, where, and how it ended", command_info},
    {"verify", "check every byte", command_verify},
    {"convert", "import, cut, thin, redact, join", command_convert},
    {"export", "write for Perfetto or Prometheus", command_export},
    {"mark", "from inside a recorded command: start a phase", command_mark},
    {"list", "the events and metrics that can be asked for", command_list},
    {"check", "whether this machine's counters can be trusted", command_check},
};

static void usage(FILE *out)
{
    fputs("usage: perftape COMMAND [OPTIONS]\n\n"
          "A flight recorder for Linux performance counters.\n\nCommands:\n",
          out);
    for (size_t i = 0; i < PT_COUNT(commands); i++)
        fprintf(out, "  %-9s%s\n", commands[i].name, commands[i].summary);
    fputs("\nExamples:\n"
          "  perftape stat make -j8\n"
          "  perftape record -- make -j8\n"
          "  perftape report --intervals\n"
          "  perftape diff before.ptape after.ptape\n\n"
          "'perftape COMMAND --help' describes a command; --version prints the version.\n",
          out);
}

int main(int argc, char **argv)
{
    const char *word = argc > 1 ? argv[1] : "";
    char help[] = "--help";
    if (!strcmp(word, "help") && argc > 2) {
        word = argv[1] = argv[2];
        argv[2] = help;
    }
    for (size_t i = 0; i < PT_COUNT(commands); i++)
        if (!strcmp(word, commands[i].name))
            return commands[i].run(argc - 1, argv + 1);
    if (!strcmp(word, "--version") || !strcmp(word, "version")) {
        puts("perftape " PT_VERSION);
    } else if (!strcmp(word, help) || !strcmp(word, "-h") || !strcmp(word, "help")) {
        usage(stdout);
    } else if (*word) {
        return cli_fail(pt_fail(PT_ERROR_USAGE, "unknown command '%s' (see --help)", word));
    } else {
        usage(stderr);
        return CLI_UNUSABLE;
    }
    return fflush(stdout) ? CLI_UNUSABLE : CLI_DONE;
}
