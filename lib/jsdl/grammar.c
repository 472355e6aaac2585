#include "jsdl/grammar.h"

#include <qbid/resource.h>

#define CORE QB_XML_CORE
#define POSIX QB_XML_POSIX
#define SPMD QB_XML_SPMD
#define OURS QB_XML_OURS

/* JSDL 1.0's enumerations. */
/* clang-format off */
static const char *const systems[] = {
    "Unknown", "MACOS", "ATTUNIX", "DGUX", "DECNT", "Tru64_UNIX", "OpenVMS",
    "HPUX", "AIX", "MVS", "OS400", "OS_2", "JavaVM", "MSDOS", "WIN3x",
    "WIN95", "WIN98", "WINNT", "WINCE", "NCR3000", "NetWare", "OSF", "DC_OS",
    "Reliant_UNIX", "SCO_UnixWare", "SCO_OpenServer", "Sequent", "IRIX",
    "Solaris", "SunOS", "U6000", "ASERIES", "TandemNSK", "TandemNT", "BS2000",
    "LINUX", "Lynx", "XENIX", "VM", "Interactive_UNIX", "BSDUNIX", "FreeBSD",
    "NetBSD", "GNU_Hurd", "OS9", "MACH_Kernel", "Inferno", "QNX", "EPOC",
    "IxWorks", "VxWorks", "MiNT", "BeOS", "HP_MPE", "NextStep", "PalmPilot",
    "Rhapsody", "Windows_2000", "Dedicated", "OS_390", "VSE", "TPF",
    "Windows_R_Me", "Caldera_Open_UNIX", "OpenBSD", "Not_Applicable",
    "Windows_XP", "z_OS", "other", NULL};
static const char *const architectures[] = {
    "sparc", "powerpc", "x86", "x86_32", "x86_64", "parisc", "mips", "ia64",
    "arm", "other", NULL};
/* clang-format on */

const char *const qb_jsdl_charging_words[] = {
    [QBID_CHARGE_USE] = "use", [QBID_CHARGE_SLOT] = "slot", NULL};

static const char *const conditions[] = {[QBID_AFTER_DEFAULT] = "",
                                         [QBID_AFTER_END] = "end",
                                         [QBID_AFTER_SUCCESS] = "success",
                                         [QBID_AFTER_FAILURE] = "failure",
                                         NULL};
static const char *const scopes[] = {
    [QBID_PER_JOB] = "job", [QBID_PER_NODE] = "node", NULL};
static const char *const all_cpus[] = {"actualtotalcpucount", NULL};
static const char *const node_cpus[] = {"actualindividualcpucount", NULL};

static const qb_jsdl_element_t identification[] = {
    {"JobName", CORE, QB_JSDL_TEXT, QBID_JOB_NAME},
    {"Description", CORE, QB_JSDL_TEXT, QBID_JOB_DESCRIPTION},
    {"JobAnnotation", CORE, QB_JSDL_ITEM, QBID_LIST_ANNOTATIONS},
    {"JobProject", CORE, QB_JSDL_TEXT, QBID_JOB_PROJECT},
    {"JobProject", CORE, QB_JSDL_ITEM, QBID_LIST_OTHER_PROJECTS},
    {0},
};

/* clang-format off */
#define COMMAND_ROWS                                                          \
    {"Executable", POSIX, QB_JSDL_PATH, QBID_JOB_EXECUTABLE},                      \
    {"Argument", POSIX, QB_JSDL_ITEM, QBID_LIST_ARGUMENTS},                        \
    {"Input", POSIX, QB_JSDL_PATH, QBID_JOB_INPUT},                                \
    {"Output", POSIX, QB_JSDL_PATH, QBID_JOB_OUTPUT},                              \
    {"Error", POSIX, QB_JSDL_PATH, QBID_JOB_ERROR},                                \
    {"WorkingDirectory", POSIX, QB_JSDL_PATH, QBID_JOB_DIRECTORY},                 \
    {"Environment", POSIX, QB_JSDL_ITEM, QBID_LIST_ENVIRONMENT}

