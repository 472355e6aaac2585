#include "trace/formats/pbs_resources.h"

#include "core/text/units.h"

static void add(double *sum, double amount)
{
    if (!isnan(amount))
        *sum = qb_known_or(*sum, 0) + amount;
}

qb_amounts_t qb_pbs_sum_chunks(qb_span_t chunks, double cpus_by_default,
                               qb_entry_t *entry)
{
    qb_amounts_t sum = QB_NO_AMOUNTS;
    while (chunks.length) {
        qb_span_t chunk = qb_span_take(&chunks, '+'), gpu_type = {0};
        chunk.length -= qb_span_last(chunk) == ')';
        qb_amounts_t each = {cpus_by_default, 1, NAN, NAN};
        for (bool first = true; chunk.length; first = false) {
            qb_span_t value = qb_span_take(&chunk, ':');
            qb_span_t name = qb_span_take(&value, '=');
            if (first && qb_is_digit(qb_span_first(name)))
                qb_span_number(name, &each.nodes);
            else if (qb_span_is(name, "ppn") || qb_span_is(name, "ncpus"))
                qb_span_take_whole(&value, &each.cpus);
            else if (qb_span_is(name, "gpus") || qb_span_is(name, "ngpus"))
                qb_span_take_whole(&value, &each.gpus);
            else if (qb_span_is(name, "mem"))
                qb_parse_size(value, 1, &each.memory);
            else if (qb_span_is(name, "gpu_type") ||
                     qb_span_is(name, "gpu_model"))
                gpu_type = value;
        }
        add(&sum.nodes, each.nodes);
        add(&sum.cpus, each.nodes * each.cpus);
        add(&sum.gpus, each.nodes * each.gpus);
        add(&sum.memory, each.nodes * each.memory);
        if (entry && gpu_type.length)
            qb_entry_add_request(entry, "gpu:", gpu_type,
                                 each.nodes * each.gpus);
    }
    return sum;
}

qb_amounts_t qb_pbs_count_slots(qb_span_t hosts)
{
    qb_amounts_t sum = QB_NO_AMOUNTS;
    for (qb_span_t last_host = qb_span_of(""); hosts.length;) {
        qb_span_t slots = qb_span_take(&hosts, '+');
        qb_span_t host = qb_span_take(&slots, '/');
        add(&sum.nodes, !qb_span_equal(host, last_host));
        last_host = host;
        double first = 0;
        while (qb_span_take_whole(&slots, &first)) {
            double last = first;
            double each = 1;
            if (qb_span_accept(&slots, '-'))
                qb_span_take_whole(&slots, &last);
            if (qb_span_accept(&slots, '*'))
                qb_span_take_whole(&slots, &each);
            add(&sum.cpus, (last - first + 1) * each);
            qb_span_accept(&slots, ',');
        }
    }
    return sum;
}
