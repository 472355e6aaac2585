/* Saving and loading an advisor: its own section, and then its profiler's. */
#include "profile/state.h"
#include "core/error.h"
#include "core/state/table_codec.h"
#include "profile/advice/advisor.h"

#include <float.h>

static void write_usage(qb_writer_t *writer, const qbid_usage_t *usage)
{
    qb_put_u64(writer, usage->jobs);
    qb_put_u64(writer, usage->advised);
    qb_put_u64(writer, usage->too_little);
    qb_put_f64(writer, usage->requested);
    qb_put_f64(writer, usage->used);
    qb_put_f64(writer, usage->freed);
}

static void read_usage(qb_reader_t *reader, qbid_usage_t *usage)
{
    usage->jobs = qb_get_u64(reader);
    usage->advised = qb_get_u64(reader);
    usage->too_little = qb_get_u64(reader);
    usage->requested = qb_get_within(reader, 0, DBL_MAX);
    usage->used = qb_get_within(reader, 0, DBL_MAX);
    usage->freed = qb_get_within(reader, 0, DBL_MAX);
}

static void write_records(qb_writer_t *writer, const void *record)
{
    const qb_advice_record_t *records = record;
    for (size_t target = 0; target < QB_PROFILE_TARGETS; target++) {
        qb_put_u32(writer, records[target].evidence);
        qb_put_u8(writer, records[target].shortages);
        qb_put_f64s(writer, records[target].peaks, 2);
        write_usage(writer, &records[target].usage);
    }
}

static void read_records(qb_reader_t *reader, qb_advice_record_t *records)
{
    for (size_t target = 0; target < QB_PROFILE_TARGETS; target++) {
        records[target].evidence = qb_get_u32(reader);
        records[target].shortages = qb_get_u8(reader);
        records[target].peaks[0] = qb_get_amount(reader);
        records[target].peaks[1] = qb_get_amount(reader);
        read_usage(reader, &records[target].usage);
    }
}

static void write_kind(qb_writer_t *writer, const void *record)
{
    const qb_advice_kind_t *kind = record;
    qb_put_u32(writer, kind->at_stake);
    qb_advice_put_description(writer, &kind->description);
    write_records(writer, kind->records);
}

static void read_kind(qb_reader_t *reader, qb_advice_kind_t *kind)
{
    kind->at_stake = qb_get_u32(reader);
    qb_advice_get_description(reader, &kind->description);
    read_records(reader, kind->records);
}

static void write_job(qb_writer_t *writer, const void *record)
{
    const qb_advice_job_t *job = record;
    qb_put_u64(writer, job->kind);
    qb_put_u64(writer, job->family);
    qb_put_f64s(writer, job->advised, QB_PROFILE_TARGETS);
}

static void write_advisor(const void *handle, qb_writer_t *writer)
{
    const qbid_advisor_t *advisor = handle;
    size_t mark = qb_begin_section(writer, "ADVS", 1);
    qb_put_settings(writer, qb_advice_schema, &advisor->settings);
    qb_put_u64(writer, advisor->forgotten_kinds);
    qb_put_u64(writer, advisor->advised);
    qb_put_u64(writer, advisor->cut_short);
    for (size_t target = 0; target < QB_PROFILE_TARGETS; target++)
        write_usage(writer, &advisor->usage[target]);
    qb_put_table(writer, &advisor->kinds, write_kind);
    qb_put_table(writer, &advisor->families, write_records);
    qb_put_table(writer, &advisor->jobs, write_job);
    qb_end_section(writer, mark);
    qb_profiler_state_type.write(advisor->profiler, writer);
}

/* Reads a key and adds its record. NULL if memory runs out or it is damaged. */
static void *add_record(qb_reader_t *reader, qb_table_t *table)
{
    uint64_t key = qb_get_u64(reader);
    return qb_require(reader, key && !qb_table_find(table, key),
                      "a kind or a job is there twice")
               ? qb_table_add(table, key)
               : NULL;
}

/* False if memory runs out. */
static bool read_tables(qb_reader_t *reader, qbid_advisor_t *advisor)
{
    for (size_t left = qb_get_count(reader, sizeof(uint64_t),
                                    advisor->settings.max_kinds);
         left; left--) {
        qb_advice_kind_t *kind = add_record(reader, &advisor->kinds);
        if (!kind)
            return reader->problem != NULL;
        read_kind(reader, kind);
    }
    for (size_t left = qb_get_count(reader, sizeof(uint64_t),
                                    advisor->settings.max_kinds);
         left; left--) {
        qb_advice_record_t *family = add_record(reader, &advisor->families);
        if (!family)
            return reader->problem != NULL;
        read_records(reader, family);
    }
    for (size_t left = qb_get_count(reader, sizeof(uint64_t), UINT32_MAX); left;
         left--) {
        qb_advice_job_t *job = add_record(reader, &advisor->jobs);
        if (!job)
            return reader->problem != NULL;
        job->kind = qb_get_u64(reader);
        job->family = qb_get_u64(reader);
        for (size_t target = 0; target < QB_PROFILE_TARGETS; target++)
            job->advised[target] = qb_get_within(reader, 0, DBL_MAX);
    }
    return true;
}

static qbid_status_t read_advisor(qb_reader_t *reader, void **handle,
                                  qbid_error_t *err)
{
    qbid_advisor_t *advisor = qb_advice_allocate();
    if (!advisor)
        return qb_fail_memory(err);
    *handle = advisor;
    const unsigned char *outer = qb_enter_section(reader, "ADVS", 1);
    qb_get_settings(reader, qb_advice_schema, &advisor->settings);
    advisor->forgotten_kinds = qb_get_u64(reader);
    advisor->advised = qb_get_u64(reader);
    advisor->cut_short = qb_get_u64(reader);
    for (size_t target = 0; target < QB_PROFILE_TARGETS; target++)
        read_usage(reader, &advisor->usage[target]);
    if (!read_tables(reader, advisor))
        return qb_fail_memory(err);
    qb_leave_section(reader, outer);
    void *profiler = NULL;
    qbid_status_t status = qb_profiler_state_type.read(reader, &profiler, err);
    advisor->profiler = profiler;
    if (profiler)
        qb_advice_attach(advisor);
    return status;
}

static void release_advisor(void *handle)
{
    qbid_advisor_free(handle);
}

static const qb_state_type_t type = {QBID_STATE_ADVISOR, write_advisor,
                                     read_advisor, release_advisor};

qbid_status_t qbid_advisor_save(const qbid_advisor_t *advisor, void **bytes,
                                size_t *size, qbid_error_t *err)
{
    return qb_state_save(&type, advisor, bytes, size, err);
}

qbid_status_t qbid_advisor_load(const void *bytes, size_t size,
                                qbid_advisor_t **out, qbid_error_t *err)
{
    return qb_state_load(&type, bytes, size, out, err);
}

qbid_status_t qbid_advisor_save_file(const qbid_advisor_t *advisor,
                                     const char *path, qbid_error_t *err)
{
    return qb_state_save_file(&type, advisor, path, err);
}

qbid_status_t qbid_advisor_load_file(const char *path, qbid_advisor_t **out,
                                     qbid_error_t *err)
{
    return qb_state_load_file(&type, path, out, err);
}

qbid_status_t qbid_advisor_clone(const qbid_advisor_t *advisor,
                                 qbid_advisor_t **out, qbid_error_t *err)
{
    QB_TRY(qb_state_clone(&type, advisor, out, err));
    (*out)->profiler->zone = advisor->profiler->zone;
    return QBID_OK;
}
