// The kinds of field: how each is shown, checked and stored.
"use strict";

/**
 * @typedef {object} Field
 * @property {string} id
 * @property {string} label
 * @property {keyof typeof KINDS} kind
 * @property {string} path Where it is stored.
 * @property {string[]} [rivals] Other places that give the same.
 * @property {string} [hint]
 * @property {string} [unit] As the form shows it.
 * @property {number} [scale] The document's units in one of the form's; implies whole ones.
 * @property {boolean} [mayBeZero]
 * @property {Record<string, string>} [choices] Values and their labels.
 *
 * @typedef {object} Kind
 * @property {(field: Field, found: Element[]) => string[] | null} load One value for
 *   each control, or null if the form cannot show what the document says.
 * @property {(field: Field, values: string[]) => string} check The mistake, or "".
 * @property {(field: Field, values: string[], add: (path?: string) => Element, found: Element[]) => void} store
 *   Changes what was found in place. At least one value is not empty.
 * @property {(definition: Element) => Element[]} [find] In place of the field's paths.
 * @property {(found: Element[]) => void} [clear] In place of removing all that was found.
 */

const LARGEST_AMOUNT = 1e18;
const INFINITE = /^[-+]?inf(inity)?$/i;
const EMPTY_LINE = '""';
const LINE_BREAK = "↵";
const DECIMAL = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i;

/**
 * @param {Field} field
 * @param {string} stored
 */
function toForm(field, stored) {
  if (!DECIMAL.test(stored) || !field.scale) return stored;
  // The fewest digits that stand for the same stored amount.
  const exact = Number(stored) / field.scale;
  for (let digits = 1; digits < 16; digits++) {
    const shown = String(Number(exact.toPrecision(digits)));
    if (toDocument(field, shown) === Number(stored)) return shown;
  }
  return String(exact);
}

/**
 * @param {Field} field
 * @param {string} shown
 */
function toDocument(field, shown) {
  return field.scale ? Math.round(Number(shown) * field.scale) : Number(shown);
}

/**
 * @param {Field} field
 * @param {string} value
 */
function checkNumber(field, value) {
  if (!value) return "";
  if (value.includes(",")) return "Write it without commas, like 1500 or 1.5.";
  if (!DECIMAL.test(value)) return `“${value}” is not a number.`;
  if (field.scale === 1 && !Number.isInteger(Number(value))) return "It must be a whole number.";
  if (Number(value) < 0) return "It cannot be negative.";
  if (toDocument(field, value) === 0 && !field.mayBeZero) return "It must be above 0.";
  return toDocument(field, value) > LARGEST_AMOUNT ? "That is too large." : "";
}

