// Sections that take up room, and wait to fade in. The tab watches each one until it does.
(ray, { Map, WeakSet, location }) => {
  const { sight } = ray;
  const MAX_SECTIONS = 40;
  const FADES_IN = /fade|reveal|animat|\baos\b|scroll|\bwow\b|appear|slide-?(in|up)/i;
  const ON_DEMAND =
    /result|message|success|error|feedback|answer|solution|tooltip|modal|toast|alert|hint|popup|dropdown|menu|overlay|detail|\bwin|over\b/i;
  const observed = new WeakSet();

  ray.patches.push((win) =>
    ray.wrap(win.IntersectionObserver.prototype, "observe", (observe, observer, args) => {
      const result = observe.apply(observer, args);
      observed.add(args[0]);
      return result;
    }),
  );

  const hides = (view, element) => view.style(element).opacity < 0.05;

  const shouldAppear = (view, block) => {
    const style = view.style(block);
    if (
      /absolute|fixed/.test(style.position) ||
      view.fixed(block) ||
      block.closest("[aria-hidden=true], [inert], [role=tabpanel]")
    )
      return false;
    if (observed.has(block) || block.hasAttribute("data-aos")) return true;
    const named = sight.names(block);
    return (
      !ON_DEMAND.test(named) &&
      (FADES_IN.test(named) ||
        style.animationName !== "none" ||
        (block.matches("section, main, header, article") && block.querySelector("h1, h2") !== null))
    );
  };

  /** Whether it leaves a hole. Slides that share one place, and what is folded away, do not. */
  const leavesHole = (view, block) => {
    const box = view.unclipped(block, view.box(block));
    const shares = (text) =>
      view.opacity(text.element) > 0.2 &&
      view
        .lines(text)
        .some(
          (line) =>
            sight.intersection(line, box).width > 0 &&
            sight.intersection(line, box).height > 0 &&
            !view.fixed(text.element),
        );
    return (
      box.width >= 100 && box.height >= 24 && box.left < view.screen.width && box.right > 0 && !view.texts.some(shares)
    );
  };

  /** Names a section by its words, which stay the same across loads. */
  const keyOf = (block) =>
    `${location.pathname} ${block.localName} ${block.textContent.replace(/[\s\d]+/g, "").slice(0, 60)}`;
  const blocks = new Map(); // by key: those that were found hidden in this document

  sight.watchers.unrevealed_content = (view, cleared) => {
    for (const { element, words } of view.texts) {
      const block =
        words.length > 3 && view.opacity(element) < 0.05 && view.chain(element).findLast((each) => hides(view, each));
      if (block && blocks.size < MAX_SECTIONS && shouldAppear(view, block)) blocks.set(keyOf(block), block);
    }
    return [...blocks].flatMap(([key, block]) => {
      if (cleared.has(key)) return [];
      if (!block.isConnected || view.opacity(block) >= 0.05) return [{ key, cleared: true }];
      if (!view.displayed(block) || !leavesHole(view, block)) return [{ key }];
      const words = view.texts
        .filter((text) => block.contains(text.element))
        .map((text) => text.words)
        .join(" ");
      return [
        {
          key,
          doubt: sight.sighting(
            block,
            view.box(block),
            `${sight.quote(words)} stays invisible when it is scrolled to`,
            { certain: false },
          ),
        },
      ];
    });
  };

  /** Scroll a watched section to the middle of the screen. Returns whether it is in this document. */
  ray.inspect.scrollToHidden = (key) => {
    if (blocks.has(key)) ray.scrolling.reveal(blocks.get(key));
    return blocks.has(key);
  };
};
