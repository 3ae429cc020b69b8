// What a person could act on: found by role, by listener and by cursor, in shadow roots and frames too.
(ray, { Boolean, CSS, JSON, Map, Math, Object, Set, String, document, getComputedStyle }) => {
  const { elements } = ray;
  const controls = (ray.controls = {});
  const { stringify } = JSON;
  // Whatever `toJSON` the page has given to arrays or objects.
  function asItIs(key) {
    return this[key];
  }
  const MAX_IN_GROUP = 80;
  const BUTTONS =
    "button, summary, input:is([type=button], [type=submit], [type=reset], [type=image], [type=file]), " +
    "[role=button], [role=tab], [role=link], [role^=menuitem], [role=option], [role=switch], [role=checkbox], [role=radio]";
  const NATIVE = `${BUTTONS}, a[href], input, select, textarea`;
  // A library's insides are not the app's controls. A plot as a whole is used like a canvas.
  const PLOT = ".js-plotly-plot";
  const LIBRARY = `${PLOT} *, mjx-container, mjx-container *, .MathJax, .MathJax *, .katex *`;
  const CURRENT = /(^|[\s_-])(active|selected|current|checked|on)($|\s)/i;
  const GESTURES = {
    click: ["click", "mousedown", "mouseup", "pointerdown", "pointerup"],
    hover: ["mouseenter", "mouseover", "mousemove", "pointerenter", "pointerover", "pointermove"],
    drag: ["mousedown", "pointerdown"],
    dblclick: ["dblclick"],
    contextmenu: ["contextmenu"],
    wheel: ["wheel"],
    scroll: ["scroll"],
    keys: ["keydown", "keyup", "keypress"],
  };
  const squeezed = (text) => (text ?? "").replace(/\s+/g, " ").trim();
  const parentOf = (node) =>
    node.parentElement ?? node.getRootNode().host ?? node.ownerDocument.defaultView.frameElement;

  /** An address that finds the element again on another load. It starts from the nearest unique id. */
  const pathOf = (element, known) => {
    if (known.has(element)) return known.get(element);
    const root = element.getRootNode();
    const outer = root.host ?? root.defaultView.frameElement;
    const id = element.getAttribute("id");
    let path = outer ? `${pathOf(outer, known)} >> ` : "";
    if (id && root.getElementById(id) === element) path += `#${CSS.escape(id)}`;
    else {
      let place = 1;
      for (let other = element; (other = other.previousElementSibling);) place += other.localName === element.localName;
      const own = `${CSS.escape(element.localName)}:nth-of-type(${place})`;
      path = element.parentElement ? `${pathOf(element.parentElement, known)} > ${own}` : `${path}${own}:not(* > *)`;
    }
    known.set(element, path);
    return path;
  };

  controls.find = (path) => {
    if (path[0] === "@") return elements.named.get(path);
    let found = null;
    for (const part of path.split(" >> ")) {
      const root = found ? (found.contentDocument ?? ray.roots.find((each) => each.host === found)) : document;
      if (!(found = root?.querySelector(part))) return null;
    }
    return found;
  };

  controls.everything = ray.sample.elements;

  controls.label = (element) => {
    const field = element.matches("input:not([type=button], [type=submit], [type=reset]), select, textarea");
    const text = field
      ? element.labels?.[0]?.textContent || element.placeholder || element.name
      : element.localName === "input"
        ? element.value
        : element.textContent;
    return squeezed(squeezed(text) || element.getAttribute("aria-label") || element.getAttribute("title"))
      .slice(0, 60)
      .toWellFormed();
  };

  /** Whether it is the choice that is already made, so that choosing it again need do nothing. */
  const current = (element) => {
    if (element.matches('[aria-selected="true"], [aria-current]:not([aria-current="false"]), [aria-pressed="true"]'))
      return true;
    // Among its like, that is. On a lone button the same words are only a style.
    const marked = (each) =>
      CURRENT.test(each.getAttribute("class") ?? "") &&
      [each.previousElementSibling, each.nextElementSibling].some((other) => other?.localName === each.localName);
    const wrapper = element.parentElement?.childElementCount === 1 ? element.parentElement : null;
    return marked(element) || (wrapper !== null && marked(wrapper));
  };

  /** Selectors whose hover shows something else, such as a menu. */
  const revealing = (root) => {
    const found = [];
    const visit = (rules) => {
      for (const rule of rules) {
        if (rule.cssRules?.length) visit(rule.cssRules);
        if (
          !rule.selectorText?.includes(":hover") ||
          !(rule.style.display || rule.style.visibility || rule.style.opacity)
        )
          continue;
        for (const [, subject] of rule.selectorText.matchAll(/(?:^|,)([^,()]+?):hover\s*[\s>+~]\s*[^\s,]/g))
          if (CSS.supports(`selector(${subject})`)) found.push(subject);
      }
    };
    for (const sheet of root.styleSheets)
      if (!sheet.href || sheet.href.startsWith(ray.config.origin)) visit(sheet.cssRules);
    return found;
  };

  /** A styled checkbox or switch hides its input, and its label takes the click. */
  controls.hiddenInput = (input) => !(elements.visible(input, "opaque") && input.offsetWidth > 3);

  const nativeKind = (element) => {
    if (element.localName === "select") return "select";
    if (element.localName === "label") {
      const box = element.control;
      return box?.matches("[type=checkbox], [type=radio]") && controls.hiddenInput(box) ? "toggle" : null;
    }
    if (element.localName === "input" && !element.matches(BUTTONS)) {
      if (element.type === "range") return "slide";
      if (!["checkbox", "radio"].includes(element.type)) return element.readOnly ? null : "fill";
      return element.labels?.length && nativeKind(element.labels[0]) ? null : "toggle";
    }
    if (element.localName === "textarea") return element.readOnly ? null : "fill";
    if (element.isContentEditable && !element.parentElement.isContentEditable) return "fill";
    return element.matches(`${BUTTONS}, a[href]`) ? "click" : null;
  };

  // React keeps an element's handlers to itself, and listens at the root for every event, even an obsolete one.
  const reactValue = (target, prefix) =>
    ray.heard.has("dragexit") ? target[Object.keys(target).find((key) => key.startsWith(prefix))] : undefined;
  const reactHandlers = (element, types) =>
    Object.entries(reactValue(element, "__reactProps") ?? {})
      .filter(([name, value]) => value && types.includes(name.toLowerCase().replace("double", "dbl").slice(2)))
      .map(([, handler]) => handler);
  // Vue adds a listener of its own, which holds the app's.
  const handlersOf = (element, types) => [
    ...types.flatMap((type) => ray.listenersOf(element, type)).flatMap((each) => (each.attached && each.value) || each),
    ...reactHandlers(element, types),
  ];
  const handles = (target, types) =>
    target !== window && reactValue(target, "__reactContainer") !== undefined
      ? types.some((type) => ray.listenersOf(target, type).some((each) => !each.name?.startsWith("bound ")))
      : ray.listensTo(target, types) || (target !== window && reactHandlers(target, types).length > 0);

  const gesturesOf = (...targets) =>
    Object.keys(GESTURES).filter((name) => targets.some((target) => handles(target, GESTURES[name])));

  // Most elements have no listener. Spelt out, the handlers of GESTURES are quicker to read than by name.
  const mayListen = (it) =>
    ray.hadListeners(it) ||
    ray.heard.has("dragexit") ||
    (it.onclick ?? it.ondblclick ?? it.oncontextmenu ?? it.onwheel ?? it.onscroll) ||
    (it.onmousedown ?? it.onmouseup ?? it.onmouseenter ?? it.onmouseover ?? it.onmousemove) ||
    (it.onpointerdown ?? it.onpointerup ?? it.onpointerenter ?? it.onpointerover ?? it.onpointermove) ||
    (it.onkeydown ?? it.onkeyup ?? it.onkeypress);

  const kindsOf = (element, hovers) => {
    if (element.matches(PLOT)) return { kinds: ["hover", "drag"], native: null };
    const native = nativeKind(element);
    const kinds = new Set(native ? [native] : []);
    // A canvas is often driven from listeners on its container or on the window.
    const around = element.localName === "canvas" ? [parentOf(element), document.body, document, window] : [];
    if (around.length || mayListen(element))
      for (const name of gesturesOf(element, ...around.filter((each) => each))) kinds.add(name);
    if (native && native !== "click") for (const name of ["click", "drag"]) kinds.delete(name);
    if (element.localName === "canvas" || native === "click") kinds.delete(native ? "drag" : "scroll");
    if (element.getAttribute("draggable") === "true") kinds.add("drop").delete("drag");
    if (element.localName === "canvas" && kinds.has("hover")) kinds.add("drag");
    if (hovers.has(element)) kinds.add("hover");
    if (!native && !kinds.has("click") && element.localName !== "label" && !element.matches("input, option")) {
      const { cursor } = getComputedStyle(element);
      const parent = parentOf(element);
      if (/^(pointer|grab|move)$/.test(cursor) && (!parent || getComputedStyle(parent).cursor !== cursor))
        kinds.add(cursor === "pointer" ? "click" : kinds.has("drop") ? "drop" : "drag");
    }
    return { kinds: [...kinds], native };
  };

  const describe = (element, kinds, native, known, hovers) => {
    const field = element.localName === "label" ? (element.control ?? element) : element;
    const { width, height } = element.getBoundingClientRect();
    const looks = (each) => each && `${each.localName}.${each.classList[0] ?? ""}`;
    const handlers = ["click", "input", "change"].map(
      (type) => element.getAttribute(`on${type}`) ?? handlersOf(element, [type])[0] ?? element[`on${type}`] ?? "",
    );
    const label = controls.label(element);
    const id = element.getAttribute("id");
    return {
      path: pathOf(element, known),
      name:
        element.localName +
        (id ? `#${id}` : element.classList[0] ? `.${element.classList[0]}` : "") +
        (label ? ` "${label.slice(0, 40).toWellFormed()}"` : ""),
      label,
      kinds,
      // Controls of a group look alike and have the same code behind them.
      group: `${looks(parentOf(element))} ${native ? looks(element) : element.getAttribute("class")} ${native === "click" || !native ? "" : id} ${ray.observe.hash(
        handlers
          .map(String)
          .join()
          .replace(/\d+|'[^']*'/g, ""),
      )}`,
      inline: element.getAttribute("onclick"),
      native: native !== null,
      surface:
        !native && (element.localName === "canvas" || (width * height > 40000 && !element.querySelector(NATIVE))),
      wrapper: !native && element.querySelector(NATIVE) !== null,
      current: current(element) || (field.type === "radio" && field.checked),
      opens_on_hover: hovers.has(element) || (hovers.has(element.parentElement) && !element.previousElementSibling),
      submits: field.type === "submit" && field.form !== null,
      in_form: Boolean(field.form),
      type: native === "fill" || native === "toggle" ? (field.getAttribute("type") ?? "text").toLowerCase() : "",
      empty: native === "fill" ? !(element.value ?? element.textContent) : native === "toggle" && !field.checked,
      options:
        native === "select" ? [...element.options].flatMap((each, at) => (each.disabled ? [] : [at])).slice(0, 12) : [],
      chosen: native === "select" ? element.selectedIndex : 0,
      href: element.localName === "a" ? element.getAttribute("href") : null,
    };
  };

  /** The text of the listeners on a control itself. */
  controls.listeners = (path) => {
    const element = controls.find(path)?.control ?? controls.find(path);
    if (!element) return [];
    const types = [...GESTURES.click, "input", "change"];
    const found = handlersOf(element, types);
    // A library's component, such as a router's link, may act for the button inside it.
    for (let each = parentOf(element); each && ray.config.built; each = parentOf(each))
      if (reactValue(each, "__reactContainer") === undefined) found.push(...handlersOf(each, ["click", "submit"]));
    return found.map((each) => String(each).slice(0, 200));
  };

  /** For a button that only the page's global listeners hear: the words by which they could tell it from the rest. */
  controls.clues = (element) => {
    if (
      !element.matches('button, [role=button], [type=button], a[href="#"]') ||
      element.form ||
      element.popoverTargetElement
    )
      return null;
    for (let each = element; each && each !== document.body; each = parentOf(each))
      if (ray.listensTo(each, [...GESTURES.click, "touchstart"])) return null;
    const names = element.getAttributeNames().filter((name) => !/^(id|class|type|style)$/.test(name));
    const tags = [element.localName, element.tagName].flatMap((tag) => [`"${tag}`, `'${tag}`]);
    return [
      element.id,
      ...element.classList,
      ...names,
      ...Object.keys(element.dataset),
      ...tags,
      "target.textContent",
      "target.innerText",
    ].filter(Boolean);
  };

  controls.hoverHeard = () =>
    GESTURES.hover.some((type) => ray.heard.has(type) || window[`on${type}`] || document[`on${type}`]) ||
    document.querySelector("[onmouseover], [onmouseenter], [onmousemove]") !== null;

  let hoverShows = false;
  /** Whether the pointer's arrival could be taken for the effect of its click, or must come first to have one. */
  controls.hoverMatters = () => hoverShows || ray.config.focusStyles || controls.hoverHeard();

  controls.list = () => {
    const hovers = new Set(
      ray.liveRoots().flatMap((root) => revealing(root).flatMap((each) => [...root.querySelectorAll(each)])),
    );
    hoverShows = hovers.size > 0;
    const [known, groups, found] = [new Map(), new Map(), []];
    for (const element of controls.everything()) {
      if (!elements.visible(element, "displayed") || element.matches(LIBRARY)) continue;
      const { kinds, native } = kindsOf(element, hovers);
      if (
        !kinds.length ||
        !elements.visible(element, "sized") ||
        elements.disabled(element) ||
        element.closest("[inert]")
      )
        continue;
      const usable = elements.visible(element, "opaque") || getComputedStyle(element).pointerEvents !== "none";
      if (!usable || (element.localName === "label" && element.control?.disabled)) continue;
      const family = `${parentOf(element)?.className} ${element.localName} ${element.classList[0]} ${kinds}`;
      groups.set(family, (groups.get(family) ?? 0) + 1);
      if (groups.get(family) <= MAX_IN_GROUP) found.push(describe(element, kinds, native, known, hovers));
    }
    return found;
  };

  /** All that the explorer needs to choose its next move. */
  controls.survey = (files) => {
    ray.observe.watch(files);
    const list = ray.observe.quietly(controls.list);
    const wholeText = document.body?.innerText ?? "";
    const text = wholeText.slice(0, 20000);
    // Numbers go, so that clocks, scores and counters do not make every moment a new state.
    const stable = (words) => squeezed(words.replace(/[\d.,:%+-]+/g, " "));
    const layout = list.map((each) => `${each.group}${each.current}${each.type === "checkbox" && each.empty}`);
    return {
      controls: stringify(list, asItIs), // far cheaper to send than the objects
      taken: ray.fields.taken(),
      loop_died: ray.observe.loopDied(),
      gestures: gesturesOf(window, document, document.body ?? document),
      state: ray.observe.hash(
        `${window.location.pathname}${window.location.hash}${stable(text)}${[...new Set(layout)]}`,
      ),
      looping: ray.observe.looping(),
      timers: ray.clock.timers.size,
      bad_values: ray.inspect.badValues(wholeText),
      gated: ray.inspect.gated(text),
      signing_in: list.some((each) => each.type === "password") || ray.inspect.speaksOfSigningIn(text),
      countdown:
        /(^|\s)\d?\d:\d\d(\s|$)(?![AP]M)/i.test(text) &&
        [...ray.clock.timers.values()].some((each) => each.delay === 1000),
      content: ray.inspect.hasContent(),
      below: Math.max(0, (document.scrollingElement?.scrollHeight ?? 0) - window.innerHeight),
    };
  };
};
