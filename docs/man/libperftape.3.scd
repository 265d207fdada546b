libperftape(3)

# NAME

libperftape - read, count and write recordings of Linux performance counters

# SYNOPSIS

*#include <perftape/read.h>*++
*#include <perftape/count.h>*++
*#include <perftape/write.h>*

cc _prog.c_ $(pkg-config --cflags --libs perftape)

# DESCRIPTION

_read.h_ gives the rows of *perftape-report*(1), and the facts and events of
*perftape-info*(1). _count.h_ opens and reads counters. _write.h_ writes a
recording, or marks a phase in that of *perftape-record*(1). Each header states
its functions' contracts, and _share/doc/perftape/docs/examples_ has programs
that use them.

A function that can fail returns NULL, or an error for the caller to destroy.
Each handle is for one thread at a time. A number that is missing is never given
as 0: the function reports that there is none.

*PT_VERSION* is the version of the headers, and *pt_version*() returns that of
the library in use.

# SEE ALSO

*perftape*(1), *perf_event_open*(2)
