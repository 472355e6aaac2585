// The wall time, which core JSDL lacks and each dialect puts somewhere else.
"use strict";

const UNLIMITED = "unlimited";

/** Our own elements, which other readers do not know. */
const STAND_INS = ["walltime", "walltimerange"];
/** In the order in which the library takes them. */
const WALL_TIMES = ["maxwalltime", "walltime", "totalwalltime", "walltimerange", "walltimelimit", "wallclocktime", "individualwalltime"];
const OUR_WALL_TIMES = ["maxwalltime", ...STAND_INS];

/** @param {Element} element */
function nameOf(element) {
  return element.localName.toLowerCase();
}

/**
 * The elements of this name that the library reads, wherever they stand.
 * @param {Element} parent
 * @param {string} name
 * @returns {Element[]}
 */
function readAnywhere(parent, name) {
  return [...parent.children].flatMap((child) => {
    const isDialect = nameOf(parent) === "resources" && WALL_TIMES.includes(name);
    const isOurs = child.namespaceURI === OURS;
    if (nameOf(child) === name) return (isStandard(child) || isDialect) && isOurs === OUR_WALL_TIMES.includes(name) ? [child] : [];
    const isRead = isStandard(child) ? nameOf(child) !== "unknown" : nameOf(child).endsWith("application");
    return isRead ? readAnywhere(child, name) : [];
  });
}

/**
 * The elements that hold a range's numbers, or the element itself.
 * @param {Element} element
 * @returns {Element[]}
 */
function boundElements(element) {
  const text = textOf(element);
  return DECIMAL.test(text) || INFINITE.test(text) ? [element] : [...element.children].flatMap(boundElements);
}

/** @param {Element} bound */
function valueOf(bound) {
  const text = textOf(bound);
  const value = INFINITE.test(text) ? Number(text.replace(/[a-z]+/i, "Infinity")) : Number(text);
  return value + Number(bound.getAttribute("epsilon") ?? 0);
}

/**
 * The greatest amount that a range names; Infinity if it names none.
 * @param {Element} element
 */
function mostOf(element) {
  const named = boundElements(element).map(valueOf).filter((value) => Math.abs(value) <= LARGEST_AMOUNT);
  return named.length ? Math.max(...named) : Infinity;
}

/**
 * Grisu gives the processor time of all processors, outside Resources.
 * @param {Element} element
 */
function wallTimesIn(element) {
  if (nameOf(element) !== "totalcputime") return 1;
  const definition = definitionIn(element.ownerDocument);
  const least = (/** @type {string} */ name) => {
    const counts = readAnywhere(definition, name).slice(0, 1).flatMap(boundElements).map(valueOf).filter(isFinite);
    return counts.length ? Math.min(...counts) : 0;
  };
  return least("totalcpucount") || least("individualcpucount") * (least("totalresourcecount") || 1) || least("numberofprocesses") || 1;
}

/**
 * Moves the greatest bound, and any other that would pass it.
 * @param {Element} element
 * @param {number} amount
 */
function setMost(element, amount) {
  const most = mostOf(element);
  const bounds = boundElements(element).filter((bound) => valueOf(bound) === most || valueOf(bound) > amount);
  bounds.forEach((bound) => setBound(bound, amount));
}

/** @type {Kind} */
const WALL_TIME = {
  // Processor time counts only where nothing else gives a wall time.
  find: (definition) => {
    const all = (/** @type {string} */ name) => readAnywhere(definition, name).filter((each) => boundElements(each).length && mostOf(each) > 0);
    const stated = WALL_TIMES.flatMap(all);
    const grisu = all("totalcputime").filter((each) => each.parentElement?.localName !== "Resources");
    return stated.length ? stated : [...grisu, ...all("individualcputime")].slice(0, 1);
  },
  load: (field, [element]) => {
    if (!element) return [""];
    const seconds = mostOf(element) / wallTimesIn(element);
    return [isFinite(seconds) ? toForm(field, String(seconds)) : UNLIMITED];
  },
  check: (field, [value]) => (value.toLowerCase() === UNLIMITED ? "" : checkNumber(field, value)),
  // Every statement changes, so that no reader is left with the old limit.
  store: (field, [value], add, found) => {
    if (value.toLowerCase() === UNLIMITED) {
      setText(addChild(add("jsdl:Resources/qbid:WallTimeRange"), "jsdl:UpperBoundedRange"), "INF");
      found.forEach(prune);
      return;
    }
    const seconds = toDocument(field, value);
    const isStandIn = (/** @type {Element} */ each) => STAND_INS.includes(nameOf(each));
    if (found.every(isStandIn)) setText(add(), seconds);
    for (const element of found) {
      if (isStandIn(element) && boundElements(element).length === 1) prune(element);
      else setMost(element, seconds * wallTimesIn(element));
    }
  },
};
