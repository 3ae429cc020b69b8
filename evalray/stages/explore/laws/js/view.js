// What a person sees of the page, as a tree of `[tag, place among its like, facts, children]`. A child is a tree or text.
(ray, { JSON: { stringify }, Map, Math, Object, getComputedStyle }) => {
  const laws = (ray.laws = { elements: [] });
  const MAX_ELEMENTS = 2500;
  const MAX_DEPTH = 80;
  const MAX_TEXT = 300;
  const MAX_STORED = 50000;
  const SKIPPED = /^(script|style|template|noscript|defs|option|optgroup|br|wbr|mjx-container|iframe)$/;
  const LIBRARY = ".js-plotly-plot, .katex, .MathJax";
  const ROLES = /^(button|tab|link|menuitem\w*|option|switch|checkbox|radio|combobox|tabpanel|alert|status)$/;
  const BY_TAG = { button: "button", summary: "button", select: "combobox", textarea: "textbox" };
  const BY_TYPE = { checkbox: "checkbox", radio: "radio", range: "slider", number: "spinbutton", search: "searchbox" };
  const DIALOG = "dialog:modal, [role=dialog], [role=alertdialog], [aria-modal=true]";
  const squeezed = (text) => (text ?? "").replace(/\s+/g, " ").slice(0, MAX_TEXT).toWellFormed();
  const attribute = (element, name) => window.Element.prototype.getAttribute.call(element, name);
  let controls = [];
  let fading = [];

  const roleOf = (element, tag, style, outer) => {
    const given = attribute(element, "role");
    if (given && ROLES.test(given)) return given;
    if (tag === "input") {
      if (/^(button|submit|reset|image)$/.test(element.type)) return "button";
      return element.type === "file" ? "" : (BY_TYPE[element.type] ?? "textbox");
    }
    if (BY_TAG[tag]) return BY_TAG[tag];
    if (tag === "a" && element.hasAttribute("href")) return "link";
    if (attribute(element, "contenteditable") === "true") return "textbox";
    if (tag === "label") {
      const box = element.control;
      return box?.matches("[type=checkbox], [type=radio]") && ray.controls.hiddenInput(box) ? box.type : "";
    }
    if (outer.pressed) return "";
    if (style.cursor === "pointer" && outer.cursor !== "pointer") return "clickable";
    // A list often listens on behalf of its rows.
    const most = element.hasAttribute("onclick") ? 60 : 8;
    const listens = ray.listensTo(element, ["click"]) && element.querySelectorAll("*").length < most;
    return listens && !element.querySelector("button, a, input") ? "clickable" : "";
  };

  const labelOf = (field) => {
    const near = [field.previousElementSibling, field.parentElement?.previousElementSibling];
    const label = field.labels?.[0] ?? near.find((each) => each?.matches("label:not([for], :has(input, select))"));
    if (!label) return "";
    const own = [...label.childNodes].filter((each) => !each.matches?.("select, textarea"));
    return own.map((each) => each.innerText ?? each.textContent).join("");
  };

  const describeField = (field, facts) => {
    facts.label ||= squeezed(labelOf(field));
    facts.type = field.type;
    if (/^(checkbox|radio)$/.test(field.type)) facts.checked = field.checked;
    else if (field.localName !== "select") facts.value = squeezed(field.value);
    else {
      facts.value = squeezed(field.selectedOptions[0]?.label).trim();
      facts.options = [...field.options].slice(0, 40).map((each) => (each.disabled ? "" : squeezed(each.label).trim()));
      facts.blank = field.value === "";
    }
    facts.required ||= field.required;
    facts.disabled ||= field.readOnly;
    facts.guarded = field.form !== null && !field.form.noValidate;
    for (const name of ["placeholder", "min", "max", "minlength", "pattern"])
      if (attribute(field, name)) facts[name] = squeezed(attribute(field, name));
  };

  const describeControl = (element, facts) => {
    const aria = (name) => ({ true: true, false: false })[attribute(element, `aria-${name}`)];
    const icon = element.querySelector("svg, i, img");
    const clues = ["title", "name", "data-action", "onclick"].map((name) => attribute(element, name));
    facts.label = squeezed(attribute(element, "aria-label"));
    facts.title = squeezed(attribute(element, "title"));
    facts.clues = squeezed([...clues, icon && attribute(icon, "class"), icon?.alt].join(" "));
    facts.disabled = ray.elements.disabled(element);
    facts.checked = aria("checked") ?? aria("pressed");
    facts.expanded = element.localName === "summary" ? element.parentElement.open : aria("expanded");
    facts.current = aria("selected") ?? (element.matches('[aria-current]:not([aria-current="false"])') || undefined);
    facts.required = aria("required");
    if (attribute(element, "aria-haspopup")) facts.expanded = undefined;
    facts.href = attribute(element, "href") ?? undefined;
    const field = element.localName === "label" ? element.control : element;
    if (facts.role === "button" || facts.role === "link") {
      facts.type = element.form ? element.type : undefined;
      if (element.localName === "input") facts.label ||= squeezed(element.value);
    } else if (field?.matches("input, select, textarea")) describeField(field, facts);
    else if (facts.role === "textbox") facts.value = squeezed(element.innerText).trim();
    else if (/combobox|checkbox|switch|radio/.test(facts.role)) {
      facts.label ||= squeezed(labelOf(element));
      facts.blank = element.hasAttribute("data-placeholder");
    }
    controls.push([element, facts]);
  };

  /** What is left of `clip` inside the element. What a person can scroll to is not cut off. */
  const clipInside = (style, box, clip) => {
    const [across, down] = [style.overflowX, style.overflowY];
    if (across === "visible" && down === "visible") return clip;
    if (/auto|scroll/.test(across + down) && box.height > 1 && box.width > 1) return null;
    const { left, right, top, bottom } = clip ?? box;
    return {
      left: Math.max(left, box.left),
      right: Math.min(right, box.right),
      top: Math.max(top, box.top),
      bottom: Math.min(bottom, box.bottom),
    };
  };
  const overlap = (box, clip) =>
    Math.min(box.right, clip.right) - Math.max(box.left, clip.left) > 2 &&
    Math.min(box.bottom, clip.bottom) - Math.max(box.top, clip.top) > 2;
  const screen = () => ({ left: 0, top: 0, right: window.innerWidth, bottom: window.innerHeight });

  const childrenOf = (element, context) => {
    const [children, counts] = [[], new Map()];
    const open = context.clip === null || overlap(context.clip, context.clip);
    const slotted = element.localName === "slot" && element.assignedNodes({ flatten: true });
    const closed = element.localName === "details" && !element.open;
    for (const node of slotted || (element.shadowRoot ?? element).childNodes) {
      if (node.nodeType === 1) {
        counts.set(node.localName, (counts.get(node.localName) ?? 0) + 1);
        if (closed && node.localName !== "summary") continue;
        const child = node.localName === "br" ? " " : read(node, counts.get(node.localName), context);
        if (child) children.push(child);
      } else if (node.nodeType === 3 && open && !closed && !context.faint) {
        if (typeof children.at(-1) === "string") children.push(squeezed(children.pop() + node.data));
        else children.push(squeezed(node.data));
      }
    }
    return children;
  };

  const read = (element, nth, outer) => {
    const tag = element.localName;
    if (SKIPPED.test(tag) || laws.elements.length >= MAX_ELEMENTS || outer.depth > MAX_DEPTH) return null;
    const style = getComputedStyle(element);
    const { display, position } = style;
    if (display === "none" || style.visibility !== "visible") return null;
    const box = element.getBoundingClientRect();
    const clip = position === "fixed" ? null : outer.clip;
    const bounds = position === "fixed" ? screen() : clip;
    // A carousel's track is itself out of sight, while some of its slides are not.
    const track = position !== "fixed" && style.transform !== "none" && element.childElementCount > 1;
    if (bounds && box.width > 2 && box.height > 2 && !overlap(box, bounds) && !track) return null;
    // A row's buttons often show only under the pointer. They can be used, but say nothing yet.
    const faint = outer.faint || style.opacity < 0.02;
    if (faint && !outer.faint && style.pointerEvents !== "none") fading.push(element.textContent);
    if (faint && (style.pointerEvents === "none" || box.height > 64 || position === "fixed")) return null;
    const role = roleOf(element, tag, style, outer);
    const shape = element instanceof window.SVGElement && !/^(text|tspan)$/.test(tag) && !element.querySelector("text");
    if (shape && !role) return null;
    if (tag === "input" && /checkbox|radio/.test(role) && ray.controls.hiddenInput(element)) return null;
    const facts = { index: laws.elements.push(element) - 1 };
    for (const name of ["id", "class"]) if (attribute(element, name)) facts[name] = squeezed(attribute(element, name));
    if (display === "inline") facts.inline = true;
    facts.left = Math.round(box.left);
    // Whether it is cheap to let a long time pass.
    if (tag === "canvas") facts.light = ray.canvas.stride === 1 && ray.canvas.surfaces.get(element)?.calls > 0;
    if (role) describeControl(element, Object.assign(facts, { role }));
    if (shape || tag === "textarea" || role === "textbox" || element.matches(LIBRARY)) return [tag, nth, facts, []];
    const pressed = outer.pressed || /^(button|combobox|tab|option)$/.test(role);
    const inside = /^(body|html)$/.test(tag) || display === "contents" ? clip : clipInside(style, box, clip);
    const context = { clip: inside, cursor: style.cursor, faint, pressed, depth: outer.depth + 1 };
    return [tag, nth, facts, childrenOf(element, context)];
  };

  const outermostFixed = (element) => {
    let found = null;
    for (let each = element; each; each = each.parentElement)
      if (getComputedStyle(each).position === "fixed") found = each;
    return found;
  };

  const isBehind = (element) => {
    const point = ray.elements.pointOn(element);
    return point ? !ray.elements.within(point.hit, element) : !outermostFixed(element);
  };

  /** The layer that lies over the page, if one does. The controls that it covers are marked. */
  const findDialog = () => {
    const modalMenu = document.body.style.pointerEvents === "none" ? ", [role=listbox], [role=menu]" : "";
    const declared = [...document.querySelectorAll(DIALOG + modalMenu)].findLast((each) =>
      laws.elements.includes(each),
    );
    const layer = declared ?? outermostFixed(document.elementFromPoint(window.innerWidth / 2, window.innerHeight / 2));
    if (!layer) return -1;
    const behind = controls.filter(([element]) => !layer.contains(element) && !element.contains(layer));
    const covered = behind.filter(([element]) => isBehind(element));
    if (!declared && covered.length <= behind.length / 2) return -1;
    for (const [, facts] of covered) facts.covered = true;
    return laws.elements.indexOf(layer);
  };

  /** The text around a game's hidden buttons. */
  const unseen = () => {
    const buttons = document.querySelector("canvas") ? [...document.querySelectorAll("button")] : [];
    const hidden = buttons.filter((each) => !each.checkVisibility()).slice(0, 10);
    return hidden.map((each) => squeezed(each.parentElement.textContent)).join(" ");
  };

  function withoutEmptyFacts(key) {
    const value = this[key]; // whatever `toJSON` the page has given to arrays or objects
    return value === "" && !this.length && key !== "value" ? undefined : value;
  }

  laws.view = () =>
    ray.observe.quietly(() => {
      [laws.elements, controls, fading] = [[], [], []];
      const tree = document.body && read(document.body, 1, { clip: null, cursor: "auto", faint: false, depth: 0 });
      const page = [document.documentElement, document.body].filter((each) => each);
      return stringify(
        {
          tree,
          dialog: tree ? findDialog() : -1,
          whole: laws.elements.length < MAX_ELEMENTS,
          stored: Object.entries(window.localStorage).sort().join("\n").slice(0, MAX_STORED).toWellFormed(),
          address: window.location.pathname + window.location.hash,
          locked: page.some((each) => getComputedStyle(each).overflowY === "hidden"),
          loops: laws.loops(),
          drawn: laws.drawn,
          unseen: unseen(),
          fading: fading.join(" ").replace(/\s+/g, " ").slice(0, MAX_STORED).toWellFormed(),
        },
        withoutEmptyFacts,
      );
    });
};
