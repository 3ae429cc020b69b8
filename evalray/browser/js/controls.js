// What a person could act on: found by role, by listener and by cursor, in shadow roots and frames too.
(ray, { Boolean, CSS, Element, JSON, Map, Math, Object, RegExp, Set, String, document, getComputedStyle }) => {
  const { elements, gestures, kits } = ray;
  const { EVENTS, NATIVE, PLOT, handlersOf, parentOf } = gestures;
  const controls = (ray.controls = {});
  const { stringify } = JSON;
  // Whatever `toJSON` the page has given to arrays or objects.
  function asItIs(key) {
    return this[key];
  }
  const MAX_IN_GROUP = 80;
  // A library's insides are not the app's controls.
  const LIBRARY = `:is(${PLOT}) *, mjx-container, mjx-container *, .MathJax, .MathJax *, .katex *`;
  const CURRENT = /(^|[\s_-])(active|selected|current|checked|on)($|\s)/i;
  // Kits number their elements as they make them, so a dialog has another id each time that it opens.
  const MADE_ID = /[:«_]r_?[\da-z]+[:»_]|^(radix|reka|headlessui|mui|rc|el-id|react-select)[-_].*\d/;
  const FORM = "form, dialog, [role=dialog], [role=alertdialog]";
  const CHOICES = "[role=combobox], [aria-haspopup=listbox], [role=checkbox], [role=radio], [role=switch]";
  const squeezed = (text) => (text ?? "").replace(/\s+/g, " ").trim();
  const idOf = (element) => (MADE_ID.test(element.getAttribute("id")) ? null : element.getAttribute("id"));

  /** An address that finds the element again on another load. It starts from the nearest unique id. */
  const pathOf = (element, known) => {
    if (known.has(element)) return known.get(element);
    const root = element.getRootNode();
    const outer = root.host ?? root.defaultView.frameElement;
    const id = idOf(element);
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

  controls.hiddenInput = gestures.hiddenInput;

  /** The name of an icon set's picture, such as "trash". */
  const iconOf = (element) =>
    /\b(?:lucide|fa|bi|mdi|icon)-(?!solid|regular)([a-z-]+)/.exec(
      element.querySelector("svg, i")?.getAttribute("class"),
    )?.[1] ?? "";

  /** Links to one view of the app are alike, wherever they stand. */
  const destinationOf = (element) => {
    const href = element.localName === "a" && element.getAttribute("href");
    if (!href || !/^(#\/|(?!#|\w+:|\/\/))/.test(href)) return null;
    const path = href.replace(/\?.*/, "");
    return ray.config.routes.find((each) => each.endsWith("$") && new RegExp(each).test(path)) ?? path;
  };

  const ASKS_FOR = ["action", "formaction", "hx-get", "hx-post", "hx-put", "hx-patch", "hx-delete"];
  /** A server's forms look alike and have no script, so their routes tell them apart. A record's id is left out. */
  const routeOf = (element) =>
    (element.form ? [element, element.form] : [element])
      .flatMap((each) => ASKS_FOR.map((name) => Element.prototype.getAttribute.call(each, name)))
      .join()
      .replace(/[^/,]+/g, (part) => (/\d/.test(part) ? "" : part));

  /** Controls of a group have the same code behind them, as far as the page shows. */
  const groupOf = (element, native, site) => {
    const destination = destinationOf(element);
    if (destination) return `${destination} ${ray.observe.hash(site?.code ?? "")}`;
    if (site) {
      const opener = kits.openerOf(element);
      const { place, code } = (opener && kits.siteOf(opener)) ?? site;
      return `${element.localName} ${Boolean(opener)} ${ray.observe.hash(place + code)}`;
    }
    const looks = (each) => each && `${each.localName}.${each.classList[0] ?? ""}`;
    const handlers = ["click", "input", "change"].map(
      (type) => element.getAttribute(`on${type}`) ?? handlersOf(element, [type])[0] ?? element[`on${type}`] ?? "",
    );
    const code = handlers
      .map(String)
      .join()
      .replace(/\d+|'[^']*'/g, "");
    const route = ray.config.server ? routeOf(element) : "";
    const own = native ? looks(element) : element.getAttribute("class");
    return `${looks(parentOf(element))} ${own} ${native === "click" || !native ? "" : idOf(element)} ${ray.observe.hash(code + route)}`;
  };

  const isEmpty = (element, field, native) => {
    if (native === "fill") return /^0?$/.test(element.value ?? element.textContent);
    if (native === "toggle") return !field.checked;
    if (native === "select") return !element.value;
    return element.matches('[data-placeholder], [role=checkbox][aria-checked="false"]');
  };

  const hasSubmit = (form) =>
    Boolean(form) &&
    [...Element.prototype.querySelectorAll.call(form, "button, input")].some(
      (each) => each.type === "submit" && elements.visible(each, "sized"),
    );

  /** The words of a form's last disabled button, which may be waiting for its fields. */
  const disabledButtonOf = (form) => {
    const button = [...Element.prototype.querySelectorAll.call(form, ":is(button, [type=submit]):disabled")].at(-1);
    return button ? controls.label(button) : "";
  };

  /** What matters about a control as a part of a form. */
  const describeField = (element, native, known) => {
    const field = element.localName === "label" ? (element.control ?? element) : element;
    const form = element.closest(FORM);
    const typed = native === "fill" || native === "toggle" || field.type === "file";
    const enabled = (option, at) => (option.disabled ? [] : [at]);
    return {
      current: current(element) || field.matches('[type=radio]:checked, [role=radio][aria-checked="true"]'),
      submits: field.type === "submit" && field.form !== null,
      minor: native === "click" && field.type === "button" && hasSubmit(field.form),
      beside_field: native === "click" && element.previousElementSibling?.matches("input, textarea") === true,
      chooses: native === "click" && field.matches(CHOICES),
      in_form: Boolean(field.form),
      form: form ? pathOf(form, known) : "",
      awaited_by: form && native ? disabledButtonOf(form) : "",
      type: typed ? (field.getAttribute("type") ?? "text").toLowerCase() : "",
      empty: isEmpty(element, field, native),
      options: native === "select" ? [...element.options].flatMap(enabled).slice(0, 12) : [],
      chosen: native === "select" ? element.selectedIndex : 0,
    };
  };

  /** One of several like boxes with words in them, such as a product's card. */
  const isTile = (element, site) =>
    /\p{L}{3}/u.test(element.textContent) &&
    (site?.listed ||
      [element.previousElementSibling, element.nextElementSibling].some(
        (other) => element.classList[0] && other?.classList[0] === element.classList[0],
      ));

  const describe = (element, { kinds, native, doubtful }, known, hovers) => {
    const { width, height } = element.getBoundingClientRect();
    const [label, id, site] = [controls.label(element), idOf(element), kits.siteOf(element)];
    const holdsControls = !native && element.querySelector(NATIVE) !== null;
    return {
      path: pathOf(element, known),
      name:
        element.localName +
        (id ? `#${id}` : element.classList[0] ? `.${element.classList[0]}` : "") +
        (label ? ` "${label.slice(0, 40).toWellFormed()}"` : ""),
      label,
      icon: native === "click" ? iconOf(element) : "",
      role: element.getAttribute("role") ?? "",
      kinds,
      handlers: gestures.handlerTexts([element], doubtful),
      group: groupOf(element, native, site),
      sited: site !== null,
      inline: element.getAttribute("onclick"),
      native: native !== null,
      surface: !native && (element.localName === "canvas" || (width * height > 40000 && !holdsControls)),
      wrapper: holdsControls,
      tile: !native && isTile(element, site),
      in_menu: element.closest("nav, header, aside, [role=tablist]") !== null,
      opens_on_hover: hovers.has(element) || (hovers.has(element.parentElement) && !element.previousElementSibling),
      href: element.localName === "a" ? element.getAttribute("href") : null,
      ...describeField(element, native, known),
    };
  };

  /** Angular's listeners all read alike, so each of its handlers is one word, which probes/angular.py knows. */
  const listenerTexts = (element, types) =>
    types.flatMap((type) => {
      const wrapped = kits.angularHandlers(element, type);
      const texts = () => handlersOf(element, [type]).map((each) => String(each).slice(0, 200));
      return wrapped ? Array.from({ length: wrapped }, () => "__ngUnwrap__") : texts();
    });

  /** The text of the listeners on the control of the last move, which may have left the page since. */
  controls.listeners = (path) => {
    const control = controls.find(path) ?? ray.observe.subject();
    const element = control?.control ?? control;
    if (!element) return [];
    const types = [...EVENTS.click, "input", "change"];
    const found = listenerTexts(element, types);
    // A library's component, such as a router's link, may act for the button inside it.
    // SvelteKit's router listens on <html>, for links and forms alone.
    const router = element.form || element.closest("a") ? null : document.documentElement;
    for (let each = parentOf(element); each && ray.config.built; each = parentOf(each))
      if (!kits.isRoot(each) && each !== router) found.push(...listenerTexts(each, ["click", "submit"]));
    return found;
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
      if (ray.listensTo(each, [...EVENTS.click, "touchstart"])) return null;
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
    EVENTS.hover.some((type) => ray.heard.has(type) || window[`on${type}`] || document[`on${type}`]) ||
    document.querySelector("[onmouseover], [onmouseenter], [onmousemove]") !== null;

  let hoverShows = false;
  /** Whether the pointer's arrival could be taken for the effect of its click, or must come first to have one. */
  controls.hoverMatters = () => hoverShows || ray.config.focusStyles || controls.hoverHeard();

  const isUsable = (element) =>
    elements.visible(element, "sized") &&
    !elements.disabled(element) &&
    !element.closest("[inert]") &&
    !kits.isHiddenTwin(element) &&
    !(element.localName === "label" && element.control?.disabled) &&
    (elements.visible(element, "opaque") || getComputedStyle(element).pointerEvents !== "none");

  /** The controls, and how many dialogs and menus lie over others that they have switched off. */
  const listControls = () => {
    const hovers = new Set(
      ray.liveRoots().flatMap((root) => gestures.revealing(root).flatMap((each) => [...root.querySelectorAll(each)])),
    );
    hoverShows = hovers.size > 0;
    const { open, isBehind } = kits.layers();
    const [known, groups, list] = [new Map(), new Map(), []];
    let layers = 0;
    for (const element of controls.everything()) {
      if (!elements.visible(element, "displayed") || element.matches(LIBRARY)) continue;
      if (isBehind(element)) {
        if (element.matches(NATIVE) && !kits.isHiddenTwin(element)) layers = open.length;
        continue;
      }
      const takes = gestures.of(element, hovers);
      if (!takes.kinds.length || !isUsable(element)) continue;
      const family = `${parentOf(element)?.className} ${element.localName} ${element.classList[0]} ${takes.kinds}`;
      groups.set(family, (groups.get(family) ?? 0) + 1);
      if (groups.get(family) <= MAX_IN_GROUP) list.push(describe(element, takes, known, hovers));
    }
    return { list, layers };
  };

  /** All that the explorer needs to choose its next move. */
  controls.survey = (files) => {
    ray.observe.watch(files);
    const { list, layers } = ray.observe.quietly(listControls);
    const global = [window, document, document.body ?? document];
    const heard = gestures.heardBy(...global);
    const wholeText = document.body?.innerText ?? "";
    const text = wholeText.slice(0, 20000);
    // Numbers go, so that clocks, scores and counters do not make every moment a new state.
    const stable = (words) => squeezed(words.replace(/[\d.,:%+-]+/g, " "));
    const layout = list.map((each) => `${each.group}${each.current}${each.type === "checkbox" && each.empty}`);
    return {
      controls: stringify(list, asItIs), // far cheaper to send than the objects
      taken: ray.fields.taken(),
      loop_died: ray.observe.loopDied(),
      gestures: heard,
      handlers: gestures.handlerTexts(global, heard),
      layers,
      address: `${window.location.pathname}${window.location.hash}`,
      settling_ms: kits.settlingMs(),
      state: ray.observe.hash(
        `${window.location.pathname}${window.location.hash}${stable(text)}${[...new Set(layout)]}`,
      ),
      looping: ray.observe.looping(),
      timers: ray.clock.timers.size,
      bad_values: ray.uploads.guessed ? [] : ray.inspect.badValues(wholeText),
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
