// Fills in the first screen's fields, presses its buttons, and reads all that the page then shows.
(ray, { JSON, Math, Number, Object }) => {
  const MOST = 6;
  const UNDOES = /reset|clear|cancel|delete|remove|close|重置|清|取消|删除/i;
  const said = [];
  let fields = [];

  const usable = (selector) =>
    [...document.querySelectorAll(selector)].filter(
      (element) => ray.elements.visible(element, "sized") && !element.disabled && !element.readOnly,
    );

  const isAmount = (field) =>
    field.localName === "select" ? field.options.length > 1 : /^(number|range)$/.test(field.type);

  const isText = (field) => /^(text|textarea)$/.test(field.type);

  /** Two values that the field accepts, neither of them 0, which would hide the other fields. */
  const valuesOf = (field) => {
    if (field.localName === "select") return [...field.options].slice(-2).map((option) => option.value);
    if (!isAmount(field)) return isText(field) ? [field.value || "12", "34"] : [field.value];
    const low = field.min === "" ? 0 : Number(field.min);
    const high = field.max === "" ? low + 100 : Number(field.max);
    const step = Number(field.step) || 1;
    return [0.3, 0.7].map((share) => low + Math.max(1, Math.round(((high - low) * share) / step)) * step);
  };

  const enter = (field, value) => {
    // Through the prototype, since React watches the element's own setter.
    Object.getOwnPropertyDescriptor(Object.getPrototypeOf(field), "value").set.call(field, value);
    for (const type of ["input", "keyup", "change"]) field.dispatchEvent(new window.Event(type, { bubbles: true }));
  };

  const pixels = (canvas) => {
    try {
      return canvas.toDataURL();
    } catch {
      return "tainted";
    }
  };

  ray.amounts = {
    /** Gives the amount at `varied` its other value. Returns the amounts' names. */
    fill(varied, texts) {
      window.alert = (text) => said.push(text);
      fields = usable("input:not([type=file]), select, textarea").slice(0, 3 * MOST);
      const amounts = fields.filter((field) => isAmount(field) || (texts && isText(field))).slice(0, MOST);
      for (const field of fields) enter(field, valuesOf(field).at(field === amounts[varied] ? -1 : 0));
      return amounts.map((field) => `${field.localName}#${field.id || field.name}`);
    },
    press(index) {
      const buttons = usable("button, input[type=submit], input[type=button]");
      const button = buttons.filter((each) => !UNDOES.test(each.textContent + each.value))[index];
      button?.click();
      return button !== undefined;
    },
    read() {
      const others = [...document.querySelectorAll("input, textarea")].filter((each) => !fields.includes(each));
      const drawn = [...document.querySelectorAll("canvas")].slice(0, 2).map(pixels);
      const shown = [document.body?.innerHTML, others.map((each) => each.value), drawn, said, { ...localStorage }];
      return JSON.stringify(shown).slice(0, 2_000_000);
    },
  };
};
