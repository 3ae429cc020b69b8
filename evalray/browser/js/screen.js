// Pointer lock and full screen. The browser's own take real time, resize the window and draw without pause,
// so they are acted out here: the page gets the events and the properties, and the layout stays as it is.
(ray, { Object }) => {
  const CONTROLS = "a[href], button, input, select, textarea, label, summary, [onclick], [role=button]";
  const MOVES = ["pointermove", "mousemove"];
  const PRESSES = ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "dblclick", "contextmenu", "wheel"];
  const listen = window.EventTarget.prototype.addEventListener; // not yet wrapped, so ours are not the page's
  const holders = { pointerlock: null, fullscreen: null }; // the element that has each
  let used = false; // a browser grants neither before the first click or key

  const holder = (mode) => (holders[mode]?.isConnected ? holders[mode] : null);
  ray.screen = { lockedTo: () => holder("pointerlock"), used: () => used, listen };

  const tell = (element, mode, what, prefix = "") => {
    const { ownerDocument: document } = element;
    const target = mode === "fullscreen" && element.isConnected ? element : document;
    target.dispatchEvent(new document.defaultView.Event(prefix + mode + what, { bubbles: true, composed: true }));
  };

  const request = (mode, element, prefix) => {
    const { DOMException, Promise } = element.ownerDocument.defaultView ?? window;
    const granted = used && element.isConnected;
    return new Promise((resolve, reject) =>
      ray.soon(() => {
        if (granted && holders[mode] === element) return resolve();
        if (granted) holders[mode] = element;
        if (granted) ray.report("device", mode);
        tell(element, mode, granted ? "change" : "error", prefix);
        if (granted) resolve();
        else reject(new DOMException("A user gesture is required.", "NotAllowedError"));
      }),
    );
  };

  const release = (mode, prefix) =>
    ray.soon(() => {
      const element = holders[mode];
      holders[mode] = null;
      if (element) tell(element, mode, "change", prefix);
    });

  /** A locked pointer's events go to the element. A person would leave the lock to press a control, so that works. */
  const redirect = (event) => {
    const element = holder("pointerlock");
    const path = event.composedPath();
    if (!element || !event.isTrusted || path.includes(element)) return;
    const isControl = (each) =>
      each.matches && !each.contains(element) && (each.matches(CONTROLS) || ray.listensTo(each, PRESSES));
    if (!MOVES.includes(event.type) && path.some(isControl)) return;
    event.stopImmediatePropagation();
    element.dispatchEvent(new event.constructor(event.type, event));
  };

  /** The browser keeps the Escape that ends either mode for itself. */
  const onKey = (event) => {
    if (!event.isTrusted) return;
    used ||= event.key !== "Escape";
    const modes = Object.keys(holders).filter(holder);
    if (event.key !== "Escape" || !modes.length) return;
    event.stopImmediatePropagation();
    for (const mode of modes) release(mode);
  };

  ray.patches.push((win) => {
    const [elements, documents] = [win.Element.prototype, win.Document.prototype];
    const within = (mode) => (root) => (holder(mode)?.getRootNode() === root ? holder(mode) : null);
    const [pointerLockElement, fullscreenElement] = [within("pointerlock"), within("fullscreen")];
    ray.wrap(elements, "requestPointerLock", (_, element) => request("pointerlock", element));
    ray.wrap(elements, "requestFullscreen", (_, element) => request("fullscreen", element));
    for (const name of ["webkitRequestFullscreen", "webkitRequestFullScreen"])
      ray.wrap(elements, name, (_, element) => void request("fullscreen", element, "webkit").catch(() => {}));
    ray.wrap(documents, "exitPointerLock", () => void release("pointerlock"));
    ray.wrap(documents, "exitFullscreen", () => release("fullscreen"));
    ray.wrap(documents, "webkitExitFullscreen", () => void release("fullscreen", "webkit"));
    ray.define(win.ShadowRoot.prototype, { pointerLockElement, fullscreenElement });
    const fullscreen = (document) => fullscreenElement(document) !== null;
    ray.define(documents, { pointerLockElement, fullscreenElement, fullscreen });
    ray.define(documents, { webkitFullscreenElement: fullscreenElement, webkitIsFullScreen: fullscreen });
    listen.call(win, "pointerdown", (event) => (used ||= event.isTrusted), true);
    listen.call(win, "keydown", onKey, true);
    for (const type of [...MOVES, ...PRESSES]) listen.call(win, type, redirect, { capture: true, passive: true });
  });
};
