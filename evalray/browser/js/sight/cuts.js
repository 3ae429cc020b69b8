// Text that a box or the screen cuts off, where no scrolling brings it back.
(ray, { Math, document, getComputedStyle, parseFloat }) => {
  const { sight } = ray;
  const ACROSS = { start: "left", end: "right", size: "width", overflow: "overflowX", scroll: "scrollLeft" };
  const DOWN = { start: "top", end: "bottom", size: "height", overflow: "overflowY", scroll: "scrollTop" };
  const NARROW = 1000;
  const PARKED = 150; // a drawer or a toast waits no farther than this beyond the edge
  const BANISHED = -900; // text for screen readers is put farther away than this
  const SLIDING =
    /carousel|slide|swiper|slick|marquee|ticker|track|reel|odometer|drawer|off-?canvas|collaps|accordion|clamp|truncat|preview|excerpt|thumb|leaflet|world|camera/i;
  const EXPANDS = /\b(more|expand|continue|full|all)\b|展开|更多|全文/i;
  const TURNS = /^[‹›<>←→❮❯◀▶«»] |\b(prev|previous|next)\b/i;
  let scrolledBefore = false; // a page that stops scrolling later does so for a dialog

  const screenOf = (view, element) => {
    const { overflowX, overflowY } = view.style(view.scrollRoot);
    const scrolls = (overflow) => (/hidden|clip/.test(overflow) && !scrolledBefore ? "hidden" : "auto");
    if (view.fixed(element)) return { ...view.screen, overflowX: "hidden", overflowY: "hidden" };
    return {
      ...view.screen,
      overflowX: /hidden|clip/.test(overflowX) ? "hidden" : "auto",
      overflowY: scrolls(overflowY),
    };
  };

  /** The first clip that takes a good part of the line for good, with the share that it takes. */
  const lossOf = (view, element, line, axis) => {
    for (const clip of [...view.clips(element), screenOf(view, element)]) {
      const offset =
        clip.element || !view.fixed(element) ? (clip.element ?? document.scrollingElement)?.[axis.scroll] : 0;
      const scrolls = /auto|scroll/.test(clip[axis.overflow]);
      if (!scrolls && offset) return null; // a script scrolls it, or we did
      if (scrolls && clip.element) return null;
      if (scrolls && view.style(document.body).direction === "rtl") return null;
      const [start, end] = scrolls ? [-offset, Infinity] : [clip[axis.start], clip[axis.end]];
      const lost = line[axis.size] - Math.max(0, Math.min(end, line[axis.end]) - Math.max(start, line[axis.start]));
      const share = lost / line[axis.size];
      // A stand-in for a web font can be wider than the real one, so a few letters prove nothing.
      const enough = axis === DOWN ? share >= 0.4 : share > 0.99 || (share >= 0.25 && lost >= line.height * 2.5);
      if (enough) return { clip, axis, share, start, end };
    }
    return null;
  };

  const slides = (view, element) => {
    const style = view.style(element);
    const eases = parseFloat(style.transitionDuration) > 0;
    const [, , , , , x, y] = style.transform.split(/[(,)]/).map(parseFloat);
    const centred = (shift, size) => !shift || Math.abs(shift + size / 2) < 1;
    const shifted =
      !centred(x, view.box(element).width) || !centred(y, view.box(element).height) || style.translate !== "none";
    return (
      shifted ||
      (eases && /transform|translate|left|right|top|bottom|margin|width|height|rows/.test(style.transitionProperty)) ||
      (eases && style.transitionProperty === "all" && (style.position !== "static" || style.maxHeight !== "none")) ||
      /grab|move/.test(style.cursor) ||
      /(^|[ ;])(transform|translate):/.test(element.getAttribute("style") ?? "") ||
      SLIDING.test(`${sight.names(element)} ${element.getAttribute("aria-roledescription")}`) ||
      element.matches("[aria-hidden=true], [inert], [data-state=closed], marquee")
    );
  };

  /** Whether the box shows that it has more, or offers it. */
  const abridges = (view, box, axis) => {
    const style = view.style(box);
    if (style.textOverflow !== "clip" || style.webkitLineClamp !== "none") return true;
    if (/gradient/.test(getComputedStyle(box, "::after").backgroundImage)) return true;
    const near = [box.previousElementSibling, box.nextElementSibling, box.lastElementChild].filter(Boolean);
    const offers = (each) =>
      each.matches("[aria-expanded]") || (each.textContent.trim().length < 30 && EXPANDS.test(each.textContent));
    const arrows = [...(box.parentElement?.querySelectorAll("button, [role=button], a") ?? [])].slice(0, 60);
    const turns = (each) =>
      TURNS.test(`${each.textContent.trim().slice(0, 30)} ${each.ariaLabel} ${sight.names(each)}`);
    if (axis === ACROSS && arrows.some(turns)) return true;
    return near.some(offers) || (style.maxHeight !== "none" && style.cursor === "pointer");
  };

  /** Whether the outermost element that is wholly beyond the edge waits there for its turn. */
  const waits = (view, between, { axis, start, end, clip }) => {
    const beyond = (each) => view.box(each)[axis.start] >= end - 1 || view.box(each)[axis.end] <= start + 1;
    const block = between.findLast(beyond);
    if (!block) return false;
    const box = view.box(block);
    const gap = Math.max(box[axis.start] - end, start - box[axis.end]);
    const size = clip[axis.end] - clip[axis.start];
    const positioned =
      /absolute|fixed/.test(view.style(block).position) || parseFloat(view.style(block)[`margin-${axis.start}`]) < 0;
    const screenful = Math.abs(box[axis.size] - size) < 2;
    // What a script has placed beyond the edge of a moving scene is part of that scene.
    const inScene = view.placed(block) && (sight.used || ray.observe.looping() || block.ownerSVGElement);
    const parked =
      positioned &&
      (gap <= 50 || (gap < PARKED && (view.fixed(block) || view.paints(block))) || box[axis.start] % size === 0);
    return screenful || inScene || parked || box[axis.end] < BANISHED || gap > 5000;
  };

  const meant = (view, text, loss) => {
    const chain = view.chain(text.element);
    const { element: box } = loss.clip;
    const between = chain.slice(0, chain.indexOf(box ?? document.body) + (box ? 1 : 0));
    if (between.some((each) => view.remembered("slides", each, () => slides(view, each)))) return true;
    if (parseFloat(view.style(text.element).textIndent) < -50 || parseFloat(view.style(text.element).fontSize) > 90)
      return true;
    if (view.placed(text.element) && sight.used && between.includes(view.placed(text.element))) return true;
    if (box && (view.box(box).width < 8 || view.box(box).height < 8 || abridges(view, box, loss.axis))) return true;
    return waits(view, box ? between.slice(0, -1) : between, loss);
  };

  /** Whether a person sees the place where it is cut. */
  const inSight = (view, text, { clip, line }) => {
    if (!clip.element) {
      const shown = view.chain(text.element).find((each) => {
        const part = sight.intersection(view.box(each), view.screen);
        return part.width >= 8 && part.height >= 8;
      });
      const whole = (each) =>
        view.box(each).width >= view.screen.width * 0.9 && view.box(each).height >= view.screen.height * 0.9;
      const behind = view
        .stack(view.screen)
        ?.some(
          (each) =>
            view.style(each).position === "fixed" &&
            whole(each) &&
            !each.contains(text.element) &&
            !each.matches("canvas") &&
            view.paints(each),
        );
      return shown !== undefined && !behind;
    }
    const part = view.unclipped(text.element, line);
    return part.width >= 2 && part.height >= 2
      ? view.shows(text.element, part)
      : view.shows(clip.element, view.box(clip.element));
  };

  const losses = (view) =>
    view.remembered("losses", null, () => {
      scrolledBefore ||= view.scrollsDown && !ray.observe.looping() && view.screen.width >= NARROW;
      const found = [];
      for (const text of view.readable) {
        const cuts = view
          .lines(text)
          .flatMap((line) =>
            [ACROSS, DOWN]
              .map((axis) => ({ ...lossOf(view, text.element, line, axis), line, text }))
              .filter((each) => each.clip),
          );
        if (cuts.length && !cuts.some((cut) => meant(view, text, cut))) found.push(cuts[0]);
      }
      return found;
    });

  const first = (view, wanted, describe) => {
    const matching = losses(view).filter(wanted);
    const loss = matching.slice(0, 20).find((each) => inSight(view, each.text, each));
    if (!loss) return null;
    const more = matching.length > 1 ? `, with ${matching.length - 1} more texts` : "";
    const box = loss.clip.element ? view.unclipped(loss.clip.element, view.box(loss.clip.element)) : loss.line;
    const place = loss.share < 1 ? loss.line : box;
    return sight.sighting(loss.text.element, place, `${sight.quote(loss.text.words)} ${describe(loss)}${more}`);
  };

  const tooWide = (view, loss) => loss.axis === ACROSS && view.screen.width < NARROW;
  /** A box as large as the screen is the screen, to a person. */
  const byScreen = (view, { clip, axis }) =>
    !clip.element ||
    (clip[axis.end] - clip[axis.start] >= view.screen[axis.size] * 0.95 &&
      Math.abs(clip[axis.end] - view.screen[axis.end]) < 20);

  sight.detectors.clipped_text = (view) =>
    first(
      view,
      (loss) => !byScreen(view, loss) && !tooWide(view, loss),
      (loss) => `is cut off by ${ray.elements.describe(loss.clip.element).split(' "')[0]}`,
    );

  sight.detectors.offscreen_content = (view) =>
    first(
      view,
      (loss) => byScreen(view, loss) && !tooWide(view, loss),
      (loss) => `lies ${loss.share < 1 ? "partly " : ""}off the screen and cannot be scrolled to`,
    );

  sight.detectors.overflow = (view) =>
    first(
      view,
      (loss) => tooWide(view, loss),
      () => "is cut off at the side and cannot be scrolled to",
    );
};
