/*
 * The commands. Each parses its options, has an analysis compute the result, and has a renderer
 * show it. It gets the arguments from its own name on, and returns the exit status.
 */
#pragma once

int command_stat(int argc, char **argv);
int command_record(int argc, char **argv);
int command_report(int argc, char **argv);
int command_explain(int argc, char **argv);
int command_diff(int argc, char **argv);
int command_bench(int argc, char **argv);
int command_c2c(int argc, char **argv);
int command_history(int argc, char **argv);
int command_info(int argc, char **argv);
int command_verify(int argc, char **argv);
int command_convert(int argc, char **argv);
int command_export(int argc, char **argv);
int command_mark(int argc, char **argv);
int command_check(int argc, char **argv);
int command_list(int argc, char **argv);
int command_list_metrics(int argc, char **argv);
