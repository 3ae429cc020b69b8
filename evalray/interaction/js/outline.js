// The page as an agent reads it: a line for each control, picture and run of visible text. It holds no script,
// handler or style.
(ray, { JSON, Map, Math, Object, Set, WeakMap, getComputedStyle }) => {
  const { controls, elements } = ray;
  const { document, location } = window;
  const outline = (ray.outline = {});
  const MAX_LINES = 1500;
  const MAX_DEPTH = 400;
  const MAX_TEXT = 600;
  const MAX_OPTIONS = 40;
  const UNSEEN = "script, style, noscript, template, head, defs, title, desc, option, datalist, .katex-mathml";
  const OPAQUE = "input, select, textarea, canvas, video, audio";
  const FIELDS = "input:not([type=button], [type=submit], [type=reset], [type=image]), select, textarea";
  const WHOLE = /^(row|button|link|heading|tab|option|menuitem\w*|switch|checkbox|radio|combobox|clickable|draggable)$/;
  const PRESSED_WHOLE = /^(button|link|option|combobox)$/; // what merely looks clickable inside these is part of them
  const NEEDS_A_NAME = /^(button|link|clickable|draggable|area|canvas|textbox|select|slider)$/;
  const UNSPOKEN = /^(presentation|none|group|generic|list|rowgroup|(grid)?cell|\w+header)$/;
  const ROLES = { a: "link", summary: "button", textarea: "textbox", img: "image", tr: "row", nav: "navigation" };
  const OWN_ROLE = /^(button|select|canvas|video|audio|dialog|form|table|progress|meter)$/;
  const INPUTS = { range: "slider", checkbox: "checkbox", radio: "radio", file: "file" };
  const LIVE = "[aria-live], [role=status], [role=alert], [class*=toast i], [id*=toast i], [class*=snackbar i]";
  const ICON = /\b(?:lucide|fa(?!-solid|-regular|-brands))-([\w-]+)/;
  const ANYWHERE = { left: -1e9, top: -1e9, right: 1e9, bottom: 1e9 };
  const names = new WeakMap();
  let count = 0;
  let visited = 0;

  const squeezed = (text, limit = MAX_TEXT) =>
    `${text ?? ""}`
      .replace(/[\s\u200b]+/g, " ")
      .trim()
      .slice(0, limit)
      .toWellFormed();
  // A form's fields shadow its properties, so these are read from the prototype.
  const { getAttribute, matches, getBoundingClientRect } = elements.builtIn.Element.prototype;
  const childNodes = Object.getOwnPropertyDescriptor(elements.builtIn.Node.prototype, "childNodes").get;
  const attribute = (element, name) => getAttribute.call(element, name);
  const is = (element, selector) => matches.call(element, selector);

  /** A styled box hides its input, and its label takes the click. */
  const fieldOf = (element, control) => (control?.kinds.includes("toggle") && element.control) || element;

  const roleOf = (element, control) => {
    const field = fieldOf(element, control);
    const tag = field.localName;
    // A styled menu or box has a hidden twin for its form, and a router's link often holds nothing but a button.
    if (is(field, FIELDS) && attribute(field, "aria-hidden") === "true" && field === element) return null;
    if (
      tag === "a" &&
      !attribute(element, "href")?.includes(":") &&
      element.childNodes.length === 1 &&
      element.firstChild.localName === "button"
    )
      return null;
    if (tag === "input") return INPUTS[field.type] ?? (is(field, FIELDS) ? "textbox" : "button");
    const stated = attribute(element, "role") ?? "";
    if (/^[a-z]{3,20}$/.test(stated) && !UNSPOKEN.test(stated)) return stated;
    if (tag === "label" && !control?.inline) return null;
    if (control?.kinds.includes("fill")) return "textbox";
    if (OWN_ROLE.test(tag) || Object.hasOwn(ROLES, tag)) return OWN_ROLE.test(tag) ? tag : ROLES[tag];
    if (control && !control.wrapper && control.kinds.includes("drop")) return "draggable";
    if (control && !control.wrapper && control.kinds.includes("click")) return control.surface ? "area" : "clickable";
    if (tag === "svg" && getBoundingClientRect.call(element).width > 64) return "drawing";
    return /^h[1-6]$/.test(tag) ? "heading" : control && !control.wrapper ? "area" : null;
  };

  const wordsOf = (node) => {
    if (node.nodeType !== 1) return node.nodeType === 3 ? node.data : "";
    return is(node, `${UNSEEN}, ${OPAQUE}`) ? "" : [...node.childNodes].map(wordsOf).join("");
  };

  const labelOf = (element) => {
    const by = (attribute(element, "aria-labelledby") ?? "").split(" ");
    const labels = [...by.map((id) => id && element.getRootNode().getElementById(id)), element.labels?.[0]];
    const label = labels.find((each) => each && each !== element);
    return squeezed(
      attribute(element, "aria-label") ||
        (label && wordsOf(label)) ||
        attribute(element, "alt") ||
        attribute(element, "title"),
    );
  };

  /** For a control without words: what its icon or the control itself is called. */
  const clueTo = (element) => {
    const icon = element.querySelector("[data-testid], [data-lucide], [data-icon], svg[class], i[class]") ?? element;
    const sources = ["data-testid", "data-lucide", "data-icon", "name", "id", "class"];
    const pictured = element.querySelector("img[alt]")?.alt;
    if (pictured) return squeezed(pictured, 40);
    const clue = [icon, element].flatMap((each) => sources.map((name) => attribute(each, name))).find((each) => each);
    const utilityClasses = squeezed(clue).split(" ").length > 3;
    return squeezed(ICON.exec(clue ?? "")?.[1] ?? (utilityClasses ? "" : clue), 40);
  };

  const labelsOf = (select) => [...select.options].slice(0, MAX_OPTIONS).map((each) => squeezed(each.label));

  const factsOf = (element, role, box) => {
    const facts = {};
    const { localName: tag, type } = element;
    if (tag === "select") {
      facts.value = [...element.selectedOptions].map((each) => squeezed(each.label)).join(", ");
      facts.options = labelsOf(element);
    } else if (is(element, "input, textarea, progress, meter") && !/checkbox|radio|button/.test(role)) {
      const value = `${element.value}`.slice(0, MAX_TEXT).toWellFormed();
      facts.value = type === "password" ? "•".repeat(value.length) : value;
      if (role === "textbox" && !type.startsWith("text")) facts.type = type;
      for (const name of ["placeholder", "min", "max", "step"])
        if (attribute(element, name)) facts[name] = squeezed(attribute(element, name));
    } else if (attribute(element, "aria-valuenow")) {
      for (const [name, key] of Object.entries({ value: "now", min: "min", max: "max" }))
        if (attribute(element, `aria-value${key}`)) facts[name] = squeezed(attribute(element, `aria-value${key}`));
    }
    const twin = role === "combobox" && element.nextElementSibling;
    if (twin?.matches?.("select[aria-hidden]")) facts.choices = labelsOf(twin).filter((each) => each);
    const href = tag === "a" ? attribute(element, "href") : null;
    if (href && /^(https?:|mailto:|tel:|[^:]*$)/i.test(href) && href !== "#") facts.to = squeezed(href, 80);
    if (/^(canvas|area|drawing)$/.test(role)) facts.box = [box.left, box.top, box.width, box.height].map(Math.round);
    return facts;
  };

  const statesOf = (element, control) => {
    const field = fieldOf(element, control);
    const icon = control && element.localName === "button" && element.querySelector('svg[fill="none"]');
    const states = {
      checked: is(field, 'input:checked, [aria-checked="true"]'),
      selected: control?.current && field.type !== "radio",
      expanded: is(element, '[aria-expanded="true"], details[open] > summary'),
      collapsed: is(element, '[aria-expanded="false"], details:not([open]) > summary'),
      disabled: is(field, ':disabled, [aria-disabled="true"]'),
      "read-only": is(field, "input[readonly], textarea[readonly]"),
      required: is(field, ":required"),
      invalid: is(field, '[aria-invalid="true"]') || (is(field, ":user-invalid") && !field.validity.valueMissing),
      "icon filled": icon && !/^none$|, 0\)$/.test(getComputedStyle(icon).fill), // as a liked heart is
      "failed to load": element.localName === "img" && element.complete && !element.naturalWidth,
      "opens on hover": control?.opens_on_hover,
    };
    return Object.keys(states).filter((name) => states[name]);
  };

  const childrenOf = (element) => {
    if (element.localName === "iframe") return [element.contentDocument?.body].filter((each) => each);
    if (element.localName === "slot" && element.assignedNodes().length) return element.assignedNodes();
    const children = [...childNodes.call(ray.roots.find((each) => each.host === element) ?? element)];
    return is(element, "details:not([open])") ? children.filter((each) => each.localName === "summary") : children;
  };

  /** What an element's insides inherit: the part of the page in which they can show, and whether they do. */
  const inside = (element, style, box, outer) => {
    const view = { left: 0, top: 0, right: window.innerWidth, bottom: window.innerHeight };
    const own = style.position === "fixed" ? view : style.position === "absolute" ? outer.placed : outer.clip;
    const boxless = style.display === "contents" || !(box.width || box.height);
    const out =
      !boxless && (box.right <= own.left || box.left >= own.right || box.bottom <= own.top || box.top >= own.bottom);
    const clip = { ...own };
    if (!is(element, "html, body") && !/^(contents|inline)$/.test(style.display)) {
      for (const [overflow, near, far] of [
        [style.overflowX, "left", "right"],
        [style.overflowY, "top", "bottom"],
      ]) {
        if (overflow === "visible") continue;
        const size = box[far] - box[near];
        if (size <= 1 || out) [clip[near], clip[far]] = [1e9, -1e9];
        else if (/auto|scroll/.test(overflow)) [clip[near], clip[far]] = [-1e9, 1e9];
        else [clip[near], clip[far]] = [Math.max(own[near], box[near]), Math.min(own[far], box[far])];
      }
    }
    const turned = outer.turned !== (style.transform.startsWith("matrix3d") && style.transform.split(",")[10] < 0);
    return {
      out,
      clip,
      placed: style.position !== "static" || style.transform !== "none" ? clip : outer.placed,
      turned,
      faded: outer.faded || style.opacity < 0.05 || (turned && style.backfaceVisibility === "hidden"),
      struck: outer.struck || style.textDecorationLine.includes("line-through"),
      floats: outer.floats || style.position === "fixed",
      live: outer.live || is(element, LIVE),
      box,
      ancestors: [...outer.ancestors, ++visited],
    };
  };

  const nameOf = (element) => names.get(element) ?? names.set(element, `@${++count}`).get(element);

  /** A holder is the block that text belongs to. Unless it is `whole`, its text is cut wherever a line comes between. */
  const read = (known) => {
    const lines = [];
    const open = (holder, element, role, { box, ancestors, floats, live }) => {
      const node = `${nameOf(holder.element)}.${holder.lines++}`;
      const place = { top: Math.round(box.top), ancestors };
      holder.line = { node, element, role, words: "", facts: {}, states: floats && live ? ["toast"] : [], place };
      lines.push(holder.line);
    };
    const write = (holder, element, words, within) => {
      const current = holder.whole || (holder.line && holder.line === lines.at(-1));
      if (!current && !words.trim()) return;
      if (!current) open(holder, element, "text", within);
      holder.line.words += words;
      if (within.struck && words.trim()) holder.line.states.push("struck through");
    };
    const visit = (element, outerHolder, outer) => {
      if (lines.length > MAX_LINES || outer.ancestors.length > MAX_DEPTH || is(element, UNSEEN)) return;
      const style = getComputedStyle(element);
      if (style.display === "none") return;
      const box = getBoundingClientRect.call(element);
      const within = inside(element, style, box, outer);
      const control = known.get(element);
      const there = style.visibility === "visible" && !within.out;
      const role = there && (control || !within.faded) && box.width && box.height ? roleOf(element, control) : null;
      const block = !/^(inline|contents)$/.test(style.display) || element.localName === "br";
      let holder = outerHolder;
      const absorbed =
        holder?.whole &&
        (role === "heading" ||
          (/^(clickable|area)$/.test(role) &&
            PRESSED_WHOLE.test(holder.line.role) &&
            !element.querySelector("button, input")));
      if (role && !absorbed) {
        open((holder = { element, lines: 0, whole: WHOLE.test(role), control }), element, role, within);
        holder.line.facts = factsOf(element, role, box);
        holder.line.states.push(...statesOf(element, control));
        if (element.localName === "input" && role === "button") holder.line.words = element.value;
      } else if (!holder || (block && !holder.whole && element.localName !== "br")) holder = { element, lines: 0 };
      const gap = block ? " " : "";
      write(holder, element, holder.line?.role === "row" && is(element, "td + *, th + *") ? " | " : gap, {});
      const unclipped = within.clip.left < within.clip.right && within.clip.top < within.clip.bottom;
      const legible = there && unclipped && (!within.faded || (holder.control && holder.element === element));
      for (const child of is(element, OPAQUE) ? [] : childrenOf(element)) {
        if (child.nodeType === 1) visit(child, holder, within);
        else if (child.nodeType === 3 && legible) write(holder, element, child.data, within);
      }
      write(holder, element, gap, {});
    };
    const page = { ...ANYWHERE, left: -window.scrollX, top: -window.scrollY };
    const outermost = { clip: page, placed: page, turned: false, faded: false, floats: false, ancestors: [] };
    visited = 0;
    if (document.body) visit(document.body, null, outermost);
    return lines;
  };

  const bare = (text) => text.replace(/[\s|\u200b]/g, "").toLowerCase();

  const finished =
    (pageText) =>
    ({ node, element, role, words, facts, states, place }) => {
      const [own, label] = [squeezed(words), role === "text" ? "" : labelOf(element)];
      const text = own || label;
      if (!text && role === "text") return [];
      if (label && label !== text) facts.label = label;
      if (!text && !facts.placeholder && NEEDS_A_NAME.test(role) && clueTo(element)) facts.called = clueTo(element);
      elements.named.set(node, element);
      const whole_text = own !== "" && pageText.includes(bare(own));
      return [{ node, role, text, facts, states: [...new Set(states)], whole_text, ...place }];
    };

  outline.read = (files) => {
    const survey = controls.survey(files);
    const known = new Map(JSON.parse(survey.controls).map((each) => [controls.find(each.path), each]));
    elements.named.clear();
    const lines = ray.observe.quietly(() => read(known).flatMap(finished(bare(document.body?.innerText ?? ""))));
    return {
      address: squeezed(location.pathname + location.search + location.hash, 200),
      title: squeezed(document.querySelector("title")?.textContent, 200),
      scrolled: Math.round(window.scrollY),
      below: Math.round(survey.below),
      state: survey.state,
      looping: survey.looping,
      lines: lines.slice(0, MAX_LINES),
    };
  };

  /** The first line that the element had when the page was last read. */
  outline.nodeAt = (path) => (names.has(controls.find(path)) ? `${names.get(controls.find(path))}.0` : null);

  Object.assign(outline, { squeezed, FIELDS });
};