#define LIMIT_ROWS                                                            \
    {"WallTimeLimit", POSIX, QB_JSDL_WALL_LIMIT, QBID_RANGE_WALL_TIME},            \
    {"FileSizeLimit", POSIX, QB_JSDL_NUMBER, QBID_JOB_FILE_SIZE_LIMIT},            \
    {"CoreDumpLimit", POSIX, QB_JSDL_NUMBER, QBID_JOB_CORE_DUMP_LIMIT},            \
    {"DataSegmentLimit", POSIX, QB_JSDL_NUMBER, QBID_JOB_DATA_SEGMENT_LIMIT},      \
    {"LockedMemoryLimit", POSIX, QB_JSDL_NUMBER, QBID_JOB_LOCKED_MEMORY_LIMIT},    \
    {"MemoryLimit", POSIX, QB_JSDL_NUMBER, QBID_JOB_MEMORY_LIMIT},                 \
    {"OpenDescriptorsLimit", POSIX, QB_JSDL_NUMBER, QBID_JOB_OPEN_FILES_LIMIT},    \
    {"PipeSizeLimit", POSIX, QB_JSDL_NUMBER, QBID_JOB_PIPE_SIZE_LIMIT},            \
    {"StackSizeLimit", POSIX, QB_JSDL_NUMBER, QBID_JOB_STACK_SIZE_LIMIT},          \
    {"CPUTimeLimit", POSIX, QB_JSDL_NUMBER, QBID_JOB_CPU_TIME_LIMIT},              \
    {"ProcessCountLimit", POSIX, QB_JSDL_NUMBER, QBID_JOB_PROCESS_LIMIT},          \
    {"VirtualMemoryLimit", POSIX, QB_JSDL_NUMBER, QBID_JOB_VIRTUAL_MEMORY_LIMIT},  \
    {"ThreadCountLimit", POSIX, QB_JSDL_NUMBER, QBID_JOB_THREAD_LIMIT}
/* clang-format on */

static const qb_jsdl_element_t posix[] = {
    COMMAND_ROWS,
    LIMIT_ROWS,
    {"UserName", POSIX, QB_JSDL_TEXT, QBID_JOB_USER},
    {"GroupName", POSIX, QB_JSDL_TEXT, QBID_JOB_GROUP},
    {0},
};

/* SPMD's schema has no limits or group, but lets them follow as extensions. */
static const qb_jsdl_element_t spmd[] = {
    COMMAND_ROWS,
    {"UserName", POSIX, QB_JSDL_TEXT, QBID_JOB_USER},
    {"NumberOfProcesses", SPMD, QB_JSDL_COUNT_OR_CPUS, QBID_JOB_PROCESSES,
     .words = all_cpus},
    {"ProcessesPerHost", SPMD, QB_JSDL_NUMBER, QBID_JOB_PROCESSES_PER_NODE},
    {"ThreadsPerProcess", SPMD, QB_JSDL_COUNT_OR_CPUS, QBID_JOB_THREADS,
     .words = node_cpus},
    {"SPMDVariation", SPMD, QB_JSDL_URI, QBID_JOB_PARALLELISM, .fallback = ""},
    {"Variation", OURS, QB_JSDL_EXACT_TEXT, QBID_JOB_PARALLELISM},
    LIMIT_ROWS,
    {"GroupName", POSIX, QB_JSDL_TEXT, QBID_JOB_GROUP},
    {0},
};

const qb_jsdl_element_t qb_jsdl_posix = {"POSIXApplication", POSIX,
                                         QB_JSDL_PROGRAM, QB_IN_PROGRAM, posix};
const qb_jsdl_element_t qb_jsdl_hpc = {"HPCProfileApplication", QB_XML_HPC,
                                       QB_JSDL_PROGRAM, QB_IN_PROGRAM, posix};
const qb_jsdl_element_t qb_jsdl_spmd = {"SPMDApplication", SPMD,
                                        QB_JSDL_PROGRAM, QB_IN_PROGRAM, spmd};

static const qb_jsdl_element_t application[] = {
    {"ApplicationName", CORE, QB_JSDL_TEXT, QBID_JOB_APPLICATION},
    {"ApplicationVersion", CORE, QB_JSDL_TEXT, QBID_JOB_APPLICATION_VERSION},
    {"Description", CORE, QB_JSDL_TEXT, QBID_JOB_APPLICATION_DESCRIPTION},
    /* Stands for each way to write a program. */
    {"POSIXApplication", POSIX, QB_JSDL_PROGRAM, QB_IN_PROGRAM, spmd},
    {0},
};

static const qb_jsdl_element_t hosts[] = {
    {"HostName", CORE, QB_JSDL_ITEM, QBID_LIST_HOSTS},
    {0},
};

static const qb_jsdl_element_t file_system[] = {
    {"FileSystemType", CORE, QB_JSDL_WORD, QB_PART_TYPE,
     .words = qb_file_system_types},
    {"Description", CORE, QB_JSDL_TEXT, QB_PART_DESCRIPTION},
    {"MountPoint", CORE, QB_JSDL_TEXT, QB_PART_PATH},
    {"DiskSpace", CORE, QB_JSDL_RANGE},
    {0},
};

static const qb_jsdl_element_t system_type[] = {
    {"OperatingSystemName", CORE, QB_JSDL_OPEN_WORD, QBID_JOB_OS,
     .words = systems},
    {"Name", OURS, QB_JSDL_EXACT_TEXT, QBID_JOB_OS},
    {0},
};

