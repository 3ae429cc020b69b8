// The page as it is laid out at one moment: its lines of text, what clips them and what lies on top.
(ray, { Map, Math, Object, Set, document, getComputedStyle, visualViewport }) => {
  const { sight } = ray;
  const MAX_NODES = 10000; // text nodes that are passed
  const MAX_TEXTS = 1000; // those that are measured
  const MAX_LINES = 40; // of one text node
  const MAX_HIT_TESTS = 150;
  const SOON = 3000; // a timer that is due later leaves the page at rest
  const NOT_TEXT = /^(script|style|noscript|textarea|option|title|desc)$/;
  const PICTURES = "img, video, canvas, iframe, object, embed, image, rect, circle, ellipse, path, polygon";
  const MOVES = /transform|translate|scale|rotate|opacity|left|right|top|bottom|inset|width|height|margin|clip/i;
  const DRAGS = ["mousemove", "pointermove", "dragstart", "touchmove"];
  const { matches } = window.Element.prototype; // a form's field can shadow its methods

  /** The band of a line that its letters fill, without the room above and below them. */
  const inkOf = ({ left, right, top, bottom, width, height }) => {
    const margin = height * 0.2;
    return { left, right, top: top + margin, bottom: bottom - margin, width, height: height - 2 * margin };
  };

  sight.View = class {
    #memory = new Map();
    #hitTests = 0;

    /** Without `mayScroll`, only what is on the screen can be examined closely. */
    constructor(mayScroll) {
      this.mayScroll = mayScroll;
      const [width, height] = [visualViewport.width, visualViewport.height];
      this.screen = { left: 0, top: 0, right: width, bottom: height, width, height };
    }

    /** The value of `compute`, once for each name and element. */
    remembered(name, element, compute) {
      const values = this.#memory.get(name) ?? this.#memory.set(name, new Map()).get(name);
      if (!values.has(element)) values.set(element, compute());
      return values.get(element);
    }

    style = (element) => this.remembered("style", element, () => getComputedStyle(element));
    box = (element) => this.remembered("box", element, () => element.getBoundingClientRect());
    select = (selector) => this.roots.flatMap((root) => [...root.querySelectorAll(selector)]);
    roots = ray.liveRoots().filter((root) => (root.ownerDocument ?? root) === document);

    /** The element and its ancestors, from the inside out. */
    chain(element) {
      return element
        ? this.remembered("chain", element, () => [element, ...this.chain(ray.elements.parent(element))])
        : [];
    }

    /** The nearest of the element and its ancestors that passes the test, which `name` stands for. */
    nearest(name, element, test) {
      if (!element) return null;
      return this.remembered(name, element, () =>
        test(element, this.style(element)) ? element : this.nearest(name, ray.elements.parent(element), test),
      );
    }

    opacity(element) {
      if (!element) return 1;
      return this.remembered(
        "opacity",
        element,
        () => this.style(element).opacity * this.opacity(ray.elements.parent(element)),
      );
    }

    fixed = (element) => this.nearest("fixed", element, (_, style) => style.position === "fixed");

    /** Whether a script may have put it where it is. */
    placed = (element) =>
      this.nearest(
        "placed",
        element,
        (each) =>
          each.localName === "svg" || /(^|[ ;])(left|top|transform|translate):/.test(each.getAttribute("style") ?? ""),
      );

    /** Labels that follow a drawing, and things that a person drags, can end up anywhere once the page is in use. */
    wanders(element) {
      const placed = sight.used && this.placed(element);
      if (!placed) return false;
      const moving = () =>
        ray.observe.looping() || DRAGS.some((type) => ray.heard.has(type)) || this.select("canvas").length > 0;
      return placed.localName === "svg" || this.remembered("moving", null, moving);
    }

    /** The words that say what the page is about. */
    get subject() {
      return this.remembered("subject", null, () => {
        const titles = this.select("h1, h2, h3, label, th").slice(0, 60);
        return [document.title, ...titles.map((each) => each.textContent.slice(0, 200))].join(" ");
      });
    }

    /** Whether its boxes say little about where its letters are: it is turned, masked or on the move. */
    distorted = (element) =>
      this.nearest("distorted", element, (each, style) => {
        const [kind, , b, c] = style.transform.split(/[(,]/);
        const turned = kind === "matrix3d" || Math.abs(b) > 0.02 || Math.abs(c) > 0.02 || style.rotate !== "none";
        const masked = style.clip !== "auto" || style.clipPath !== "none" || style.maskImage !== "none";
        return (
          turned ||
          masked ||
          style.filter.includes("blur") ||
          style.writingMode !== "horizontal-tb" ||
          this.animated.has(each)
        );
      });

    get animated() {
      return this.remembered("animated", null, () => {
        const moves = ({ effect, playState }) =>
          playState !== "finished" &&
          effect?.getKeyframes().some((frame) => Object.keys(frame).some((name) => MOVES.test(name)));
        const animations = this.roots.flatMap((root) => root.getAnimations());
        return new Set(
          animations
            .slice(0, 500)
            .filter((each) => !each.effect?.pseudoElement && moves(each))
            .map((each) => each.effect.target),
        );
      });
    }

    get atRest() {
      const { frames, timers, now } = ray.clock;
      const ending = (each) => each.playState === "running" && each.effect?.getComputedTiming().endTime < Infinity;
      return (
        !frames.size &&
        ![...timers.values()].some((timer) => timer.due - now <= SOON) &&
        !this.roots.some((root) => root.getAnimations().some(ending))
      );
    }

    /** Each displayed text node, as its element, its words and its style. */
    get texts() {
      return this.remembered("texts", null, () => {
        const texts = [];
        let passed = 0;
        for (const root of this.roots) {
          const walker = document.createTreeWalker(root.body ?? root, 4);
          while (texts.length < MAX_TEXTS && passed++ < MAX_NODES && walker.nextNode()) {
            const node = walker.currentNode;
            const element = ray.elements.parent(node);
            const words = node.data.slice(0, 2000).replace(/\s+/g, " ").trim();
            const folded = element?.localName === "details" && !element.open;
            if (words && element && !folded && !NOT_TEXT.test(element.localName) && this.displayed(element))
              texts.push({ node, element, words, style: this.style(element) });
          }
        }
        return texts;
      });
    }

    /** With the text in fields. */
    get allTexts() {
      return this.remembered("all texts", null, () => [...this.texts, ...sight.fields(this)]);
    }

    displayed = (element) =>
      this.remembered("displayed", element, () =>
        element.checkVisibility({ visibilityProperty: true, contentVisibilityAuto: true }),
      );

    /** The texts that are meant to be read: words or numbers, neither faint nor distorted. */
    get readable() {
      return this.remembered("readable", null, () =>
        this.allTexts.filter(({ element, words, style }) => {
          if (!/[\p{L}\p{N}]/u.test(words) || this.distorted(element)) return false;
          const paint = element.ownerSVGElement ? style.fill : style.webkitTextFillColor;
          const alpha = style.backgroundClip === "text" || paint.startsWith("url") ? 1 : sight.colour(paint)[3];
          // Typeset formulas stack and clip their parts. An icon font's word is one glyph, where the font is there.
          const special = this.nearest(
            "special",
            element,
            (each) =>
              /katex|mathjax|mjx|material-(icons|symbols)/i.test(`${each.localName} ${sight.names(each)}`) ||
              each.localName === "math",
          );
          return alpha * this.opacity(element) >= 0.4 && !special;
        }),
      );
    }

    lines(text) {
      return this.remembered("lines", text, () => {
        if (!text.node) return [inkOf(sight.lineInField(this, text))];
        const range = document.createRange();
        range.setStart(text.node, 0);
        range.setEnd(text.node, Math.min(text.node.length, 5000));
        const boxes = [...range.getClientRects()].slice(0, MAX_LINES);
        return boxes.filter((box) => box.width >= 2 && box.height >= 5).map(inkOf);
      });
    }

    /** The element whose `overflow` is the screen's. */
    get scrollRoot() {
      const root = document.documentElement;
      return this.style(root).overflow === "visible" && document.body ? document.body : root;
    }

    #container(element) {
      const { position } = this.style(element);
      const parent = ray.elements.parent(element);
      if (matches.call(element, ":modal, :popover-open")) return null;
      if (position !== "absolute" && position !== "fixed") return parent;
      const holdsFixed = (style) =>
        style.transform !== "none" || style.filter !== "none" || style.backdropFilter !== "none";
      return position === "fixed"
        ? this.nearest("holds fixed", parent, (_, style) => holdsFixed(style))
        : this.nearest("holds absolute", parent, (_, style) => style.position !== "static" || holdsFixed(style));
    }

    /** The boxes that clip the element's content, from the inside out, and not the screen. */
    clips(element) {
      if (!element) return [];
      return this.remembered("clips", element, () => {
        const outer = this.clips(this.#container(element));
        const { overflowX, overflowY, display } = this.style(element);
        const ofScreen = element === this.scrollRoot || element === document.documentElement;
        const inline = /^(inline|contents)$/.test(display) && element.localName !== "svg";
        if ((overflowX === "visible" && overflowY === "visible") || ofScreen || inline) return outer;
        const box = this.box(element);
        const [left, right] = overflowX === "visible" ? [-Infinity, Infinity] : [box.left, box.right];
        const [top, bottom] = overflowY === "visible" ? [-Infinity, Infinity] : [box.top, box.bottom];
        return [{ element, overflowX, overflowY, left, right, top, bottom }, ...outer];
      });
    }

    /** What is left of a box in the element after clipping. */
    unclipped = (element, box) => this.clips(element).reduce(sight.intersection, box);

    /** The elements at the middle of a box, from the top down. Null if that is out of our sight. */
    stack(box) {
      const [x, y] = [(box.left + box.right) / 2, (box.top + box.bottom) / 2];
      const inView = y >= 0 && y < this.screen.height;
      if (x < 0 || x >= this.screen.width || !(inView || this.mayScroll) || this.#hitTests++ >= MAX_HIT_TESTS)
        return null;
      const before = sight.scrolled();
      if (!inView) ray.inspect.scrollTo(before + y - this.screen.height / 2);
      const stack = document.elementsFromPoint(x, y - (sight.scrolled() - before));
      if (!inView) ray.inspect.scrollTo(before);
      return stack.length && (inView || this.scrollsDown) ? stack : null;
    }

    get scrollsDown() {
      return !/hidden|clip/.test(this.style(this.scrollRoot).overflowY);
    }

    /** Whether it hides or dims what is behind it. */
    paints(element) {
      const fills = (style) =>
        sight.colour(style.backgroundColor)[3] >= 0.3 ||
        style.backgroundImage !== "none" ||
        style.backdropFilter !== "none";
      const added = ["::before", "::after"]
        .map((part) => getComputedStyle(element, part))
        .filter((style) => style.content !== "none");
      return this.opacity(element) >= 0.3 && (element.matches(PICTURES) || [this.style(element), ...added].some(fills));
    }

    /** What hides the element at the middle of the box: an element, null for nothing, or undefined if unknown. */
    cover(element, box) {
      const stack = this.stack(box);
      if (!stack) return undefined;
      const chain = this.chain(element);
      const above = stack.slice(
        0,
        Math.max(
          0,
          stack.findIndex((each) => chain.includes(each)),
        ),
      );
      // One that takes no pointer events is not in the stack, and is usually laid over a picture or a field.
      const hit = stack.includes(element) || this.style(element).pointerEvents !== "none";
      return (
        above.find(
          (each) => !element.contains(each) && this.paints(each) && (hit || !each.matches(`${PICTURES}, input`)),
        ) ?? null
      );
    }

    /** Whether a person can see the element's content at this box. */
    shows(element, box) {
      const part = this.unclipped(element, box);
      return part.width >= 2 && part.height >= 2 && this.opacity(element) >= 0.2 && this.cover(element, part) === null;
    }
  };
};
