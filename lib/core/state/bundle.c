#include "core/collections/array.h"
#include "core/collections/hash.h"
#include "core/collections/table.h"
#include "core/state/container.h"
#include "core/text/text.h"

#include <stdlib.h>
#include <string.h>

typedef struct piece {
    char *name, *bytes;
    size_t size;
} piece_t;

struct qbid_bundle {
    piece_t *pieces;
    size_t count, capacity;
    qb_table_t positions; /* Of each piece, by the hash of its name. */
};

qbid_status_t qbid_bundle_new(qbid_bundle_t **out, qbid_error_t *err)
{
    if (!out)
        return qb_fail_null(err);
    qbid_bundle_t *bundle = calloc(1, sizeof *bundle);
    if (!bundle)
        return qb_fail_memory(err);
    qb_table_init(&bundle->positions, sizeof(size_t));
    *out = bundle;
    return QBID_OK;
}

void qbid_bundle_free(qbid_bundle_t *bundle)
{
    if (!bundle)
        return;
    for (size_t i = 0; i < bundle->count; i++) {
        free(bundle->pieces[i].name);
        free(bundle->pieces[i].bytes);
    }
    free(bundle->pieces);
    qb_table_release(&bundle->positions);
    free(bundle);
}

static piece_t *find(const qbid_bundle_t *bundle, const char *name)
{
    const size_t *position =
        qb_table_find(&bundle->positions, qb_hash_text(name));
    return position ? &bundle->pieces[*position] : NULL;
}

static piece_t *add(qbid_bundle_t *bundle, const char *name)
{
    if (!qb_reserve(bundle->pieces, bundle->capacity, bundle->count + 1))
        return NULL;
    char *copy = qb_copy_text(name, strlen(name));
    size_t *position =
        copy ? qb_table_add(&bundle->positions, qb_hash_text(name)) : NULL;
    if (!position) {
        free(copy);
        return NULL;
    }
    *position = bundle->count++;
    bundle->pieces[*position] = (piece_t){.name = copy};
    return &bundle->pieces[*position];
}

qbid_status_t qbid_bundle_put(qbid_bundle_t *bundle, const char *name,
                              const void *bytes, size_t size, qbid_error_t *err)
{
    if (!bundle || !name || !bytes)
        return qb_fail_null(err);
    char *copy = qb_copy_text(bytes, size);
    if (!copy)
        return qb_fail_memory(err);
    piece_t *piece = find(bundle, name);
    if (!piece)
        piece = add(bundle, name);
    if (!piece) {
        free(copy);
        return qb_fail_memory(err);
    }
    free(piece->bytes);
    piece->bytes = copy;
    piece->size = size;
    return QBID_OK;
}

const void *qbid_bundle_get(const qbid_bundle_t *bundle, const char *name,
                            size_t *size)
{
    const piece_t *piece = bundle && name ? find(bundle, name) : NULL;
    if (piece && size)
        *size = piece->size;
    return piece ? piece->bytes : NULL;
}

const char *qbid_bundle_name(const qbid_bundle_t *bundle, size_t index)
{
    return bundle && index < bundle->count ? bundle->pieces[index].name : NULL;
}

static void write_bundle(const void *handle, qb_writer_t *writer)
{
    const qbid_bundle_t *bundle = handle;
    size_t section = qb_begin_section(writer, "BNDL", 1);
    qb_put_u32(writer, (uint32_t)bundle->count);
    for (size_t i = 0; i < bundle->count; i++) {
        qb_put_text(writer, bundle->pieces[i].name);
        qb_put_u32(writer, (uint32_t)bundle->pieces[i].size);
        qb_put_bytes(writer, bundle->pieces[i].bytes, bundle->pieces[i].size);
    }
    qb_end_section(writer, section);
}

static qbid_status_t read_bundle(qb_reader_t *reader, void **handle,
                                 qbid_error_t *err)
{
    qbid_bundle_t *bundle = NULL;
    QB_TRY(qbid_bundle_new(&bundle, err));
    *handle = bundle;
    const unsigned char *outer = qb_enter_section(reader, "BNDL", 1);
    size_t count = qb_get_count(reader, 2 * sizeof(uint32_t), SIZE_MAX);
    while (count--) {
        const char *name = qb_get_text(reader);
        size_t size = qb_get_u32(reader);
        const unsigned char *bytes = qb_borrow(reader, size);
        if (!bytes)
            break;
        QB_TRY(qbid_bundle_put(bundle, name, bytes, size, err));
    }
    qb_leave_section(reader, outer);
    return QBID_OK;
}

static void release_bundle(void *handle)
{
    qbid_bundle_free(handle);
}

static const qb_state_type_t bundle_state = {QBID_STATE_BUNDLE, write_bundle,
                                             read_bundle, release_bundle};

qbid_status_t qbid_bundle_save(const qbid_bundle_t *bundle, void **bytes,
                               size_t *size, qbid_error_t *err)
{
    return qb_state_save(&bundle_state, bundle, bytes, size, err);
}

qbid_status_t qbid_bundle_load(const void *bytes, size_t size,
                               qbid_bundle_t **out, qbid_error_t *err)
{
    return qb_state_load(&bundle_state, bytes, size, out, err);
}

qbid_status_t qbid_bundle_save_file(const qbid_bundle_t *bundle,
                                    const char *path, qbid_error_t *err)
{
    return qb_state_save_file(&bundle_state, bundle, path, err);
}

qbid_status_t qbid_bundle_load_file(const char *path, qbid_bundle_t **out,
                                    qbid_error_t *err)
{
    return qb_state_load_file(&bundle_state, path, out, err);
}
