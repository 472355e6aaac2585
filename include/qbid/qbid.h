/**
 * @file
 * All of libqbid. Start with base.h, which has the rules that every call keeps.
 */
#ifndef QBID_H
#define QBID_H

#include <qbid/advice.h>
#include <qbid/allowance.h>
#include <qbid/base.h>
#include <qbid/cluster.h>
#include <qbid/details.h>
#include <qbid/experiment.h>
#include <qbid/forecast.h>
#include <qbid/job.h>
#include <qbid/jsdl.h>
#include <qbid/lab.h>
#include <qbid/market.h>
#include <qbid/mechanism.h>
#include <qbid/offer.h>
#include <qbid/options.h>
#include <qbid/outcome.h>
#include <qbid/planner.h>
#include <qbid/policy.h>
#include <qbid/profiler.h>
#include <qbid/qtable.h>
#include <qbid/queue.h>
#include <qbid/random.h>
#include <qbid/replay.h>
#include <qbid/resource.h>
#include <qbid/scoring.h>
#include <qbid/sheet.h>
#include <qbid/sim.h>
#include <qbid/site.h>
#include <qbid/state.h>
#include <qbid/steering.h>
#include <qbid/strategy.h>
#include <qbid/text.h>
#include <qbid/trace.h>
#include <qbid/tracker.h>
#include <qbid/valuation.h>
#include <qbid/wait.h>
#include <qbid/workload.h>

#endif
