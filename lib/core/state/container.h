/* The state container, which gives a handle its save, load and clone. */
#ifndef QB_CORE_CONTAINER_H
#define QB_CORE_CONTAINER_H

#include "core/state/codec.h"

#include <qbid/state.h>

#define QB_STATE_HEADER_SIZE 24
#define QB_STATE_MAX_SIZE UINT32_MAX

#define QB_LATER_RELEASE "the state is from a later release of libqbid: "

typedef struct qb_state_type {
    qbid_state_kind_t kind;
    void (*write)(const void *handle, qb_writer_t *writer);
    /*
     * Sets *handle as soon as there is something to release. Reports damage
     * with qb_require(); the status is for other failures, such as memory.
     */
    qbid_status_t (*read)(qb_reader_t *reader, void **handle,
                          qbid_error_t *err);
    void (*release)(void *handle); /* Accepts NULL and half-built handles. */
} qb_state_type_t;

/* `out` is the address of the host's typed pointer. All check for NULL. */
qbid_status_t qb_state_save(const qb_state_type_t *type, const void *handle,
                            void **bytes, size_t *size, qbid_error_t *err);
qbid_status_t qb_state_load(const qb_state_type_t *type, const void *bytes,
                            size_t size, void *out, qbid_error_t *err);
qbid_status_t qb_state_save_file(const qb_state_type_t *type,
                                 const void *handle, const char *path,
                                 qbid_error_t *err);
qbid_status_t qb_state_load_file(const qb_state_type_t *type, const char *path,
                                 void *out, qbid_error_t *err);
qbid_status_t qb_state_clone(const qb_state_type_t *type, const void *handle,
                             void *out, qbid_error_t *err);

/* Checks the first bytes of state that is `size` bytes long in all. */
qbid_status_t qb_state_check_header(const void *header, uint64_t size,
                                    qbid_error_t *err);

#endif
