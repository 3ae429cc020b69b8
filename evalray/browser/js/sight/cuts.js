// Text that a box or the screen cuts off, where no scrolling brings it back.
(ray, { Math, document, getComputedStyle, parseFloat }) => {
  const { sight } = ray;
  const ACROSS = { start: "left", end: "right", size: "width", overflow: "overflowX", scroll: "scrollLeft" };
  const DOWN = { start: "top", end: "bottom", size: "height", overflow: "overflowY", scroll: "scrollTop" };
  const NARROW = 1000;
  const MAX_TRIED = 20;
  // How far beyond the edge things are put on purpose: a skip link, a drawer or a toast, and text for screen readers.
  const [TUCKED, PARKED, BANISHED] = [50, 150, 900];
  const ORNAMENT = 90; // a font size
  const SLIDING =
    /carousel|slide|swiper|slick|marquee|ticker|\btrack\b|-track|reel|odometer|drawer|off-?canvas|collaps|accordion|clamp|truncat|preview|excerpt|thumb|leaflet|world|camera/i;
  const EASED = /transform|translate|left|right|top|bottom|margin|width|height|rows/;
  const MAKES_ROOM = /^((max-)?(width|height)|left|right|top|bottom|margin|overflow|grid|flex|white-space)/;
  const HOVERED = /(?<!\\):hover(?=,|$)/g;
  const EXPANDS = /\b(more|expand|continue|full|(show|see|view|read) all)\b|展开|更多|全文/i;
  const TURNS = /^[‹›<>←→❮❯◀▶«»] |\b(prev|previous|next)\b/i;
  let scrolledBefore = false; // a page that stops scrolling later does so for a dialog

  const screenOf = (view, element) => {
    const fixed = view.fixed(element);
    const across = fixed || /hidden|clip/.test(view.style(view.scrollRoot).overflowX);
    const down = fixed || !(view.scrollsDown || scrolledBefore);
    const scroller = fixed ? null : document.scrollingElement;
    return { ...view.screen, scroller, overflowX: across ? "hidden" : "auto", overflowY: down ? "hidden" : "auto" };
  };

  /** The first clip that takes a good part of the line for good, with the share that it takes. */
  const lossOf = (view, element, line, axis) => {
    for (const clip of [...view.clips(element), view.remembered("screen", element, () => screenOf(view, element))]) {
      const offset = (clip.element ?? clip.scroller)?.[axis.scroll] ?? 0;
      const scrolls = /auto|scroll/.test(clip[axis.overflow]);
      if (!scrolls && offset) return null; // a script scrolls it, or we did
      if (scrolls && (clip.element || view.style(document.body).direction === "rtl")) return null;
      const [start, end] = scrolls ? [-offset, Infinity] : [clip[axis.start], clip[axis.end]];
      const lost = line[axis.size] - Math.max(0, Math.min(end, line[axis.end]) - Math.max(start, line[axis.start]));
      const share = lost / line[axis.size];
      // A stand-in for a web font can be wider than the real one, so a few letters prove nothing.
      const enough = axis === DOWN ? share >= 0.4 : share > 0.99 || (share >= 0.25 && lost >= line.height * 2.5);
      if (enough) return { clip, axis, share, start, end, line };
    }
    return null;
  };

  /** By a transform that does more than to centre it. */
  const isShifted = (view, element) => {
    const { transform, translate } = view.style(element);
    const [x, y] = transform.split(/[(,)]/).slice(5, 7).map(parseFloat);
    const centres = (shift, size) => !shift || Math.abs(shift + size / 2) < 1;
    return !centres(x, view.box(element).width) || !centres(y, view.box(element).height) || translate !== "none";
  };

  /** Whether the pointer only lifts or tints it, which is then what its transition is for. */
  const easesForHover = (view, element) => {
    const hovers = view.remembered("hovers", null, () =>
      sight.rules(view).rules.filter(({ selector }) => selector.match(HOVERED)),
    );
    const own = hovers.filter(({ selector }) => sight.matching(view, selector.replace(HOVERED, "")).includes(element));
    return own.length > 0 && !own.some(({ style }) => [...style].some((name) => MAKES_ROOM.test(name)));
  };

  /** `clips` says that it is the box that cuts, whose moving would show nothing more. */
  const eases = (view, element, clips) => {
    const { transitionDuration, transitionProperty, position, maxHeight } = view.style(element);
    const movable = maxHeight !== "none" || (position !== "static" && !clips);
    const eased = (clips ? /width|height|rows/ : EASED).test(transitionProperty);
    return (
      (eased || (transitionProperty === "all" && movable)) &&
      parseFloat(transitionDuration) > 0 &&
      !easesForHover(view, element)
    );
  };

  const hasTwin = (element) =>
    [element.previousElementSibling, element.nextElementSibling].some(
      (each) => each?.localName === element.localName && each.classList[0] === element.classList[0],
    );

  /** A drawer waits at the edge, and a slide among its like. This was moved far away, alone and for good. */
  const isStranded = (view, element) => {
    const { left, right } = view.box(element);
    const far = left > view.screen.right + PARKED * 2 || right < -PARKED * 2;
    return far && !sight.used && !ray.observe.looping() && !hasTwin(element) && !view.fixed(element);
  };

  /** Whether it is made to move or to unfold, like the track of a carousel, a drawer or a map. */
  const slides = (view, element, clips) => {
    const named = SLIDING.test(`${sight.names(element)} ${element.getAttribute("aria-roledescription")}`);
    const steered = /(^|[ ;])(transform|translate):(?! ?translate[XY]?\(-50%)/.test(
      element.getAttribute("style") ?? "",
    );
    return (
      ((isShifted(view, element) || steered) && !isStranded(view, element)) ||
      eases(view, element, clips) ||
      /grab|move/.test(view.style(element).cursor) ||
      (named && !element.parentElement?.querySelector("input[type=range]")) ||
      element.closest("[aria-hidden=true], [inert], [data-state=closed], marquee") !== null
    );
  };

  /** Whether the box shows that it has more, or a control near it offers that. */
  const abridges = (view, box, axis) => {
    const { textOverflow, webkitLineClamp, maxHeight, cursor } = view.style(box);
    const fades = getComputedStyle(box, "::after").backgroundImage.includes("gradient");
    if (textOverflow !== "clip" || webkitLineClamp !== "none" || fades) return true;
    if (maxHeight !== "none" && cursor === "pointer") return true;
    const words = (each) => each.textContent.trim().slice(0, 40);
    const expands = (each) =>
      each?.matches("[aria-expanded]") || (each && words(each).length < 30 && EXPANDS.test(words(each)));
    const turns = (each) => TURNS.test(`${words(each)} ${each.ariaLabel} ${sight.names(each)}`);
    const buttons = axis === ACROSS ? [...(box.parentElement?.querySelectorAll("button, [role=button], a") ?? [])] : [];
    return (
      [box.previousElementSibling, box.nextElementSibling, box.lastElementChild].some(expands) ||
      buttons.slice(0, 60).some(turns)
    );
  };

  /** Whether the outermost of these elements that is wholly beyond the edge waits there for its turn. */
  const waits = (view, elements, { axis, start, end, clip }) => {
    const gapOf = (each) => Math.max(view.box(each)[axis.start] - end, start - view.box(each)[axis.end]);
    const block = elements.findLast((each) => gapOf(each) >= -1);
    if (!block) return false;
    const [box, style, gap] = [view.box(block), view.style(block), gapOf(block)];
    const size = clip[axis.end] - clip[axis.start];
    const positioned = /absolute|fixed/.test(style.position) || parseFloat(style[`margin-${axis.start}`]) < 0;
    const panel = view.fixed(block) || view.paints(block);
    const parked = gap <= TUCKED || (panel && gap < PARKED) || (box[axis.start] % size === 0 && hasTwin(block));
    const screenful = Math.abs(box[axis.size] - size) < 2;
    const inScene = view.placed(block) && (block.ownerSVGElement || ray.observe.looping());
    const banished = gap > BANISHED * 5 || (box[axis.end] < -BANISHED && !block.querySelector("button"));
    return screenful || inScene || (positioned && parked) || banished;
  };

  const isMeant = (view, element, loss) => {
    const { element: box } = loss.clip;
    const chain = view.chain(element);
    const inner = chain.slice(0, chain.indexOf(box ?? document.body));
    const { textIndent, fontSize } = view.style(element);
    return (
      parseFloat(textIndent) < -TUCKED ||
      parseFloat(fontSize) > ORNAMENT ||
      (view.wanders(element) && [...inner, box].includes(view.placed(element))) ||
      inner.some((each) => view.remembered("slides", each, () => slides(view, each, false))) ||
      (box && view.remembered("unfolds", box, () => slides(view, box, true))) ||
      (box && Math.min(view.box(box).width, view.box(box).height) < 8) ||
      (box && view.remembered(`abridges ${loss.axis.size}`, box, () => abridges(view, box, loss.axis))) ||
      waits(view, inner, loss)
    );
  };

  /** A dialog or a loading screen stops the page behind it from scrolling. */
  const isBehindLayer = (view, element) =>
    view
      .stack(view.screen)
      ?.some(
        (layer) =>
          view.style(layer).position === "fixed" &&
          sight.area(view.box(layer)) >= sight.area(view.screen) * 0.8 &&
          !layer.contains(element) &&
          layer.localName !== "canvas" &&
          view.paints(layer),
      ) ||
    (view.select(":modal").length > 0 && !element.closest(":modal"));

  /** Whether a person sees the place where it is cut. */
  const isInSight = (view, { text: { element }, clip, line }) => {
    if (!clip.element) return !isBehindLayer(view, element);
    const partly = sight.area(view.unclipped(element, line)) > 4;
    return partly ? view.shows(element, line) : view.shows(clip.element, view.box(clip.element));
  };

  const losses = (view) =>
    view.remembered("losses", null, () => {
      scrolledBefore ||= view.scrollsDown && view.screen.width >= NARROW;
      return view.readable.flatMap((text) => {
        const lossesOf = (line) => [ACROSS, DOWN].flatMap((axis) => lossOf(view, text.element, line, axis) ?? []);
        const cuts = view.lines(text).flatMap(lossesOf);
        return cuts.length && !cuts.some((cut) => isMeant(view, text.element, cut)) ? [{ ...cuts[0], text }] : [];
      });
    });

  const kindOf = (view, { clip, axis }) => {
    if (axis === ACROSS && view.screen.width < NARROW) return "overflow";
    // A box that ends where the screen does is the screen, to a person.
    const large = clip[axis.end] - clip[axis.start] >= view.screen[axis.size] * 0.95;
    const flush = Math.abs(clip[axis.end] - view.screen[axis.end]) < 20;
    return !clip.element || (large && flush) ? "offscreen_content" : "clipped_text";
  };

  const WORDS = {
    clipped_text: ({ clip }) => `is cut off by ${sight.name(clip.element)}`,
    offscreen_content: ({ share }) => `lies ${share < 1 ? "partly " : ""}off the screen and cannot be scrolled to`,
    overflow: () => "is cut off at the side and cannot be scrolled to",
  };
  for (const kind in WORDS)
    sight.detectors[kind] = (view) => {
      const found = losses(view).filter((loss) => kindOf(view, loss) === kind);
      const loss = found.slice(0, MAX_TRIED).find((each) => isInSight(view, each));
      if (!loss) return null;
      const { text, clip, line, share } = loss;
      const detail = `${sight.quote(text.words)} ${WORDS[kind](loss)}${sight.more(found)}`;
      const box = share < 1 || !clip.element ? line : view.box(clip.element);
      return sight.sighting(text.element, box, detail, { cut: [text.words] });
    };
};
