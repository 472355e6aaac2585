/* Jobs, offers and bids as JSON. */
#include "jsdl/jsdl.h"

#include "common/errors.h"

#include <math.h>

/* A list of these ends with {0}. */
typedef struct field {
    const char *key;
    int id;
} field_t;

const char *const jsdl_range_keys[] = {
    [QBID_RANGE_CPU_SPEED] = "individual_cpu_speed",
    [QBID_RANGE_NODE_CPU_TIME] = "individual_cpu_time",
    [QBID_RANGE_NODE_CPUS] = "individual_cpu_count",
    [QBID_RANGE_BANDWIDTH] = "individual_network_bandwidth",
    [QBID_RANGE_NODE_MEMORY] = "individual_physical_memory",
    [QBID_RANGE_NODE_VIRTUAL_MEMORY] = "individual_virtual_memory",
    [QBID_RANGE_NODE_DISK] = "individual_disk_space",
    [QBID_RANGE_CPU_TIME] = "total_cpu_time",
    [QBID_RANGE_CPUS] = "total_cpu_count",
    [QBID_RANGE_MEMORY] = "total_physical_memory",
    [QBID_RANGE_VIRTUAL_MEMORY] = "total_virtual_memory",
    [QBID_RANGE_DISK] = "total_disk_space",
    [QBID_RANGE_NODES] = "total_resource_count",
    [QBID_RANGE_WALL_TIME] = "wall_time_limit",
    NULL,
};

static const field_t job_texts[] = {
    {"job_name", QBID_JOB_NAME},
    {"id", QBID_JOB_ID},
    {"description", QBID_JOB_DESCRIPTION},
    {"project", QBID_JOB_PROJECT},
    {"user", QBID_JOB_USER},
    {"group", QBID_JOB_GROUP},
    {"queue", QBID_JOB_QUEUE},
    {"application", QBID_JOB_APPLICATION},
    {"application_version", QBID_JOB_APPLICATION_VERSION},
    {"executable", QBID_JOB_EXECUTABLE},
    {"input", QBID_JOB_INPUT},
    {"output", QBID_JOB_OUTPUT},
    {"error", QBID_JOB_ERROR},
    {"working_directory", QBID_JOB_DIRECTORY},
    {"spmd_variation", QBID_JOB_PARALLELISM},
    {"os_name", QBID_JOB_OS},
    {"os_version", QBID_JOB_OS_VERSION},
    {"cpu_arch", QBID_JOB_ARCHITECTURE},
    {"qos", QBID_JOB_QOS},
    {"strategy", QBID_JOB_STRATEGY},
    {"features", QBID_JOB_FEATURES},
    {"reservation", QBID_JOB_RESERVATION},
    {0},
};

static const field_t job_numbers[] = {
    {"cpus", QBID_JOB_CPUS},
    {"nodes", QBID_JOB_NODES},
    {"gpus", QBID_JOB_GPUS},
    {"memory", QBID_JOB_MEMORY},
    {"disk", QBID_JOB_DISK},
    {"power", QBID_JOB_POWER},
    {"wall_time", QBID_JOB_WALL_TIME},
    {"cpu_time", QBID_JOB_CPU_TIME},
    {"duration", QBID_JOB_DURATION},
    {"tasks", QBID_JOB_TASKS},
    {"valuation", QBID_JOB_VALUATION},
    {"max_bid", QBID_JOB_MAX_BID},
    {"validity", QBID_JOB_BID_VALIDITY},
    {"deadline", QBID_JOB_DEADLINE},
    {"earliest_start", QBID_JOB_EARLIEST_START},
    {"max_running_tasks", QBID_JOB_MAX_RUNNING_TASKS},
    {"exclusive", QBID_JOB_EXCLUSIVE},
    {"processes", QBID_JOB_PROCESSES},
    {"processes_per_host", QBID_JOB_PROCESSES_PER_NODE},
    {"threads_per_process", QBID_JOB_THREADS},
    {"file_size_limit", QBID_JOB_FILE_SIZE_LIMIT},
    {"core_dump_limit", QBID_JOB_CORE_DUMP_LIMIT},
    {"data_segment_limit", QBID_JOB_DATA_SEGMENT_LIMIT},
    {"locked_memory_limit", QBID_JOB_LOCKED_MEMORY_LIMIT},
    {"memory_limit", QBID_JOB_MEMORY_LIMIT},
    {"open_descriptors_limit", QBID_JOB_OPEN_FILES_LIMIT},
    {"pipe_size_limit", QBID_JOB_PIPE_SIZE_LIMIT},
    {"stack_size_limit", QBID_JOB_STACK_SIZE_LIMIT},
    {"cpu_time_limit", QBID_JOB_CPU_TIME_LIMIT},
    {"process_count_limit", QBID_JOB_PROCESS_LIMIT},
    {"virtual_memory_limit", QBID_JOB_VIRTUAL_MEMORY_LIMIT},
    {"thread_count_limit", QBID_JOB_THREAD_LIMIT},
    {0},
};

