/* qbid value: finding out what a user values. */
#include "commands.h"
#include "common/arguments.h"
#include "value/methods.h"

int value_command(int argc, char **argv)
{
    static const subcommand_t methods[] = {
        {"offers", "Estimate a valuation from offers accepted and refused",
         offers_command},
        {"ahp", "Weigh attributes from pairwise comparisons", ahp_command},
        {"conjoint", "Weigh attributes from rated profiles", conjoint_command},
        {0},
    };
    return run_subcommand(methods, "Find out what a user values.", argc, argv);
}
