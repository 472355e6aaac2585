/* A strategy's saved state. */
#include "bid/kind.h"
#include "core/error.h"
#include "core/state/container.h"
#include "core/state/table_codec.h"

#include <string.h>

static void write_order(qb_writer_t *writer, const void *record)
{
    qb_bid_order_write(record, writer);
}

static qbid_status_t read_order(void *record, void *data, qb_reader_t *reader,
                                qbid_error_t *err)
{
    qb_bid_order_t *order = record;
    qbid_strategy_t *self = data;
    order->decision.ticket = qb_table_key(order);
    qb_require(reader, order->decision.ticket != 0, "a ticket is 0");
    return qb_bid_order_read(order, &self->jobs, reader, err);
}

static void write_state(const void *handle, qb_writer_t *writer)
{
    const qbid_strategy_t *self = handle;
    const qb_strategy_kind_t *kind = self->kind;
    size_t mark = qb_begin_section(writer, "OPTS", 1);
    qb_put_text(writer, kind->name);
    qb_put_settings(writer, qb_strategy_schema, &self->settings);
    qb_put_settings(writer, kind->schema, self->state);
    qb_put_settings(writer, kind->part_schema,
                    (const char *)self->state + kind->part_offset);
    qb_put_u8(writer, self->policy != NULL);
    qb_put_text(writer, qbid_policy_text(self->policy));
    qb_end_section(writer, mark);

    mark = qb_begin_section(writer, "LEDG", 2);
    qb_put_random(writer, &self->random);
    qb_tickets_write(&self->tickets, writer);
    qb_put_u64(writer, self->last_ticket);
    qb_put_f64(writer, self->money_value);
    qb_put_u64(writer, self->bids);
    qb_put_u64(writer, self->learned);
    qb_put_u64(writer, self->expired);
    qb_put_u8(writer, isfinite(self->budget));
    qb_put_f64(writer, isfinite(self->budget) ? self->budget : 0);
    qb_put_f64(writer, self->committed);
    qb_put_f64(writer, self->limit);
    qb_put_f64(writer, self->recent_profit);
    qb_put_f64(writer, self->recent_hours);
    qb_put_table(writer, &self->orders, write_order);
    qb_end_section(writer, mark);

    mark = qb_begin_section(writer, "MODL", 2);
    if (kind->write)
        kind->write(self, writer);
    qb_end_section(writer, mark);
}

static qbid_status_t read_options(qbid_strategy_t *self, qb_reader_t *reader,
                                  qbid_error_t *err)
{
    const qb_strategy_kind_t *kind = self->kind;
    qb_get_settings(reader, qb_strategy_schema, &self->settings);
    qb_get_settings(reader, kind->schema, self->state);
    qb_get_settings(reader, kind->part_schema,
                    (char *)self->state + kind->part_offset);
    QB_TRY(qb_require_ok(reader, qb_strategy_start(self, NULL),
                         "the options contradict each other", err));
    bool has_policy = qb_get_u8(reader) != 0;
    const char *text = qb_get_text(reader);
    if (!has_policy)
        return QBID_OK;
    return qb_require_ok(reader,
                         qbid_policy_compile(text, NULL, &self->policy, NULL),
                         "the policy does not compile", err);
}

static qbid_status_t read_ledger(qbid_strategy_t *self, qb_reader_t *reader,
                                 qbid_error_t *err)
{
    qb_get_random(reader, &self->random);
    qb_tickets_read(&self->tickets, reader);
    self->last_ticket = self->tickets.history; /* 1.0 counted its tickets. */
    if (reader->version > 1) {
        self->last_ticket = qb_get_u64(reader);
        self->money_value = qb_get_within(reader, 0, QB_BID_MAX_SUM);
    }
    self->bids = qb_get_u64(reader);
    self->learned = qb_get_u64(reader);
    self->expired = qb_get_u64(reader);
    bool has_budget = qb_get_u8(reader) != 0;
    double budget = qb_get_within(reader, -QB_BID_MAX_SUM, QB_BID_MAX_SUM);
    self->budget = has_budget ? budget : INFINITY;
    self->committed = qb_get_within(reader, 0, QB_BID_MAX_SUM);
    self->limit = qb_get_amount(reader);
    self->recent_profit =
        qb_get_within(reader, -QB_BID_MAX_SUM, QB_BID_MAX_SUM);
    self->recent_hours = qb_get_within(reader, -QB_BID_MAX_SUM, QB_BID_MAX_SUM);
    return qb_get_table(reader, &self->orders, self->settings.max_tickets,
                        read_order, self, err);
}

static qbid_status_t read_state(qb_reader_t *reader, void **handle,
                                qbid_error_t *err)
{
    const unsigned char *outer = qb_enter_section(reader, "OPTS", 1);
    const char *name = qb_get_text(reader);
    const qb_strategy_kind_t *kind = strcmp(name, qb_bid_custom_kind.name) == 0
                                         ? &qb_bid_custom_kind
                                         : qb_strategy_find_kind(name);
    if (reader->problem)
        return QBID_OK;
    if (!kind)
        return qb_fail(err, QBID_ERR_UNSUPPORTED,
                       QB_LATER_RELEASE "it holds the strategy '%.100s'", name);
    qbid_strategy_t *self = qb_strategy_allocate(kind);
    if (!self)
        return qb_fail_memory(err);
    *handle = self;
    QB_TRY(read_options(self, reader, err));
    qb_leave_section(reader, outer);

    outer = qb_enter_section(reader, "LEDG", 2);
    QB_TRY(read_ledger(self, reader, err));
    qb_leave_section(reader, outer);

    outer = qb_enter_section(reader, "MODL", 2);
    if (kind->read && !reader->problem)
        QB_TRY(kind->read(self, reader, err));
    qb_leave_section(reader, outer);
    return QBID_OK;
}

static void release_state(void *handle)
{
    qbid_strategy_free(handle);
}

static const qb_state_type_t state_type = {QBID_STATE_STRATEGY, write_state,
                                           read_state, release_state};

static qbid_status_t check_can_save(const qbid_strategy_t *self,
                                    qbid_error_t *err)
{
    if (self && !qb_strategy_can_save(self))
        return qb_fail(err, QBID_ERR_UNSUPPORTED,
                       "a host's own strategy cannot be saved or cloned "
                       "without the callback 'save'");
    return QBID_OK;
}

qbid_status_t qbid_strategy_save(const qbid_strategy_t *strategy, void **bytes,
                                 size_t *size, qbid_error_t *err)
{
    QB_TRY(check_can_save(strategy, err));
    return qb_state_save(&state_type, strategy, bytes, size, err);
}

qbid_status_t qbid_strategy_load(const void *bytes, size_t size,
                                 qbid_strategy_t **out, qbid_error_t *err)
{
    return qb_state_load(&state_type, bytes, size, out, err);
}

qbid_status_t qbid_strategy_save_file(const qbid_strategy_t *strategy,
                                      const char *path, qbid_error_t *err)
{
    QB_TRY(check_can_save(strategy, err));
    return qb_state_save_file(&state_type, strategy, path, err);
}

qbid_status_t qbid_strategy_load_file(const char *path, qbid_strategy_t **out,
                                      qbid_error_t *err)
{
    return qb_state_load_file(&state_type, path, out, err);
}

qbid_status_t qbid_strategy_clone(const qbid_strategy_t *strategy,
                                  qbid_strategy_t **out, qbid_error_t *err)
{
    QB_TRY(check_can_save(strategy, err));
    QB_TRY(qb_state_clone(&state_type, strategy, out, err));
    (*out)->zone = strategy->zone;
    return QBID_OK;
}
