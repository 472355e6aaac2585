/*
 * Bytes to a job, against libxml2's own parse of the same bytes. It uses the
 * real documents under $QBID_DATA, or else the few of the fuzzing corpus.
 */
#include "bench.h"

#include <qbid/jsdl.h>

#include <glob.h>
#include <libxml/parser.h>
#include <math.h>
#include <string.h>

#define ROUNDS 15
#define REPEATS 20
#define LARGEST 65536

static bool read_first_job(const char *bytes, size_t size, qbid_job_t *job)
{
    qbid_jsdl_t *document = NULL;
    bool done = qbid_jsdl_parse(bytes, size, "job.jsdl", NULL, &document,
                                NULL) == QBID_OK &&
                qbid_jsdl_job(document, 0, job, NULL) == QBID_OK;
    qbid_jsdl_free(document);
    return done;
}

/* The best of several rounds, taken in turn so that both meet the same noise.
 */
static void time_both(const char *bytes, size_t size, qbid_job_t *job,
                      double *ours, double *theirs)
{
    *ours = *theirs = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        double start = cpu_seconds();
        for (int i = 0; i < REPEATS; i++)
            read_first_job(bytes, size, job);
        double middle = cpu_seconds();
        for (int i = 0; i < REPEATS; i++)
            xmlFreeDoc(xmlReadMemory(bytes, (int)size, NULL, NULL,
                                     XML_PARSE_NONET | XML_PARSE_NOWARNING));
        *theirs = fmin(*theirs, (cpu_seconds() - middle) / REPEATS);
        *ours = fmin(*ours, (middle - start) / REPEATS);
    }
}

static bool find_documents(const char *variable, const char *pattern,
                           glob_t *found)
{
    char *path = NULL;
    if (!getenv(variable) ||
        asprintf(&path, "%s/%s", getenv(variable), pattern) < 0)
        return false;
    bool any = glob(path, 0, NULL, found) == 0;
    free(path);
    return any;
}

static double time_writing(const qbid_job_t *job)
{
    double best = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        double start = cpu_seconds();
        for (int i = 0; i < REPEATS; i++) {
            char *text = NULL;
            MUST(qbid_job_to_jsdl(job, &text, NULL));
            qbid_free(text);
        }
        best = fmin(best, (cpu_seconds() - start) / REPEATS);
    }
    return best;
}

int main(void)
{
    glob_t found;
    if (!find_documents("QBID_DATA", "jsdl/corpus/*.xml", &found) &&
        !find_documents("QBID_FIXTURES", "../fuzz/corpus/jsdl/*.jsdl", &found))
        return EXIT_FAILURE;
    qbid_job_t *job = NULL;
    MUST(qbid_job_new(&job, NULL));
    double our_sum = 0, their_sum = 0, writing_sum = 0, worst = 0;
    int count = 0;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        static char bytes[LARGEST];
        FILE *file = fopen(found.gl_pathv[i], "rb");
        if (!file)
            return EXIT_FAILURE;
        size_t size = fread(bytes, 1, sizeof bytes, file);
        fclose(file);
        if (!read_first_job(bytes, size, job))
            continue;
        double ours, theirs;
        time_both(bytes, size, job, &ours, &theirs);
        our_sum += ours;
        their_sum += theirs;
        count++;
        worst = fmax(worst, ours / theirs);
        writing_sum += time_writing(job);
    }
    printf("%d documents: %.1f us to a job, %.1f us for libxml2's tree alone\n",
           count, our_sum / count * 1e6, their_sum / count * 1e6);
    printf("ratio %.2f, and %.2f at most\n", our_sum / their_sum, worst);
    printf("%.1f us to write a job\n", writing_sum / count * 1e6);
    qbid_job_free(job);
    globfree(&found);
    return EXIT_SUCCESS;
}
