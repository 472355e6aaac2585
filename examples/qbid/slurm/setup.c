/* qbid slurm setup: adds what is missing, and updates only what it wrote. */
#include "slurm/adapter.h"
#include "slurm/service/partitions.h"
#include "slurm/state/store.h"

#include <errno.h>
#include <pwd.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SEARCHABLE (S_IRWXU | S_IRGRP | S_IXGRP | S_IROTH | S_IXOTH)
#define DEFAULT_FOLDER "/etc/slurm"

/* What fingerprint() makes of the scripts of release 1.0. */
#define SUBMIT_SCRIPT_1_0 \
    "07560cc0eb346528ed3230cea7e80dea0eca3f0558fa6a380f477e4bcd427e9a"
#define COMPLETION_SCRIPT_1_0 \
    "12875886e5d8dbfa85a1d0815420f2ec7733f4729533193411c1195b64942e15"

/* slurmctld does not start if JobCompType names a script that is missing. */
static const char idle_completion_script[] =
    "-- libqbid needs no completion hook. Delete this file once slurm.conf has "
    "no\n"
    "-- JobCompType=jobcomp/lua.\n"
    "function slurm_jobcomp_log_record() return slurm.SUCCESS end\n";

/* NULL if it cannot be read. */
static char *read_file(const char *folder, const char *name)
{
    char *path = g_build_filename(folder, name, NULL), *contents = NULL;
    g_file_get_contents(path, &contents, NULL, NULL);
    g_free(path);
    return contents;
}

static void write_file(const char *path, const char *text, const char *verb)
{
    GError *error = NULL;
    if (!g_file_set_contents(path, text, -1, &error))
        die_input("%s", error->message);
    printf("%s %s\n", verb, path);
}

static char *replace_first(char *text, const char *old, const char *new)
{
    char **parts = g_strsplit(text, old, 2);
    char *replaced = g_strjoinv(new, parts);
    g_strfreev(parts);
    g_free(text);
    return replaced;
}

static void place_config(const char *path, const char *state, bool observes)
{
    if (g_file_test(path, G_FILE_TEST_EXISTS)) {
        config_t *config = adapter_config(path);
        if ((state && strcmp(state, config->state) != 0) ||
            (observes && config->mode != MODE_OBSERVE))
            die_input("%s exists; set the state and the mode there", path);
        printf("Kept %s\n", path);
        config_free(config);
        return;
    }
    char *text = read_file(QBID_SLURM_DATA, CONFIG_NAME);
    if (!text)
        die_input("cannot read %s/%s; is the Slurm adapter installed?",
                  QBID_SLURM_DATA, CONFIG_NAME);
    if (state) {
        char *quoted =
            g_strdup_printf(strchr(state, '#') ? "\"%s\"" : "%s", state);
        text = replace_first(text, DEFAULT_STATE, quoted);
        g_free(quoted);
    }
    if (observes)
        text = replace_first(text, "\nmode = backfill", "\nmode = observe");
    write_file(path, text, "Wrote");
    g_free(text);
}

/* Leaves out the lines that say where libqbid was installed. */
static char *fingerprint(const char *script)
{
    GChecksum *sum = g_checksum_new(G_CHECKSUM_SHA256);
    while (*script) {
        gssize length = (gssize)strcspn(script, "\n");
        length += script[length] == '\n';
        if (!g_strstr_len(script, length, "package.cpath =") &&
            !g_strstr_len(script, length, "pcall(dofile"))
            g_checksum_update(sum, (const guchar *)script, length);
        script += length;
    }
    char *text = g_strdup(g_checksum_get_string(sum));
    g_checksum_free(sum);
    return text;
}

/* Whether a script is as this release or 1.0 wrote it. */
static bool is_unchanged(const char *script, const char *current,
                         const char *old_fingerprint)
{
    char *found = fingerprint(script), *ours = fingerprint(current);
    bool is_same =
        strcmp(found, ours) == 0 || strcmp(found, old_fingerprint) == 0;
    g_free(ours);
    g_free(found);
    return is_same;
}

static bool loads_release_1_0(const char *script)
{
    return script && strstr(script, "\"qbid_slurm\"");
}

static void place_submit_script(const char *folder, const char *present)
{
    char *path = g_build_filename(folder, "job_submit.lua", NULL);
    char *loader = read_file(QBID_SLURM_DATA, "loader.lua");
    if (!loader)
        puts("The submit hook, which is optional, is not installed.");
    else if (!g_file_test(path, G_FILE_TEST_EXISTS))
        write_file(path, loader, "Wrote");
    else if (present && strcmp(present, loader) != 0 &&
             is_unchanged(present, loader, SUBMIT_SCRIPT_1_0))
        write_file(path, loader, "Updated");
    else if (present && strstr(present, "qbid") && !loads_release_1_0(present))
        printf("Kept %s\n", path);
    else
        printf("Kept your %s. For the submit hook, %s the lines at the top of "
               "%s/job_submit.lua.\n",
               path,
               loads_release_1_0(present)
                   ? "replace its code of release 1.0 with"
                   : "add",
               QBID_SLURM_DATA);
    g_free(loader);
    g_free(path);
}

