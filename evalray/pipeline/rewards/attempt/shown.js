// What the page shows, whatever its elements are called: its text and its styled names, grouped by how they look.
(ray, { Boolean, Map, Object, Set, getComputedStyle }) => {
  const MAX_ELEMENTS = 4000;
  const MAX_TEXT = 2000;
  const UNSEEN = "script, style, noscript, template, defs, title, desc";
  const LOOK = ["color", "backgroundColor", "backgroundImage", "borderRadius", "borderWidth", "fontSize", "fill"];
  const SIGNS = ["canvas", "svg", "table", "img", "select", "textarea", "input", "input[type=range]", "[draggable]"];

  const within = (root) =>
    [...root.querySelectorAll("*")].flatMap((each) => [each, ...(each.shadowRoot ? within(each.shadowRoot) : [])]);

  // Opacity is not asked, since sections often fade in as the page is scrolled.
  const takesRoom = (element, style) => {
    const { width, height, right, bottom } = ray.elements.builtIn.Element.prototype.getBoundingClientRect.call(element);
    const onPage = right + window.scrollX > 0 && bottom + window.scrollY > 0;
    return width + height > 4 && onPage && style.visibility === "visible";
  };

  const ownText = (element) =>
    [...element.childNodes]
      .map((node) => (node.nodeType === 3 ? node.data : ""))
      .join(" ")
      .trim()
      .slice(0, MAX_TEXT)
      .toWellFormed();

  /** A picture made of boxes or shapes has no text, and only its parts' names say what it is. */
  const isPainted = (element, style) =>
    !element.textContent.trim() &&
    !element.matches("input, textarea, select, button, canvas") &&
    Boolean(
      element.ownerSVGElement ||
      style.backgroundColor !== "rgba(0, 0, 0, 0)" ||
      style.backgroundImage !== "none" ||
      style.borderWidth !== "0px",
    );

  const nameOf = (element) =>
    `${element.getAttribute("id") ?? ""} ${element.getAttribute("class") ?? ""}`.trim().slice(0, 100).toWellFormed();

  /** Its animations' names, and the properties that they change. */
  const motionsOf = (element) =>
    element
      .getAnimations()
      .slice(0, 3)
      .flatMap((motion) => [motion.animationName ?? "", ...Object.keys(motion.effect?.getKeyframes()[0] ?? {})])
      .map((name) => name.slice(0, 100).toWellFormed());

  ray.shown = () => {
    const looks = new Map();
    const note = (element, style, text) => {
      const painted = isPainted(element, style);
      const key = [element.localName, painted, ...LOOK.map((name) => style[name])].join();
      if (!looks.has(key)) looks.set(key, { texts: new Set(), names: new Set(), painted });
      if (text) looks.get(key).texts.add(text);
      if (painted) for (const name of [nameOf(element), ...motionsOf(element)]) looks.get(key).names.add(name);
    };
    const elements = within(document.body ?? document).slice(0, MAX_ELEMENTS);
    const headings = [document.querySelector("title")?.textContent ?? ""];
    for (const element of elements) {
      const style = getComputedStyle(element);
      if (element.closest(UNSEEN) || !takesRoom(element, style)) continue;
      note(element, style, ownText(element) || element.getAttribute("placeholder")?.toWellFormed());
      for (const part of ["::before", "::after"].map((name) => getComputedStyle(element, name)))
        if (part.content !== "none") note(element, part);
      if (element.matches("h1, h2")) headings.push(element.textContent);
    }
    const signs = SIGNS.filter((selector) => elements.some((element) => element.matches(selector)));
    const animated =
      document.getAnimations().length || document.querySelector("animate, animateTransform, animateMotion");
    return {
      looks: [...looks.values()].map(({ texts, names, painted }) => ({
        texts: [...texts],
        names: [...names],
        painted,
      })),
      headings: headings.slice(0, 3).map((text) => text.slice(0, 200).toWellFormed()),
      signs: animated ? [...signs, "animation"] : signs,
    };
  };
};