static const field_t job_lists[] = {
    {"arguments", QBID_LIST_ARGUMENTS},
    {"environment", QBID_LIST_ENVIRONMENT},
    {"candidate_hosts", QBID_LIST_HOSTS},
    {"annotations", QBID_LIST_ANNOTATIONS},
    {"other_projects", QBID_LIST_OTHER_PROJECTS},
    {0},
};

static const field_t resource_texts[] = {
    {"name", QBID_RESOURCE_NAME},
    {"host", QBID_RESOURCE_HOST},
    {"os_name", QBID_RESOURCE_OS},
    {"os_version", QBID_RESOURCE_OS_VERSION},
    {"cpu_arch", QBID_RESOURCE_ARCHITECTURE},
    {"strategy", QBID_RESOURCE_STRATEGY},
    {0},
};

static const field_t resource_numbers[] = {
    {"cpus", QBID_RESOURCE_CPUS},
    {"nodes", QBID_RESOURCE_NODES},
    {"gpus", QBID_RESOURCE_GPUS},
    {"memory", QBID_RESOURCE_MEMORY},
    {"virtual_memory", QBID_RESOURCE_VIRTUAL_MEMORY},
    {"disk", QBID_RESOURCE_DISK},
    {"cpu_speed", QBID_RESOURCE_CPU_SPEED},
    {"bandwidth", QBID_RESOURCE_BANDWIDTH},
    {"max_wall_time", QBID_RESOURCE_MAX_WALL_TIME},
    {"cost", QBID_RESOURCE_COST},
    {"reserve_price", QBID_RESOURCE_RESERVE_PRICE},
    {"price", QBID_RESOURCE_PRICE},
    {"validity", QBID_RESOURCE_OFFER_VALIDITY},
    {0},
};

static void set_optional(json_t *object, const char *key, const char *text)
{
    set_text(object, key, *text ? text : NULL);
}

static void set_range(json_t *object, const char *key,
                      const qbid_interval_t *intervals, size_t count)
{
    size_t size = qbid_intervals_format(intervals, count, NULL, 0) + 1;
    char *text = g_malloc(size);
    qbid_intervals_format(intervals, count, text, size);
    set_optional(object, key, text);
    g_free(text);
}

static json_t *add_array(json_t *object, const char *key)
{
    json_t *array = json_array();
    json_object_set_new(object, key, array);
    return array;
}

static json_t *add_object(json_t *array)
{
    json_t *object = json_object();
    json_array_append_new(array, object);
    return object;
}

static void describe_parts(json_t *entry, const qbid_job_t *job)
{
    json_t *systems = add_array(entry, "file_systems");
    qbid_file_system_t system = {.size = sizeof system};
    for (size_t i = 0; qbid_job_file_system(job, i, &system, NULL) == QBID_OK;
         i++) {
        json_t *part = add_object(systems);
        set_text(part, "name", system.name);
        set_optional(part, "type", system.type);
        set_optional(part, "mount_point", system.mount_point);
        set_range(part, "disk_space", system.space, system.space_count);
    }
    json_t *stagings = add_array(entry, "staging");
    qbid_staging_t staging = {.size = sizeof staging};
    for (size_t i = 0; qbid_job_staging(job, i, &staging, NULL) == QBID_OK;
         i++) {
        json_t *part = add_object(stagings);
        set_optional(part, "file", staging.file);
        set_optional(part, "file_system", staging.file_system);
        set_optional(part, "source", staging.source);
        set_optional(part, "target", staging.target);
        set_text(part, "creation", staging.creation);
        json_object_set_new(part, "delete",
                            staging.remove ? json_boolean(staging.remove > 0)
                                           : json_null());
    }
}

static void describe_lists(json_t *entry, const qbid_job_t *job)
{
    for (const field_t *list = job_lists; list->key; list++) {
        json_t *items = add_array(entry, list->key);
        for (size_t i = 0; qbid_job_item(job, list->id, i); i++)
            json_array_append_new(items,
                                  json_text(qbid_job_item(job, list->id, i)));
    }
    set_figure(entry, "n_arguments",
               json_array_size(json_object_get(entry, "arguments")));
    set_figure(entry, "n_candidate_hosts",
               json_array_size(json_object_get(entry, "candidate_hosts")));
}

