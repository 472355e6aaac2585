// The kinds of field: how each is shown, checked and stored.
"use strict";

/**
 * @typedef {object} Field
 * @property {string} id
 * @property {string} label
 * @property {keyof typeof KINDS} kind
 * @property {string} path Where it is stored.
 * @property {string[]} [rivals] Other places that give the same; an edit clears them.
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
 * @property {(field: Field, values: string[], add: () => Element, old: Element[]) => void} store
 */

const LARGEST_AMOUNT = 1e18;
const DECIMAL = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i;

/** @param {Element | undefined} element */
function textOf(element) {
  return element?.textContent?.trim() ?? "";
}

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

/**
 * @param {Element} range
 * @returns {string[] | null} Its least and most, if it is one closed interval.
 */
function boundsOf(range) {
  if (!range.children.length) return [textOf(range), textOf(range)];
  const [only, other] = range.children;
  if (other || range.querySelector('[epsilon], [exclusiveBound="true"], [exclusiveBound="1"]')) return null;
  const bound = (/** @type {string} */ name) => textOf(childrenNamed(only, name)[0]);
  /** @type {Record<string, string[]>} */
  const shapes = {
    exact: [textOf(only), textOf(only)],
    lowerboundedrange: [textOf(only), ""],
    upperboundedrange: ["", textOf(only)],
    range: [bound("jsdl:LowerBound"), bound("jsdl:UpperBound")],
  };
  const bounds = shapes[only.localName.toLowerCase()];
  return bounds && !bounds.some((each) => each.endsWith("INF")) ? bounds : null;
}

/**
 * @param {Field} field
 * @param {string[]} bounds
 * @param {Element} range
 */
function storeBounds(field, [least, most], range) {
  /** @type {(parent: Element, name: string, value: string) => void} */
  const put = (parent, name, value) => addChild(parent, name).append(String(toDocument(field, value)));
  if (!most) put(range, "jsdl:LowerBoundedRange", least);
  else if (!least) put(range, "jsdl:UpperBoundedRange", most);
  else if (Number(least) === Number(most)) put(range, "jsdl:Exact", least);
  else {
    const both = addChild(range, "jsdl:Range");
    put(both, "jsdl:LowerBound", least);
    put(both, "jsdl:UpperBound", most);
  }
}

/** @param {Element} element */
function lineOf(element) {
  return element.hasAttribute("name") && element.localName === "Environment"
    ? `${element.getAttribute("name")}=${textOf(element)}`
    : textOf(element);
}

/** @param {string} value */
function linesOf(value) {
  return value.split("\n").map((line) => line.trim()).filter(Boolean);
}

/** @type {Kind} */
const TEXT = {
  load: (_, found) => [textOf(found[0])],
  check: (_, [value]) => checkText(value),
  store: (_, [value], add) => add().append(value),
};

/** @type {Kind} */
const NUMBER = {
  load: (field, found) => [toForm(field, textOf(found[0]))],
  check: (field, [value]) => checkNumber(field, value),
  store: (field, [value], add) => add().append(String(toDocument(field, value))),
};

/** @type {Kind} */
const RANGE = {
  load: (field, [range]) => (range ? boundsOf(range)?.map((each) => toForm(field, each)) ?? null : ["", ""]),
  check: (field, [least, most]) =>
    checkNumber({ ...field, mayBeZero: true }, least) ||
    checkNumber(field, most || least) ||
    (most && Number(least) > Number(most) ? "“At least” is more than “at most”." : ""),
  store: (field, bounds, add) => storeBounds(field, bounds, add()),
};

/** @type {Kind} What a provider has, which JSDL also writes as a range. */
const CAPACITY = {
  ...NUMBER,
  load: (field, found) => {
    const bounds = RANGE.load(field, found);
    return bounds && [bounds[1] || bounds[0]];
  },
  store: (field, [value], add) => storeBounds(field, [value, value], add()),
};

/** @type {Kind} */
const LINES = {
  load: (_, found) => {
    const lines = found.map(lineOf);
    return lines.every((line) => line && !line.includes("\n")) ? [lines.join("\n")] : null;
  },
  check: (_, [value]) => linesOf(value).map(checkText).find(Boolean) ?? "",
  store: (_, [value], add, old) => {
    for (const line of linesOf(value)) {
      const element = add();
      const same = old.find((each) => lineOf(each) === line);
      for (const attribute of same?.attributes ?? []) {
        element.setAttributeNS(attribute.namespaceURI, attribute.name, attribute.value);
      }
      const isVariable = element.localName === "Environment";
      if (isVariable) element.setAttribute("name", line.split("=")[0]);
      element.append(isVariable ? line.slice(line.indexOf("=") + 1) : line);
    }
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
  store: (_, [value], add) => add().append(String(Date.parse(value) / 1000)),
};

/** @type {Kind} */
const CHOICE = {
  ...TEXT,
  load: (field, found) => (Object.keys(field.choices ?? {}).includes(textOf(found[0])) ? [textOf(found[0])] : null),
};

const KINDS = { TEXT, NUMBER, RANGE, CAPACITY, LINES, VARIABLES, MOMENT, CHOICE };
