// Which events the page listens to, and where. The listeners themselves are left as they are.
(ray, { Boolean, Element, Function, Map, Set, WeakMap }) => {
  const MAX_HANDLERS = 60;
  const byTarget = new WeakMap();
  const WITH_A_FRAME = /^(scroll|animation|transition)/;
  const scrollTargets = new Set();
  ray.heard = new Set();

  // How often the page has been told what only a real frame tells. A frame also moves :hover after the layout.
  ray.deliveries = 0;
  window.addEventListener("mouseover", () => ray.deliveries++, true);

  /** The types that have a listener on the target itself, by either means of adding one. */
  ray.listensTo = (target, types) =>
    types.some((type) => byTarget.get(target)?.get(type)?.size > 0 || target[`on${type}`]);
  ray.hadListeners = (target) => byTarget.has(target);
  ray.listenersOf = (target, type) => [...(byTarget.get(target)?.get(type) ?? [])];

  /** Every type that has a listener on the target. */
  ray.typesOf = (target) => [...(byTarget.get(target) ?? [])].filter(([, some]) => some.size).map(([type]) => type);

  const compiles = (text) => {
    try {
      return new Function(text);
    } catch {
      return false;
    }
  };

  /** Inline handlers of the given lengths: each one's text, then its function. To read a bad one would raise its error. */
  ray.inlineHandlers = (lengths) =>
    ray
      .liveRoots()
      .flatMap((root) => [...root.querySelectorAll("*")])
      .flatMap((element) => [...element.attributes])
      .filter(({ name, value }) => name.startsWith("on") && lengths.includes(value.length) && name in window)
      .slice(0, MAX_HANDLERS)
      .flatMap(({ name, value, ownerElement: element }) =>
        compiles(value) && `${element[name]}`.endsWith(`{\n${value}\n}`) ? [value, element[name]] : [],
      );

  /** Take away the target's listeners of a type. */
  const { removeEventListener } = window.EventTarget.prototype;
  ray.deafen = (target, type) => {
    if (target[`on${type}`]) target[`on${type}`] = null;
    for (const listener of ray.listenersOf(target, type))
      for (const capture of [true, false]) removeEventListener.call(target, type, listener, capture);
  };

  /**
   * React listens at its root for every event, with these between `dragexit` and `change`. They need no frames: an
   * element with `onScroll` gets a listener of its own, and a built app's text shows if it handles transitions.
   */
  const isUnusedByReact = (types, type) =>
    types.has("dragexit") &&
    !types.has("change") &&
    (`${type}`.startsWith("scroll") ||
      (`${type}`.startsWith("transition") && ray.config.built && !ray.config.transitionHandlers));

  /** Whether anything that is still in the page listens to scrolling. */
  ray.hearsScrolls = () => {
    for (const target of scrollTargets) if (!(target instanceof Element) || target.isConnected) return true;
    return Boolean(window.onscroll);
  };

  ray.patches.push((win) => {
    const events = win.EventTarget.prototype;
    ray.wrap(events, "addEventListener", (add, self, args) => {
      const [type, listener] = args;
      const target = self ?? win;
      add.apply(target, args);
      if (!listener) return;
      const types = byTarget.get(target) ?? byTarget.set(target, new Map()).get(target);
      (types.get(type) ?? types.set(type, new Set()).get(type)).add(listener);
      if (isUnusedByReact(types, type)) return;
      if (type === "scroll") scrollTargets.add(target);
      if (ray.heard.has(type)) return;
      ray.heard.add(type);
      if (WITH_A_FRAME.test(type)) add.call(window, type, () => ray.deliveries++, true);
    });
    ray.wrap(events, "removeEventListener", (remove, self, args) => {
      remove.apply(self ?? win, args);
      byTarget
        .get(self ?? win)
        ?.get(args[0])
        ?.delete(args[1]);
    });
  });
};
