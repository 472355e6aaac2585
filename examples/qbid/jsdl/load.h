/*
 * Loading jobs and providers for any command. A path is a JSDL file, "-" for
 * standard input, or a folder, whose *.jsdl and *.xml files are read in the
 * order of their names. Notes go to standard error, and bad input ends the
 * command with its message.
 */
#ifndef JSDL_LOAD_H
#define JSDL_LOAD_H

#include <qbid/jsdl.h>

#include <glib.h>

/*
 * Every qbid_job_t, with sweeps expanded; at least one. A job without an id
 * gets its file's name less the extension, and ".N" if the file has several.
 * g_ptr_array_unref() releases them.
 */
GPtrArray *jsdl_load_jobs(const char *path);

/* The same for qbid_resource_t, which gets a name if it has none. */
GPtrArray *jsdl_load_resources(const char *path);

/* Adds more to what that gave. */
void jsdl_add_resources(const char *path, GPtrArray *resources);

/* One file or "-". `options` may be NULL. */
qbid_jsdl_t *jsdl_open(const char *path, const qbid_options_t *options);

/* The same in two steps, to parse standard input more than once. */
GBytes *jsdl_read(const char *path);
qbid_jsdl_t *jsdl_parse(GBytes *bytes, const char *path,
                        const qbid_options_t *options);

/* Prints the document's notes and releases it. */
void jsdl_close(qbid_jsdl_t *document);

#endif
