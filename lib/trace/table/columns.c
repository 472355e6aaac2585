#include "trace/table/columns.h"

#include <stdlib.h>

#include "trace/notation.h"

#define MAX_NAME 64
#define MAX_COLUMNS_TEXT 4096

#define MINUTES QB_SECONDS_PER_MINUTE

/* A heading in lower case, without spaces or punctuation. */
typedef struct qb_heading {
    char text[MAX_NAME];
    size_t length;
} qb_heading_t;

/* Each line's names, and the lines, are in order of preference. */
static const struct {
    qb_field_t field;
    qb_content_t content;
    double unit;
    const char *names;
} known[] = {
    {QB_FIELD_ID, QB_PLAIN, 1, "job jobid jobnumber idjob id"},
    {QB_FIELD_RAW_ID, QB_PLAIN, 1, "jobidraw"},
    {QB_FIELD_USER, QB_PLAIN, 1, "user username owner userid uid iduser"},
    {QB_FIELD_GROUP, QB_PLAIN, 1, "group groupname groupid gid"},
    {QB_FIELD_PROJECT, QB_PLAIN, 1, "project account"},
    {QB_FIELD_QUEUE, QB_LIST, 1, "queue partition queuename qname"},
    {QB_FIELD_QOS, QB_PLAIN, 1, "qos"},
    {QB_FIELD_NAME, QB_FREE, 1, "jobname name"},
    {QB_FIELD_EXECUTABLE, QB_PLAIN, 1, "executable application"},
    {QB_FIELD_SUBMIT, QB_PLAIN, 1,
     "submit submittime submitted submissiontime submission submittedat "
     "timesubmit submitdate ctime qtime"},
    {QB_FIELD_START, QB_PLAIN, 1,
     "start starttime started startedat timestart startdate"},
    {QB_FIELD_END, QB_PLAIN, 1,
     "end endtime ended endedat timeend enddate finish finishtime finished "
     "finishedat completiontime"},
    {QB_FIELD_WAIT, QB_PLAIN, 1, "wait waittime"},
    {QB_FIELD_RUN_TIME, QB_PLAIN, 1,
     "runtime elapsedraw elapsed elapsedtime duration wallclockused "
     "walltimeused usedwalltime ruwallclock"},
    {QB_FIELD_WALL_LIMIT, QB_PLAIN, 1,
     "requested requestedtime requestedwalltime reqtime reqwalltime "
     "wallclockreq walltimereq walltimerequested"},
    /* The last is what fits in sacct's fixed width. */
    {QB_FIELD_WALL_LIMIT, QB_PLAIN, MINUTES, "timelimitraw timelimitr"},
    /* Slurm counts it in minutes, and many exports in seconds. */
    {QB_FIELD_WALL_LIMIT, QB_PLAIN, 0, "timelimit"},
    /* In sacct, CPUTime is time held rather than used; see layout.c. */
    {QB_FIELD_CPU_TIME, QB_PLAIN, 1, "totalcpu cputime cpuused cput"},
    {QB_FIELD_CPU_LIMIT, QB_PLAIN, 1, "requestedcputime"},
    {QB_FIELD_CPUS, QB_PLAIN, 1,
     "reqcpus cpusreq processorsreq requestedcpus requestedprocessors "
     "numcoresreq cpus processors cores procs slots numcpus numcores"},
    {QB_FIELD_GIVEN_CPUS, QB_PLAIN, 1,
     "givencpus alloccpus ncpus allocatedcpus allocatedprocessors "
     "processorsused numcoresalloc"},
    {QB_FIELD_NODES, QB_PLAIN, 1,
     "nnodes reqnodes nodesreq numnodesreq allocnodes numnodes nodes"},
    {QB_FIELD_GPUS, QB_PLAIN, 1, "gpus gpusreq numgpusreq numgpus ngpus"},
    {QB_FIELD_TASKS, QB_PLAIN, 1, "tasks"},
    {QB_FIELD_MEMORY, QB_PLAIN, QB_MIB, "reqmem memreq"},
    {QB_FIELD_MEMORY, QB_PLAIN, 0, "memory mem"},
    {QB_FIELD_USED_MEMORY, QB_PLAIN, 0, "usedmemory"},
    {QB_FIELD_RESOURCES, QB_LIST, 1, "reqtres alloctres"},
    {QB_FIELD_STATE, QB_PLAIN, 1, "status state jobstate jobstatus"},
    {QB_FIELD_EXIT_CODE, QB_PLAIN, 1, "exitcode exitstatus"},
    {QB_FIELD_NONE, QB_LIST, 1, "nodelist flags licenses"},
    {QB_FIELD_NONE, QB_FREE, 1,
     "comment admincomment admincomme systemcomment submitline workdir "
     "constraints extra container stdin stdout stderr"},
};

