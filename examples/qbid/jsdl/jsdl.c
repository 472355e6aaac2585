#include "jsdl/jsdl.h"

#include "commands.h"
#include "common/arguments.h"

int jsdl_command(int argc, char **argv)
{
    static const subcommand_t commands[] = {
        {"show", "Print a document as it is understood", jsdl_show_command},
        {"new", "Write a job, an offer or a final bid", jsdl_new_command},
        {"match", "Say which providers fit a job, and why others do not",
         jsdl_match_command},
        {0},
    };
    return run_subcommand(commands, "Work with JSDL job descriptions.", argc,
                          argv);
}
