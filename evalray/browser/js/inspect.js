// Faults that show without acting on the page.
(ray, { Boolean, Map, Math, RegExp, Set, document, getComputedStyle }) => {
  const inspect = (ray.inspect = {});
  const BAD =
    /(?<![A-Za-z])(NaN|(undefined|Invalid Date)(?![a-z]{3}))|\[object \w+\]|(?<![A-Za-z])Infinity\b|(?:^|[:$,] ?)null\W?$|\$\{[\w.]+\}/;
  const BAD_IN_ANY_CASE = new RegExp(BAD, "i"); // as CSS may have transformed it
  const SIGN_IN = /log\s?in|sign\s?in|unlock|authenticat|登录|登入/i;
  const drawn = new Map(); // bad text on a canvas or in an alert: where it was

  /** Text such as "NaN" that a person can see. `visible` is the page's text, which is usually enough to say no. */
  inspect.badValues = (visible) => {
    const found = [...drawn].map(([text, canvas]) => ({ text, element: ray.elements.describe(canvas) }));
    drawn.clear();
    const note = (text, element) => {
      if (!BAD.test(text) || element.closest("script, style, code, pre, kbd, samp, textarea")) return;
      if (ray.elements.visible(element, "seen"))
        found.push({ text: text.slice(0, 300), element: ray.elements.describe(element) });
    };
    for (const root of ray.liveRoots()) {
      ray.observe.quietly(() =>
        root.querySelectorAll("input:not([type=hidden]), output").forEach((each) => note(each.value, each)),
      );
      if (root === document && !visible.split("\n").some((line) => BAD_IN_ANY_CASE.test(line.trim()))) continue;
      const texts = document.createTreeWalker(root, 4);
      while (texts.nextNode() && found.length < 20)
        if (texts.currentNode.parentElement) note(texts.currentNode.data.trim(), texts.currentNode.parentElement);
    }
    return found;
  };

  const floats = (element) =>
    Boolean(element) && (getComputedStyle(element).position === "fixed" || floats(element.parentElement));

  inspect.speaksOfSigningIn = (visible) => SIGN_IN.test(visible) && !/(log|sign)\s?out|退出/i.test(visible);

  /** The password field of a sign-in form that is on top, or null. */
  inspect.gated = (visible) => {
    const onTop = (field) => ray.elements.visible(field, "opaque") && ray.elements.pointOn(field)?.hit === field;
    const field = ray
      .liveRoots()
      .flatMap((root) => [...root.querySelectorAll("input[type=password]")])
      .find(onTop);
    return field && (SIGN_IN.test(visible) || floats(field) || field.getRootNode() !== document)
      ? ray.elements.describe(field)
      : null;
  };

  /** How much of the page a person can read and use, and how much they cannot. */
  inspect.access = () => {
    const all = ray
      .liveRoots()
      .flatMap((root) => [...root.querySelectorAll("button, a[href], input, select, textarea")]);
    const open = (element) => {
      const hit = ray.elements.visible(element, "opaque") && ray.elements.pointOn(element)?.hit;
      return Boolean(hit) && ray.elements.within(hit, element);
    };
    const texts = [...document.querySelectorAll("p, li, td, h1, h2, h3")].filter(open);
    return {
      controls: all.length,
      open: all.filter(open).length,
      text: texts.reduce((sum, each) => sum + each.textContent.length, 0),
    };
  };

  /** Whether there is anything but a background. */
  inspect.hasContent = () =>
    Boolean(document.body && ray.elements.visible(document.body, "opaque") && document.body.innerText.trim()) ||
    ray.controls.everything().some((element) => {
      if (!ray.elements.visible(element, "seen")) return false;
      if (element.matches("img, svg *, video, input, button, select, textarea, iframe") || element.innerText?.trim())
        return true;
      if (element.localName === "canvas") return ray.canvas.surfaces.get(element)?.version !== 0;
      const style = getComputedStyle(element);
      const painted = style.backgroundImage !== "none" || style.backgroundColor !== "rgba(0, 0, 0, 0)";
      return (
        painted ||
        style.borderStyle !== "none" ||
        style.boxShadow !== "none" ||
        getComputedStyle(element, "::before").content !== "none"
      );
    });

  /** By how much the page scrolls sideways, and the outermost element that makes it. */
  inspect.overflow = () => {
    if (!document.documentElement) return null;
    const { scrollWidth, clientWidth } = document.scrollingElement ?? document.documentElement;
    const styles = [document.documentElement, document.body ?? document.documentElement].map(
      (each) => getComputedStyle(each).overflowX,
    );
    if (scrollWidth <= clientWidth + 4 || /hidden|clip/.test(styles[0] === "visible" ? styles[1] : styles[0]))
      return null;
    const edge = (element) => element.getBoundingClientRect().right + window.scrollX;
    const widest = ray.controls
      .everything()
      .find((each) => Math.abs(edge(each) - scrollWidth) < 40 && edge(each) > clientWidth);
    const top = widest?.getBoundingClientRect().top ?? 0;
    return {
      width: scrollWidth,
      element: widest ? ray.elements.describe(widest) : null,
      top,
      scrolled: window.scrollY,
    };
  };

  inspect.markup = () => {
    const ids = [...document.querySelectorAll("[id]:not(svg *)")].map((each) => each.getAttribute("id"));
    return {
      has_doctype: +(document.doctype !== null),
      has_title: +Boolean(document.querySelector("title")?.textContent.trim()),
      has_language: +Boolean(document.documentElement?.getAttribute("lang")),
      has_viewport: +(document.querySelector("meta[name=viewport]") !== null),
      has_structure: +(document.querySelector("main, header, nav, section, article, footer, aside, h1") !== null),
      has_unique_ids: +(new Set(ids).size === ids.length),
    };
  };

  ray.patches.push((win) =>
    ray.wrap(win, "alert", (alert, self, args) => {
      if (drawn.size < 5 && BAD.test(args[0] ?? "") && document.body)
        drawn.set(`${args[0]}`.slice(0, 300), document.body);
      return alert.apply(self, args);
    }),
  );
  ray.patches.push((win) =>
    ray.wrap(win.CanvasRenderingContext2D.prototype, "fillText", (fill, context, args) => {
      if (drawn.size < 5 && BAD.test(args[0]) && context.canvas.isConnected)
        drawn.set(`${args[0]}`.slice(0, 300), context.canvas);
      return fill.apply(context, args);
    }),
  );
};