/* A heading may end in its unit, as in "runtime (min)". */
static const struct {
    bool of_memory;
    double unit;
    const char *names;
} units[] = {
    {false, 1, "seconds secs sec s"},
    {false, MINUTES, "minutes mins min"},
    {false, QB_SECONDS_PER_HOUR, "hours hrs h"},
    {true, 1, "bytes"},
    {true, QB_KIB, "kib kb"},
    {true, QB_MIB, "mib mb"},
    {true, (QB_KIB * QB_MIB), "gib gb"},
};

static const qb_meaning_t nothing = {.field = QB_FIELD_NONE};

/* Empty if it is too long to be any name. */
static qb_heading_t normalise(qb_span_t heading)
{
    const qb_span_t byte_order_mark = QB_LITERAL("\xEF\xBB\xBF");
    if (qb_span_starts(heading, byte_order_mark.text))
        heading = qb_span_after(heading, byte_order_mark.length);
    qb_heading_t name = {.length = 0};
    for (size_t i = 0; i < heading.length; i++) {
        char c = heading.text[i];
        if (!qb_is_letter(c) && !qb_is_digit(c) && (unsigned char)c < 0x80)
            continue;
        if (name.length == MAX_NAME)
            return (qb_heading_t){.length = 0};
        name.text[name.length++] = qb_lower(c);
    }
    return name;
}

static qb_span_t span_of(const qb_heading_t *name)
{
    return (qb_span_t){name->text, name->length};
}

static qb_meaning_t look_up(qb_span_t name)
{
    size_t rank = 1;
    for (size_t i = 0; i < QB_COUNT(known); i++)
        for (qb_span_t names = qb_span_of(known[i].names); names.length; rank++)
            if (qb_span_equal(qb_span_take(&names, ' '), name))
                return (qb_meaning_t){known[i].field, known[i].content,
                                      known[i].unit, rank};
    return nothing;
}

static bool takes_unit(qb_field_t field, bool of_memory)
{
    if (of_memory)
        return field == QB_FIELD_MEMORY || field == QB_FIELD_USED_MEMORY;
    return field >= QB_FIELD_SUBMIT && field <= QB_FIELD_CPU_LIMIT;
}

static qb_meaning_t look_up_with_unit(qb_span_t name)
{
    for (size_t i = 0; i < QB_COUNT(units); i++)
        for (qb_span_t names = qb_span_of(units[i].names); names.length;) {
            qb_span_t unit = qb_span_take(&names, ' ');
            size_t stem = name.length - unit.length;
            if (name.length <= unit.length ||
                !qb_span_equal(qb_span_after(name, stem), unit))
                continue;
            qb_meaning_t meaning = look_up((qb_span_t){name.text, stem});
            meaning.unit = units[i].unit;
            if (takes_unit(meaning.field, units[i].of_memory))
                return meaning;
        }
    return nothing;
}

static qb_meaning_t built_in_meaning(qb_span_t heading)
{
    qb_heading_t name = normalise(heading);
    if (name.length < 2 || qb_is_digit(name.text[0]))
        return nothing;
    qb_meaning_t meaning = look_up(span_of(&name));
    return meaning.rank ? meaning : look_up_with_unit(span_of(&name));
}

