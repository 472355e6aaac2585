/* qbid slurm setup: adds what is missing, and replaces nothing. */
#include "slurm/adapter.h"
#include "slurm/clients.h"
#include "slurm/priority.h"

#include <errno.h>
#include <pwd.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define READABLE (S_IRUSR | S_IWUSR | S_IRGRP | S_IROTH)
#define SEARCHABLE (READABLE | S_IXUSR | S_IXGRP | S_IXOTH)

static GString *read_template(const char *name)
{
    char *path = g_build_filename(QBID_SLURM_DATA, name, NULL);
    char *contents = NULL;
    if (!g_file_get_contents(path, &contents, NULL, NULL))
        die_input("cannot read %s; is the Slurm adapter installed?", path);
    GString *text = g_string_new(contents);
    g_free(contents);
    g_free(path);
    return text;
}

/* Frees the text. */
static void write_file(const char *path, GString *text)
{
    GError *error = NULL;
    if (!g_file_set_contents_full(path, text->str, (gssize)text->len,
                                  G_FILE_SET_CONTENTS_CONSISTENT, READABLE,
                                  &error))
        die_input("%s", error->message);
    printf("Wrote %s\n", path);
    g_string_free(text, TRUE);
}

static void place_config(const char *path, const char *state, bool observes)
{
    if (g_file_test(path, G_FILE_TEST_EXISTS)) {
        if (state || observes)
            die_input("%s exists; set the state and the mode there", path);
        printf("Kept %s\n", path);
        return;
    }
    GString *text = read_template("qbid.conf");
    if (state)
        g_string_replace(text, DEFAULT_STATE, state, 1);
    if (observes)
        g_string_replace(text, "\nmode = prioritize", "\nmode = observe", 1);
    write_file(path, text);
}

static void place_script(const char *folder, const char *name)
{
    char *path = g_build_filename(folder, name, NULL);
    char *present = NULL;
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        write_file(path, read_template(name));
    else if (g_file_get_contents(path, &present, NULL, NULL) &&
             strstr(present, "qbid"))
        printf("Kept %s\n", path);
    else
        printf("Kept your %s. Add the lines at the top of %s/%s to it.\n", path,
               QBID_SLURM_DATA, name);
    g_free(present);
    g_free(path);
}

/* scontrol shows SlurmUser as "slurm(64030)". */
static const struct passwd *find_slurm_user(GHashTable *settings)
{
    const char *shown = slurm_setting(settings, "SlurmUser");
    char *name = g_strndup(shown, strcspn(shown, "("));
    const struct passwd *user = getpwnam(name);
    if (!user)
        die_input("SlurmUser '%s' has no account on this machine", name);
    g_free(name);
    return user;
}

static void place_state_folder(const config_t *config, GHashTable *settings)
{
    const struct passwd *user = find_slurm_user(settings);
    char *folder = g_path_get_dirname(config->state);
    struct stat present;
    if (stat(folder, &present) == 0) {
        if (present.st_uid != user->pw_uid)
            die_input("%s must belong to SlurmUser, %s", folder, user->pw_name);
    } else if (g_mkdir_with_parents(folder, SEARCHABLE) != 0 ||
               chmod(folder, S_IRWXU) != 0 ||
               chown(folder, user->pw_uid, user->pw_gid) != 0) {
        die_input("%s: cannot create: %s", folder, g_strerror(errno));
    } else {
        printf("Created %s for the user %s\n", folder, user->pw_name);
    }
    g_free(folder);
}

static void print_next_steps(const config_t *config, GHashTable *settings)
{
    const char *submit = slurm_setting(settings, "JobSubmitPlugins");
    const char *completion = slurm_setting(settings, "JobCompType");
    cluster_t cluster = slurm_cluster(settings);
    bool lacks_submit = !strstr(submit, "lua");
    bool lacks_completion = !*completion || strstr(completion, "none");
    if (lacks_submit || lacks_completion)
        puts("\nSet this in slurm.conf, and restart slurmctld:");
    else
        puts("\nRestart slurmctld.");
    if (lacks_submit)
        printf("    JobSubmitPlugins=%s%slua\n", submit, *submit ? "," : "");
    if (lacks_completion)
        puts("    JobCompType=jobcomp/lua");
    else if (!(cluster.traits & CLUSTER_JOBCOMP_LUA))
        printf("JobCompType is taken by %s. Until it is jobcomp/lua, the "
               "adapter learns only from sacct, and takes no bids.\n",
               completion);

    const char *obstacle = priority_obstacle(config, &cluster);
    if (obstacle)
        printf("Jobs will get forecasts, but keep their order: %s.\n",
               obstacle);
    if (cluster.traits & CLUSTER_SLURMDBD)
        puts("'qbid slurm warm' learns from the cluster's history.");
    puts("'qbid slurm status' shows how the adapter is doing.");
}

int slurm_setup_command(int argc, char **argv)
{
    char *state = NULL;
    gboolean observes = FALSE;
    const GOptionEntry entries[] = {
        {"observe", 0, 0, G_OPTION_ARG_NONE, &observes,
         "Only record forecasts, and leave priorities alone", NULL},
        {"state", 0, 0, G_OPTION_ARG_FILENAME, &state,
         "Where to keep what is learned (" DEFAULT_STATE ")", "FILE"},
        {0}};
    const syntax_t syntax = {
        .operands = "",
        .summary = "Put job_submit.lua, jobcomp.lua and qbid.conf beside "
                   "slurm.conf, and create the\nstate's folder. It replaces no "
                   "file, and says what to add to slurm.conf.",
        .details = "Run it as root on the controller's machine, while "
                   "slurmctld is running.",
        .entries = entries};
    parse_arguments(&syntax, argc, argv);
    if (state && !g_path_is_absolute(state))
        die_usage("--state: '%s' is not an absolute path", state);

    qbid_error_t err;
    GHashTable *settings = slurm_settings(&err);
    if (!settings)
        die_input("%s", err.message);
    char *folder = g_path_get_dirname(slurm_setting(settings, "SLURM_CONF"));
    char *config_path = g_build_filename(folder, CONFIG_NAME, NULL);

    /* SlurmUser must be able to read them, whatever root's umask is. */
    umask(S_IWGRP | S_IWOTH);
    place_config(config_path, state, observes);
    config_t *config = adapter_config(config_path);
    place_state_folder(config, settings);
    place_script(folder, "job_submit.lua");
    place_script(folder, "jobcomp.lua");
    print_next_steps(config, settings);

    config_free(config);
    g_free(config_path);
    g_free(folder);
    g_hash_table_unref(settings);
    free_arguments(entries);
    return EXIT_SUCCESS;
}
