/* The subcommands of qbid value. */
#ifndef VALUE_METHODS_H
#define VALUE_METHODS_H

int offers_command(int argc, char **argv);
int ahp_command(int argc, char **argv);
int conjoint_command(int argc, char **argv);

#endif
