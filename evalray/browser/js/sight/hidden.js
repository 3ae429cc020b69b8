// Sections that take up room, and wait to fade in. The tab watches each one until it does.
(ray, { Map, WeakSet, location }) => {
  const { sight } = ray;
  const MAX_SECTIONS = 40;
  const MAX_ELEMENTS = 1500;
  const FAINT = 0.05;
  const FADES_IN = /fade|reveal|animat|\baos\b|on-?scroll|\bwow\b|appear|slide-?(in|up)/i;
  const ON_DEMAND =
    /result|message|success|error|feedback|answer|solution|tooltip|modal|toast|alert|hint|popup|dropdown|menu|overlay|detail|\bwin|over\b/i;
  const ANOTHER_VIEW = /page|tab|panel|step|screen|view|slide|filter/i;
  const observed = new WeakSet();
  const blocks = new Map(); // by key: those that were found hidden in this document

  ray.patches.push((win) =>
    ray.wrap(win.IntersectionObserver.prototype, "observe", (observe, observer, args) => {
      observe.apply(observer, args);
      observed.add(args[0]);
    }),
  );

  const sizeless = (view, element) =>
    view.style(element).display === "none" || view.style(element).transform.startsWith("matrix(0, 0, 0, 0,");
  const hidden = (view, element) =>
    view.opacity(element) < FAINT ||
    view.style(element).visibility === "hidden" ||
    (observed.has(element) && sizeless(view, element));

  /** An observer never sees what is not displayed. Where it has seen others, these may wait for something else. */
  const isOutOfObserversReach = (view, block, marked) =>
    observed.has(block) &&
    !sight.used &&
    !ON_DEMAND.test(sight.names(block)) &&
    !ANOTHER_VIEW.test(sight.names(block)) &&
    !/(^| )\w+:(block|flex|grid|inline)/.test(block.getAttribute("class")) &&
    block.parentElement.checkVisibility() &&
    !marked.some((each) => observed.has(each) && each.checkVisibility());

  /** Whether anything says that it is to appear by itself, and not in answer to something that a person does. */
  const shouldAppear = (view, block) => {
    const style = view.style(block);
    const apart = style.position === "absolute" || view.fixed(block);
    if (apart || block.closest("[aria-hidden=true], [inert], [role=tabpanel]")) return false;
    if (observed.has(block) || block.hasAttribute("data-aos")) return true;
    const names = sight.names(block);
    const headed = block.querySelector("h1, h2, h3") !== null;
    const eases = style.transitionDuration !== "0s" && ray.listensTo(window, ["scroll"]);
    const section = headed && (block.matches("section, main, header, article") || style.transform !== "none" || eases);
    return !ON_DEMAND.test(names) && (FADES_IN.test(names) || style.animationName !== "none" || section);
  };

  /** Slides that share one place, and what is folded away, leave none. */
  const leavesHole = (view, block) => {
    if (sizeless(view, block)) return true;
    const box = sight.intersection(view.unclipped(block, view.box(block)), {
      ...view.screen,
      top: -Infinity,
      bottom: Infinity,
    });
    const fills = (text) =>
      view.opacity(text.element) > 0.2 &&
      !view.fixed(text.element) &&
      view.lines(text).some((line) => sight.area(sight.intersection(line, box)) > 0);
    return box.width >= 100 && box.height >= 16 && !view.texts.some(fills);
  };

  const wordsOf = (block) => (block.alt ?? block.textContent).slice(0, 2000).replace(/\s+/g, " ").trim();
  /** Its words stay the same across loads. */
  const keyOf = (block) => `${location.pathname} ${block.localName} ${wordsOf(block).replace(/\d+/g, "").slice(0, 60)}`;

  const findBlocks = (view) => {
    const faded = view.texts.map((text) => text.element).filter((each) => view.opacity(each) < FAINT);
    const marked = view
      .select("body [class]")
      .slice(0, MAX_ELEMENTS)
      .filter((each) => observed.has(each) || FADES_IN.test(sight.names(each)));
    for (const element of [...faded, ...marked.filter((each) => hidden(view, each))]) {
      const block = view.chain(element).findLast((each) => hidden(view, each));
      const present = () => block.checkVisibility() || isOutOfObserversReach(view, block, marked);
      const wanted = () => present() && wordsOf(block).length > 3 && shouldAppear(view, block);
      if (blocks.size < MAX_SECTIONS && view.remembered("should appear", block, wanted))
        blocks.set(keyOf(block), block);
    }
  };

  sight.watchers.unrevealed_content = (view, cleared) => {
    findBlocks(view);
    return [...blocks].flatMap(([key, block]) => {
      if (cleared.has(key)) return [];
      if (!block.isConnected || !hidden(view, block)) return [{ key, cleared: true }];
      if (!leavesHole(view, block)) return [{ key }];
      const title = wordsOf(block.querySelector("h1, h2, h3") ?? block);
      const detail = `${sight.name(block)}, with ${sight.quote(title)}, stays invisible when it is scrolled to`;
      return [{ key, doubt: sight.sighting(block, view.box(block), detail, { certain: false }) }];
    });
  };

  /** Scroll a watched section to the middle of the screen. Returns whether it is in this document. */
  ray.inspect.scrollToHidden = (key) => {
    if (blocks.has(key)) ray.scrolling.reveal(blocks.get(key));
    return blocks.has(key);
  };
};