qb_span_t qb_columns_take(qb_span_t *rest)
{
    return qb_span_trim(
        qb_span_take(rest, qb_span_find(*rest, '|') ? '|' : ','));
}

/* "ours=theirs", or the other way round if only that makes sense. */
static qb_meaning_t read_pair(qb_span_t pair, qb_span_t *heading)
{
    qb_span_t left = qb_span_take(&pair, '=');
    qb_meaning_t meaning = built_in_meaning(left);
    *heading = meaning.field == QB_FIELD_NONE ? left : pair;
    return meaning.field == QB_FIELD_NONE ? built_in_meaning(pair) : meaning;
}

static bool same_heading(qb_span_t a, qb_span_t b)
{
    qb_heading_t first = normalise(a);
    qb_heading_t second = normalise(b);
    return qb_span_equal(span_of(&first), span_of(&second));
}

qb_meaning_t qb_column_meaning(qb_span_t heading, const char *columns)
{
    if (!columns || qb_columns_are_listed(columns))
        return built_in_meaning(heading);
    for (qb_span_t rest = qb_span_of(columns); rest.length;) {
        qb_span_t theirs;
        qb_meaning_t meaning = read_pair(qb_columns_take(&rest), &theirs);
        meaning.rank = 0;
        if (same_heading(heading, theirs))
            return meaning;
    }
    return built_in_meaning(heading);
}

qb_span_t qb_columns_absent(const char *columns, const qb_span_t *headings,
                            size_t count)
{
    bool paired = columns && !qb_columns_are_listed(columns);
    for (qb_span_t rest = qb_span_of(paired ? columns : ""); rest.length;) {
        qb_span_t theirs;
        read_pair(qb_columns_take(&rest), &theirs);
        size_t i = 0;
        while (i < count && !same_heading(headings[i], theirs))
            i++;
        if (i == count)
            return theirs;
    }
    return qb_span_of("");
}

bool qb_columns_are_listed(const char *columns)
{
    return columns && !strchr(columns, '=');
}

size_t qb_columns_count(const char *columns)
{
    size_t count = 0;
    for (qb_span_t rest = qb_span_of(columns); rest.length; count++)
        qb_columns_take(&rest);
    return count;
}

static qbid_status_t check_columns(const char *columns, qbid_error_t *err)
{
    qb_span_t rest = qb_span_of(columns);
    if (rest.length > MAX_COLUMNS_TEXT)
        return qb_fail(err, QBID_ERR_INVALID, "columns: longer than %d bytes",
                       MAX_COLUMNS_TEXT);
    if (qb_columns_are_listed(columns))
        return qb_columns_count(columns) > 1
                   ? QBID_OK
                   : qb_fail(err, QBID_ERR_INVALID,
                             "columns: '%.*s' is neither a list such as "
                             "job,submit,runtime nor a pair such as "
                             "submit=Queued",
                             QB_SHOW(rest));
    while (rest.length) {
        qb_span_t pair = qb_columns_take(&rest);
        qb_span_t heading;
        if (read_pair(pair, &heading).field == QB_FIELD_NONE ||
            normalise(heading).length == 0)
            return qb_fail(err, QBID_ERR_INVALID,
                           "columns: '%.*s' is not FIELD=HEADING with a field "
                           "such as job, user, queue, name, submit, start, "
                           "end, cpus, requested, runtime, cpu_time or status",
                           QB_SHOW(pair));
    }
    return QBID_OK;
}

qbid_status_t qb_columns_replace(char **kept, const char *columns,
                                 qbid_error_t *err)
{
    QB_TRY(check_columns(columns, err));
    char *copy = qb_copy_text(columns, strlen(columns));
    if (!copy)
        return qb_fail_memory(err);
    free(*kept);
    *kept = copy;
    return QBID_OK;
}
