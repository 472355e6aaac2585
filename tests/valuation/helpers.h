/* What the tests of valuations share. */
#ifndef VALUATION_HELPERS_H
#define VALUATION_HELPERS_H

#include "support/support.h"

#include <qbid/random.h>
#include <qbid/valuation.h>

#include <math.h>

#define HOUR 3600.0

#define assert_near(value, expected) \
    ck_assert_double_eq_tol(value, expected, 1e-9)

#endif
