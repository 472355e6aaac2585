#include "trace/table/durations.h"

/* A limit that no job uses so much of is taken to be in another unit. */
#define LEAST_USE 0.02

/* A job may outlast its limit, but not by this factor and five minutes. */
#define MOST_USE 2

/* The first is the usual one. Only the first two are for a clock. */
static const double units[QB_DURATION_UNITS] = {
    1, QB_SECONDS_PER_MINUTE, QB_SECONDS_PER_HOUR, QB_SECONDS_PER_DAY, 1e-3};

/* The seconds between a start and an end, and how far they may be off. */
typedef struct qb_interval {
    double seconds, slack;
} qb_interval_t;

static qb_interval_t interval_of(const qb_entry_t *entry)
{
    bool lacks_seconds = fmod(entry->start, QB_SECONDS_PER_MINUTE) == 0 &&
                         fmod(entry->end, QB_SECONDS_PER_MINUTE) == 0;
    return (qb_interval_t){entry->end - entry->start,
                           lacks_seconds ? QB_SECONDS_PER_MINUTE : 2};
}

static bool agrees(qb_duration_t duration, double unit, qb_interval_t interval)
{
    return fabs(duration.value * unit - interval.seconds) <=
           duration.precision * unit + interval.slack;
}

/* The unit that best explains a run time; QB_DURATION_UNITS if none does. */
static size_t find_unit(qb_duration_t duration, qb_interval_t interval)
{
    size_t count = duration.form == QB_DURATION_NUMBER      ? QB_DURATION_UNITS
                   : duration.form == QB_DURATION_TWO_PARTS ? 2
                                                            : 1;
    size_t best = QB_DURATION_UNITS;
    double least = interval.seconds / 4 + interval.slack;
    for (size_t i = 0; i < count; i++) {
        double error = fabs(duration.value * units[i] - interval.seconds);
        if (error < least && agrees(duration, units[i], interval)) {
            least = error;
            best = i;
        }
    }
    return best;
}

static qbid_status_t read_moments(qb_cells_t cells, double run_time,
                                  qb_entry_t *entry)
{
    QB_TRY(qb_cell_time(cells, QB_FIELD_SUBMIT, NAN, &entry->submit));
    QB_TRY(qb_cell_time(cells, QB_FIELD_START, entry->submit, &entry->start));
    double earliest_end =
        qb_known_or(entry->start, entry->submit) + qb_known_or(run_time, 0);
    QB_TRY(qb_cell_time(cells, QB_FIELD_END, earliest_end, &entry->end));
    if (qb_span_equal(cells.row->cells[QB_FIELD_ELIGIBLE],
                      cells.row->cells[QB_FIELD_SUBMIT]))
        entry->eligible = entry->submit;
    else
        QB_TRY(qb_cell_time(cells, QB_FIELD_ELIGIBLE, entry->submit,
                            &entry->eligible));

    /* Databases write 0, or 1970 in some zone, for "never". */
    double *const times[] = {&entry->eligible, &entry->start, &entry->end};
    for (size_t i = 0; i < QB_COUNT(times); i++)
        if (entry->submit >= QB_EARLIEST_UNIX_TIME &&
            fabs(*times[i]) < QB_SECONDS_PER_DAY)
            *times[i] = NAN;
    return QBID_OK;
}

bool qb_durations_need_study(const qb_dialect_t *dialect)
{
    const qb_column_t *columns = dialect->columns;
    return columns[QB_FIELD_RUN_TIME].present &&
           columns[QB_FIELD_START].present && columns[QB_FIELD_END].present;
}

/* Beside a start and an end that are 9527 s apart, "9,527" has thousands. */
static void study_decimal_mark(qb_cells_t cells, qb_interval_t interval)
{
    qb_notation_t *notation = &cells.dialect->notation;
    qb_span_t text = cells.row->cells[QB_FIELD_RUN_TIME];
    double seconds = 0;
    if (qb_parse_local_number(text, false, notation, &seconds) != QB_AMBIGUOUS)
        return;
    for (qb_decimal_mark_t mark = QB_MARK_POINT; mark <= QB_MARK_COMMA;
         mark++) {
        qb_parse_local_number(text, false, &(qb_notation_t){.mark = mark},
                              &seconds);
        if (fabs(seconds - interval.seconds) <= interval.slack)
            notation->mark = mark;
    }
}

void qb_durations_study(qb_duration_study_t *study, qb_cells_t cells)
{
    qb_entry_t entry;
    qb_entry_clear(&entry);
    qb_duration_t run, limit;
    if (read_moments(cells, NAN, &entry) != QBID_OK)
        return;
    qb_interval_t interval = interval_of(&entry);
    study_decimal_mark(cells, interval);
    if (qb_cell_duration(cells, QB_FIELD_RUN_TIME, &run) != QBID_OK ||
        qb_cell_duration(cells, QB_FIELD_WALL_LIMIT, &limit) != QBID_OK)
        return;
    double seconds = qb_known_or(run.value, interval.seconds);
    if (run.value > 0 && interval.seconds > 0) {
        size_t unit = find_unit(run, interval);
        study->runs++;
        study->agreeing += unit < QB_DURATION_UNITS;
        if (unit < QB_DURATION_UNITS)
            seconds = interval.seconds;
        if (run.form != QB_DURATION_WITH_UNIT) {
            study->forms[run.form].runs++;
            if (unit < QB_DURATION_UNITS)
                study->forms[run.form].agreeing[unit]++;
        }
    }
    if (limit.value > 0 && seconds > 0 && limit.form != QB_DURATION_WITH_UNIT) {
        struct qb_duration_evidence *evidence = &study->forms[limit.form];
        evidence->limits++;
        evidence->overruns +=
            seconds > MOST_USE * limit.value + QB_MAX_CLOCK_SKEW;
        evidence->most_used = fmax(evidence->most_used, seconds / limit.value);
    }
}

