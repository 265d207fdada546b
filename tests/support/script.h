/*
 * Made-up recordings, from a script with a command on each line:
 *
 *   run [id=N part=N flags=N mean_runs=N epoch=NS period=NS]     begins a segment
 *   fact KEY REST OF THE LINE
 *   cpu NUMBER [socket=N die=N core=N node=N]                    these default to 0
 *              [cluster=N l1=N l2=N l3=N l4=N]                   and these to unknown
 *   event NAME [unit=U pmu=P flags=N decimals=N scale=X sources=N group=N config=N]
 *   place [cpu=N socket=N die=N core=N node=N cpus=N pid=N tid=N born=NS thread=T cgroup=G]
 *         [parent=N]
 *   series EVENT PLACE [spread=X]                                both are indexes
 *   grid                      a series for each place and event that has none, place by place
 *   context NAME [unit=U cgroup=G flags=N decimals=N]
 *   phase NAME                for the intervals that follow
 *   snap SECONDS [flags=N] READING... [| CONTEXT...]
 *   incident KIND START END [cpu=N count=N index=N]              in seconds; `index` replaces one
 *   flush                     ends the block, in a tape writer
 *   kill                      flushes, and stops without finishing
 *
 * A reading is VALUE[,ENABLED,RUNNING[,STATE]], all running totals; the times default to the
 * snapshot's. "-" is a series that does not exist, and "?" one that could not be read. In names,
 * %XX stands for a byte.
 *
 * A reading of the context is VALUE[,STATE[,HIGH[,LOW[,MEAN]]]]. "-" was not read, and "?" is not
 * supported.
 */
#pragma once

#include "lib/model/stream.h"

/* Puts the script's records, with the closing PT_RECORD_NONE. */
struct pt_error *script_play(const char *script, struct pt_sink *sink);
