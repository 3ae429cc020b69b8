// How the page looks, whatever its markup says: too dear for every move, so only a suspect's twin asks.
(ray, { getComputedStyle }) => {
  const { controls, elements, observe } = ray;
  const PROPERTIES = `color background opacity transform translate scale rotate filter backdropFilter boxShadow border
    borderRadius outline font textDecoration textShadow textTransform textAlign letterSpacing whiteSpace clipPath zIndex
    overflow cursor pointerEvents fill stroke strokeWidth content animationName animationPlayState colorScheme
    mixBlendMode listStyle objectFit direction`.split(/\s+/);

  const stylesOf = (element, pseudo) => {
    const style = getComputedStyle(element, pseudo);
    return pseudo && style.content === "none" ? "" : PROPERTIES.map((name) => style[name]).join();
  };

  const looksOf = (element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    if (!(width * height) && !element.hasChildNodes()) return [];
    const words = [...element.childNodes].map((node) => node.data ?? "").join("");
    return [x, y, width, height, words, ...[null, "::before", "::after"].map((pseudo) => stylesOf(element, pseudo))];
  };

  /** A hash of all that shows, but for the tick of the box at `path`. */
  observe.appearance = (path) => {
    const box = controls.find(path)?.control ?? controls.find(path);
    const own = box?.matches("input") ? [box, box.nextElementSibling, ...box.labels] : [];
    const shown = [window.document.documentElement, window.document.body, ...controls.everything()].filter(
      (each) => elements.visible(each, "opaque") && !own.some((part) => part?.contains(each)),
    );
    return observe.hash(shown.flatMap(looksOf).join());
  };
};
