// Finding elements as Playwright does, and readying them for real input.
(ray, { Error, Event, Map, Math, Object, RegExp, document, getComputedStyle }) => {
  const elements = (ray.elements = { engine: null });
  elements.named = new Map(); // by a name such as "@12.0", which is taken wherever a path is
  // What the selector engine needs, kept from before the app could declare its own.
  const BUILT_IN = `Array Boolean Date Element Error Function JSON Map Math MutationObserver Node Number Object Promise
    RegExp Set String Symbol WeakMap getComputedStyle isFinite isNaN parseFloat parseInt performance`;
  elements.builtIn = Object.fromEntries(BUILT_IN.split(/\s+/).map((name) => [name, window[name]]));
  // Inside :is() and :where(), CSS would silently ignore one of Playwright's own pseudo-classes.
  const FORGIVEN = /:(is|where)\(.*:(has-text|text|visible|light|nth-match|left-of|right-of|above|below|near)/s;
  const NOT_TEXT = ["script", "style", "noscript", "head", "template"];
  const valueSetter = (kind) => Object.getOwnPropertyDescriptor(kind.prototype, "value").set;
  const VALUE_SETTERS = {
    input: valueSetter(window.HTMLInputElement),
    select: valueSetter(window.HTMLSelectElement),
  };

  /** Plain CSS in a page without shadow roots is the browser's own job. The rest needs the engine. */
  elements.all = (selector) => {
    try {
      if (!ray.roots.some((root) => root.host) && !FORGIVEN.test(selector))
        return [...document.querySelectorAll(selector)];
    } catch {
      // Not CSS.
    }
    if (!elements.engine) throw new Error("evalray: the selector engine is needed");
    return elements.engine(selector);
  };

  const sized = (element) => {
    if (getComputedStyle(element).display === "contents")
      return [...element.childNodes].some((node) => (node.nodeType === 1 ? sized(node) : node.data.trim()));
    if (!VISIBILITY.displayed(element)) return false;
    const { width, height } = element.getBoundingClientRect();
    return width > 0 && height > 0;
  };
  const VISIBILITY = {
    displayed: (element) => element.checkVisibility({ visibilityProperty: true }),
    opaque: (element) => element.checkVisibility({ visibilityProperty: true, opacityProperty: true }),
    sized,
    seen: (element) => VISIBILITY.opaque(element) && sized(element),
  };

  /**
   * "displayed": neither `display` nor `visibility` hides it. "opaque": displayed, and its opacity is not 0.
   * "sized": displayed, and it has an area, which is Playwright's "visible". "seen": opaque and sized.
   */
  elements.visible = (element, level) => VISIBILITY[level](element);

  elements.first = (selector) => elements.all(selector).find(sized);

  /** The innermost visible elements whose text passes the test. */
  elements.whoseText = (passes) => {
    const found = [];
    const visit = (element) => {
      if (NOT_TEXT.includes(element.localName)) return { text: "", matches: false };
      let [text, inner] = ["", false];
      if (element.localName === "input" && ["submit", "button", "reset"].includes(element.type)) text = element.value;
      for (const node of [...element.childNodes, ...(element.shadowRoot?.childNodes ?? [])]) {
        const child = node.nodeType === 1 ? visit(node) : { text: node.nodeType === 3 ? node.data : "" };
        text += child.text;
        inner ||= child.matches;
      }
      const matches = passes(text);
      if (matches && !inner) found.push(element);
      return { text, matches };
    };
    visit(document.documentElement);
    return found.filter(sized);
  };

  elements.withText = (source, flags) => elements.whoseText(RegExp.prototype.test.bind(new RegExp(source, flags)));

  elements.parent = (node) => node.assignedSlot ?? node.parentElement ?? node.getRootNode().host;

  elements.within = (node, ancestor) => {
    for (; node; node = elements.parent(node)) if (node === ancestor) return true;
    return false;
  };

  elements.disabled = (element) =>
    element.matches(":disabled") || element.closest('[aria-disabled="true"], button:disabled') !== null;

  elements.describe = (element) => {
    const id = element.getAttribute("id");
    const name = id ? `#${id}` : element.classList[0] ? `.${element.classList[0]}` : "";
    const text = (element.getAttribute("aria-label") ?? element.textContent).replace(/\s+/g, " ").trim();
    return element.localName + name + (text && text.length <= 80 ? ` "${text.slice(0, 40)}"` : "");
  };

  const hitAt = (owner, x, y) => {
    let hit = owner.elementFromPoint(x, y);
    for (let root; hit && (root = ray.roots.find((each) => each.host === hit));) {
      const inner = root.elementFromPoint(x, y);
      if (!inner || inner === hit) break;
      hit = inner;
    }
    return hit;
  };

  /** The point at these fractions of the element's part that is in view, and what is on top there. */
  elements.pointOn = (element, across = 0.5, down = 0.5) => {
    const view = element.ownerDocument.defaultView;
    const { clientWidth, clientHeight } = view.document.documentElement;
    const [width, height] = [clientWidth || view.innerWidth, view.visualViewport?.height ?? clientHeight];
    for (const box of element.getClientRects()) {
      const [left, right] = [Math.max(box.left, 0), Math.min(box.right, width)];
      const [top, bottom] = [Math.max(box.top, 0), Math.min(box.bottom, height)];
      if (right <= left || bottom <= top) continue;
      let [x, y] = [left + (right - left) * across, top + (bottom - top) * down];
      let hit = hitAt(view.document, x, y);
      for (let inner = view; inner !== window;) {
        const frame = inner.frameElement;
        inner = frame.ownerDocument.defaultView;
        const outer = frame.getBoundingClientRect();
        [x, y] = [x + outer.left + frame.clientLeft, y + outer.top + frame.clientTop];
        const above = hitAt(frame.ownerDocument, x, y);
        if (above !== frame) hit = above;
      }
      return { x, y, hit };
    }
    return null;
  };

  /** Scroll until a pointer would reach the element. Gives the point, or what is in the way. */
  elements.aim = (element, spots = [[0.5, 0.5]]) => {
    const receiver = element.closest("button, a, [role=button], [role=link]") ?? element;
    let obstacle = null;
    for (const block of [null, "center", "end", "start"]) {
      if (block) ray.scrolling.reveal(element, block);
      else element.scrollIntoViewIfNeeded?.(true);
      for (const spot of spots) {
        const point = elements.pointOn(element, ...spot);
        if (point?.hit && elements.within(point.hit, receiver)) return { x: point.x, y: point.y };
        obstacle ??= point?.hit;
      }
    }
    return { obstacle };
  };

  /** Set a control's value past any framework's own setter, and tell the page. */
  elements.setValue = (element, value) => {
    VALUE_SETTERS[element.localName].call(element, value);
    for (const type of ["input", "change"])
      element.dispatchEvent(new Event(type, { bubbles: true, composed: type === "input" }));
  };
};
