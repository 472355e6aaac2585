#include "bid/helpers.h"

qbid_strategy_t *make_strategy(const char *name, const char *settings)
{
    qbid_options_t *options = make_options(settings);
    qbid_strategy_t *strategy = NULL;
    assert_ok(qbid_strategy_new(name, options, &strategy, &error));
    qbid_options_free(options);
    return strategy;
}

qbid_job_t *make_job(double hours, double valuation)
{
    qbid_job_t *job = NULL;
    assert_ok(qbid_job_new(&job, &error));
    assert_ok(
        qbid_job_set_number(job, QBID_JOB_DURATION, hours * HOUR, &error));
    assert_ok(qbid_job_set_number(job, QBID_JOB_VALUATION, valuation, &error));
    return job;
}

void give_policy(qbid_strategy_t *strategy, const char *text)
{
    qbid_policy_t *policy = NULL;
    assert_ok(qbid_policy_compile(text, NULL, &policy, &error));
    assert_ok(qbid_strategy_set_policy(strategy, policy, &error));
    qbid_policy_free(policy);
}

qbid_context_t context_at(double hours)
{
    return (qbid_context_t){.size = sizeof(qbid_context_t),
                            .present = QBID_CONTEXT_NOW,
                            .now = hours * HOUR};
}

qbid_context_t book(double best_bid, double best_ask)
{
    qbid_context_t context = context_at(0);
    context.present |= (best_bid > 0 ? QBID_CONTEXT_BEST_BID : 0) |
                       (best_ask > 0 ? QBID_CONTEXT_BEST_ASK : 0);
    context.best_bid = best_bid;
    context.best_ask = best_ask;
    return context;
}

static double price_of(qbid_status_t status, const qbid_bid_t *bid)
{
    if (status == QBID_DONE)
        return ABSTAINS;
    assert_ok(status);
    return bid->price;
}

quote_t bid_for(qbid_strategy_t *strategy, const qbid_job_t *job,
                const qbid_context_t *context)
{
    qbid_context_t start = context_at(0);
    qbid_bid_t bid = {.size = sizeof bid};
    quote_t quote = {0};
    quote.price =
        price_of(qbid_strategy_bid(strategy, job, context ? context : &start,
                                   &bid, &quote.ticket, &error),
                 &bid);
    return quote;
}

quote_t quote_at(qbid_strategy_t *strategy, double limit,
                 const qbid_context_t *context)
{
    quote_t quote = {0};
    if (info_of(strategy).sells) {
        qbid_context_t start = context_at(0);
        qbid_bid_t ask = {.size = sizeof ask};
        quote.price = price_of(qbid_strategy_ask(strategy, limit,
                                                 context ? context : &start,
                                                 &ask, &quote.ticket, &error),
                               &ask);
    } else {
        qbid_job_t *job = make_job(1, limit);
        quote = bid_for(strategy, job, context);
        qbid_job_free(job);
    }
    return quote;
}

double revised(qbid_strategy_t *strategy, qbid_ticket_t ticket,
               const qbid_context_t *context)
{
    qbid_bid_t bid = {.size = sizeof bid};
    return price_of(
        qbid_strategy_revise(strategy, ticket, context, &bid, &error), &bid);
}

void show(qbid_strategy_t *strategy, qbid_event_kind_t kind, double price,
          bool active)
{
    qbid_event_t event = {.size = sizeof event, .kind = kind, .price = price};
    assert_ok(qbid_strategy_observe(strategy, &event, active, &error));
}

qbid_outcome_t completion(double start, double end, double paid)
{
    qbid_outcome_t outcome =
        QBID_OUTCOME(QBID_COMPLETED, start * HOUR, end * HOUR);
    outcome.present |= QBID_OUTCOME_PAID;
    outcome.paid = paid;
    return outcome;
}

void finish(qbid_strategy_t *strategy, qbid_ticket_t ticket, double start,
            double end, double paid)
{
    qbid_outcome_t outcome = completion(start, end, paid);
    assert_ok(qbid_strategy_update(strategy, ticket, &outcome, &error));
}

qbid_offer_t timed_offer(uint64_t provider, double completion, double payment)
{
    return (qbid_offer_t){.size = sizeof(qbid_offer_t),
                          .present = QBID_OFFER_COMPLETION | QBID_OFFER_PAYMENT,
                          .provider = provider,
                          .completion = completion * HOUR,
                          .payment = payment};
}

qbid_offer_t tier(uint64_t provider, double price)
{
    return (qbid_offer_t){.size = sizeof(qbid_offer_t),
                          .present = QBID_OFFER_PRICE,
                          .provider = provider,
                          .price = price};
}

size_t select_from(qbid_strategy_t *strategy, qbid_ticket_t ticket,
                   const qbid_offer_t *offers, size_t count)
{
    size_t chosen = count;
    assert_ok(qbid_strategy_select_offer(
        strategy, ticket, offers, sizeof *offers, count, &chosen, &error));
    return chosen;
}

qbid_decision_t decision_of(const qbid_strategy_t *strategy,
                            qbid_ticket_t ticket)
{
    qbid_decision_t decision = {.size = sizeof decision};
    assert_ok(qbid_strategy_decision(strategy, ticket, &decision, &error));
    return decision;
}

qbid_strategy_info_t info_of(const qbid_strategy_t *strategy)
{
    qbid_strategy_info_t info = {.size = sizeof info};
    assert_ok(qbid_strategy_info(strategy, &info, &error));
    return info;
}
