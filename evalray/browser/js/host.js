// The page's line to the tab, and the means that the other parts use to patch a window.
//
// Each file here is a function of the shared `ray` object and of the window. It names the globals that
// it needs as parameters, because apps declare their own `Node`, `Map`, `history` and `open`.
(ray, { JSON, Map, Object, Promise, String, requestAnimationFrame, scheduler, setInterval }) => {
  const MAX_REPORTS = 500;
  const send = window.__evalraySend;
  delete window.__evalraySend;
  const postTask = scheduler.postTask.bind(scheduler);
  const questions = new Map();
  let asked = 0;
  let reports = 0;

  ray.realNow = performance.now.bind(performance);
  ray.patches = [];
  ray.roots = []; // every document and shadow root, closed ones too

  ray.adopt = (win) => {
    ray.roots.push(win.document);
    for (const patch of ray.patches) patch(win);
  };

  ray.report = (kind, detail = "") => {
    if (reports++ < MAX_REPORTS) send?.(JSON.stringify({ kind, detail: String(detail).slice(0, 2000) }));
  };

  ray.ask = (want) =>
    new Promise((resolve) => {
      questions.set(++asked, resolve);
      send(JSON.stringify({ want, id: asked }));
    });

  ray.answer = (id) => {
    questions.get(id)?.();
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

  // A background task runs once all other tasks have. The interval frees a page that always has another.
  let release = null;
  setInterval(() => release?.(), 250);
  ray.drain = () =>
    new Promise((resolve) => {
      release = resolve;
      postTask(resolve, { priority: "background" });
    });

  /** Let the browser lay out the page and deliver what it owes at a frame: scroll events, observers. */
  ray.render = async () => {
    let done = false;
    const frame = new Promise((resolve) => requestAnimationFrame(() => resolve((done = true))));
    if (!ray.config.stepped) await frame;
    while (!done) await ray.ask("frame");
    await ray.drain();
  };

  ray.liveRoots = () =>
    ray.roots.filter((root) => (root.host ? root.host.isConnected : root.defaultView !== null));

  ray.patches.push((win) =>
    ray.wrap(win.Element.prototype, "attachShadow", (attach, element, args) => {
      const root = attach.apply(element, args);
      ray.roots.push(root);
      return root;
    }),
  );
};
