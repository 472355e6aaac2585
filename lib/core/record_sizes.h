/*
 * The size of each record in the release that introduced it, which is the least
 * that a host may pass. They name that release's last member, as pointers
 * differ in size between machines. None of these may ever change.
 */
#ifndef QB_CORE_RECORD_SIZES_H
#define QB_CORE_RECORD_SIZES_H

#include <stddef.h>

#define QB_SIZE_THROUGH(type, member) \
    (offsetof(type, member) + sizeof(__typeof__(((type *)0)->member)))

#define QB_FILE_SYSTEM_SIZE_1_0 QB_SIZE_THROUGH(qbid_file_system_t, description)
#define QB_STAGING_SIZE_1_0 QB_SIZE_THROUGH(qbid_staging_t, name)
#define QB_NOTICE_SIZE_1_0 QB_SIZE_THROUGH(qbid_notice_t, event)
#define QB_MARKET_JOB_INFO_SIZE_1_0 \
    QB_SIZE_THROUGH(qbid_market_job_info_t, work)
#define QB_MARKET_PROVIDER_INFO_SIZE_1_0 \
    QB_SIZE_THROUGH(qbid_market_provider_info_t, profit)
#define QB_BID_SIZE_1_0 QB_SIZE_THROUGH(qbid_bid_t, max_payment)
#define QB_OFFER_SIZE_1_0 QB_SIZE_THROUGH(qbid_offer_t, price)
#define QB_EVENT_SIZE_1_0 QB_SIZE_THROUGH(qbid_event_t, best_ask)
#define QB_CONTEXT_SIZE_1_0 QB_SIZE_THROUGH(qbid_context_t, chances)
#define QB_OPTION_INFO_SIZE_1_0 QB_SIZE_THROUGH(qbid_option_info_t, help)
#define QB_OUTCOME_SIZE_1_0 QB_SIZE_THROUGH(qbid_outcome_t, provider)
#define QB_PLAN_SIZE_1_0 QB_SIZE_THROUGH(qbid_plan_t, keys)
#define QB_PLANNER_INFO_SIZE_1_0 QB_SIZE_THROUGH(qbid_planner_info_t, patience)
#define QB_FACTS_SIZE_1_0 QB_SIZE_THROUGH(qbid_facts_t, payment)
#define QB_EVIDENCE_SIZE_1_0 QB_SIZE_THROUGH(qbid_evidence_t, id)
#define QB_PROFILER_INFO_SIZE_1_0 QB_SIZE_THROUGH(qbid_profiler_info_t, horizon)
#define QB_QENTRY_SIZE_1_0 QB_SIZE_THROUGH(qbid_qentry_t, value)
#define QB_STATE_INFO_SIZE_1_0 QB_SIZE_THROUGH(qbid_state_info_t, kind)
#define QB_DECISION_SIZE_1_0 QB_SIZE_THROUGH(qbid_decision_t, price)
#define QB_STRATEGY_INFO_SIZE_1_0 \
    QB_SIZE_THROUGH(qbid_strategy_info_t, committed)
#define QB_STRATEGY_CALLBACKS_SIZE_1_0 \
    QB_SIZE_THROUGH(qbid_strategy_callbacks_t, learn)
#define QB_TRACE_SKIPS_SIZE_1_0 QB_SIZE_THROUGH(qbid_trace_skips_t, first_cause)
#define QB_TRACE_INFO_SIZE_1_0 QB_SIZE_THROUGH(qbid_trace_info_t, time_zone)
#define QB_ESTIMATE_SIZE_1_0 QB_SIZE_THROUGH(qbid_estimate_t, high)
#define QB_SURVEY_SIZE_1_0 QB_SIZE_THROUGH(qbid_survey_t, ratings)

#endif
