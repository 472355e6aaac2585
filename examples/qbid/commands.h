/* The subcommands. Each gets its own name as argv[0] and returns an exit
 * status. */
#ifndef COMMANDS_H
#define COMMANDS_H

int profile_command(int argc, char **argv);
int predict_command(int argc, char **argv);
int advise_command(int argc, char **argv);
int replay_command(int argc, char **argv);
int market_command(int argc, char **argv);
int lab_command(int argc, char **argv);
int value_command(int argc, char **argv);
int policy_command(int argc, char **argv);
int log_command(int argc, char **argv);
int jsdl_command(int argc, char **argv);
int state_command(int argc, char **argv);
int slurm_command(int argc, char **argv);

#endif