/** @param {string} value */
function checkText(value) {
  if (/[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|\p{Surrogate}/u.test(value)) return "It holds a control character.";
  return new Blob([value]).size > 65536 ? "It is longer than 64 KiB." : "";
}

/** @param {Element} range */
function partsOf(range) {
  return [...range.children].filter(isStandard);
}

/**
 * Leaves a bound as a plain number.
 * @param {Element} bound
 * @param {number} value
 */
function setBound(bound, value) {
  bound.removeAttribute("epsilon");
  bound.removeAttribute("exclusiveBound");
  setText(bound, value);
}

/**
 * The element that the library reads, which is the first that says anything.
 * @param {Element[]} found
 * @returns {Element | undefined}
 */
function firstOf(found) {
  return found.find((element) => textOf(element) || element.children.length) ?? found[0];
}

/**
 * Leaves one of the parent's standard children, with this name and the attributes of the first.
 * @param {Element} parent
 * @param {string} name
 */
function reshape(parent, name) {
  const old = partsOf(parent);
  const child = childrenNamed(parent, name)[0] ?? addChild(parent, name);
  for (const { namespaceURI, name: attribute, value } of old.length ? ownAttributes(old[0]) : []) {
    if (namespaceURI) child.setAttributeNS(namespaceURI, attribute, value);
  }
  old.filter((each) => each !== child).forEach((each) => each.remove());
  setText(parent, "");
  return child;
}

/**
 * @param {Element} range
 * @returns {string[] | null} Its least and most, if it is one closed interval.
 */
function boundsOf(range) {
  if (!partsOf(range).length) return [textOf(range), textOf(range)];
  const [only, other] = partsOf(range);
  if (other || range.querySelector('[epsilon], [exclusiveBound="true"], [exclusiveBound="1"]')) return null;
  const bound = (/** @type {string} */ name) => textOf(childrenNamed(only, name)[0]);
  /** @type {Record<string, string[]>} */
  const shapes = {
    exact: [textOf(only), textOf(only)],
    lowerboundedrange: [textOf(only), ""],
    upperboundedrange: ["", textOf(only)],
    range: [bound("jsdl:LowerBound"), bound("jsdl:UpperBound")],
  };
  return shapes[only.localName.toLowerCase()]?.map((each) => (INFINITE.test(each) ? "" : each)) ?? null;
}

/**
 * @param {Field} field
 * @param {string[]} bounds
 * @param {Element} range
 */
function storeBounds(field, [least, most], range) {
  const isExact = Boolean(least && most) && Number(least) === Number(most);
  if (isExact && textOf(range)) {
    // Grisu writes a bare number.
    setText(range, toDocument(field, least));
  } else if (isExact || !least || !most) {
    const shape = isExact ? "Exact" : least ? "LowerBoundedRange" : "UpperBoundedRange";
    setBound(reshape(range, `jsdl:${shape}`), toDocument(field, least || most));
  } else {
    const both = reshape(range, "jsdl:Range");
    for (const [name, value] of [["jsdl:LowerBound", least], ["jsdl:UpperBound", most]]) {
      const [old] = [...childrenNamed(both, name), ...childrenNamed(both, `${name}edRange`)];
      setBound(old ?? addChild(both, name), toDocument(field, value));
    }
  }
}

/** @param {Element} element */
function lineOf(element) {
  const text = textOf(element).replace(/\r?\n|\r/g, LINE_BREAK);
  if (element.localName === "Environment") return `${element.getAttribute("name") ?? ""}=${text}`;
  return text || (element.localName === "Argument" ? EMPTY_LINE : "");
}

/**
 * @param {Element} element
 * @param {string} line
 */
function setLine(element, line) {
  const isVariable = element.localName === "Environment";
  if (isVariable) element.setAttribute("name", line.split("=")[0]);
  const text = isVariable ? line.slice(line.indexOf("=") + 1) : line;
  setText(element, line === EMPTY_LINE ? "" : text.replaceAll(LINE_BREAK, "\n"));
}

/** @param {string} value */
function linesOf(value) {
  return value.split("\n").map((line) => line.trim()).filter(Boolean);
}

/** @type {Kind} */
const TEXT = {
  load: (_, found) => [textOf(firstOf(found))],
  check: (_, [value]) => checkText(value),
  store: (_, [value], add, found) => setText(firstOf(found) ?? add(), value),
  // Further projects stay, and so do attributes.
  clear: (found) => {
    const first = firstOf(found);
    if (first && (found.length > 1 || ownAttributes(first).length)) setText(first, "");
    else found.forEach(prune);
  },
};

/** @type {Kind} */
const NUMBER = {
  load: (field, found) => [toForm(field, textOf(firstOf(found)))],
  check: (field, [value]) => checkNumber(field, value),
  store: (field, [value], add, found) => setText(firstOf(found) ?? add(), toDocument(field, value)),
};

/** @type {Kind} */
const RANGE = {
  load: (field, found) => {
    const range = firstOf(found);
    return range ? boundsOf(range)?.map((each) => toForm(field, each)) ?? null : ["", ""];
  },
  check: (field, [least, most]) =>
    checkNumber({ ...field, mayBeZero: true }, least) ||
    checkNumber(field, most || least) ||
    (most && Number(least) > Number(most) ? "“At least” is more than “at most”." : ""),
  store: (field, bounds, add, found) => storeBounds(field, bounds, firstOf(found) ?? add()),
};

/** @type {Kind} What a provider has, which JSDL also writes as a range. */
const CAPACITY = {
  ...NUMBER,
  load: (field, found) => {
    const bounds = RANGE.load(field, found);
    return bounds && [bounds[1] || bounds[0]];
  },
  store: (field, [value], add, found) => RANGE.store(field, [value, value], add, found),
};

/** @type {Kind} */
const LINES = {
  load: (_, found) => [found.map(lineOf).filter(Boolean).join("\n")],
  check: (_, [value]) => linesOf(value).map(checkText).find(Boolean) ?? "",
  // A line keeps its element, and a changed line takes that of the line that stood there.
  store: (_, [value], add, found) => {
    const lines = linesOf(value);
    const unused = new Map(found.map((element) => [element, lineOf(element)]));
    const unchanged = lines.map((line) => {
      const [element] = [...unused].find(([, old]) => old === line) ?? [];
      if (element) unused.delete(element);
      return element;
    });
    /** @type {Element | undefined} */
    let previous;
    lines.forEach((line, index) => {
      const replaced = previous ? found[found.indexOf(previous) + 1] : found[0];
      const element = unchanged[index] ?? (unused.delete(replaced) ? replaced : add());
      if (!unchanged[index]) setLine(element, line);
      if (previous && previous.nextElementSibling !== element) previous.after(element);
      previous = element;
    });
    [...unused.keys()].forEach(prune);
  },
};

/** @type {Kind} */
const VARIABLES = {
  ...LINES,
  check: (field, [value]) => {
    const wrong = linesOf(value).find((line) => !/^[A-Za-z_][\w.-]*=/.test(line));
    return wrong ? `“${wrong}” is not NAME=value.` : LINES.check(field, [value]);
  },
};

/** @type {Kind} Unix seconds, shown in local time. */
const MOMENT = {
  load: (_, [element]) => {
    if (!element) return [""];
    const moment = new Date(Number(textOf(element)) * 1000);
    if (!(moment.getFullYear() >= 1970 && moment.getFullYear() <= 9999)) return null;
    return [new Date(moment.getTime() - moment.getTimezoneOffset() * 60000).toISOString().slice(0, 16)];
  },
  check: (_, [value]) => (value && isNaN(Date.parse(value)) ? "That is not a date." : ""),
  store: (_, [value], add, [element]) => setText(element ?? add(), Date.parse(value) / 1000),
};

/** @type {Kind} */
const CHOICE = {
  check: () => "",
  load: (field, found) => {
    const same = (/** @type {string} */ choice) => choice.toLowerCase() === textOf(found[0]).toLowerCase();
    const choice = Object.keys(field.choices ?? {}).find(same);
    return choice === undefined || found.length > 1 ? null : [choice];
  },
  // What follows is our own element, for a name that JSDL does not have.
  store: (_, [value], add, [element, ...others]) => {
    setText(element ?? add(), value);
    others.forEach(prune);
  },
};
