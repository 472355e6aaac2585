#include "commands.h"
#include "slurm/adapter.h"

int slurm_command(int argc, char **argv)
{
    static const subcommand_t commands[] = {
        {"setup",
         "Put the scripts, the settings and the state's folder in place",
         slurm_setup_command},
        {"warm", "Learn from the cluster's history", slurm_warm_command},
        {"status", "Show how the adapter is doing", slurm_status_command},
        {"sync", "Catch up with Slurm; the controller runs this by itself",
         slurm_sync_command},
        {0},
    };
    return run_subcommand(commands,
                          "Look after the adapter that runs inside Slurm's "
                          "controller. Run these on its machine.",
                          argc, argv);
}
