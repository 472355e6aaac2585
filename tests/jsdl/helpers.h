/* Short ways to make documents. */
#ifndef TESTS_JSDL_HELPERS_H
#define TESTS_JSDL_HELPERS_H

#include "job/helpers.h"

#include <qbid/jsdl.h>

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
qbid_job_t *job_from(const char *text);
qbid_jsdl_t *document_from(const char *text);

/* A document of the fuzzing corpus. */
const char *sample_path(const char *name);

#endif
