// A JSDL document as a tree. Edits change elements in place, so whatever the
// form does not show is saved as it was opened.
"use strict";

const CORE = "http://schemas.ggf.org/jsdl/2005/11/jsdl";
const POSIX = "http://schemas.ggf.org/jsdl/2005/11/jsdl-posix";
const OURS = "urn:libqbid:jsdl:1";
const LARGEST_FILE = 16 * 2 ** 20;

/** @type {Record<string, string>} */
const NAMESPACES = { jsdl: CORE, posix: POSIX, qbid: OURS };

const COMMAND = "Executable Argument Input Output Error WorkingDirectory Environment";

/**
 * The order of children that the schemas ask for. Others come last.
 * @type {Record<string, string>}
 */
const ORDER = {
  JobDefinition: "JobDescription",
  JobDescription: "JobIdentification Application Resources DataStaging",
  JobIdentification: "JobName Description JobAnnotation JobProject",
  POSIXApplication: `${COMMAND} WallTimeLimit`,
  HPCProfileApplication: COMMAND,
  SPMDApplication: COMMAND,
  Resources: `CandidateHosts FileSystem ExclusiveExecution OperatingSystem CPUArchitecture
    IndividualCPUSpeed IndividualCPUTime IndividualCPUCount IndividualNetworkBandwidth
    IndividualPhysicalMemory IndividualVirtualMemory IndividualDiskSpace TotalCPUTime TotalCPUCount
    TotalPhysicalMemory TotalVirtualMemory TotalDiskSpace TotalResourceCount`,
  OperatingSystem: "OperatingSystemType OperatingSystemVersion",
  OperatingSystemType: "OperatingSystemName",
  CPUArchitecture: "CPUArchitectureName",
  Terms: `Id Queue Tasks Duration Valuation HighestBid Validity Deadline QualityOfService Strategy
    Reservation EarliestStart MaxRunningTasks DependsOn`,
  Offer: "Cost ReservePrice Price Validity MaxWallTime Charging Strategy",
};

/** @param {Element} element */
function isStandard(element) {
  const space = element.namespaceURI ?? "";
  return space === OURS || /^http:\/\/schemas\.[go]gf\.org\/jsdl\/[\d/]+jsdl/.test(space);
}

/**
 * @param {string} text
 * @returns {Element} The only JobDefinition.
 */
function parseDefinition(text) {
  if (/<!DOCTYPE/i.test(text)) throw new Error("it has a DOCTYPE, which can define entities");
  const tree = new DOMParser().parseFromString(text, "application/xml");
  const failure = tree.querySelector("parsererror");
  if (failure) {
    throw new Error(`it is not well-formed XML (${(failure.querySelector("div") ?? failure).textContent?.trim()})`);
  }
  const definitions = tree.getElementsByTagNameNS(CORE, "JobDefinition");
  if (definitions.length !== 1) {
    throw new Error(`it holds ${definitions.length} JSDL job definitions, and the editor takes one`);
  }
  return definitions[0];
}

