// Getting a pointer onto a control, and telling a fault from a dialog when something is in the way.
(ray, { Math, WheelEvent, document, getComputedStyle }) => {
  const { controls, elements } = ray;
  const reach = (ray.reach = {});
  const SPOTS = [
    [0.5, 0.5],
    [0.2, 0.25],
    [0.8, 0.75],
    [0.8, 0.25],
    [0.2, 0.75],
  ];
  const TEXT_FIELD = "input:read-write, textarea, [contenteditable]";
  const DIALOG = "dialog[open], [role=dialog], [role=alertdialog], [aria-modal=true], :popover-open";

  const paints = (element, x, y) => {
    const style = getComputedStyle(element);
    if (!elements.visible(element, "opaque") || style.opacity < 0.05) return false;
    if (element.localName === "canvas") return ray.observe.paintedAt(element, x, y);
    if (element.matches("img, video, iframe, svg *, input, select, textarea, button, label, a")) return true;
    const alpha = /^rgba\(.*,\s*([\d.]+)\)$/.exec(style.backgroundColor)?.[1] ?? 1;
    return alpha >= 0.05 || style.backgroundImage !== "none" || style.backdropFilter !== "none";
  };

  /** A small, faint ornament, through which a control is plain to see. A backdrop or a "locked" veil is meant to cover. */
  const isOrnament = (element) => {
    const { width, height } = element.getBoundingClientRect();
    const { opacity, backgroundImage, filter } = getComputedStyle(element);
    const isSmall = width * height < (window.innerWidth * window.innerHeight) / 8;
    const isSoft = /gradient/.test(backgroundImage) || /blur/.test(filter);
    return isSmall && isSoft && opacity <= 0.4 && !element.firstChild;
  };

  const clipped = (element) => {
    const box = element.getBoundingClientRect();
    const [x, y] = [box.left + box.width / 2, box.top + box.height / 2];
    for (let outer = elements.parent(element); outer && outer !== document.body; outer = elements.parent(outer)) {
      const style = getComputedStyle(outer);
      const { left, right, top, bottom } = outer.getBoundingClientRect();
      if (style.overflow !== "visible" && (x < left || x > right || y < top || y > bottom)) return true;
      if (style.backfaceVisibility === "hidden" || style.clipPath !== "none" || style.opacity < 0.7) return true;
    }
    return false;
  };

  /** Whether it only shows where to click, and leaves the click to what lies beneath it. */
  const passesClicksOn = (element, beneath) => {
    const { EVENTS, handlersOf, parentOf } = ray.gestures;
    const listens = (target) => handlersOf(target, EVENTS.click).length > 0 || ray.listensTo(target, EVENTS.click);
    if (listens(element) || !element.matches("button, [role=button]") || element.form) return false;
    const isGame = beneath.localName === "canvas";
    for (let each = beneath; each && each !== document.body; each = parentOf(each))
      if (!ray.kits.isRoot(each) && listens(each)) return true;
    return isGame && [document.body, document, window].some(listens);
  };

  /** What stops a click on a control that a person can see. `unfair` if they could not tell why. */
  const hindrance = (element) => {
    const point = elements.pointOn(element);
    const style = getComputedStyle(element);
    if (!point?.hit || !elements.visible(element, "opaque") || clipped(element)) return null;
    if (style.pointerEvents === "none") {
      const meant = style.opacity < 0.7 || /disabled|locked|inactive|matched/.test(element.getAttribute("class"));
      return meant || passesClicksOn(element, point.hit) || ray.kits.layers().isBehind(element)
        ? null
        : { by: "pointer-events: none", unfair: true };
    }
    const stack = element.getRootNode().elementsFromPoint(point.x, point.y);
    // The middle of a curve's box, as of a diagram's edge, need not be on the curve.
    const depth = stack.findIndex((each) => each === element || (element.ownerSVGElement && element.contains(each)));
    if (depth < 0 && element.ownerSVGElement) return null;
    const above = depth < 0 ? [point.hit] : stack.slice(0, depth);
    const dialog = ray
      .liveRoots()
      .some((root) => [...root.querySelectorAll(DIALOG)].some((each) => elements.visible(each, "opaque")));
    const unseen = !above.some((each) => paints(each, point.x, point.y) && !isOrnament(each));
    if (depth < 0 && elements.within(element, point.hit)) return null;
    return { by: elements.describe(point.hit), unfair: unseen && !dialog };
  };

  /** `aim` scrolls even boxes that a person cannot, such as a carousel's or a closed accordion's. */
  const scrollsOf = (element) => {
    const boxes = [];
    for (let box = elements.parent(element); box; box = elements.parent(box))
      boxes.push([box, box.scrollLeft, box.scrollTop]);
    return boxes;
  };
  const forced = ([box, left, top]) => {
    const { overflowX, overflowY } = getComputedStyle(box);
    return (box.scrollLeft !== left && overflowX === "hidden") || (box.scrollTop !== top && overflowY === "hidden");
  };

  reach.one = (path, spot) => {
    const element = controls.find(path);
    if (!element || !elements.visible(element, "sized")) return {};
    const before = scrollsOf(element);
    const { x, y } = elements.aim(element, spot ? [spot, ...SPOTS] : SPOTS);
    const scrolled = before.some(([box, left, top]) => box.scrollLeft !== left || box.scrollTop !== top);
    const honest = !before.some(forced);
    if (x !== undefined && honest)
      return { point: [x, y], scrolled, shown: elements.visible(element, "opaque"), hover: controls.hoverMatters() };
    if (honest) ray.scrolling.reveal(element);
    const hindered = honest ? hindrance(element) : null;
    for (const [box, left, top] of before) box.scrollTo({ left, top, behavior: "instant" });
    return { hindered };
  };

  /** Settle the focus, so that its leaving the last control is no part of the move, and aim. */
  reach.ready = (path, spot, forKeys) => {
    // A field that has opened to edit something closes again when it loses the focus.
    const editing = path && controls.find(path)?.matches(`:focus:is(${TEXT_FIELD})`);
    if (forKeys) reach.focus(path);
    else if (!editing) reach.blur();
    return path ? reach.one(path, spot) : {};
  };

  /** Try the targets in order until one can be reached. The page is left as it was. */
  reach.first = (paths) => {
    const results = [];
    for (const path of paths) {
      const element = path && controls.find(path);
      const before = element ? scrollsOf(element) : [];
      results.push(path ? reach.one(path) : { point: [0, 0] });
      for (const [box, left, top] of before)
        if (box.scrollLeft !== left || box.scrollTop !== top) box.scrollTo({ left, top, behavior: "instant" });
      if (results.at(-1).point) break;
    }
    return results;
  };

  /** Where to let go of a dragged element: on the farthest other place in view that takes drops. */
  reach.dropPoint = (path) => {
    const dragged = controls.find(path);
    const from = dragged && elements.pointOn(dragged);
    if (!from) return null;
    const all = controls.everything().filter((each) => each !== dragged && ray.listensTo(each, ["drop", "dragover"]));
    const others = all.filter((each) => !each.contains(dragged));
    const points = (others.length ? others : [...dragged.parentElement.children])
      .map((each) => elements.pointOn(each, 0.5, 0.7))
      .filter((point) => point?.hit);
    const distance = ({ x, y }) => Math.hypot(x - from.x, y - from.y);
    const farthest = points.sort((one, other) => distance(other) - distance(one))[0];
    return farthest ? [farthest.x, farthest.y] : [from.x + 150, from.y + 80];
  };

  /** Scroll on by a screen, or by more if `screens` would not reach the end. Returns whether it moved. */
  reach.scrollOn = (path, screens) => {
    const box = path ? controls.find(path) : document.scrollingElement;
    if (!box) return false;
    const before = box.scrollTop;
    box.scrollBy({ top: Math.max(box.clientHeight * 0.8, box.scrollHeight / screens), behavior: "instant" });
    return box.scrollTop !== before;
  };

  /** Chromium paces a real wheel by the real clock, so this one event is made in the page. */
  reach.wheel = (clientX, clientY, deltaY = -240) =>
    void document
      .elementFromPoint(clientX, clientY)
      ?.dispatchEvent(
        new WheelEvent("wheel", { clientX, clientY, deltaY, bubbles: true, cancelable: true, composed: true }),
      );

  reach.focus = (path) => {
    const element = path ? controls.find(path) : document.querySelector("canvas[tabindex]");
    if (element) element.focus({ preventScroll: true });
    else reach.blur();
  };
  reach.blur = () => {
    for (const root of ray.liveRoots()) root.activeElement?.blur?.();
  };
};
