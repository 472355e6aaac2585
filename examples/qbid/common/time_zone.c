/* RHEL 8's GLib neither names a zone nor says that it does not know one. */
#define GLIB_DISABLE_DEPRECATION_WARNINGS
#include "time_zone.h"

#include <math.h>
#include <string.h>

#define LAST_SECOND_OF_9999 253402300799.0
#define DATABASE "zoneinfo/"

static time_zone_t *new_zone(GTimeZone *rules, const char *name)
{
    time_zone_t *zone = g_new(time_zone_t, 1);
    *zone = (time_zone_t){rules, g_strdup(name)};
    return zone;
}

static void *read_local_zone(void *unused)
{
    (void)unused;
    GTimeZone *rules = g_time_zone_new_local();
    char *link = g_file_read_link("/etc/localtime", NULL);
    const char *name = g_getenv("TZ");
    if (!name && link && strstr(link, DATABASE))
        name = g_strrstr(link, DATABASE) + strlen(DATABASE);
    if (!name || !*name)
        name = g_time_zone_get_abbreviation(rules, 0);
    time_zone_t *zone = new_zone(rules, name);
    g_free(link);
    return zone;
}

time_zone_t *time_zone_local(void)
{
    static GOnce once = G_ONCE_INIT;
    return g_once(&once, read_local_zone, NULL);
}

/* For a name that it does not know, GLib gives UTC. */
static gboolean is_known(const char *name, GTimeZone *rules)
{
    return !g_str_equal(g_time_zone_get_abbreviation(rules, 0), "UTC") ||
           g_regex_match_simple(
               "^(Z|(Etc/)?(UTC|UCT|Universal|Zulu)|UTC[-+]?[0-9:]+)$", name, 0,
               0);
}

time_zone_t *time_zone_named(const char *name)
{
    static GHashTable *zones;
    static GMutex lock;
    /* GLib would also open a path, which a log has no business naming. */
    if (strchr("/:", name[0]) || strstr(name, ".."))
        return NULL;

    g_mutex_lock(&lock);
    if (!zones)
        zones = g_hash_table_new(g_str_hash, g_str_equal);
    time_zone_t *zone = g_hash_table_lookup(zones, name);
    if (!zone) {
        zone = new_zone(g_time_zone_new(name), name);
        g_hash_table_insert(zones, zone->name, zone);
    }
    g_mutex_unlock(&lock);
    return is_known(name, zone->rules) ? zone : NULL;
}

int32_t time_zone_offset(double time, void *zone)
{
    GTimeZone *rules = ((time_zone_t *)zone)->rules;
    gint64 second = (gint64)fmin(fmax(time, 0), LAST_SECOND_OF_9999);
    return g_time_zone_get_offset(
        rules, g_time_zone_find_interval(rules, G_TIME_TYPE_UNIVERSAL, second));
}
