// Smooth scrolling on the virtual clock. Chromium is told to jump; we put the box back and glide it there.
(ray, { Map, Math, getComputedStyle }) => {
  const glides = new Map();
  const scrolling = (ray.scrolling = { begun: 0, active: () => glides.size > 0 });
  const scrollTo = window.Element.prototype.scrollTo;
  const place = (box, left, top) => scrollTo.call(box, { left, top, behavior: "instant" });
  let jumped = [];

  const ancestors = (element) => {
    const boxes = [];
    for (let box = element; box; box = box.parentElement ?? box.getRootNode().host) boxes.push(box);
    return boxes;
  };

  const remember = (boxes, behavior = "auto") => {
    for (const box of boxes) {
      if (!box) continue;
      const smooth = (behavior === "auto" ? getComputedStyle(box).scrollBehavior : behavior) === "smooth";
      jumped.push({ box, smooth, left: box.scrollLeft, top: box.scrollTop });
    }
  };

  scrolling.rewind = () => {
    for (const { box, smooth, left, top } of jumped) {
      const [dx, dy] = [box.scrollLeft - left, box.scrollTop - top];
      if (!dx && !dy) continue;
      glides.delete(box);
      if (!smooth) continue;
      // Chromium takes as many frames as the square root of the distance, up to 1.5 s.
      const duration = Math.min(1500, (Math.sqrt(Math.max(Math.abs(dx), Math.abs(dy))) * 1000) / 60);
      glides.set(box, { left, top, dx, dy, duration, start: ray.clock.now });
      scrolling.begun++;
      place(box, left, top);
    }
    jumped = [];
  };

  scrolling.step = () => {
    for (const [box, { left, top, dx, dy, duration, start }] of glides) {
      const part = Math.min(1, (ray.clock.now - start) / duration);
      const eased = 1 - (1 - part * part * (3 - 2 * part)) ** 3;
      place(box, left + dx * eased, top + dy * eased);
      if (part === 1) glides.delete(box);
    }
  };

  /** Bring an element to the middle of the view at once, as our own actions need. */
  scrolling.reveal = (element, block = "center") =>
    element.scrollIntoView({ block, inline: block, behavior: "instant" });

  if (!ray.config.virtual) return;
  ray.patches.push((win) => {
    const glide = (owner, name, boxesOf) =>
      ray.wrap(owner, name, (scroll, self, args) => {
        remember(boxesOf(self), args[0]?.behavior);
        const result = scroll.apply(self, args);
        scrolling.rewind();
        return result;
      });
    for (const name of ["scroll", "scrollTo", "scrollBy"]) {
      glide(win, name, () => [win.document.scrollingElement]);
      glide(win.Element.prototype, name, (box) => [box]);
    }
    glide(win.Element.prototype, "scrollIntoView", ancestors);
    // A link to a fragment jumps after this event; the clock rewinds it before time next moves.
    win.navigation?.addEventListener("navigate", ({ hashChange, destination }) => {
      if (!hashChange) return;
      const target = win.document.getElementById(destination.url.split("#")[1]);
      remember(ancestors(target ?? win.document.scrollingElement));
    });
  });
};
