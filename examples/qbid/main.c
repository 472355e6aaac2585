#include "commands.h"
#include "common/arguments.h"
#include "common/output_file.h"

#include <locale.h>
#include <string.h>

static const subcommand_t commands[] = {
    {"profile", "Forecast the jobs in a log, and learn", profile_command},

    {"predict", "Forecast one job from saved state", predict_command},

    {"advise", "Say what time and memory to ask for", advise_command},

    {"replay", "Schedule a log again, and show who gains", replay_command},

    {"market", "Compare bidding strategies and market mechanisms",
     market_command},

    {"lab", "Run the classic experiments on traders", lab_command},

    {"value", "Find out what a user values", value_command},

    {"policy", "Check a policy, and show which rules fire for a job",
     policy_command},

    {"log", "Print or convert a workload log", log_command},

    {"jsdl", "Show, write and match job descriptions", jsdl_command},

    {"state", "Inspect a state file", state_command},

    {"slurm", "Shorten the waits on a Slurm cluster", slurm_command},

    {0},
};

int main(int argc, char **argv)
{
    /* Arguments and help are UTF-8; numbers keep their decimal point. */
    setlocale(LC_CTYPE, "C.UTF-8");
    g_set_prgname("qbid");
    catch_lack_of_memory();
    output_protect(argc, argv);

    int status = EXIT_SUCCESS;
    if (argc == 2 && strcmp(argv[1], "--version") == 0)
        printf("qbid %s\n", qbid_version());
    else
        status = run_subcommand(
            commands,
            "Forecast run times, bid for resources and plan a batch queue.",
            argc, argv);
    /* First, since any state that goes with these files is saved already. */
    output_commit();
    output_close(stdout, "standard output");
    return status;
}
