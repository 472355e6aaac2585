/* What the subcommands of `qbid slurm` share. */
#ifndef QBID_SLURM_ADAPTER_H
#define QBID_SLURM_ADAPTER_H

#include "common/arguments.h"
#include "slurm/state/state.h"

#define DEFAULT_DAYS 90 /* Of history. */
#define MOST_DAYS 3650

/* Why the state may be locked although no service has it. */
#define HELD_BY_RELEASE_1_0                                              \
    "if slurmctld still runs the hooks of release 1.0, run 'qbid slurm " \
    "setup' and restart it"

#define CONFIG_OPTION(path)                                                \
    {                                                                      \
        "config", 0, 0, G_OPTION_ARG_FILENAME, (path),                     \
            "The adapter's settings (qbid.conf beside slurm.conf)", "FILE" \
    }

/* Reads the file, or the default one for NULL, or leaves. */
config_t *adapter_config(const char *path);

/* The default one, or NULL: a login node need not have it. */
config_t *adapter_config_if_any(void);

/* Puts the folders of its `path` first on the PATH. */
void adapter_use_path(const config_t *config);

/*
 * Makes root the owner of the state's folder for the rest of the run, so that
 * the service and the controller can use whatever is written there.
 */
void adapter_become_owner(const config_t *config);

/* The state as it stands on the disk, or leaves. */
state_t *adapter_state(const config_t *config);

int slurm_setup_command(int argc, char **argv);
int slurm_warm_command(int argc, char **argv);
int slurm_status_command(int argc, char **argv);
int slurm_sync_command(int argc, char **argv);
int slurm_steer_command(int argc, char **argv);
int slurm_queue_command(int argc, char **argv);
int slurm_export_command(int argc, char **argv);

#endif
