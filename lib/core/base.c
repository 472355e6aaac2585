#include <qbid/base.h>

#include <stdlib.h>

#define SPELL(number) #number
#define VERSION_TEXT(major, minor, patch) \
    SPELL(major) "." SPELL(minor) "." SPELL(patch)

const char *qbid_version(void)
{
    return VERSION_TEXT(QBID_VERSION_MAJOR, QBID_VERSION_MINOR,
                        QBID_VERSION_PATCH);
}

uint32_t qbid_version_number(void)
{
    return QBID_VERSION_NUMBER;
}

const char *qbid_status_text(qbid_status_t status)
{
    switch (status) {
    case QBID_OK:
        return "success";
    case QBID_DONE:
        return "nothing more";
    case QBID_ERR_INVALID:
        return "invalid argument";
    case QBID_ERR_NOMEM:
        return "out of memory";
    case QBID_ERR_IO:
        return "input or output error";
    case QBID_ERR_FORMAT:
        return "malformed input";
    case QBID_ERR_LIMIT:
        return "past a limit";
    case QBID_ERR_NOT_FOUND:
        return "not found";
    case QBID_ERR_REFUSED:
        return "refused";
    case QBID_ERR_UNSUPPORTED:
        return "not supported";
    case QBID_ERR_BUSY:
        return "locked by another writer";
    }
    return "unknown status";
}

void qbid_free(void *bytes)
{
    free(bytes);
}
