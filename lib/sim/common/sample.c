#include <qbid/sim.h>

#include <math.h>

void qbid_sample_add(qbid_sample_t *sample, double value)
{
    if (!sample || isnan(value))
        return;
    double deviation = value - sample->mean;
    sample->mean += deviation / (double)++sample->count;
    sample->squares += deviation * (value - sample->mean);
}

double qbid_sample_mean(const qbid_sample_t *sample)
{
    return sample && sample->count ? sample->mean : NAN;
}

/* The 0.975 quantile. Past the table, the series is right to three decimals. */
static double student_t(uint64_t freedom)
{
    static const double table[] = {12.706, 4.303, 3.182, 2.776, 2.571,
                                   2.447,  2.365, 2.306, 2.262, 2.228};
    if (freedom <= sizeof table / sizeof *table)
        return table[freedom - 1];
    double inverse = 1 / (double)freedom;
    return 1.95996 + inverse * (2.37227 + inverse * (2.8225 + inverse * 2.556));
}

double qbid_sample_margin(const qbid_sample_t *sample)
{
    if (!sample || sample->count < 2)
        return NAN;
    double count = (double)sample->count;
    return student_t(sample->count - 1) *
           sqrt(sample->squares / (count - 1) / count);
}
