/* What the subcommands of `qbid slurm` share. */
#ifndef SLURM_ADAPTER_H
#define SLURM_ADAPTER_H

#include "common/arguments.h"
#include "slurm/model.h"

#define CONFIG_OPTION(path)                                                \
    {                                                                      \
        "config", 0, 0, G_OPTION_ARG_FILENAME, (path),                     \
            "The adapter's settings (qbid.conf beside slurm.conf)", "FILE" \
    }

/* Reads the file, or the default one for NULL, or leaves. */
config_t *adapter_config(const char *path);

/*
 * Makes root the owner of the state's folder for the rest of the run, so that
 * the controller can use whatever is written there.
 */
void adapter_become_owner(const config_t *config);

/* The model as it stands on the disk, or leaves. */
model_t *adapter_model(const config_t *config);

int slurm_setup_command(int argc, char **argv);
int slurm_warm_command(int argc, char **argv);
int slurm_status_command(int argc, char **argv);
int slurm_sync_command(int argc, char **argv);

#endif
