#include "commands.h"
#include "slurm/adapter.h"

int slurm_command(int argc, char **argv)
{
    static const subcommand_t commands[] = {
        {"setup", "Put the settings and the state's folder in place",
         slurm_setup_command},
        {"warm", "Learn from the cluster's history", slurm_warm_command},
        {"steer", "Run the service that lifts jobs into gaps",
         slurm_steer_command},
        {"status", "Show whether the service works, and what it has gained",
         slurm_status_command},
        {"queue", "Show when your jobs should start and end",
         slurm_queue_command},
        {"export", "Write the cluster and its history, for a replay",
         slurm_export_command},
        {"sync", "Learn from the jobs that ended since the service last looked",
         slurm_sync_command},
        {0},
    };
    return run_subcommand(commands,
                          "Shorten the waits on a Slurm cluster. Run queue and "
                          "export on any of its\n"
                          "machines, and the others on the controller's.",
                          argc, argv);
}
