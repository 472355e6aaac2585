/* Opening a document and finding its definitions. */
#include "jsdl/document.h"

#include "core/collections/array.h"
#include "core/file.h"
#include "core/options/schema.h"
#include "jsdl/grammar.h"
#include "jsdl/parse.h"

#include <stdlib.h>

typedef struct settings {
    bool sweeps;
} settings_t;

static const qb_option_t schema[] = {
    {"sweeps", QB_OPTION_SWITCH, offsetof(settings_t, sweeps), .fallback = 1,
     .help = "Expand each parameter sweep into its jobs."},
    {0},
};

typedef struct search {
    qbid_jsdl_t *document;
    settings_t settings;
    qb_jsdl_finder_t finder;
    const xmlNode
        *wrong_namespace; /* The first definition in another namespace. */
    qbid_error_t *err;
} search_t;

static qbid_status_t find_kind(const search_t *search, xmlNode *node,
                               qbid_jsdl_kind_t *kind)
{
    const qb_jsdl_source_t *source = &search->document->source;
    xmlNode *description = NULL;
    QB_EACH_ELEMENT (child, node) {
        if (!qb_xml_space_is_jsdl(qb_xml_space_of(child->ns)) ||
            !qb_xml_is(child, "JobDescription"))
            continue;
        if (description)
            return qb_jsdl_fail(search->err, source, child,
                                "a second JobDescription; give each job a "
                                "JobDefinition of its own");
        description = child;
    }
    bool is_offer = qb_xml_child(description, QB_XML_OURS, "Offer");
    bool is_bid = qb_xml_child(description, QB_XML_OURS, "Bid");
    if (is_offer && is_bid)
        return qb_jsdl_fail(search->err, source, description,
                            "this is both an Offer and a Bid");
    *kind = is_offer ? QBID_JSDL_OFFER : is_bid ? QBID_JSDL_BID : QBID_JSDL_JOB;
    return QBID_OK;
}

static qbid_status_t add_definition(search_t *search, xmlNode *node)
{
    qbid_jsdl_t *document = search->document;
    if (!qb_reserve(document->definitions, document->definition_capacity,
                    document->definition_count + 1))
        return qb_fail_memory(search->err);
    qb_jsdl_definition_t *added =
        &document->definitions[document->definition_count++];
    *added = (qb_jsdl_definition_t){.node = node, .first = document->count};
    QB_TRY(find_kind(search, node, &added->kind));
    if (search->settings.sweeps)
        QB_TRY(qb_jsdl_sweep_new(&document->source, &search->finder, node,
                                 &added->sweep, search->err));
    document->count += added->sweep ? qb_jsdl_sweep_count(added->sweep) : 1;
    if (document->count > QBID_JSDL_MAX_JOBS)
        return qb_fail_at(search->err, QBID_ERR_LIMIT,
                          qb_jsdl_place(&document->source, node),
                          "more than %d jobs", QBID_JSDL_MAX_JOBS);
    return QBID_OK;
}

static qbid_status_t find_definitions(search_t *search, xmlNode *node)
{
    if (qb_xml_is_in(node, QB_XML_CORE, qb_jsdl_definition.name))
        return add_definition(search, node);
    size_t found = search->document->count;
    QB_EACH_ELEMENT (child, node)
        QB_TRY(find_definitions(search, child));

    /* A wrapper may have the same name. */
    if (found == search->document->count &&
        qb_xml_is(node, qb_jsdl_definition.name)) {
        qb_jsdl_note(&search->document->source, node,
                     "this %s is not in JSDL's namespace, and is skipped",
                     qb_xml_name(node));
        if (!search->wrong_namespace)
            search->wrong_namespace = node;
    }
    return QBID_OK;
}