/** @param {Blob} file */
async function readDefinition(file) {
  if (file.size > LARGEST_FILE) throw new Error("it is larger than 16 MiB");
  const bytes = new Uint8Array(await file.arrayBuffer());
  const start = String.fromCharCode(...bytes.subarray(0, 200));
  const declared = /^<\?xml[^>]*encoding\s*=\s*["']([^"']+)/.exec(start)?.[1] ?? "utf-8";
  const marked = { "\xff\xfe": "utf-16le", "\xfe\xff": "utf-16be" }[start.slice(0, 2)];
  return parseDefinition(new TextDecoder(marked ?? declared, { fatal: true }).decode(bytes));
}

function newDefinition() {
  const spaces = Object.entries(NAMESPACES).map(([prefix, uri]) => `xmlns:${prefix}="${uri}"`);
  return parseDefinition(`<jsdl:JobDefinition ${spaces.join(" ")}><jsdl:JobDescription/></jsdl:JobDefinition>`);
}

/**
 * @param {Element} parent
 * @param {string} name With our own prefix, which the document need not use.
 */
function childrenNamed(parent, name) {
  const [prefix, local] = name.toLowerCase().split(":");
  return [...parent.children].filter((child) => {
    const own = child.localName.toLowerCase();
    // Any of HPCProfileApplication, SPMDApplication and the like holds a program.
    if (local === "program") return own.endsWith("application");
    return own === local && isStandard(child) && (child.namespaceURI === OURS) === (prefix === "qbid");
  });
}

/**
 * @param {Element} parent
 * @param {string} name
 */
function addChild(parent, name) {
  const [prefix, local] = name.replace(":program", ":POSIXApplication").split(":");
  const inProfile = parent.localName === "HPCProfileApplication";
  const space = (inProfile && parent.namespaceURI) || NAMESPACES[prefix];
  const used = parent.isDefaultNamespace(space) ? "" : `${parent.lookupPrefix(space) ?? prefix}:`;
  const child = parent.ownerDocument.createElementNS(space, used + local);

  const order = (ORDER[parent.localName] ?? "").split(/\s+/);
  const rank = (/** @type {Element} */ element) =>
    order.includes(element.localName) ? order.indexOf(element.localName) : order.length;
  return parent.insertBefore(child, [...parent.children].find((other) => rank(other) > rank(child)) ?? null);
}

/**
 * @param {Element} definition
 * @param {string} path Names from JobDescription down, between slashes.
 */
function findAll(definition, path) {
  return `jsdl:JobDescription/${path}`
    .split("/")
    .reduce((found, name) => found.flatMap((parent) => childrenNamed(parent, name)), [definition]);
}

/**
 * Adds an element, and those of its ancestors that are missing.
 * @param {Element} definition
 * @param {string} path
 */
function addAt(definition, path) {
  const names = `jsdl:JobDescription/${path}`.split("/");
  return names.reduce(
    (parent, name, depth) => (depth < names.length - 1 && childrenNamed(parent, name)[0]) || addChild(parent, name),
    definition,
  );
}

/**
 * The text directly in an element.
 * @param {Element | undefined} element
 */
function textOf(element) {
  return [...element?.childNodes ?? []].map((node) => (node instanceof Text ? node.data : "")).join("").trim();
}

/**
 * Leaves the element's attributes, comments and children as they are.
 * @param {Element} element
 * @param {string | number} text
 */
function setText(element, text) {
  [...element.childNodes].filter((node) => node instanceof Text).forEach((node) => node.remove());
  element.prepend(String(text));
}

/** @param {Element} element */
function ownAttributes(element) {
  return [...element.attributes].filter((attribute) => !/^xmlns(:|$)/.test(attribute.name));
}

/**
 * Removes an element, and the ancestors that have nothing else to say.
 * @param {Element} element
 */
function prune(element) {
  const parent = element.parentElement;
  element.remove();
  if (!parent || ["JobDescription", "Offer"].includes(parent.localName) || ownAttributes(parent).length) return;
  if ([...parent.childNodes].every((node) => node instanceof Text) && !textOf(parent)) prune(parent);
}

/** @param {Node} tree */
function definitionIn(tree) {
  return /** @type {Document} */ (tree).getElementsByTagNameNS(CORE, "JobDefinition")[0];
}

/**
 * @param {Element} element
 * @param {string} margin A line break and the element's own indentation.
 */
function indent(element, margin) {
  const texts = [...element.childNodes].filter((node) => node instanceof Text);
  if (!isStandard(element) || !element.children.length || texts.some((node) => node.textContent?.trim())) return;
  texts.forEach((node) => node.remove());
  for (const child of [...element.childNodes]) {
    child.before(`${margin}  `);
    if (child instanceof Element) indent(child, `${margin}  `);
  }
  element.append(margin);
}

/** @param {Element} definition */
function serialize(definition) {
  indent(definition, "\n");
  const parts = [...definition.ownerDocument.childNodes].map((node) => {
    const text = new XMLSerializer().serializeToString(node);
    return node instanceof Element ? text.replace(/^<[^>]*>/, (tag) => tag.replace(/ (xmlns[:\w.-]*=")/g, "\n    $1")) : text;
  });
  return `<?xml version="1.0" encoding="UTF-8"?>\n${parts.join("\n").replaceAll("\r", "&#13;")}\n`;
}
