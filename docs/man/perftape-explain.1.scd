perftape-explain(1)

# NAME

perftape-explain - when something happened, what changed, and who did it

# SYNOPSIS

*perftape explain* [_OPTIONS_] [_FILE_...]

# DESCRIPTION

Searches the events, metrics and context of a recording, or saved output of
*perf stat -I*, for bursts, dips and shifts that noise does not explain. It also
reports conditions that held throughout, such as being starved of CPU. The
changes of one moment are one finding, and the ten most important are shown.

If the recording has processes, threads or several cgroups, a finding names the
one that accounts for most of it. A task that worked steadily and fell silent is
a finding too.

# OPTIONS

*--all*
	Every finding that is not noise, however small.

*--format* _FORMAT_, *-o*, *--output* _FILE_
	*text*, *csv*, *json*, *markdown* or *html*, and where to write it. CSV and
	JSON have a row for each series that shows a finding.

The options for time, events, scope, metrics and input are those of
*perftape-report*(1), and choose what is searched. With a scope such as *-A*,
the series of each CPU are searched in place of the totals. *--per-run*,
*--per-phase*, *--sort* and *--top* do not apply.

# EXIT STATUS

0 whether or not anything was found, 2 for wrong usage or input that cannot be
read, and 3 if damaged parts were skipped.

# EXAMPLES

```
perftape explain --time -30m hours
perftape explain --all -e instructions --format csv service.ptape
```

# SEE ALSO

*perftape*(1), *perftape-record*(1), *perftape-report*(1)
