// Which kinds of move an element takes: by its tag and role, by its listeners and by its cursor.
(ray, { CSS, Object, Set, String, WeakMap, document, getComputedStyle }) => {
  const { elements, kits } = ray;
  const gestures = (ray.gestures = {});
  const BUTTONS =
    "button, summary, input:is([type=button], [type=submit], [type=reset], [type=image], [type=file]), " +
    "[role=button], [role=tab], [role=link], [role^=menuitem], [role=option], [role=switch], [role=checkbox], [role=radio]";
  gestures.NATIVE = `${BUTTONS}, a[href], input, select, textarea`;
  // A plot as a whole is used like a canvas.
  const CHART = ".recharts-wrapper";
  gestures.PLOT = `.js-plotly-plot, ${CHART}`;
  const DRAGGED = "[role=slider], [aria-roledescription=sortable], [aria-roledescription=draggable]";
  const EVENTS = {
    click: ["click", "mousedown", "mouseup", "pointerdown", "pointerup"],
    hover: ["mouseenter", "mouseover", "mousemove", "pointerenter", "pointerover", "pointermove"],
    drag: ["mousedown", "pointerdown"],
    dblclick: ["dblclick"],
    contextmenu: ["contextmenu"],
    wheel: ["wheel"],
    scroll: ["scroll"],
    keys: ["keydown", "keyup", "keypress"],
    dropfile: ["drop"],
  };
  const RELEASES = ["mouseup", "pointerup"];
  gestures.EVENTS = EVENTS;

  gestures.parentOf = (node) =>
    node.parentElement ?? node.getRootNode().host ?? node.ownerDocument.defaultView.frameElement;

  /** The target's own handlers for these types, however they were attached. */
  gestures.handlersOf = (target, types) => {
    const added = types.flatMap((type) => ray.listenersOf(target, type));
    return [
      // Vue adds a listener of its own, which holds the app's.
      ...(kits.isRoot(target) ? added.filter((each) => !kits.dispatches(each)) : added).flatMap(
        (each) => (each.attached && each.value) || each,
      ),
      ...kits.handlers(target).flatMap(([type, handler]) => (types.includes(type) ? [handler] : [])),
    ];
  };

  const handles = (target, types) =>
    gestures.handlersOf(target, types).length > 0 || (!kits.isRoot(target) && ray.listensTo(target, types));

  gestures.heardBy = (...targets) =>
    Object.keys(EVENTS).filter((name) => targets.some((target) => handles(target, EVENTS[name])));

  /** A kit listens for much that the app does not. For each kind, the handlers' texts, which tell whose they are. */
  gestures.handlerTexts = (targets, kinds) => {
    const texts = (kind) =>
      targets
        .flatMap((each) => gestures.handlersOf(each, EVENTS[kind] ?? EVENTS.drag))
        .map((each) => String(each).slice(0, 120));
    const known = ray.config.built && kits.usesReact() ? kinds.map((kind) => [kind, texts(kind)]) : [];
    return Object.fromEntries(known.filter(([, some]) => some.length));
  };

  // Most elements have no listener. Spelt out, the handlers of EVENTS are quicker to read than by name.
  const mayListen = (it) =>
    ray.hadListeners(it) ||
    kits.handlers(it).length > 0 ||
    (it.onclick ?? it.ondblclick ?? it.oncontextmenu ?? it.onwheel ?? it.onscroll ?? it.ondrop) ||
    (it.onmousedown ?? it.onmouseup ?? it.onmouseenter ?? it.onmouseover ?? it.onmousemove) ||
    (it.onpointerdown ?? it.onpointerup ?? it.onpointerenter ?? it.onpointerover ?? it.onpointermove) ||
    (it.onkeydown ?? it.onkeyup ?? it.onkeypress);

  const subjectsIn = (rules) =>
    [...rules].flatMap((rule) => {
      const inner = rule.cssRules?.length ? subjectsIn(rule.cssRules) : [];
      if (!rule.selectorText?.includes(":hover")) return inner;
      if (!(rule.style.display || rule.style.visibility || rule.style.opacity)) return inner;
      const subjects = [...rule.selectorText.matchAll(/(?:^|,)([^,()]+?):hover\s*[\s>+~]\s*[^\s,]/g)];
      return [...inner, ...subjects.map((each) => each[1]).filter((each) => CSS.supports(`selector(${each})`))];
    });

  const readSheets = new WeakMap();
  /** Selectors whose hover shows something else, such as a menu. */
  gestures.revealing = (root) =>
    [...root.styleSheets].flatMap((sheet) => {
      if (sheet.href && !sheet.href.startsWith(ray.config.origin)) return [];
      const { length } = sheet.cssRules;
      if (readSheets.get(sheet)?.length !== length)
        readSheets.set(sheet, { length, subjects: subjectsIn(sheet.cssRules) });
      return readSheets.get(sheet).subjects;
    });

  /** A styled checkbox or switch hides its input, and its label takes the click. */
  gestures.hiddenInput = (input) => {
    const { clip, clipPath } = getComputedStyle(input);
    const clipped = clip === "rect(0px, 0px, 0px, 0px)" || clipPath === "inset(50%)";
    return clipped || !(elements.visible(input, "opaque") && input.offsetWidth > 3);
  };

  /** A kit's box or radio button is a `button`, and can be hidden in the same way. */
  const isHiddenChoice = (element) =>
    element?.matches("button:is([role=radio], [role=checkbox], [role=switch])") &&
    element.labels.length > 0 &&
    gestures.hiddenInput(element);

  const nativeKind = (element) => {
    if (element.localName === "select") return "select";
    if (element.localName === "label") {
      const { control } = element;
      if (isHiddenChoice(control)) return "click";
      if (!control?.matches("input:is([type=checkbox], [type=radio], [type=file])")) return null;
      return gestures.hiddenInput(control) ? (control.type === "file" ? "click" : "toggle") : null;
    }
    if (element.localName === "input" && !element.matches(BUTTONS)) {
      if (element.type === "range") return "slide";
      if (!["checkbox", "radio"].includes(element.type)) return element.readOnly ? null : "fill";
      return element.labels?.length && nativeKind(element.labels[0]) ? null : "toggle";
    }
    if (isHiddenChoice(element)) return null;
    if (element.localName === "textarea") return element.readOnly ? null : "fill";
    if (element.isContentEditable && !element.parentElement.isContentEditable) return "fill";
    return element.matches(`${BUTTONS}, a[href]`) ? "click" : null;
  };

  /** What the element's looks invite, whoever listens. */
  const invited = (element, native, hovers) => {
    // A kit's cards fade something in on hover as a matter of style.
    const hides = (each) => !elements.visible(each, "seen") || getComputedStyle(each).pointerEvents === "none";
    const reveals =
      hovers.has(element) && (!kits.usesReact() || [...element.querySelectorAll(gestures.NATIVE)].some(hides));
    const kinds = reveals ? ["hover"] : [];
    if (element.getAttribute("draggable") === "true") kinds.push("drop");
    else if (element.matches(DRAGGED) && !element.matches("input")) kinds.push("drag");
    if (native) return [native, ...kinds];
    if (element.matches("label, input, option")) return kinds;
    const { cursor, pointerEvents } = getComputedStyle(element);
    // A message with no listener that lets clicks through is no control, whatever its cursor.
    if (!/^(pointer|grab|move)$/.test(cursor) || pointerEvents === "none") return kinds;
    const parent = gestures.parentOf(element);
    if (parent && getComputedStyle(parent).cursor === cursor) return kinds;
    return [...kinds, cursor === "pointer" ? "click" : kinds.includes("drop") ? "drop" : "drag"];
  };

  const heard = (element, native) => {
    // A canvas is often driven from listeners on its container or on the window.
    const isCanvas = element.localName === "canvas";
    if (!isCanvas && !mayListen(element)) return [];
    const around = isCanvas ? [gestures.parentOf(element), document.body, document, window] : [];
    const kinds = new Set(gestures.heardBy(element, ...around.filter((each) => each)));
    if (isCanvas) kinds.delete("scroll");
    else if (kinds.has("drag") && (native === "click" || !native) && releaseIsHeard(element)) kinds.add("hold");
    if (native || element.getAttribute("draggable") === "true") kinds.delete("drag");
    if (native) kinds.delete("click");
    if (isCanvas && kinds.has("hover")) kinds.add("drag");
    return [...kinds];
  };

  const releaseIsHeard = (element) => [element, document, window].some((each) => handles(each, RELEASES));

  /** `doubtful` are the kinds that only a listener speaks for, which may be a kit's and mean nothing to the app. */
  gestures.of = (element, hovers) => {
    if (element.matches(CHART)) return { kinds: ["hover"], native: null, doubtful: [] };
    if (element.matches(gestures.PLOT)) return { kinds: ["hover", "drag"], native: null, doubtful: [] };
    const native = nativeKind(element);
    const [sure, others] = [invited(element, native, hovers), heard(element, native)];
    const opens = element.matches("[aria-haspopup], [aria-expanded]");
    const isSure = (kind) =>
      sure.includes(kind) ||
      element.localName === "canvas" ||
      (kind === "click" && (opens || gestures.handlersOf(element, ["click"]).length > 0));
    const kinds = [...new Set([...(native ? [native] : []), ...others, ...sure])];
    return { kinds, native, doubtful: kinds.filter((kind) => !isSure(kind)) };
  };
};
