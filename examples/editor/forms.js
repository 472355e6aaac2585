// What a consumer and a provider are asked.
"use strict";

const KINDS = { TEXT, NUMBER, RANGE, CAPACITY, LINES, VARIABLES, MOMENT, CHOICE, WALL_TIME };

const IDENTITY = "jsdl:JobIdentification/jsdl:";
const PROGRAM = "jsdl:Application/posix:program/posix:";
const RESOURCES = "jsdl:Resources/jsdl:";
const HOSTS = `${RESOURCES}CandidateHosts/jsdl:HostName`;
const SYSTEM = `${RESOURCES}OperatingSystem/jsdl:OperatingSystemType/`;
const TERMS = "qbid:Terms/qbid:";
const OFFER = "qbid:Offer/qbid:";

const COUNT = { scale: 1 };
const GIB = { unit: "GiB", scale: 2 ** 30 };
const HOURS = { unit: "hours", scale: 3600 };
const MINUTES = { unit: "minutes", scale: 60 };
const MONEY = { unit: "money per hour" };

/**
 * @param {"RANGE" | "CAPACITY"} kind
 * @returns {Field[]}
 */
function machineFields(kind) {
  // Grisu puts these under Application.
  const total = (/** @type {string} */ name) => ({ path: RESOURCES + name, rivals: [`jsdl:Application/jsdl:${name}`] });
  const unstated = kind === "RANGE" ? "Any" : "Not stated";
  return [
    { id: "cpus", label: "Processors", kind, ...total("TotalCPUCount"), ...COUNT },
    { id: "nodes", label: "Nodes", kind, ...total("TotalResourceCount"), ...COUNT },
    { id: "memory", label: "Memory", kind, ...total("TotalPhysicalMemory"), ...GIB },
    { id: "disk", label: "Disk", kind, ...total("TotalDiskSpace"), ...GIB },
    { id: "speed", label: "Processor speed", kind, ...total("IndividualCPUSpeed"), unit: "GHz", scale: 1e9 },
    { id: "gpus", label: "GPUs", kind: "NUMBER", path: "jsdl:Resources/qbid:GPUCount", ...COUNT, mayBeZero: true },
    {
      id: "os", label: "Operating system", kind: "CHOICE",
      path: `${SYSTEM}jsdl:OperatingSystemName`, rivals: [`${SYSTEM}qbid:Name`],
      choices: { "": unstated, LINUX: "Linux", FreeBSD: "FreeBSD", MACOS: "macOS", WINNT: "Windows", AIX: "AIX", Solaris: "Solaris" },
    },
    {
      id: "arch", label: "Architecture", kind: "CHOICE",
      path: `${RESOURCES}CPUArchitecture/jsdl:CPUArchitectureName`, rivals: [`${RESOURCES}CPUArchitecture/qbid:Name`],
      choices: { "": unstated, x86_64: "x86, 64-bit", x86_32: "x86, 32-bit", x86: "x86, either", arm: "Arm", powerpc: "POWER", sparc: "SPARC" },
    },
  ];
}

