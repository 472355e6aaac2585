// The page: building the forms, and keeping each in step with its document.
"use strict";

/** @typedef {HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement} Control */

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...(Node | string)} children
 */
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/**
 * @param {Field} field
 * @returns {Control[]}
 */
function makeControls(field) {
  const amount = () => make("input", { className: "amount", inputMode: field.kind === "WALL_TIME" ? "text" : "decimal" });
  switch (field.kind) {
    case "RANGE":
      return [amount(), amount()];
    case "NUMBER":
    case "CAPACITY":
    case "WALL_TIME":
      return [amount()];
    case "LINES":
    case "VARIABLES":
      return [make("textarea", { rows: 2, spellcheck: false })];
    case "CHOICE":
      return [make("select", {}, ...Object.entries(field.choices ?? {}).map(([value, label]) => new Option(label, value)))];
    default:
      return [make("input", { type: field.kind === "MOMENT" ? "datetime-local" : "text", spellcheck: false })];
  }
}

/** A field with its label, its controls and the line under them. */
class Row {
  /**
   * @param {string} role
   * @param {Field} field
   */
  constructor(role, field) {
    this.field = field;
    this.kind = KINDS[field.kind];
    this.controls = makeControls(field);
    this.mistake = "";
    this.isKept = false;
    /** @type {string[]} What the controls held when the file was opened. */
    this.opened = [];
    this.openedAs = "";
    this.note = make("p", { id: `${role}-${field.id}-note` });

    const [first, second] = this.controls;
    first.id = `${role}-${field.id}`;
    if (second) {
      second.id = `${first.id}-most`;
      first.setAttribute("aria-label", `${field.label}, at least`);
      second.setAttribute("aria-label", `${field.label}, at most`);
    }
    this.controls.forEach((control) => control.setAttribute("aria-describedby", this.note.id));
    const line = second ? [make("span", {}, "at least", first), make("span", {}, "at most", second)] : [first];
    this.element = make(
      "div", { className: "row" },
      make("label", { htmlFor: first.id }, field.label),
      make("div", { className: "controls" }, ...line, field.unit ?? ""),
      this.note,
    );
  }

  get values() {
    return this.controls.map((control) => control.value.trim());
  }

  get isChanged() {
    return this.values.some((value, index) => value !== this.opened[index]);
  }

  /** @param {Element} definition */
  find(definition) {
    if (this.kind.find) return this.kind.find(definition);
    const paths = [this.field.path, ...(this.field.rivals ?? [])];
    return [...new Set(paths.flatMap((path) => findAll(definition, path)))];
  }

  /** @param {Element} definition */
  load(definition) {
    const found = this.find(definition);
    const values = this.kind.load(this.field, found);
    this.openedAs = JSON.stringify(values);
    if (this.field.id === "id") this.controls[0].setAttribute("placeholder", definition.id);
    this.isKept = !values && found.length > 0;
    this.controls.forEach((control, index) => {
      control.value = values?.[index] ?? "";
      if (control instanceof HTMLSelectElement && !found.length) control.selectedIndex = 0;
    });
    this.opened = this.values;
    this.check();
  }

  /**
   * Also where another field has changed this one's meaning, as Grisu's processors do its wall time.
   * @param {Element} definition
   */
  store(definition) {
    const found = this.find(definition);
    if (this.mistake || (!this.isChanged && JSON.stringify(this.kind.load(this.field, found)) === this.openedAs)) return;
    if (this.values.some(Boolean)) this.kind.store(this.field, this.values, (path) => addAt(definition, path ?? this.field.path), found);
    else if (this.kind.clear) this.kind.clear(found);
    else found.forEach(prune);
  }

  /** What the file says stays as it is, and never stands in the way of saving. */
  check() {
    const isUnfinished = this.controls.some((control) => control.validity.badInput);
    const flaw = isUnfinished ? "Give the whole date and time." : this.kind.check(this.field, this.values);
    this.mistake = this.isChanged || isUnfinished ? flaw : "";
    for (const control of this.controls) {
      control.setAttribute("aria-invalid", String(isUnfinished || Boolean(this.mistake && control.value)));
    }
    this.note.className = this.mistake ? "mistake" : "";
    const oddity = flaw || (this.isKept ? "The file says more than this field can show." : "");
    const kept = oddity && !this.isChanged ? `${oddity} That stays, unless you change it here.` : "";
    this.note.textContent = this.mistake || kept || this.field.hint || "";
  }
}