static const qb_jsdl_element_t operating_system[] = {
    {"OperatingSystemType", CORE, QB_JSDL_NAMING_GROUP, QB_IN_OS_TYPE,
     system_type},
    {"OperatingSystemVersion", CORE, QB_JSDL_TEXT, QBID_JOB_OS_VERSION},
    {"Description", CORE, QB_JSDL_TEXT, QB_JOB_OS_DESCRIPTION},
    {0},
};

static const qb_jsdl_element_t architecture[] = {
    {"CPUArchitectureName", CORE, QB_JSDL_OPEN_WORD, QBID_JOB_ARCHITECTURE,
     .words = architectures},
    {"Name", OURS, QB_JSDL_EXACT_TEXT, QBID_JOB_ARCHITECTURE},
    {0},
};

static const qb_jsdl_element_t resources[] = {
    {"CandidateHosts", CORE, QB_JSDL_GROUP, QB_IN_PARENT, hosts},
    /* GridWay's spelling, which is only read. */
    {"CandidateHost", QB_XML_NONE, QB_JSDL_GROUP, QB_IN_PARENT, hosts},
    {"FileSystem", CORE, QB_JSDL_PART, QB_FILE_SYSTEMS, file_system},
    {"ExclusiveExecution", CORE, QB_JSDL_SWITCH, QBID_JOB_EXCLUSIVE},
    {"OperatingSystem", CORE, QB_JSDL_GROUP, QB_IN_OS, operating_system},
    {"CPUArchitecture", CORE, QB_JSDL_NAMING_GROUP, QB_IN_ARCHITECTURE,
     architecture},
    {"IndividualCPUSpeed", CORE, QB_JSDL_RANGE, QBID_RANGE_CPU_SPEED},
    {"IndividualCPUTime", CORE, QB_JSDL_RANGE, QBID_RANGE_NODE_CPU_TIME},
    {"IndividualCPUCount", CORE, QB_JSDL_RANGE, QBID_RANGE_NODE_CPUS},
    {"IndividualNetworkBandwidth", CORE, QB_JSDL_RANGE, QBID_RANGE_BANDWIDTH},
    {"IndividualPhysicalMemory", CORE, QB_JSDL_RANGE, QBID_RANGE_NODE_MEMORY},
    {"IndividualVirtualMemory", CORE, QB_JSDL_RANGE,
     QBID_RANGE_NODE_VIRTUAL_MEMORY},
    {"IndividualDiskSpace", CORE, QB_JSDL_RANGE, QBID_RANGE_NODE_DISK},
    {"TotalCPUTime", CORE, QB_JSDL_RANGE, QBID_RANGE_CPU_TIME},
    {"TotalCPUCount", CORE, QB_JSDL_RANGE, QBID_RANGE_CPUS},
    {"TotalPhysicalMemory", CORE, QB_JSDL_RANGE, QBID_RANGE_MEMORY},
    {"TotalVirtualMemory", CORE, QB_JSDL_RANGE, QBID_RANGE_VIRTUAL_MEMORY},
    {"TotalDiskSpace", CORE, QB_JSDL_RANGE, QBID_RANGE_DISK},
    {"TotalResourceCount", CORE, QB_JSDL_RANGE, QBID_RANGE_NODES},
    {"GPUCount", OURS, QB_JSDL_NUMBER, QBID_JOB_GPUS},
    {"Power", OURS, QB_JSDL_NUMBER, QBID_JOB_POWER},
    {"Request", OURS, QB_JSDL_REQUEST, .words = scopes},
    {"Features", OURS, QB_JSDL_TEXT, QBID_JOB_FEATURES},
    {"WallTime", OURS, QB_JSDL_NUMBER, QB_JOB_STATED_WALL_TIME},
    {"WallTimeRange", OURS, QB_JSDL_WALL_RANGE, QBID_RANGE_WALL_TIME},
    {0},
};

static const qb_jsdl_element_t source[] = {
    {"URI", CORE, QB_JSDL_URI, QB_PART_SOURCE},
    {"Location", OURS, QB_JSDL_EXACT_TEXT, QB_PART_SOURCE},
    {0},
};

static const qb_jsdl_element_t target[] = {
    {"URI", CORE, QB_JSDL_URI, QB_PART_TARGET},
    {"Location", OURS, QB_JSDL_EXACT_TEXT, QB_PART_TARGET},
    {0},
};

static const qb_jsdl_element_t staging[] = {
    {"FileName", CORE, QB_JSDL_TEXT, QB_PART_PATH, .fallback = ""},
    {"FilesystemName", CORE, QB_JSDL_LABEL, QB_PART_FILE_SYSTEM},
    {"CreationFlag", CORE, QB_JSDL_WORD, QB_PART_CREATION,
     .words = qb_creation_flags, .fallback = "overwrite"},
    {"DeleteOnTermination", CORE, QB_JSDL_TRUTH, QB_PART_REMOVE},
    {"Source", CORE, QB_JSDL_GROUP, QB_IN_SOURCE, source},
    {"Target", CORE, QB_JSDL_GROUP, QB_IN_TARGET, target},
    {0},
};