/** @type {Record<"job" | "offer", Record<string, Field[]>>} */
const FORMS = {
  job: {
    "The job": [
      { id: "name", label: "Name", kind: "TEXT", path: `${IDENTITY}JobName` },
      { id: "project", label: "Project", kind: "TEXT", path: `${IDENTITY}JobProject` },
      { id: "queue", label: "Queue or partition", kind: "TEXT", path: `${TERMS}Queue` },
      { id: "executable", label: "Program", kind: "TEXT", path: `${PROGRAM}Executable` },
      { id: "arguments", label: "Arguments", kind: "LINES", path: `${PROGRAM}Argument`, hint: 'One on each line; "" is an empty one.' },
      { id: "environment", label: "Environment", kind: "VARIABLES", path: `${PROGRAM}Environment`, hint: "One NAME=value on each line." },
      { id: "output", label: "Output file", kind: "TEXT", path: `${PROGRAM}Output` },
      {
        id: "walltime", label: "Time limit", kind: "WALL_TIME", ...HOURS,
        path: "jsdl:Application/posix:POSIXApplication/posix:WallTimeLimit",
        hint: "Or write unlimited.",
      },
    ],
    "What it needs, over all of its nodes": [
      ...machineFields("RANGE"),
      { id: "features", label: "Features", kind: "TEXT", path: "jsdl:Resources/qbid:Features", hint: "Such as avx512&ib or rome|milan." },
      { id: "reservation", label: "Reservation", kind: "TEXT", path: `${TERMS}Reservation` },
      {
        id: "hosts", label: "Only on these hosts", kind: "LINES", path: HOSTS,
        rivals: [`${RESOURCES}CandidateHost/jsdl:HostName`], hint: "One on each line; * stands for any text.",
      },
    ],
    "What it is worth": [
      { id: "valuation", label: "Valuation", kind: "NUMBER", path: `${TERMS}Valuation`, ...MONEY, hint: "What each hour until the job is done costs you." },
      { id: "max-bid", label: "Highest bid", kind: "NUMBER", path: `${TERMS}HighestBid`, ...MONEY, hint: "The valuation, if left empty." },
      { id: "validity", label: "A bid stands for", kind: "NUMBER", path: `${TERMS}Validity`, ...MINUTES },
      { id: "deadline", label: "Deadline", kind: "MOMENT", path: `${TERMS}Deadline`, hint: "In this computer's time zone." },
      { id: "qos", label: "Quality of service", kind: "TEXT", path: `${TERMS}QualityOfService` },
      { id: "strategy", label: "Bidding strategy", kind: "TEXT", path: `${TERMS}Strategy`, hint: "Such as adaptive, truth, q or zip." },
    ],
    "Order among your jobs": [
      { id: "id", label: "This job's id", kind: "TEXT", path: `${TERMS}Id`, hint: "What other jobs call it. By default, the file's name." },
      { id: "earliest-start", label: "Not before", kind: "MOMENT", path: `${TERMS}EarliestStart`, hint: "In this computer's time zone." },
      { id: "dependencies", label: "Starts after", kind: "LINES", path: `${TERMS}DependsOn`, hint: "The ids of other jobs, one on each line." },
    ],
  },
  offer: {
    "The provider": [
      { id: "name", label: "Name", kind: "TEXT", path: `${IDENTITY}JobName` },
      { id: "host", label: "Host name", kind: "TEXT", path: HOSTS, hint: "For jobs that ask for certain hosts. The name, if left empty." },
    ],
    "What it has over all of its nodes (empty means no limit)": [
      ...machineFields("CAPACITY"),
      { id: "walltime", label: "Longest job", kind: "WALL_TIME", path: `${OFFER}MaxWallTime`, ...HOURS },
    ],
    "Business model": [
      { id: "cost", label: "Cost", kind: "NUMBER", path: `${OFFER}Cost`, ...MONEY, mayBeZero: true, hint: "What an hour of use costs you." },
      {
        id: "reserve", label: "Reserve price", kind: "NUMBER", path: `${OFFER}ReservePrice`, ...MONEY, mayBeZero: true,
        hint: "The least that you accept. The cost, if left empty.",
      },
      { id: "price", label: "Asking price", kind: "NUMBER", path: `${OFFER}Price`, ...MONEY, mayBeZero: true },
      { id: "validity", label: "An offer stands for", kind: "NUMBER", path: `${OFFER}Validity`, ...MINUTES },
      {
        id: "charging", label: "Charge for", kind: "CHOICE", path: `${OFFER}Charging`,
        choices: { use: "The time really used", slot: "The whole slot that was booked" },
      },
      { id: "strategy", label: "Selling strategy", kind: "TEXT", path: `${OFFER}Strategy`, hint: "Such as zip, adaptive or q." },
    ],
  },
};
