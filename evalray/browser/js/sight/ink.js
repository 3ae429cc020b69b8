// Text whose colour, by the styles, is that of its background. The tab then checks the pixels.
(ray, { Math, document }) => {
  const { sight } = ray;
  const ALIKE = 18; // the largest difference in any channel, of 255
  const COLOURS = /(rgba?|oklch|oklab|lab|lch|color)\([^()]*\)/g;
  const SECRET =
    /spoiler|secret|hid(e|den)|conceal|mask|redact|blank|cloze|reveal|skeleton|ghost|invisible|empty|placeholder|spacer|sizer|loading|sr-only/i;

  const over = ([red, green, blue, alpha], behind) =>
    [red, green, blue].map((value, index) => value * alpha + behind[index] * (1 - alpha));
  const alike = (one, other) => one.every((value, index) => Math.abs(value - other[index]) <= ALIKE);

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
    return (
      (ink[3] < 0.1 && !gradient) ||
      bar ||
      words.length < 3 ||
      near.some((each) => SECRET.test(sight.names(each))) ||
      element.closest(":disabled, [aria-disabled=true], [aria-hidden=true]")
    );
  };

  const unseen = (view, text) => {
    const style = view.style(text.element);
    const ink = sight.colour(
      text.element.ownerSVGElement && !style.fill.startsWith("url") ? style.fill : style.webkitTextFillColor,
    );
    if (!backgrounds(view, text.element)?.every((each) => alike(over(ink, each), each))) return false;
    return (
      /[\p{L}\p{N}]/u.test(text.words) &&
      view.opacity(text.element) >= 0.9 &&
      !view.distorted(text.element) &&
      !concealed(view, text, ink)
    );
  };

  /** A picture of ours may stand in for a darker one, and a video never plays. */
  const onPicture = (view, element, line) =>
    view.stack(line)?.some((each) => !each.contains(element) && view.paints(each)) ?? true;

  const fields = (view) =>
    view
      .select(sight.TEXT_FIELDS)
      .slice(0, 50)
      .filter(view.displayed)
      .map((element) => ({ element, words: ray.observe.quietly(() => element.value.trim()) }));

  const lineOf = (view, text) => {
    if (text.node) return view.lines(text)[0];
    const { left, top, width, height } = view.box(text.element);
    return sight.intersection(
      { left: left + 6, top: top + 5, right: left + width * 0.6, bottom: top + height - 5 },
      view.box(text.element),
    );
  };

  sight.detectors.invisible_text = (view) => {
    const texts = [...view.texts, ...fields(view)].filter((text) => unseen(view, text));
    for (const text of texts.slice(0, 20)) {
      const line = lineOf(view, text);
      if (!line || !view.shows(text.element, line) || onPicture(view, text.element, line)) continue;
      const detail = `${sight.quote(text.words)} has the colour of its background and cannot be seen${sight.more(texts)}`;
      return sight.sighting(text.element, view.unclipped(text.element, line), detail);
    }
    return null;
  };
};
