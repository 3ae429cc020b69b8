// The page's line to the tab, and the means that the other parts use to patch a window.
//
// Each file here is a function of the shared `ray` object and of the window. It names the globals that
// it needs as parameters, because apps declare their own `Node`, `Map`, `history` and `open`.
(ray, { JSON, Map, Object, Promise, Proxy, Reflect, String, requestAnimationFrame, setInterval, setTimeout }) => {
  const MAX_REPORTS = 200; // of a kind
  const MICROTASK_DEPTH = 32;
  const { parse, stringify } = JSON;
  const binding = window.__evalraySend;
  delete window.__evalraySend;
  const send = (message) => binding?.(stringify({ __proto__: null, ...message }));
  const postTask = scheduler.postTask.bind(scheduler);
  const questions = new Map();
  const reports = new Map();
  let asked = window.Date.now() * 1000; // so that a late answer to the last document matches no question

  ray.realNow = performance.now.bind(performance);
  ray.patches = [];
  ray.roots = []; // every document and shadow root, closed ones too

  ray.adopt = (win) => {
    ray.roots.push(win.document);
    for (const patch of ray.patches) patch(win);
  };

  ray.report = (kind, detail = "") => {
    reports.set(kind, (reports.get(kind) ?? 0) + 1);
    if (reports.get(kind) <= MAX_REPORTS) send({ kind, detail: String(detail).slice(0, 2000) });
  };

  ray.ask = async (want) => {
    if (ray.leaving) return;
    return await new Promise((resolve) => {
      questions.set(++asked, resolve);
      send({ want, id: asked });
    });
  };

  ray.answer = (id, value) => {
    questions.get(id)?.(value);
    questions.delete(id);
  };

  /** Replace a method with `replacement(original, self, args)`. */
  ray.wrap = (owner, name, replacement) => {
    const original = owner?.[name];
    if (typeof original !== "function") return;
    const wrapper = function (...args) {
      return replacement(original, this, args);
    };
    Object.defineProperties(wrapper, { name: { value: name }, length: { value: original.length } });
    owner[name] = wrapper;
  };

  /** Call `notice(self)` after each read (`side` "get") or write ("set") of a property. */
  ray.tap = (owner, name, side, notice) => {
    const original = Object.getOwnPropertyDescriptor(owner, name)?.[side];
    if (!original) return;
    Object.defineProperty(owner, name, {
      [side](value) {
        const result = original.call(this, value);
        notice(this);
        return result;
      },
    });
  };

  /** Have `build(construct, args)` make the instances of a class. */
  ray.wrapClass = (win, name, build) => {
    win[name] = new Proxy(win[name], {
      construct: (target, args, subclass) => build((given) => Reflect.construct(target, given, subclass), args),
    });
  };

  /** Give an object read-only properties: `getters` has a function of the object for each name. */
  ray.define = (owner, getters) => {
    for (const [name, read] of Object.entries(getters))
      Object.defineProperty(owner, name, {
        configurable: true,
        enumerable: true,
        get() {
          return read(this);
        },
      });
  };

  /** Do the browser's part in a task of its own, as the browser would, but with no time passing. */
  ray.soon = (work) => postTask(work);

  const resolved = Promise.resolve();
  ray.microtasks = async () => {
    for (let depth = 0; depth < MICROTASK_DEPTH; depth++) await resolved;
  };

  // A background task runs once all other tasks have. A page that always has another gets a moment instead.
  let draining = null;
  let starved = false;
  setInterval(async () => {
    const waiting = draining;
    if (!waiting || ++waiting.ticks !== 2) return;
    await ray.ask("respite");
    if (draining !== waiting) return;
    ray.report("real_time", "endless tasks");
    starved = true;
    draining.resolve();
    draining = null;
  }, 250);
  ray.drain = () =>
    ray.leaving
      ? ray.microtasks()
      : new Promise((resolve) => {
          draining = { resolve, ticks: 0 };
          if (starved) setTimeout(resolve, 2);
          postTask(() => (([draining, starved] = [null, false]), resolve()), { priority: "background" });
        });

  /** Let the browser lay out the page and deliver what it owes at a frame: scroll events, observers. */
  let framed = null;
  ray.render = async () => {
    let done = false;
    const frame = new Promise((resolve) => requestAnimationFrame((framed = () => resolve((done = true)))));
    if (!ray.config.stepped && !ray.leaving) await frame;
    while (!done && !ray.leaving) await ray.ask("frame");
    await ray.drain();
  };

  /** The document is about to go. Nothing waits for another task, so the running call answers before it does. */
  ray.leaving = false;
  ray.leave = () => {
    ray.leaving = true;
    ray.microtasks().then(() => {
      for (const release of [draining?.resolve, framed, ...questions.values()]) release?.();
    });
  };

  // When the app reloads or follows a link, time and chance must go on. They cross in `window.name`, the one
  // place that is written and read at once and that apps do not clear.
  const name = Object.getOwnPropertyDescriptor(window, "name");
  const [, carried = "{}", ownName] = /^evalray(\{.*?\})(.*)$/s.exec(window.name) ?? [];
  ray.setName = (text) => name.set.call(window, text);
  if (ownName !== undefined) ray.setName(ownName);
  ray.carried = parse(carried);
  ray.carry = new Map(); // by name: a function that gives the number for the next document
  window.addEventListener("pagehide", () => {
    const numbers = [...ray.carry].map(([key, read]) => `"${key}":${read()}`);
    ray.setName(`evalray{${numbers}}${name.get.call(window)}`);
  });

  ray.liveRoots = () => ray.roots.filter((root) => (root.host ? root.host.isConnected : root.defaultView !== null));

  /** Shadow roots that the HTML declares are made without a call that we could see. */
  const findDeclaredRoots = (root) => {
    for (const { shadowRoot } of root.querySelectorAll("*")) {
      if (!shadowRoot) continue;
      if (!ray.roots.includes(shadowRoot)) ray.roots.push(shadowRoot);
      findDeclaredRoots(shadowRoot);
    }
  };
  if (ray.config.declaredRoots) window.addEventListener("DOMContentLoaded", () => findDeclaredRoots(document));

  ray.patches.push((win) =>
    ray.wrap(win.Element.prototype, "attachShadow", (attach, element, args) => {
      const root = attach.apply(element, args);
      ray.roots.push(root);
      return root;
    }),
  );
};
