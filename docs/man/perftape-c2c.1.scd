perftape-c2c(1)

# NAME

perftape-c2c - find contended cache lines

# SYNOPSIS

*perftape c2c* [_OPTIONS_] [_FILE_...]

# DESCRIPTION

Adds up the memory samples of a recording (*perftape record --mem* or
*--mem-event*) or a perf.data by cache line. It ranks the lines by loads that
found them modified in another core's cache (HITM), shows the offsets, threads
and code of each, and says whether it is *likely false sharing* or *true
sharing*. The default file is perf.ptape; *-* is standard input.

The samples of a write breakpoint count as stores, so false sharing can be found
without a PMU. C++ and Rust names are demangled, and code without a name is
shown as an offset in its file.

# OPTIONS

*-n*, *--lines* _N_
	Only the _N_ worst lines, of each window or run if there are rows for those.

*--all*
	Lines without contention too. Samples of page faults and breakpoints need it.

*-d*, *--display* tot|lcl|rmt|peer
	Rank by all, local or remote HITM, or by peer hits.

*--line-size* _BYTES_
	A power of two from 8 to 4096; 64 by default.

*--offsets*
	Show all the accesses of every line; in CSV and JSON, a row for each offset,
	instruction and thread.

*--stats*
	Only the totals.

*--per-thread*, *-A*, *--no-aggr*, *--per-node*
	The totals of each thread, CPU or NUMA node.

*--time* _START_,_END_, *-C*, *--cpu* _CPUS_
	Only the samples of this time, as in *perftape-report*(1), or of these CPUs.

*--clock*
	Show windows on the wall clock.

*-i*, *--input* _FILE_
	The same as _FILE_. A folder stands for the recordings in it.

*--intervals*, *-I*, *--interval* _MS_, *--per-run*
	Rows for each period of the recording, each window of _MS_, or each run.

*--binary* _FILE_
	Look for source lines in _FILE_, as well as at the recorded path and in
	/usr/lib/debug/.build-id. A file with another build id is never used. Can be
	repeated.

*--format* text|csv|json|markdown|html, *-o* _FILE_
	How and where to write the result.

# EXIT STATUS

0 when done; 2 for wrong usage, or input that cannot be read or has no memory
samples; 3 if damaged parts were skipped.

# EXAMPLES

```
perftape record --mem-event page-faults -- ./program
perftape c2c --all -n 5
perftape record --mem-event mem:tallies/8:w,mem:tallies+8/8:w -- ./sharing false 1000
perftape c2c --all
perftape c2c --offsets --format csv perf.data
```

# SEE ALSO

*perftape*(1), *perftape-record*(1), *perftape-diff*(1), *perf-c2c*(1)