static double commonest_unit(const struct qb_duration_evidence *evidence)
{
    size_t best = 0;
    for (size_t i = 1; i < QB_DURATION_UNITS; i++)
        if (evidence->agreeing[i] > evidence->agreeing[best])
            best = i;
    return 2 * evidence->agreeing[best] > evidence->runs ? units[best] : 1;
}

void qb_durations_conclude(const qb_duration_study_t *study,
                           qb_dialect_t *dialect)
{
    const struct qb_duration_evidence *numbers =
        &study->forms[QB_DURATION_NUMBER];
    const struct qb_duration_evidence *clocks =
        &study->forms[QB_DURATION_TWO_PARTS];
    double number = dialect->units[QB_DURATION_NUMBER] =
        commonest_unit(numbers);
    double clock = dialect->units[QB_DURATION_TWO_PARTS] =
        commonest_unit(clocks);

    bool in_hours =
        number > 1 || clock > 1 || 4 * clocks->overruns > clocks->limits;
    dialect->limit_units[QB_DURATION_TWO_PARTS] =
        in_hours ? QB_SECONDS_PER_MINUTE : 1;
    double *limit_unit = &dialect->limit_units[QB_DURATION_NUMBER];
    *limit_unit = dialect->columns[QB_FIELD_WALL_LIMIT].meaning.unit;
    double used = numbers->most_used / number;
    if (number != 1 && used > LEAST_USE && used < 1 / LEAST_USE)
        *limit_unit = number;
    else if (2 * numbers->overruns > numbers->limits)
        *limit_unit = 0;
}

/* A fraction of a day or an hour stands for whole seconds. */
static double in_seconds(qb_duration_t duration, double unit)
{
    return unit > 1 ? round(duration.value * unit) : duration.value * unit;
}

/* Where the run time is coarser than the start and the end, they give it. */
static double settle_run_time(qb_duration_t run, double unit,
                              const qb_entry_t *entry)
{
    double seconds = in_seconds(run, unit);
    if (seconds == entry->end - entry->start || !(entry->end >= entry->start))
        return seconds;
    if (run.form == QB_DURATION_WITH_UNIT && run.precision <= 1)
        return seconds;
    qb_interval_t interval = interval_of(entry);
    if (agrees(run, unit, interval))
        return 2 * run.precision * unit > interval.slack ? interval.seconds
                                                         : seconds;
    /* The format h:mm leaves out the days. */
    qb_interval_t within_day = {fmod(interval.seconds, QB_SECONDS_PER_DAY),
                                interval.slack};
    if (unit > 1 && run.form == QB_DURATION_TWO_PARTS &&
        agrees(run, unit, within_day))
        return interval.seconds;
    /* A single row may be in another unit, if it has the digits to prove it. */
    bool is_precise = run.value >= 40 * run.precision;
    return is_precise && find_unit(run, interval) < QB_DURATION_UNITS
               ? interval.seconds
               : seconds;
}

static double unit_of(const double *by_form, qb_duration_t duration)
{
    return duration.form == QB_DURATION_WITH_UNIT ? 1 : by_form[duration.form];
}

/* It is in the unit of the run times, unless that makes it more than `most`. */
static qbid_status_t read_like_run_time(qb_cells_t cells, qb_field_t field,
                                        double most, double *out)
{
    qb_duration_t duration;
    QB_TRY(qb_cell_duration(cells, field, &duration));
    double seconds =
        in_seconds(duration, unit_of(cells.dialect->units, duration));
    *out = seconds > most ? duration.value : seconds;
    return QBID_OK;
}

static qbid_status_t read_limit(qb_cells_t cells, double *out)
{
    qb_duration_t limit;
    QB_TRY(qb_cell_duration(cells, QB_FIELD_WALL_LIMIT, &limit));
    double unit = unit_of(cells.dialect->limit_units, limit);
    const char *heading = cells.dialect->columns[QB_FIELD_WALL_LIMIT].heading;
    if (unit == 0 && limit.value > 0)
        return qb_refuse(cells.trace,
                         "%s '%.*s' is ambiguous: is it in minutes or seconds? "
                         "Give --columns 'requested_minutes=%s' or "
                         "'requested_seconds=%s' (or _hours, or _days)",
                         heading,
                         QB_SHOW(cells.row->cells[QB_FIELD_WALL_LIMIT]),
                         heading, heading);
    *out = in_seconds(limit, unit);
    return QBID_OK;
}

qbid_status_t qb_read_times(qb_cells_t cells, qb_entry_t *entry)
{
    qb_duration_t run;
    QB_TRY(qb_cell_duration(cells, QB_FIELD_RUN_TIME, &run));
    double unit = unit_of(cells.dialect->units, run);
    QB_TRY(read_moments(cells, run.value * unit, entry));
    if (!cells.dialect->columns[QB_FIELD_START].present) {
        QB_TRY(
            read_like_run_time(cells, QB_FIELD_WAIT, INFINITY, &entry->start));
        entry->start += entry->submit;
    }
    entry->run_time = settle_run_time(run, unit, entry);

    double cpus = qb_known_or(fmax(entry->asked.cpus, entry->given.cpus), 1);
    QB_TRY(read_like_run_time(cells, QB_FIELD_CPU_TIME,
                              MOST_USE * cpus * entry->run_time,
                              &entry->cpu_time));
    QB_TRY(read_like_run_time(cells, QB_FIELD_CPU_LIMIT, INFINITY,
                              &entry->cpu_limit));
    return read_limit(cells, &entry->wall_limit);
}
