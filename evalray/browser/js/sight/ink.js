// Text whose colour, by the styles, is that of its background. The tab then checks the pixels.
(ray, { Math, document, parseFloat }) => {
  const { sight } = ray;
  const ALIKE = 18; // the largest difference in any channel, of 255
  const NEARLY = { difference: 45, contrast: 1.25, size: 32 }; // larger text that is this pale is an ornament
  const COLOURS = /(rgba?|oklch|oklab|lab|lch|color)\([^()]*\)/g;
  const SECRET =
    /spoiler|secret|hid(e|den)|conceal|mask|redact|blank|cloze|reveal|skeleton|ghost|invisible|empty|placeholder|spacer|sizer|loading|sr-only/i;

  const over = ([red, green, blue, alpha], behind) =>
    [red, green, blue].map((value, index) => value * alpha + behind[index] * (1 - alpha));
  const difference = (one, other) => Math.max(...one.map((value, index) => Math.abs(value - other[index])));
  const luminance = (colour) =>
    [0.2126, 0.7152, 0.0722].reduce((sum, weight, index) => sum + weight * (colour[index] / 255) ** 2.2, 0.05);
  const contrast = (one, other) => Math.max(luminance(one) / luminance(other), luminance(other) / luminance(one));

  /** The colours that may be behind the element's text, or null if it is a picture. */
  const backgrounds = (view, element) => {
    if (!element) return [view.style(document.documentElement).colorScheme === "dark" ? [18, 18, 18] : [255, 255, 255]];
    return view.remembered("backgrounds", element, () => {
      const { backgroundColor, backgroundImage, backgroundClip } = view.style(element);
      if (backgroundImage.includes("url(") || (backgroundClip === "text" && backgroundImage !== "none")) return null;
      const own = sight.colour(backgroundColor);
      const behind =
        own[3] === 1
          ? [own.slice(0, 3)]
          : backgrounds(view, ray.elements.parent(element))?.map((each) => over(own, each));
      const stops = backgroundImage.match(COLOURS)?.map(sight.colour);
      return (stops ? behind?.flatMap((each) => stops.map((stop) => over(stop, each))).slice(0, 16) : behind) ?? null;
    });
  };

  /** A spoiler, the face of a card that is turned down, or a cell that keeps its number to itself. */
  const concealed = (view, { element, words }, ink) => {
    const near = view
      .chain(element)
      .slice(0, 3)
      .filter((each) => each.textContent.trim().length <= words.length + 20);
    const style = view.style(element);
    const gradient = near.some((each) => view.style(each).backgroundImage !== "none");
    const bar = near.some(
      (each) =>
        view.style(each).backgroundColor === style.color &&
        !each.matches("button, a, td, th, input") &&
        (view.style(each).display === "inline" ||
          view.style(each).cursor === "pointer" ||
          ray.hadListeners(each) ||
          each.onclick),
    );
    const cell = element.closest("td, th");
    const figure = cell && words !== "0" && !cell.onclick && !ray.hadListeners(cell) && style.cursor !== "pointer";
    return (
      (ink[3] < 0.1 && !gradient && style.backgroundClip !== "text") ||
      bar ||
      (words.length < 3 && !figure) ||
      near.some((each) => SECRET.test(sight.names(each))) ||
      element.closest(":disabled, [aria-disabled=true], [aria-hidden=true]")
    );
  };

  /** By how much the text differs from its background, if that is too little to read it. */
  const traceOf = (view, text) => {
    const { element, style, words } = text;
    const ink = sight.colour(
      element.ownerSVGElement && !style.fill.startsWith("url") ? style.fill : style.webkitTextFillColor,
    );
    const pairs = backgrounds(view, element)?.map((each) => [over(ink, each), each]);
    const trace = pairs ? Math.max(...pairs.map((pair) => difference(...pair))) : Infinity;
    if (trace > NEARLY.difference) return null;
    const plain = words.length > 3 && parseFloat(style.fontSize) < NEARLY.size && (text.node || text.editable);
    if (trace > ALIKE && !(plain && pairs.every((pair) => contrast(...pair) < NEARLY.contrast))) return null;
    const meant = !/[\p{L}\p{N}]/u.test(words) || view.opacity(element) < 0.9 || view.distorted(element);
    return meant || concealed(view, text, ink) ? null : trace;
  };

  /** A picture of ours may stand in for a darker one, and a video never plays. */
  const onPicture = (view, element, line) =>
    view.stack(line)?.some((each) => !each.contains(element) && view.paints(each)) ?? true;

  sight.detectors.invisible_text = (view) => {
    const texts = view.allTexts.filter((text) => traceOf(view, text) !== null);
    for (const text of texts.slice(0, 20)) {
      const [line] = view.lines(text);
      if (!line || !view.shows(text.element, line) || onPicture(view, text.element, line)) continue;
      const trace = traceOf(view, text);
      const [nearly, seen] = trace > ALIKE ? ["nearly ", "can hardly be read"] : ["", "cannot be seen"];
      const detail = `${sight.quote(text.words)} has ${nearly}the colour of its background and ${seen}`;
      return sight.sighting(text.element, view.unclipped(text.element, line), detail + sight.more(texts), { trace });
    }
    return null;
  };
};
