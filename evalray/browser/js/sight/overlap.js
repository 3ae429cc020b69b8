// Text that is printed over other text, or lies under a bar that is fixed to the top of the screen.
(ray, { Math }) => {
  const { sight } = ray;
  const MAX_PAIRS = 50000;
  const BAR = 160; // the height of a bar, at most
  const MAX_SIZE_RATIO = 2.5; // beyond it, the larger text is an ornament

  /** One that takes no pointer events is missed by a hit test, so its own background is looked for instead. */
  const backed = (view, element, other) =>
    view.style(element).pointerEvents === "none" &&
    view.chain(element).some((each) => !view.chain(other).includes(each) && view.paints(each));

  /** A much larger text is a numeral or a watermark, unless it is a heading in as strong a colour. */
  const isOrnament = (large, small) => {
    if (large.line.height <= small.line.height * MAX_SIZE_RATIO) return false;
    const [one, other] = [large, small].map(({ text }) => sight.colour(text.style.webkitTextFillColor));
    const alike = one[3] === 1 && one.every((value, index) => Math.abs(value - other[index]) < 80);
    return !(alike && large.text.element.closest("h1, h2") && large.text.words.length > 4);
  };

  const collide = (view, a, b) => {
    const shared = sight.intersection(a.box, b.box);
    const small = Math.min(a.line.height, b.line.height);
    // About three letters, since a stand-in for a web font can be a little wider than the real one.
    const most = shared.width >= small * 1.3 && shared.width >= Math.max(a.line.width, b.line.width) * 0.7;
    if (shared.height < small * 0.45 || (shared.width < small * 2.2 && !most)) return null;
    if (isOrnament(a, b) || isOrnament(b, a)) return null;
    const [one, other] = [a.text.element, b.text.element];
    if (a.text === b.text) return a.line.top === b.line.top ? null : view.shows(one, shared) && shared;
    const copy = a.text.words === b.text.words && shared.width > a.box.width * 0.7; // a shadow or an outline
    // What is fixed passes over whatever scrolls.
    const passing = view.fixed(one) !== view.fixed(other) && sight.scrolled() > 0;
    const sticky = [one, other].some((each) => view.nearest("sticky", each, (_, style) => style.position === "sticky"));
    if (copy || passing || (sticky && sight.used) || backed(view, one, other) || backed(view, other, one)) return null;
    return view.shows(one, shared) && view.shows(other, shared) && shared;
  };

  const overprinted = (view, lines) => {
    let pairs = 0;
    for (const [index, a] of lines.entries())
      for (let next = index + 1; lines[next]?.box.top < a.box.bottom && pairs < MAX_PAIRS; next++, pairs++) {
        const b = lines[next];
        const shared = collide(view, a, b);
        if (!shared) continue;
        const other = a.text === b.text ? "its own next line" : sight.quote(b.text.words);
        return sight.sighting(
          a.text.element,
          shared,
          `${sight.quote(a.text.words)} and ${other} are printed over each other`,
        );
      }
    return null;
  };

  const underBar = (view, lines) => {
    if (sight.scrolled() || sight.used) return null;
    for (const { text, box } of lines.filter((each) => each.box.top >= 0 && each.box.bottom < BAR)) {
      const bar = !view.fixed(text.element) && view.fixed(view.cover(text.element, box));
      const { top, height, width } = bar ? view.box(bar) : {};
      if (
        bar &&
        top <= 0 &&
        height < BAR &&
        width > view.screen.width * 0.9 &&
        !view.distorted(bar) &&
        !bar.textContent.includes(text.words)
      )
        return sight.sighting(
          text.element,
          box,
          `${sight.quote(text.words)} lies under ${ray.elements.describe(bar)}, which is fixed over it`,
        );
    }
    return null;
  };

  sight.detectors.overlapping_text = (view) => {
    // A long entry runs under the unit or the button at its field's end.
    const long = (text) => !text.node && view.lines(text)[0].width > view.box(text.element).width * 0.7;
    const texts = view.readable.filter((text) => !view.wanders(text.element) && !long(text));
    const lines = texts
      .flatMap((text) => view.lines(text).map((line) => ({ text, line, box: view.unclipped(text.element, line) })))
      .filter(({ box }) => box.width >= 2 && box.height >= 2)
      .sort((a, b) => a.box.top - b.box.top);
    return overprinted(view, lines) ?? underBar(view, lines);
  };
};
