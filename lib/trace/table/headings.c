#include "trace/table/headings.h"

#include "core/text/units.h"

#define MAX_NAME 64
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
    bool has_unit;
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
    {QB_FIELD_ELIGIBLE, QB_PLAIN, 1,
     "eligible eligibletime timeeligible eligibleat"},
    {QB_FIELD_START, QB_PLAIN, 1,
     "start starttime started startedat timestart startdate"},
    {QB_FIELD_END, QB_PLAIN, 1,
     "end endtime ended endedat timeend enddate finish finishtime finished "
     "finishedat completiontime"},
    {QB_FIELD_WAIT, QB_PLAIN, 1, "wait waittime"},
    {QB_FIELD_RUN_TIME, QB_PLAIN, 1, "runtime"},
    {QB_FIELD_RUN_TIME, QB_PLAIN, 1, "elapsedraw", true},
    {QB_FIELD_RUN_TIME, QB_PLAIN, 1,
     "elapsed elapsedtime duration ruwallclock"},
    {QB_FIELD_WALL_LIMIT, QB_PLAIN, 1, "requested"},
    /* The last is what fits in sacct's fixed width. */
    {QB_FIELD_WALL_LIMIT, QB_PLAIN, MINUTES, "timelimitraw timelimitr", true},
    /* Slurm counts it in minutes, and many exports in seconds. */
    {QB_FIELD_WALL_LIMIT, QB_PLAIN, 0, "timelimit"},
    /* In sacct, CPUTime is time held rather than used; see layout.c. */
    {QB_FIELD_CPU_TIME, QB_PLAIN, 1, "totalcpu cputime cpuused cput"},
    {QB_FIELD_CPU_LIMIT, QB_PLAIN, 1, "requestedcputime"},
    {QB_FIELD_CPUS, QB_PLAIN, 1, "reqcpus"},
    {QB_FIELD_GIVEN_CPUS, QB_PLAIN, 1, "givencpus alloccpus ncpus"},
    {QB_FIELD_NODES, QB_PLAIN, 1, "nnodes reqnodes"},
    {QB_FIELD_GPU_TYPE, QB_PLAIN, 1, "gputype gpumodel"},
    {QB_FIELD_TASKS, QB_PLAIN, 1, "tasks"},
    {QB_FIELD_PROCESSES, QB_PLAIN, 1, "ntasks"},
    {QB_FIELD_MEMORY, QB_PLAIN, QB_MIB, "reqmem memreq reqmemtotal"},
    {QB_FIELD_LARGEST_PROCESS, QB_PLAIN, 0, "maxrss"},
    {QB_FIELD_MEAN_PROCESS, QB_PLAIN, 0, "averss"},
    {QB_FIELD_TRES, QB_LIST, 1, "reqtres tresreq requests"},
    {QB_FIELD_GIVEN_TRES, QB_LIST, 1, "alloctres tresalloc tres"},
    {QB_FIELD_USED_TRES, QB_LIST, 1, "tresusageintot"},
    {QB_FIELD_GRES, QB_LIST, 1, "reqgres gresreq gres trespernode"},
    {QB_FIELD_GIVEN_GRES, QB_LIST, 1, "allocgres gresalloc"},
    {QB_FIELD_NODE_LIST, QB_LIST, 1, "nodelist hostlist exechost hostname"},
    {QB_FIELD_FEATURES, QB_FREE, 1, "constraints constraint features"},
    {QB_FIELD_RESERVATION, QB_PLAIN, 1, "reservation reservationname"},
    {QB_FIELD_EXCLUSIVE, QB_PLAIN, 1, "exclusive"},
    {QB_FIELD_SUBMIT_LINE, QB_FREE, 1, "submitline"},
    /* A column that was derived from another says more. */
    {QB_FIELD_STATE, QB_PLAIN, 1, "newstatus status state jobstate jobstatus"},
    {QB_FIELD_EXIT_CODE, QB_PLAIN, 1, "exitcode exitstatus"},
    {QB_FIELD_OUT_OF_MEMORY, QB_PLAIN, 1, "outofmemory"},
    {QB_FIELD_NONE, QB_LIST, 1, "flags licenses"},
    {QB_FIELD_NONE, QB_FREE, 1,
     "comment admincomment admincomme systemcomment workdir extra container "
     "stdin stdout stderr"},
};

/* Other headings are made of a subject and these words, in any order. */
enum {
    ASKED = 1 << 0,
    GIVEN = 1 << 1,
    USED = 1 << 2,
    COUNT = 1 << 3,
    TOTAL = 1 << 4,
    LABEL = 1 << 5,
    BARE = 1 << 6 /* The subject needs no other word. */
};

static const struct {
    unsigned kind;
    const char *names;
} qualifiers[] = {
    {ASKED, "req request requested limit"},
    {GIVEN, "alloc allocated given granted assigned"},
    {USED, "used peak"},
    {COUNT, "n nr num number numberof count cnt"},
    {TOTAL, "total"},
    {LABEL, "id name unique hash"},
};

#define AMOUNT (ASKED | GIVEN | USED | COUNT | TOTAL)
#define NONE QB_FIELD_NONE