static qbid_status_t fill(search_t *search, const void *bytes, size_t size)
{
    qbid_jsdl_t *document = search->document;
    qb_jsdl_source_t *source = &document->source;
    QB_TRY(
        qb_xml_parse(bytes, size, source->name, &document->tree, search->err));
    xmlNode *root = xmlDocGetRootElement(document->tree);
    QB_TRY(find_definitions(search, root));
    if (document->count)
        return QBID_OK;

    const xmlNode *wrong_namespace = search->wrong_namespace;
    if (wrong_namespace)
        return qb_jsdl_fail(
            search->err, source, wrong_namespace,
            "%s is in the wrong namespace, '%.200s'; JSDL's is '%s'",
            qb_xml_name(wrong_namespace),
            wrong_namespace->ns ? (const char *)wrong_namespace->ns->href : "",
            qb_xml_space_uri(QB_XML_CORE));
    return qb_jsdl_fail(search->err, source, root,
                        "there is no JobDefinition in this %.80s",
                        qb_xml_name(root));
}

qbid_status_t qbid_jsdl_parse(const void *bytes, size_t size, const char *name,
                              const qbid_options_t *options, qbid_jsdl_t **out,
                              qbid_error_t *err)
{
    if ((!bytes && size) || !out)
        return qb_fail_null(err);
    search_t search = {.err = err};
    QB_TRY(qb_options_apply(options, &(qb_settings_t){schema, &search.settings},
                            1, err));
    qbid_jsdl_t *document = calloc(1, sizeof *document);
    if (!document)
        return qb_fail_memory(err);
    search.document = document;

    qb_xml_handlers_t hosts = qb_xml_enter(&document->source.scratch.failed);
    qbid_status_t status =
        qb_text_replace(&document->source.name, name, "the name", err);
    if (status == QBID_OK)
        status = fill(&search, bytes, size);
    qb_jsdl_finder_release(&search.finder);
    qb_xml_leave(&hosts);

    status = qb_jsdl_end_call(&document->source, 0, status, err);
    if (status == QBID_OK)
        *out = document;
    else
        qbid_jsdl_free(document);
    return status;
}

qbid_status_t qbid_jsdl_open(const char *path, const qbid_options_t *options,
                             qbid_jsdl_t **out, qbid_error_t *err)
{
    if (!path || !out)
        return qb_fail_null(err);
    char *bytes = NULL;
    size_t size = 0;
    QB_TRY(qb_file_read(path, QBID_JSDL_MAX_SIZE, &bytes, &size, err));
    qbid_status_t status =
        qbid_jsdl_parse(bytes, size, path, options, out, err);
    free(bytes);
    return status;
}

void qbid_jsdl_free(qbid_jsdl_t *document)
{
    if (!document)
        return;
    for (size_t i = 0; i < document->definition_count; i++)
        qb_jsdl_sweep_free(document->definitions[i].sweep);
    free(document->definitions);
    xmlFreeDoc(document->tree);
    qb_jsdl_source_release(&document->source);
    free(document);
}

qbid_status_t qbid_jsdl_option(size_t index, qbid_option_info_t *info,
                               qbid_error_t *err)
{
    const qb_option_t *const schemas[] = {schema};
    return qb_options_describe(schemas, 1, index, info, err);
}

size_t qbid_jsdl_count(const qbid_jsdl_t *document)
{
    return document ? document->count : 0;
}

const char *qbid_jsdl_note(const qbid_jsdl_t *document, size_t index)
{
    return document ? qb_jsdl_note_at(&document->source, index) : NULL;
}

qb_jsdl_definition_t *qb_jsdl_definition_at(const qbid_jsdl_t *document,
                                            size_t index)
{
    size_t low = 0;
    size_t high = document->definition_count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        if (document->definitions[middle].first <= index)
            low = middle;
        else
            high = middle;
    }
    return &document->definitions[low];
}

qbid_jsdl_kind_t qbid_jsdl_kind(const qbid_jsdl_t *document, size_t index)
{
    return index < qbid_jsdl_count(document)
               ? qb_jsdl_definition_at(document, index)->kind
               : QBID_JSDL_NONE;
}
