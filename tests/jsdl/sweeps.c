#include "jsdl/helpers.h"

#define SWEPT(name, sweeps)                                                \
    "<w xmlns:j='" JSDL                                                    \
    "' xmlns:s='http://schemas.ogf.org/jsdl/2009/03/sweep'><before/>" OPEN \
    DESCRIBE(NAMED(name)) sweeps "</JobDefinition></w>"
#define SWEEP(contents) "<s:Sweep>" contents "</s:Sweep>"
#define ASSIGN(path, values)                       \
    "<s:Assignment><s:DocumentNode><s:Match>" path \
    "</s:Match></s:DocumentNode>" values "</s:Assignment>"
#define NAME "/j:JobDefinition/*/*/j:JobName"
#define LETTER(position) "substring(" NAME ", " #position ", 1)"
#define UP_TO(end) "<LoopInteger start='1' end='" #end "'/>"

static const struct {
    const char *document, *names;
} sweeps[] = {
    {SWEPT("",
           SWEEP(ASSIGN(
               NAME, "<Values><Value>&lt;</Value><Value>b</Value></Values>"))),
     "< b "},
    {SWEPT(
         "x",
         SWEEP(ASSIGN(
             NAME "/text()",
             "<LoopInteger start='9' end='0' step='-2'><Exception>7</Exception>"
             "<Exception>9</Exception><Exception>4</Exception><Exception>7</"
             "Exception></LoopInteger>"))),
     "5 3 1 "},
    {SWEPT("x",
           SWEEP(ASSIGN(NAME,
                        "<LoopDouble start='-0.3' end='0.3' "
                        "step='0.1'><Exception>0.2</Exception></LoopDouble>"))),
     "-0.3 -0.2 -0.1 0 0.1 0.3 "},
    {SWEPT("éaéb", SWEEP(ASSIGN(LETTER(4), UP_TO(2)) ASSIGN(
                       LETTER(2), "<LoopInteger start='10' end='11'/>"))),
     "é10é1 é11é2 "},
    {SWEPT("ab", SWEEP(ASSIGN(LETTER(1), UP_TO(2))
                           SWEEP(ASSIGN(LETTER(2), UP_TO(2))))),
     "11 12 21 22 "},
    {SWEPT("ab",
           SWEEP(ASSIGN(LETTER(1), UP_TO(2))) SWEEP(ASSIGN(NAME, UP_TO(1)))),
     "1b 2b 1 "},
    {SWEPT("abc",
           SWEEP(ASSIGN(LETTER(1), UP_TO(2)) SWEEP(ASSIGN(LETTER(2), UP_TO(1)))
                     SWEEP(ASSIGN(LETTER(3), UP_TO(1))))),
     "11c 1b1 21c 2b1 "},
};

START_TEST(a_sweep_gives_its_jobs_in_order)
{
    qbid_jsdl_t *document = document_from(sweeps[_i].document);
    qbid_job_t *job = new_job();
    char names[100] = "", *end = names;
    for (size_t i = 0; i < qbid_jsdl_count(document); i++) {
        assert_ok(qbid_jsdl_job(document, i, job, &error));
        end = stpcpy(stpcpy(end, qbid_job_text(job, QBID_JOB_NAME)), " ");
    }
    ck_assert_str_eq(names, sweeps[_i].names);
    qbid_job_free(job);
    qbid_jsdl_free(document);
}
END_TEST

START_TEST(any_job_of_the_largest_sweep_is_at_hand)
{
    qbid_jsdl_t *document =
        document_from(SWEPT("a-b", SWEEP(ASSIGN(LETTER(1), UP_TO(1000)) SWEEP(
                                       ASSIGN(LETTER(3), UP_TO(1000))))));
    qbid_job_t *job = new_job();
    ck_assert_uint_eq(qbid_jsdl_count(document), QBID_JSDL_MAX_JOBS);
    assert_ok(qbid_jsdl_job(document, 998004, job, &error));
    assert_text(job, QBID_JOB_NAME, "999-5");
    qbid_job_free(job);
    qbid_jsdl_free(document);
}
END_TEST