static const qb_jsdl_element_t terms[] = {
    {"Id", OURS, QB_JSDL_ID, QBID_JOB_ID},
    {"Queue", OURS, QB_JSDL_TEXT, QBID_JOB_QUEUE},
    {"Tasks", OURS, QB_JSDL_NUMBER, QBID_JOB_TASKS},
    {"Duration", OURS, QB_JSDL_NUMBER, QBID_JOB_DURATION},
    {"Valuation", OURS, QB_JSDL_NUMBER, QBID_JOB_VALUATION},
    {"HighestBid", OURS, QB_JSDL_NUMBER, QBID_JOB_MAX_BID},
    {"Validity", OURS, QB_JSDL_NUMBER, QBID_JOB_BID_VALIDITY},
    {"Deadline", OURS, QB_JSDL_NUMBER, QBID_JOB_DEADLINE},
    {"QualityOfService", OURS, QB_JSDL_TEXT, QBID_JOB_QOS},
    {"Strategy", OURS, QB_JSDL_TEXT, QBID_JOB_STRATEGY},
    {"Reservation", OURS, QB_JSDL_TEXT, QBID_JOB_RESERVATION},
    {"EarliestStart", OURS, QB_JSDL_NUMBER, QBID_JOB_EARLIEST_START},
    {"MaxRunningTasks", OURS, QB_JSDL_NUMBER, QBID_JOB_MAX_RUNNING_TASKS},
    {"DependsOn", OURS, QB_JSDL_DEPENDENCY, .words = conditions},
    {0},
};

static const qb_jsdl_element_t offer[] = {
    {"Cost", OURS, QB_JSDL_NUMBER, QB_OFFER_COST},
    {"ReservePrice", OURS, QB_JSDL_NUMBER, QB_OFFER_RESERVE_PRICE},
    {"Price", OURS, QB_JSDL_NUMBER, QB_OFFER_PRICE},
    {"Validity", OURS, QB_JSDL_NUMBER, QB_OFFER_VALIDITY},
    {"MaxWallTime", OURS, QB_JSDL_NUMBER, QB_OFFER_MAX_WALL_TIME},
    {"Charging", OURS, QB_JSDL_WORD, QB_OFFER_CHARGING,
     .words = qb_jsdl_charging_words},
    {"Strategy", OURS, QB_JSDL_TEXT, QB_OFFER_STRATEGY},
    {0},
};

static const qb_jsdl_element_t bid[] = {
    {"Price", OURS, QB_JSDL_NUMBER, QB_BID_PRICE},
    {"Duration", OURS, QB_JSDL_NUMBER, QB_BID_DURATION},
    {"Validity", OURS, QB_JSDL_NUMBER, QB_BID_VALIDITY},
    {"MaxPayment", OURS, QB_JSDL_NUMBER, QB_BID_MAX_PAYMENT},
    {0},
};

static const qb_jsdl_element_t description[] = {
    {"JobIdentification", CORE, QB_JSDL_GROUP, QB_IN_IDENTIFICATION,
     identification},
    {"Application", CORE, QB_JSDL_GROUP, QB_IN_APPLICATION, application},
    {"Resources", CORE, QB_JSDL_GROUP, QB_IN_RESOURCES, resources},
    {"DataStaging", CORE, QB_JSDL_PART, QB_STAGINGS, staging},
    {"Terms", OURS, QB_JSDL_GROUP, QB_IN_PARENT, terms},
    {"Offer", OURS, QB_JSDL_GROUP, QB_IN_PARENT, offer},
    {"Bid", OURS, QB_JSDL_GROUP, QB_IN_PARENT, bid},
    {0},
};

static const qb_jsdl_element_t definition[] = {
    {"JobDescription", CORE, QB_JSDL_GROUP, QB_IN_DESCRIPTION, description},
    {0},
};

const qb_jsdl_element_t qb_jsdl_definition = {
    "JobDefinition", CORE, QB_JSDL_GROUP, QB_IN_DEFINITION, definition};

const qb_jsdl_element_t *const qb_jsdl_main_tables[] = {
    resources,   spmd,         identification,
    application, hosts,        operating_system,
    system_type, architecture, description,
    terms,       NULL};

int qb_jsdl_path_file_system(int field)
{
    return field == QBID_JOB_EXECUTABLE
               ? QBID_JOB_EXECUTABLE_FILE_SYSTEM
               : field - QBID_JOB_INPUT + QBID_JOB_INPUT_FILE_SYSTEM;
}