static void describe_needs(json_t *entry, const qbid_job_t *job)
{
    static const char *const keys[] = {[QBID_AFTER_END] = "after_end",
                                       [QBID_AFTER_SUCCESS] = "after_success",
                                       [QBID_AFTER_FAILURE] = "after_failure"};
    json_t *lists[G_N_ELEMENTS(keys)] = {add_array(entry, "dependencies")};
    for (size_t i = 1; i < G_N_ELEMENTS(keys); i++)
        lists[i] = add_array(entry, keys[i]);
    const char *name = NULL;
    for (size_t i = 0; (name = qbid_job_dependency(job, i)); i++) {
        qbid_condition_t condition = qbid_job_dependency_condition(job, i);
        json_array_append_new(lists[0], json_text(name));
        if (condition != QBID_AFTER_DEFAULT)
            json_array_append_new(lists[condition], json_text(name));
    }

    json_t *requests = add_array(entry, "requests");
    double amount = 0;
    qbid_scope_t scope = QBID_PER_JOB;
    for (size_t i = 0; (name = qbid_job_request(job, i, &amount, &scope));
         i++) {
        json_t *request = add_object(requests);
        set_text(request, "name", name);
        set_figure(request, "amount", amount);
        set_text(request, "per", scope == QBID_PER_NODE ? "node" : "job");
    }
}

static void describe_job(json_t *entry, qbid_jsdl_t *document, size_t index)
{
    qbid_error_t err;
    qbid_job_t *job = NULL;
    check_input(qbid_job_new(&job, &err), &err);
    check_input(qbid_jsdl_job(document, index, job, &err), &err);
    for (const field_t *text = job_texts; text->key; text++)
        set_optional(entry, text->key, qbid_job_text(job, text->id));
    describe_lists(entry, job);
    describe_needs(entry, job);
    for (qbid_range_t range = 0; jsdl_range_keys[range]; range++) {
        size_t count = 0;
        const qbid_interval_t *intervals = qbid_job_range(job, range, &count);
        set_range(entry, jsdl_range_keys[range], intervals, count);
    }
    for (const field_t *number = job_numbers; number->key; number++)
        set_figure(entry, number->key, qbid_job_number(job, number->id, NAN));
    describe_parts(entry, job);
    qbid_job_free(job);
}

static void describe_bid(json_t *entry, qbid_jsdl_t *document, size_t index)
{
    qbid_error_t err;
    qbid_bid_t bid = {.size = sizeof bid};
    check_input(qbid_jsdl_bid(document, index, &bid, &err), &err);
    set_figure(entry, "bid", bid.price);
    set_figure(entry, "bid_duration",
               bid.present & QBID_BID_DURATION ? bid.duration : NAN);
    set_figure(entry, "bid_validity",
               bid.present & QBID_BID_VALIDITY ? bid.validity : NAN);
    set_figure(entry, "max_payment",
               bid.present & QBID_BID_MAX_PAYMENT ? bid.max_payment : NAN);
}

static void describe_offer(json_t *entry, qbid_jsdl_t *document, size_t index)
{
    qbid_error_t err;
    qbid_resource_t *resource = NULL;
    check_input(qbid_resource_new(&resource, &err), &err);
    check_input(qbid_jsdl_resource(document, index, resource, &err), &err);
    for (const field_t *text = resource_texts; text->key; text++)
        set_optional(entry, text->key, qbid_resource_text(resource, text->id));
    for (const field_t *number = resource_numbers; number->key; number++)
        set_figure(entry, number->key,
                   qbid_resource_number(resource, number->id, NAN));
    set_text(entry, "charging",
             qbid_resource_charging(resource) == QBID_CHARGE_SLOT ? "slot"
                                                                  : "use");
    qbid_resource_free(resource);
}

json_t *jsdl_describe(qbid_jsdl_t *document, size_t index)
{
    static const char *const kinds[] = {[QBID_JSDL_JOB] = "job",
                                        [QBID_JSDL_OFFER] = "offer",
                                        [QBID_JSDL_BID] = "bid"};
    qbid_jsdl_kind_t kind = qbid_jsdl_kind(document, index);
    json_t *entry = json_object();
    set_text(entry, "kind", kinds[kind]);
    if (kind == QBID_JSDL_OFFER)
        describe_offer(entry, document, index);
    else
        describe_job(entry, document, index);
    if (kind == QBID_JSDL_BID)
        describe_bid(entry, document, index);
    return entry;
}
