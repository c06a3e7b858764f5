/* SPDX-License-Identifier: MIT */
/* The subcommands. Each is in the file or the folder of its name, and returns the exit status. */
#ifndef APERF_CLI_COMMANDS_H
#define APERF_CLI_COMMANDS_H

int load_main(int argc, char **argv);
int btf_main(int argc, char **argv);
int list_main(int argc, char **argv);
int encode_main(int argc, char **argv);
int stat_main(int argc, char **argv);
int record_main(int argc, char **argv);
int top_main(int argc, char **argv);
int export_main(int argc, char **argv);
int hold_main(int argc, char **argv);
int exercise_main(int argc, char **argv);
int doctor_main(int argc, char **argv);

#endif
