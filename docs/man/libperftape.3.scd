libperftape(3)

# NAME

libperftape - read, count and write recordings of Linux performance counters

# SYNOPSIS

*#include <perftape/read.h>*++
*#include <perftape/count.h>*++
*#include <perftape/write.h>*

cc _prog.c_ $(pkg-config --cflags --libs perftape)

# DESCRIPTION

_read.h_ gives the rows of *perftape-report*(1), _count.h_ opens and reads
counters, and _write.h_ writes a recording or marks a phase in that of
*perftape-record*(1). Each header states its functions'
contracts, and _share/doc/perftape/docs/examples_ has a program for each.

A function that can fail returns NULL, or an error for the caller to destroy.
Each handle is for one thread at a time.

# SEE ALSO

*perftape*(1), *perf_event_open*(2)
