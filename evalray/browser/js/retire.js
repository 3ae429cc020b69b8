// Returns the tab to a clean state between two loads.
(ray, { history, location }) => {
  const ON_THE_WAY_OUT = ["beforeunload", "pagehide", "unload", "visibilitychange"];
  const OF_THE_POINTER = ["mouse", "pointer"].flatMap((kind) =>
    ["move", "out", "leave", "up"].map((what) => kind + what),
  );
  const { addEventListener } = window.EventTarget.prototype;
  const getter = (name) => window.Object.getOwnPropertyDescriptor(window, name).get;
  const stores = [getter("localStorage"), getter("sessionStorage")];
  const { clear } = window.Storage.prototype;
  let storedElsewhere = false;

  const patchStorage = (win) => {
    const note = () => {
      if (!storedElsewhere) ray.report("stored");
      storedElsewhere = true;
    };
    for (const name of ["indexedDB", "caches", "cookieStore"]) ray.tap(win, name, "get", note);
    for (const name of ["serviceWorker", "storage"]) ray.tap(win.Navigator.prototype, name, "get", note);
    ray.tap(win.Document.prototype, "cookie", "set", note);
    for (const name of ["Worker", "SharedWorker"])
      ray.wrapClass(win, name, (construct, args) => (note(), construct(args)));
  };

  /** Make ready for a fresh load. Returns false if the page kept state that only a new context forgets. */
  ray.retire = () => {
    if (storedElsewhere || location.origin !== ray.config.origin) return false;
    if (history.state !== null) history.replaceState(null, "");
    history.scrollRestoration = "auto";
    // The app hears nothing more, so it can neither save nor throw into the next load.
    for (const { defaultView: view } of ray.liveRoots())
      for (const target of view ? [view, view.document] : [])
        for (const type of ON_THE_WAY_OUT) ray.deafen(target, type);
    for (const type of OF_THE_POINTER)
      addEventListener.call(window, type, (event) => event.stopImmediatePropagation(), true);
    addEventListener.call(window, "pagehide", () => {
      for (const store of stores) clear.call(store.call(window));
      ray.setName("");
    });
    return true;
  };

  ray.patches.push(patchStorage);
};
