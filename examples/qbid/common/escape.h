/*
 * Users' text must not steer a terminal or reorder a line. These write each
 * control character and each override of direction as \x1b or \u202e. Release
 * their results with g_free().
 */
#ifndef COMMON_ESCAPE_H
#define COMMON_ESCAPE_H

/* For people: the result is valid UTF-8. */
char *printable(const char *text);

/* For files, where the letters of another encoding are kept as they are. */
char *escape_controls(const char *text);

/* For serialised JSON, which reads back the same. */
char *escape_json(const char *text);

#endif