START_TEST(the_option_for_sweeps_is_described)
{
    qbid_option_info_t info = {.size = sizeof info};
    assert_ok(qbid_jsdl_option(0, &info, &error));
    ck_assert_str_eq(info.name, "sweeps");
    ck_assert_int_eq(qbid_jsdl_option(1, &info, &error), QBID_DONE);
}
END_TEST

#define FOUR_DEEP(path) "//*[//*[//*[//*[" path "]]]]"

static const struct {
    const char *document;
    qbid_status_t status;
    const char *words;
} mistakes[] = {
    {SWEPT("a", SWEEP(ASSIGN(NAME, UP_TO(1000001)))), QBID_ERR_LIMIT,
     "1000000 jobs"},
    {SWEPT("ab", SWEEP(ASSIGN(LETTER(1), UP_TO(1001))
                           SWEEP(ASSIGN(LETTER(2), UP_TO(1000))))),
     QBID_ERR_LIMIT, "1000000 jobs"},
    {SWEPT("a", SWEEP(ASSIGN(FOUR_DEEP(FOUR_DEEP(FOUR_DEEP(FOUR_DEEP("z")))),
                             UP_TO(1)))),
     QBID_ERR_LIMIT, "too long"},
    {SWEPT("ab",
           SWEEP(ASSIGN(LETTER(1), UP_TO(2)) ASSIGN(LETTER(2), UP_TO(3)))),
     QBID_ERR_FORMAT, "2 and 3 values"},
    {SWEPT("a", SWEEP(ASSIGN(NAME, UP_TO(2))
                          ASSIGN("//j:JobIdentification", UP_TO(2)))),
     QBID_ERR_FORMAT, "same part"},
    {SWEPT("a", SWEEP(ASSIGN("//j:Nothing", UP_TO(2)))), QBID_ERR_FORMAT,
     "selects no element"},
    {SWEPT("a", SWEEP(ASSIGN("//j:JobName[contains(., 'a')]", UP_TO(2)))),
     QBID_ERR_FORMAT, "unknown prefix or function"},
    {SWEPT("a", SWEEP(ASSIGN("//k:JobName", UP_TO(2)))), QBID_ERR_FORMAT,
     "unknown prefix"},
    {SWEPT("a", SWEEP(ASSIGN(NAME, UP_TO(0)))), QBID_ERR_FORMAT, "never lead"},
    {SWEPT("a", SWEEP(ASSIGN(NAME, UP_TO(1.5)))), QBID_ERR_FORMAT,
     "whole number"},
    {SWEPT("a", SWEEP(ASSIGN(NAME, ""))), QBID_ERR_FORMAT, "its values"},
    {SWEPT("a", SWEEP("")), QBID_ERR_FORMAT, "needs an Assignment"},
};

START_TEST(a_mistaken_sweep_is_refused)
{
    qbid_jsdl_t *document = NULL;
    const char *text = mistakes[_i].document;
    assert_fails(
        qbid_jsdl_parse(text, strlen(text), NULL, NULL, &document, &error),
        mistakes[_i].status, mistakes[_i].words);
}
END_TEST

START_TEST(too_many_bindings_are_refused)
{
    const char *frame = SWEPT("a", SWEEP(ASSIGN(NAME, UP_TO(1))));
    const char *rest = strstr(frame, "<s:Match>");
    char text[5000];
    char *end = mempcpy(text, frame, (size_t)(rest - frame));
    for (int i = 0; i < 129; i++)
        end = stpcpy(end, "<s:NamespaceBinding/>");
    end = stpcpy(end, rest);
    qbid_job_t *job = NULL;
    assert_fails(qbid_job_from_jsdl(text, (size_t)(end - text), &job, &error),
                 QBID_ERR_LIMIT, "128 NamespaceBindings");
}
END_TEST

void add_tests(TCase *tests)
{
    add_cases(tests, a_sweep_gives_its_jobs_in_order, sweeps);
    tcase_add_test(tests, any_job_of_the_largest_sweep_is_at_hand);
    tcase_add_test(tests, the_option_for_sweeps_is_described);
    add_cases(tests, a_mistaken_sweep_is_refused, mistakes);
    tcase_add_test(tests, too_many_bindings_are_refused);
}