static void retire_completion_script(const char *folder, const site_t *site)
{
    char *path = g_build_filename(folder, "jobcomp.lua", NULL);
    char *present = read_file(folder, "jobcomp.lua");
    if (!present ||
        !is_unchanged(present, idle_completion_script, COMPLETION_SCRIPT_1_0)) {
        if (present && strstr(present, "qbid"))
            printf("Kept your %s. Take libqbid's lines out of it.\n", path);
    } else {
        if (loads_release_1_0(present))
            write_file(path, idle_completion_script, "Emptied");
        if (strstr(site_setting(site, "JobCompType"), "lua"))
            puts("JobCompType=jobcomp/lua is no longer needed in slurm.conf.");
    }
    g_free(present);
    g_free(path);
}

/* scontrol shows SlurmUser as "slurm(64030)". */
static const struct passwd *find_slurm_user(const site_t *site)
{
    const char *shown = site_setting(site, "SlurmUser");
    char *name = g_strndup(shown, strcspn(shown, "("));
    const struct passwd *user = getpwnam(name);
    if (!user)
        die_input("SlurmUser '%s' has no account on this machine", name);
    g_free(name);
    return user;
}

static void place_state_folder(const config_t *config, const site_t *site)
{
    const struct passwd *user = find_slurm_user(site);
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

static void print_next_steps(site_t *site, const char *folder, bool is_upgrade)
{
    qbid_error_t err;
    if (site_has_accounting(site))
        site_read_accounts(&(client_t){0}, site, &err);
    const char *obstacle = site_obstacle(site);
    if (obstacle)
        printf("\nJobs will get forecasts, but none will be lifted: %s.\n",
               obstacle);
    puts("\nNext:");
    if (is_upgrade)
        puts("    Restart slurmctld once, so that the hooks of release 1.0 let "
             "go of the state.");
    else if (site_has_accounting(site))
        puts("    qbid slurm warm");
    if (strcmp(folder, DEFAULT_FOLDER) != 0)
        printf("    Set SLURM_CONF=%s in /etc/default/qbid-slurm.\n",
               site_setting(site, "SLURM_CONF"));
    puts("    systemctl enable --now qbid-slurm\n"
         "    qbid slurm status");
    const char *plugins = site_setting(site, "JobSubmitPlugins");
    if (!strstr(plugins, "lua"))
        printf("\nThe service needs no change to slurm.conf. The submit hook "
               "is optional, and\n"
               "needs JobSubmitPlugins=%s%slua there.\n",
               plugins, *plugins ? "," : "");
}

int slurm_setup_command(int argc, char **argv)
{
    char *state = NULL;
    gboolean observes = FALSE;
    const GOptionEntry entries[] = {
        {"observe", 0, 0, G_OPTION_ARG_NONE, &observes,
         "Only report what would be lifted, and leave priorities alone", NULL},
        {"state", 0, 0, G_OPTION_ARG_FILENAME, &state,
         "Where to keep what is learned (" DEFAULT_STATE ")", "FILE"},
        {0}};
    const syntax_t syntax = {.operands = "",
                             .summary =
                                 "Put qbid.conf and the optional submit hook "
                                 "beside slurm.conf, and create the\n"
                                 "state's folder. It updates the scripts that "
                                 "it wrote earlier, and replaces no\n"
                                 "other file.",
                             .details = "Run it as root on the controller's "
                                        "machine, while slurmctld is running.",
                             .entries = entries};
    parse_arguments(&syntax, argc, argv);
    if (state && (!g_path_is_absolute(state) || strpbrk(state, "\"\n\r")))
        die_usage("--state: '%s' is not an absolute path without quotes",
                  state);

    qbid_error_t err;
    site_t site = {0};
    config_free(adapter_config_if_any());
    if (!site_read_settings(&(client_t){0}, &site, &err))
        die_input("%s", err.message);
    char *folder = g_path_get_dirname(g_getenv("SLURM_CONF")
                                          ? g_getenv("SLURM_CONF")
                                          : site_setting(&site, "SLURM_CONF"));
    char *config_path = g_build_filename(folder, CONFIG_NAME, NULL);
    char *script = read_file(folder, "job_submit.lua");

    /* SlurmUser must be able to read them, whatever root's umask is. */
    umask(S_IWGRP | S_IWOTH);
    place_config(config_path, state, observes);
    config_t *config = adapter_config(config_path);
    place_state_folder(config, &site);
    place_submit_script(folder, script);
    retire_completion_script(folder, &site);
    print_next_steps(&site, folder,
                     store_has_journal(config) && store_is_locked(config, ""));

    config_free(config);
    g_free(script);
    g_free(config_path);
    g_free(folder);
    site_release(&site);
    free_arguments(entries);
    return EXIT_SUCCESS;
}
