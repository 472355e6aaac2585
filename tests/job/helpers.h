/* Short ways to make documents and look at jobs. */
#ifndef TESTS_JOB_HELPERS_H
#define TESTS_JOB_HELPERS_H

#include "support/support.h"

#include <qbid/jsdl.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define JSDL "http://schemas.ggf.org/jsdl/2005/11/jsdl"
#define OPEN                                         \
    "<JobDefinition xmlns='" JSDL "' xmlns:p='" JSDL \
    "-posix' xmlns:q='urn:libqbid:jsdl:1' xmlns:x='urn:x'>"
#define DESCRIBE(contents) "<JobDescription>" contents "</JobDescription>"
#define JOB(contents) OPEN DESCRIBE(contents) "</JobDefinition>"
#define RESOURCES(contents) "<Resources>" contents "</Resources>"
#define POSIX(contents)                          \
    "<Application><p:POSIXApplication>" contents \
    "</p:POSIXApplication></Application>"
#define NAMED(name) \
    "<JobIdentification><JobName>" name "</JobName></JobIdentification>"
#define EXACT(element, value) \
    "<" element "><Exact>" #value "</Exact></" element ">"

/* The caller releases what these give. */
qbid_job_t *new_job(void);
qbid_job_t *job_from(const char *text);
qbid_jsdl_t *document_from(const char *text);

/* A document of the fuzzing corpus. */
const char *sample_path(const char *name);

/* Lent until the next call. */
const char *range_text(const qbid_job_t *job, qbid_range_t range);

#define assert_number(job, field, value) \
    ck_assert_double_eq(qbid_job_number(job, field, -1), value)
#define assert_text(job, field, text) \
    ck_assert_str_eq(qbid_job_text(job, field), text)

#endif
