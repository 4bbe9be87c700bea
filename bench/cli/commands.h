/* The commands. Each takes its own arguments and returns the exit status. */
#ifndef BENCH_CLI_COMMANDS_H
#define BENCH_CLI_COMMANDS_H

int sweep_command(int argc, char **argv);
int compare_command(int argc, char **argv);
int report_command(int argc, char **argv);
int export_command(int argc, char **argv);
int plan_command(int argc, char **argv);
int check_command(int argc, char **argv);
int profile_command(int argc, char **argv);
int calibrate_command(int argc, char **argv);
int tune_command(int argc, char **argv);
int test_command(int argc, char **argv);
int run_command(int argc, char **argv);
int explain_command(int argc, char **argv);
int trace_command(int argc, char **argv);
int exec_command(int argc, char **argv);
int serve_command(int argc, char **argv);
int cxx_command(int argc, char **argv);
int new_command(int argc, char **argv);
int list_command(int argc, char **argv);
int info_command(int argc, char **argv);

#endif
