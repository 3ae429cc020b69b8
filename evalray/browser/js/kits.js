// What frameworks and component kits keep from the DOM: an element's handlers, its place in the source, and which
// layer of the page is in use.
(ray, { Math, Object, String, document, getComputedStyle }) => {
  const { elements } = ray;
  const kits = (ray.kits = {});
  const LAYER = "dialog[open], [role=dialog], [role=alertdialog], [role=menu], [role=listbox], [aria-modal=true]";
  const SPINNER = "[aria-busy=true], .animate-spin, .spinner, .loading, .loader";
  const HOSTS_IN_A_SITE = 4;
  const MAX_MOTION_MS = 700;
  const MAX_WORK_MS = 3000;

  // React keeps an element's handlers to itself, and listens at the root for every event, even an obsolete one.
  kits.usesReact = () => ray.heard.has("dragexit");
  const reactValue = (target, prefix) =>
    kits.usesReact() && target !== window
      ? target[Object.keys(target).find((key) => key.startsWith(prefix))]
      : undefined;
  const handlersIn = (props) =>
    Object.entries(props ?? {}).filter(([name, value]) => typeof value === "function" && /^on[A-Z]/.test(name));

  // Svelte 5 does so for the common events. Its names are known only because our builds are not minified.
  const isSveltes = (listener) => listener.name === "handle_event_propagation";
  const svelteHandlers = (element) => {
    if (!ray.config.built || element === window) return [];
    const events = Object.getOwnPropertySymbols(element).find((key) => key.description === "events");
    const pairs = events ? Object.entries(element[events] ?? {}) : [["click", element.__click]]; // in early releases
    return pairs.map(([type, held]) => [type, held?.[0] ?? held]).filter(([, held]) => typeof held === "function");
  };

  /**
   * How many handlers Angular has for this event, if all are its own. zone.js keeps them behind one listener, and
   * Angular chains those of an element's directives. A listener gives up what it wraps when it is asked by this word.
   */
  kits.angularHandlers = (element, type) => {
    const added = ray.config.built ? ray.listenersOf(element, type) : [];
    const zoned = added.length === 1 && element[`__zone_symbol__${type}false`]?.map((task) => task.callback);
    let count = 0;
    for (const listener of zoned || added) {
      if (!String(listener).includes("__ngUnwrap__")) return 0;
      for (let each = listener("__ngUnwrap__"); each; each = each.__ngNextListenerFn__) count++;
    }
    return count;
  };

  /** React's or Svelte's root, or the target of a portal. */
  kits.isRoot = (target) =>
    kits.usesReact()
      ? ray.listenersOf(target, "dragexit").length > 0
      : Boolean(ray.config.built) && ray.listenersOf(target, "click").some(isSveltes);

  /** Whether a root's listener is the framework's own. React binds those that it adds. */
  kits.dispatches = (listener) => listener.name?.startsWith("bound ") || isSveltes(listener);

  /** Pairs of an event's type and the handler that the framework keeps for it. */
  kits.handlers = (element) =>
    kits.usesReact()
      ? handlersIn(reactValue(element, "__reactProps")).map(([name, handler]) => [
          name.toLowerCase().replace("double", "dbl").slice(2),
          handler,
        ])
      : svelteHandlers(element);

  /** Two screens often have the same list with the same handlers, copied from one to the other. */
  const componentAround = (fiber) => {
    while ((fiber = fiber.return)) if (typeof fiber.type === "function") return fiber.type.name;
  };

  /**
   * Where React's source makes the element. The items of a list have one `place`, however they are styled.
   * `code` has the handlers that were given to the components that render it, such as a select's `onValueChange`.
   */
  kits.siteOf = (element) => {
    let fiber = reactValue(element, "__reactFiber");
    if (!fiber) return null;
    const site = { place: "", code: "", listed: false };
    for (let hosts = 0; fiber && hosts <= HOSTS_IN_A_SITE; fiber = fiber.return) {
      if (typeof fiber.type === "string") hosts++;
      if (hosts === 1)
        for (const [, handler] of handlersIn(fiber.memoizedProps)) site.code += String(handler).slice(0, 200);
      site.place += ` ${fiber.type?.name ?? ""}`;
      // React's own keys for static children are ".0", ".1" and so on.
      if (typeof fiber.key === "string" && !/^[.\d]*\.\d+$/.test(fiber.key))
        return { ...site, place: `${site.place} in ${componentAround(fiber)}`, listed: true };
      site.place += fiber.index;
    }
    return site;
  };

  const layers = () =>
    ray
      .liveRoots()
      .flatMap((root) => [...root.querySelectorAll(LAYER)])
      .filter((each) => elements.visible(each, "sized"));

  /** The open dialogs and menus, and a test of whether a kit has switched an element off for as long as they are. */
  kits.layers = () => {
    const open = layers();
    const inUse = open.filter((each) => !each.closest('[aria-hidden="true"]'));
    const deaf = (element) => getComputedStyle(element).pointerEvents === "none";
    const locked = open.length > 0 && deaf(document.body ?? document.documentElement);
    const isBehind = (element) =>
      (locked && deaf(element)) ||
      (inUse.length > 0 && element.closest('[aria-hidden="true"]:not(svg), [inert]') !== null);
    return { open, isBehind };
  };

  /** A native field that a custom one keeps, unseen, for its form. */
  kits.isHiddenTwin = (element) => element.matches(':is(input, select, textarea)[aria-hidden="true"][tabindex="-1"]');

  /** The control that has opened the list in which this option is. */
  kits.openerOf = (element) => {
    const id = element.closest("[role=listbox]")?.getAttribute("id");
    const openers = id ? [...element.getRootNode().querySelectorAll("[aria-controls]")] : [];
    return openers.find((each) => each.getAttribute("aria-controls") === id);
  };

  const isAtWork = () =>
    [...document.querySelectorAll(`${SPINNER}, button:disabled`)].some(
      (each) => (each.matches(SPINNER) || /(\.\.\.|…)\s*$/.test(each.textContent)) && elements.visible(each, "seen"),
    );

  /** How long a person would wait: for a dialog to slide in or out, or for a page that says that it is at work. */
  kits.settlingMs = () => {
    const motions = layers()
      .flatMap((each) => each.getAnimations())
      .filter((each) => each.playState === "running")
      .map((each) => each.effect.getComputedTiming().endTime - each.currentTime + 1);
    const timers = [...ray.clock.timers.values()].filter((each) => !each.repeats);
    const work = timers.length && isAtWork() ? timers.map((each) => each.due - ray.clock.now + 1) : [];
    const within = (times, limit) => times.filter((ms) => ms <= limit);
    return Math.max(0, ...within(motions, MAX_MOTION_MS), ...within(work, MAX_WORK_MS));
  };
};
