#include "slurm/conf/lines.h"

#include <errno.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>

/* With all that it includes. */
#define MOST_BYTES (32 << 20)
#define MOST_FILES 1000
#define DEEPEST_INCLUDE 16
#define MOST_FIELDS 100

#define SPACES " \t\r\v\f"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Among the settings, these show a line that was broken or run together. */
#define KEYS_OF_OTHER_LINES                                                    \
    "NodeName PartitionName CPUs Procs Sockets CoresPerSocket ThreadsPerCore " \
    "RealMemory Gres Feature Features Nodes Default MaxTime GrpTRES MaxJobs "  \
    "bf_interval bf_window bf_resolution bf_max_job_test bf_max_job_user "     \
    "bf_max_job_part bf_max_job_start default_queue_depth sched_interval"

static const char *const first_keys[CONF_KINDS] = {
    [CONF_NODE] = "NodeName",       [CONF_POOL] = "PoolName",
    [CONF_NODE_SET] = "NodeSet",    [CONF_PARTITION] = "PartitionName",
    [CONF_ACCOUNT] = "AccountName", [CONF_USER] = "UserName",
    [CONF_QOS] = "QOSName",         [CONF_RESERVATION] = "ReservationName",
    [CONF_OUTAGE] = "OutageName",   [CONF_DOWN_NODES] = "DownNodes",
};

typedef struct scanner {
    conf_reader_t *reader;
    conf_line_t *defaults[CONF_KINDS];
    const char *cluster_name;
    char *folder; /* Of the first file; NULL if nothing may be included. */
    size_t bytes, files, depth;
} scanner_t;

static void scan_file(scanner_t *scanner, const char *path,
                      const conf_field_t *from);

static const char *keep(const scanner_t *scanner, const char *text,
                        size_t length)
{
    return g_string_chunk_insert_len(scanner->reader->file->texts, text,
                                     (gssize)length);
}

static size_t key_length(const char *text)
{
    size_t length = 0;
    while (g_ascii_isalnum(text[length]) || text[length] == '_' ||
           text[length] == '.')
        length++;
    return length;
}

/* Returns what follows the field, or NULL after a mistake. */
static const char *scan_field(scanner_t *scanner, const char *text, bool first,
                              conf_field_t *field)
{
    size_t length = key_length(text);
    const char *sign = text + length + strspn(text + length, SPACES);
    if (!length || *sign != '=') {
        conf_fail(scanner->reader, field, "expected Key=value, not '%.*s'",
                  (int)MIN(strcspn(text, SPACES), 80), text);
        return NULL;
    }
    field->key = keep(scanner, text, length);
    const char *value = sign + 1 + strspn(sign + 1, SPACES);
    /* In "Nodes= Default=YES", the list of nodes is empty. */
    if (!first && sign == text + length && value > sign + 1 &&
        value[key_length(value)] == '=')
        value = sign + 1;
    bool quoted = *value == '"';
    value += quoted;
    length = strcspn(value, quoted ? "\"" : SPACES);
    if (quoted && !value[length]) {
        conf_fail(scanner->reader, field, "%s: the closing quote is missing",
                  field->key);
        return NULL;
    }
    field->value = keep(scanner, value, length);
    return value + length + quoted;
}

static void set_default(conf_line_t *defaults, const conf_field_t *field)
{
    for (guint i = 0; i < defaults->len; i++)
        if (g_ascii_strcasecmp(conf_name(defaults)[i].key, field->key) == 0)
            g_array_remove_index(defaults, i);
    g_array_append_vals(defaults, field, 1);
}

static void file_line(scanner_t *scanner, conf_line_t *line)
{
    conf_reader_t *reader = scanner->reader;
    const conf_field_t name = *conf_name(line);
    conf_kind_t kind = 0;
    while (kind < CONF_KINDS &&
           g_ascii_strcasecmp(first_keys[kind], name.key) != 0)
        kind++;
    if (kind == CONF_KINDS) {
        const conf_field_t *stray = conf_find(line, KEYS_OF_OTHER_LINES);
        if (stray)
            conf_fail(reader, stray,
                      "%s cannot stand here; join it to the line, list or "
                      "name that it belongs to",
                      stray->key);
        if (conf_find(line, "ClusterName"))
            scanner->cluster_name = conf_text(line, "ClusterName");
        g_array_append_vals(reader->settings, line->data, line->len);
        return;
    }
    conf_line_t *defaults = scanner->defaults[kind];
    if (!*name.value || line->len + defaults->len > MOST_FIELDS) {
        conf_fail(reader, &name,
                  *name.value ? "%s: too many fields" : "%s is empty",
                  name.key);
    } else if ((kind == CONF_NODE || kind == CONF_PARTITION) &&
               g_ascii_strcasecmp(name.value, "DEFAULT") == 0) {
        for (guint i = 1; i < line->len; i++)
            set_default(defaults, conf_name(line) + i);
    } else {
        g_array_insert_vals(line, 1, defaults->data, defaults->len);
        g_ptr_array_add(reader->lines[kind], g_array_ref(line));
    }
}

/* A copy of a site's files seldom has the site's folders, so look beside it. */
static char *find_included(const scanner_t *scanner, const char *name)
{
    char **parts = g_strsplit(name, "%c", 0);
    char *path = g_strjoinv(scanner->cluster_name, parts);
    g_strfreev(parts);
    const char *tail = path;
    char *beside = g_build_filename(scanner->folder, tail, NULL);
    glob_t found;
    while (g_path_is_absolute(path) && glob(beside, 0, NULL, &found) != 0) {
        g_free(beside);
        tail = strchr(tail + 1, '/');
        if (!tail)
            return path;
        beside = g_build_filename(scanner->folder, tail, NULL);
    }
    if (g_path_is_absolute(path))
        globfree(&found);
    g_free(path);
    return beside;
}

