/* JSDL's calls in a library that is built without libxml2. */
#include "core/error.h"

#include <qbid/jsdl.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters,readability-non-const-parameter) */

static qbid_status_t refuse(qbid_error_t *err)
{
    return qb_fail(err, QBID_ERR_UNSUPPORTED,
                   "this libqbid was built without JSDL, which needs libxml2");
}

qbid_status_t qbid_job_from_jsdl(const void *bytes, size_t size,
                                 qbid_job_t **out, qbid_error_t *err)
{
    return refuse(err);
}

qbid_status_t qbid_job_from_jsdl_file(const char *path, qbid_job_t **out,
                                      qbid_error_t *err)
{
    return refuse(err);
}

qbid_status_t qbid_job_to_jsdl(const qbid_job_t *job, char **text,
                               qbid_error_t *err)
{
    return refuse(err);
}

qbid_status_t qbid_resource_to_jsdl(const qbid_resource_t *resource,
                                    char **text, qbid_error_t *err)
{
    return refuse(err);
}

qbid_status_t qbid_bid_to_jsdl(const qbid_bid_t *bid, const qbid_job_t *job,
                               char **text, qbid_error_t *err)
{
    return refuse(err);
}

qbid_status_t qbid_jsdl_parse(const void *bytes, size_t size, const char *name,
                              const qbid_options_t *options, qbid_jsdl_t **out,
                              qbid_error_t *err)
{
    return refuse(err);
}

qbid_status_t qbid_jsdl_open(const char *path, const qbid_options_t *options,
                             qbid_jsdl_t **out, qbid_error_t *err)
{
    return refuse(err);
}

void qbid_jsdl_free(qbid_jsdl_t *document)
{
}

qbid_status_t qbid_jsdl_option(size_t index, qbid_option_info_t *info,
                               qbid_error_t *err)
{
    return refuse(err);
}

size_t qbid_jsdl_count(const qbid_jsdl_t *document)
{
    return 0;
}

qbid_jsdl_kind_t qbid_jsdl_kind(const qbid_jsdl_t *document, size_t index)
{
    return QBID_JSDL_NONE;
}

qbid_status_t qbid_jsdl_job(qbid_jsdl_t *document, size_t index,
                            qbid_job_t *job, qbid_error_t *err)
{
    return refuse(err);
}

qbid_status_t qbid_jsdl_resource(qbid_jsdl_t *document, size_t index,
                                 qbid_resource_t *resource, qbid_error_t *err)
{
    return refuse(err);
}

qbid_status_t qbid_jsdl_bid(qbid_jsdl_t *document, size_t index,
                            qbid_bid_t *bid, qbid_error_t *err)
{
    return refuse(err);
}

const char *qbid_jsdl_note(const qbid_jsdl_t *document, size_t index)
{
    return NULL;
}
/* NOLINTEND(misc-unused-parameters,readability-non-const-parameter) */