static const struct {
    const char *names;
    unsigned takes;
    qb_field_t plain, asked, given, used;
} subjects[] = {
    {"cpus processors cores procs slots", AMOUNT | BARE, QB_FIELD_CPUS,
     QB_FIELD_CPUS, QB_FIELD_GIVEN_CPUS, QB_FIELD_GIVEN_CPUS},
    {"cpu processor core proc", ASKED | GIVEN | COUNT, QB_FIELD_CPUS,
     QB_FIELD_CPUS, QB_FIELD_GIVEN_CPUS, NONE},
    {"nodes", AMOUNT | BARE, QB_FIELD_NODES, QB_FIELD_NODES,
     QB_FIELD_GIVEN_NODES, QB_FIELD_GIVEN_NODES},
    {"node", ASKED | GIVEN | COUNT, QB_FIELD_NODES, QB_FIELD_NODES,
     QB_FIELD_GIVEN_NODES, NONE},
    {"gpus", AMOUNT | BARE, QB_FIELD_GPUS, QB_FIELD_GPUS, QB_FIELD_GIVEN_GPUS,
     QB_FIELD_GIVEN_GPUS},
    {"gpu", ASKED | GIVEN | COUNT, QB_FIELD_GPUS, QB_FIELD_GPUS,
     QB_FIELD_GIVEN_GPUS, NONE},
    {"memory mem ram", ASKED | GIVEN | USED | TOTAL | BARE, QB_FIELD_MEMORY,
     QB_FIELD_MEMORY, QB_FIELD_GIVEN_MEMORY, QB_FIELD_USED_MEMORY},
    {"walltime wallclock wallclocktime", ASKED | USED | BARE,
     QB_FIELD_WALL_TIME, QB_FIELD_WALL_LIMIT, NONE, QB_FIELD_RUN_TIME},
    {"time runtime", ASKED | USED, NONE, QB_FIELD_WALL_LIMIT, NONE,
     QB_FIELD_RUN_TIME},
    {"user owner", LABEL, QB_FIELD_USER},
    {"group", LABEL, QB_FIELD_GROUP},
    {"project account", LABEL, QB_FIELD_PROJECT},
    {"queue partition", LABEL, QB_FIELD_QUEUE},
    {"qos", LABEL, QB_FIELD_QOS},
    {"jobuniqueid uniquejobid", BARE, QB_FIELD_ID},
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
    {false, QB_SECONDS_PER_DAY, "days"},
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

bool qb_same_heading(qb_span_t a, qb_span_t b)
{
    qb_heading_t first = normalise(a);
    qb_heading_t second = normalise(b);
    return qb_span_equal(span_of(&first), span_of(&second));
}

/* Whether one of the names starts the text and is longer than `*longest`. */
static bool starts_with_longer(qb_span_t text, const char *names,
                               size_t *longest)
{
    size_t before = *longest;
    for (qb_span_t rest = qb_span_of(names); rest.length;) {
        qb_span_t name = qb_span_take(&rest, ' ');
        if (name.length > *longest && name.length <= text.length &&
            memcmp(name.text, text.text, name.length) == 0)
            *longest = name.length;
    }
    return *longest > before;
}

/* The subject's index and the other words; false unless there is just one. */
static bool split_words(qb_span_t name, size_t *subject, unsigned *words)
{
    *subject = QB_COUNT(subjects);
    for (size_t length = 0; name.length; name = qb_span_after(name, length)) {
        unsigned kind = 0;
        size_t found = QB_COUNT(subjects);
        length = 0;
        for (size_t i = 0; i < QB_COUNT(qualifiers); i++)
            if (starts_with_longer(name, qualifiers[i].names, &length))
                kind = qualifiers[i].kind;
        for (size_t i = 0; i < QB_COUNT(subjects); i++)
            if (starts_with_longer(name, subjects[i].names, &length))
                found = i;
        if (!length ||
            (found < QB_COUNT(subjects) && *subject < QB_COUNT(subjects)))
            return false;
        if (found < QB_COUNT(subjects))
            *subject = found;
        else
            *words |= kind;
    }
    return *subject < QB_COUNT(subjects);
}

static qb_meaning_t compose(qb_span_t name, size_t rank)
{
    size_t i = 0;
    unsigned words = 0;
    if (!split_words(name, &i, &words) ||
        (words ? words : BARE) & ~subjects[i].takes)
        return nothing;
    qb_field_t field = words & ASKED   ? subjects[i].asked
                       : words & GIVEN ? subjects[i].given
                       : words & USED  ? subjects[i].used
                                       : subjects[i].plain;
    bool of_memory = subjects[i].plain == QB_FIELD_MEMORY;
    /* One that says which amount it means is better than one that does not. */
    rank += !(words & (ASKED | GIVEN));
    return (qb_meaning_t){field, QB_PLAIN, of_memory ? 0 : 1, rank};
}

static qb_meaning_t look_up(qb_span_t name)
{
    size_t rank = 1;
    for (size_t i = 0; i < QB_COUNT(known); i++)
        for (qb_span_t names = qb_span_of(known[i].names); names.length; rank++)
            if (qb_span_equal(qb_span_take(&names, ' '), name))
                return (qb_meaning_t){known[i].field, known[i].content,
                                      known[i].unit, rank, known[i].has_unit};
    return compose(name, rank);
}

static bool takes_unit(qb_field_t field, bool of_memory)
{
    if (of_memory)
        return field >= QB_FIELD_MEMORY && field <= QB_FIELD_MEAN_PROCESS;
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
            meaning.has_unit = true;
            if (takes_unit(meaning.field, units[i].of_memory))
                return meaning;
        }
    return nothing;
}

qb_meaning_t qb_heading_meaning(qb_span_t heading)
{
    /* pandas marks the columns that both sides of a merge had. */
    qb_span_t mark =
        qb_span_after(heading, heading.length > 2 ? heading.length - 2 : 0);
    char side = qb_lower(qb_span_last(mark));
    if (qb_span_find(qb_span_of("_ .-"), qb_span_first(mark)) &&
        (side == 'x' || side == 'y'))
        heading.length -= mark.length;
    qb_heading_t name = normalise(heading);
    if (name.length < 2 || qb_is_digit(name.text[0]))
        return nothing;
    qb_meaning_t meaning = look_up(span_of(&name));
    return meaning.rank ? meaning : look_up_with_unit(span_of(&name));
}