/* NOLINTNEXTLINE(misc-no-recursion): DEEPEST_INCLUDE bounds it. */
static void include(scanner_t *scanner, char *name, const conf_field_t *place)
{
    if (!scanner->folder || scanner->depth >= DEEPEST_INCLUDE) {
        conf_fail(scanner->reader, place,
                  scanner->folder
                      ? "the includes are nested too deeply, or in a circle"
                      : "no file can be included here");
        return;
    }
    char *path =
        find_included(scanner, g_strstrip(g_strdelimit(name, "\"", ' ')));
    glob_t found;
    scanner->depth++;
    if (strpbrk(name, "*?") == NULL) {
        scan_file(scanner, path, place);
    } else if (glob(path, 0, NULL, &found) == 0) {
        for (size_t i = 0; i < found.gl_pathc; i++)
            scan_file(scanner, found.gl_pathv[i], place);
        globfree(&found);
    }
    scanner->depth--;
    g_free(path);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void scan_line(scanner_t *scanner, char *text, conf_field_t field)
{
    text += strspn(text, SPACES);
    size_t word = strlen("include");
    if (g_ascii_strncasecmp(text, "include", word) == 0 &&
        g_ascii_isspace(text[word])) {
        include(scanner, text + word, &field);
        return;
    }
    conf_line_t *line = g_array_new(FALSE, FALSE, sizeof field);
    const char *rest = text;
    while (rest && *(rest += strspn(rest, SPACES))) {
        rest = scan_field(scanner, rest, line->len == 0, &field);
        g_array_append_val(line, field);
    }
    if (rest && line->len > 0)
        file_line(scanner, line);
    g_array_unref(line);
}

/*
 * Appends a line without its comment. Returns whether the next one continues
 * it, as it does past a line that is commented out. A list may go on indented.
 */
static bool append_line(GString *joined, const char *text, size_t length)
{
    size_t before = joined->len;
    size_t indent = 0;
    while (indent < length && g_ascii_isspace(text[indent]))
        indent++;
    if (before > 0 && indent < length && text[indent] == '#')
        return true;
    bool in_list = before > 0 && joined->str[before - 1] == ',';
    for (size_t i = in_list ? indent : 0; i < length && text[i] != '#'; i++) {
        i += text[i] == '\\' && i + 1 < length && text[i + 1] == '#';
        g_string_append_c(joined, text[i]);
    }
    while (joined->len > before &&
           g_ascii_isspace(joined->str[joined->len - 1]))
        g_string_truncate(joined, joined->len - 1);
    bool continues =
        joined->len > before && joined->str[joined->len - 1] == '\\';
    g_string_truncate(joined, joined->len - continues);
    return continues;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void scan_text(scanner_t *scanner, const char *name, const char *text,
                      size_t size)
{
    conf_field_t place = {.file = keep(scanner, name, strlen(name))};
    if (memchr(text, '\0', size)) {
        conf_fail(
            scanner->reader, &place,
            "it is not plain text; save it as UTF-8, without compression");
        return;
    }
    size_t at =
        size >= strlen(BYTE_ORDER_MARK) &&
                memcmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0
            ? strlen(BYTE_ORDER_MARK)
            : 0;
    char line_end = memchr(text, '\n', size) ? '\n' : '\r';
    GString *joined = g_string_new(NULL);
    place.line = 1;
    for (uint32_t number = 1; at < size && scanner->reader->status == QBID_OK;
         number++) {
        const char *end = memchr(text + at, line_end, size - at);
        size_t length = end ? (size_t)(end - text) - at : size - at;
        bool continues = append_line(joined, text + at, length);
        at += length + 1;
        if (continues && at < size)
            continue;
        scan_line(scanner, joined->str, place);
        g_string_truncate(joined, 0);
        place.line = number + 1;
    }
    g_string_free(joined, TRUE);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void scan_file(scanner_t *scanner, const char *path,
                      const conf_field_t *from)
{
    if (scanner->reader->status != QBID_OK)
        return;
    FILE *file = fopen(path, "rb");
    GString *text = g_string_new(NULL);
    char buffer[BUFSIZ];
    for (size_t got = 0; file && scanner->bytes <= MOST_BYTES &&
                         (got = fread(buffer, 1, sizeof buffer, file));) {
        g_string_append_len(text, buffer, (gssize)got);
        scanner->bytes += got;
    }
    if (!file || ferror(file))
        conf_fail(scanner->reader, from, "cannot read %s: %s",
                  from->line ? path : "it", g_strerror(errno));
    else if (scanner->bytes > MOST_BYTES || ++scanner->files > MOST_FILES)
        conf_fail(scanner->reader, from,
                  "a cluster file may have %d MiB in %d files at most",
                  MOST_BYTES >> 20, MOST_FILES);
    else
        scan_text(scanner, path, text->str, text->len);
    if (file)
        fclose(file);
    g_string_free(text, TRUE);
}

void conf_read_lines(conf_reader_t *reader, const char *path, const char *text,
                     size_t size)
{
    scanner_t scanner = {reader, .cluster_name = "",
                         .folder = text ? NULL : g_path_get_dirname(path)};
    for (size_t kind = 0; kind < CONF_KINDS; kind++)
        scanner.defaults[kind] =
            g_array_new(FALSE, FALSE, sizeof(conf_field_t));
    if (text)
        scan_text(&scanner, path, text, size);
    else
        scan_file(&scanner, path, &(conf_field_t){.file = path});
    for (size_t kind = 0; kind < CONF_KINDS; kind++)
        g_array_unref(scanner.defaults[kind]);
    g_free(scanner.folder);
}