/** One role's form and document. */
class Sheet {
  /** @param {"job" | "offer"} role */
  constructor(role) {
    this.role = role;
    /** As it was opened. Each edit starts from a copy, so that undoing one loses nothing. */
    this.original = newDefinition();
    this.definition = this.original;
    this.fileName = "";
    this.isSaved = true;
    this.form = make("form", { autocomplete: "off" });
    this.rows = Object.entries(FORMS[role]).flatMap(([title, fields]) => {
      const rows = fields.map((field) => new Row(role, field));
      this.form.append(make("fieldset", {}, make("legend", {}, title), ...rows.map((row) => row.element)));
      return rows;
    });
    if (role === "offer") addAt(this.definition, `${OFFER}Charging`).append("use");
    for (const row of this.rows) {
      row.load(this.definition);
      for (const event of ["input", "change"]) row.element.addEventListener(event, () => this.edit(row));
      // A date that is only partly typed gives neither of those events.
      row.element.addEventListener("focusout", () => {
        row.check();
        if (row.mistake) show(this);
      });
    }
  }

  /** @param {Row} row */
  edit(row) {
    row.check();
    this.definition = definitionIn(this.original.ownerDocument.cloneNode(true));
    const last = this.rows.filter((each) => each.kind === WALL_TIME);
    for (const each of [...this.rows.filter((other) => !last.includes(other)), ...last]) each.store(this.definition);
    this.isSaved = false;
    show(this);
  }

  /** The names of the elements that no field shows. */
  unshown() {
    const shown = this.rows.flatMap((row) => row.find(this.definition));
    /** @type {(element: Element) => string[]} */
    const under = (element) => [...element.children].flatMap((child) => {
      if (shown.includes(child)) return [];
      const isGroup = child.localName in ORDER || shown.some((each) => child.contains(each));
      return isGroup ? under(child) : [child.localName];
    });
    return [...new Set(under(this.definition))];
  }
}

/**
 * @param {string} text
 * @param {boolean} isMistake
 */
function tell(text, isMistake = false) {
  byId("status").textContent = text;
  byId("status").className = isMistake ? "mistake" : "";
}

/** @param {Sheet} sheet */
function show(sheet) {
  current = sheet;
  for (const each of Object.values(sheets)) {
    each.form.hidden = each !== sheet;
    byId(`role-${each.role}`).setAttribute("aria-pressed", String(each === sheet));
  }
  const unshown = sheet.unshown();
  byId("kept").textContent = unshown.length ? `Not in the form, and saved unchanged: ${unshown.join(", ")}.` : "";
  byId("preview").textContent = serialize(sheet.definition);

  const wrong = sheet.rows.filter((row) => row.mistake).map((row) => row.field.label);
  byId("save").toggleAttribute("disabled", wrong.length > 0);
  if (wrong.length) tell(`To save, first correct: ${wrong.join(", ")}.`, true);
  else tell("Every field is optional. Nothing leaves this computer.");
}

/** @param {File} file */
async function openFile(file) {
  try {
    const definition = await readDefinition(file);
    const sheet = findAll(definition, "qbid:Offer").length ? sheets.offer : sheets.job;
    if (!sheet.isSaved && !confirm(`Replace the ${sheet.role} that you have not saved?`)) return;
    Object.assign(sheet, { original: definition, definition, fileName: file.name, isSaved: true });
    sheet.rows.forEach((row) => row.load(definition));
    show(sheet);
    tell(`Opened ${file.name}.`);
  } catch (failure) {
    tell(`Cannot open ${file.name}: ${failure instanceof Error ? failure.message : failure}.`, true);
  }
}

/** @param {Sheet} sheet */
function save(sheet) {
  const name = textOf(findAll(sheet.definition, `${IDENTITY}JobName`)[0]).replace(/[^\p{L}\p{N}_-]+/gu, "-");
  const link = make("a", {
    href: URL.createObjectURL(new Blob([serialize(sheet.definition)], { type: "application/octet-stream" })),
    download: sheet.fileName || `${name.replace(/^-|-$/g, "") || sheet.role}.jsdl`,
  });
  link.click();
  URL.revokeObjectURL(link.href);
  sheet.isSaved = true;
  tell(`Saved as ${link.download}, among your downloads.`);
}

const sheets = { job: new Sheet("job"), offer: new Sheet("offer") };
let current = sheets.job;

for (const sheet of Object.values(sheets)) {
  byId("forms").append(sheet.form);
  byId(`role-${sheet.role}`).addEventListener("click", () => show(sheet));
}
const picker = /** @type {HTMLInputElement} */ (byId("file"));
picker.addEventListener("change", async () => {
  if (picker.files?.length) await openFile(picker.files[0]);
  picker.value = "";
});
byId("open").addEventListener("click", () => picker.click());
byId("save").addEventListener("click", () => save(current));
addEventListener("beforeunload", (event) => {
  if (Object.values(sheets).some((sheet) => !sheet.isSaved)) event.preventDefault();
});
show(current);
