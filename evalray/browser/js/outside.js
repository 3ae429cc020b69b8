// Whatever leaves the page: dialogs are accepted; windows, downloads and other sites are recorded and
// not followed. Also returns the tab to a clean state between two loads.
(ray, { String, URL, location }) => {
  const MAX_CONSOLE_LINES = 200;
  const home = location.origin;
  let lines = 0;
  let storedElsewhere = false;
  ray.leaving = false;

  const patchDialogs = (win) => {
    const accept = (kind, reply) => (message = "", suggested = "") => {
      ray.report("dialog", `${kind}: ${String(message)}`);
      return reply(suggested);
    };
    win.alert = accept("alert", () => undefined);
    win.confirm = accept("confirm", () => true);
    // A different name than the one suggested would be a guess; a number suits most questions.
    win.prompt = accept("prompt", (suggested) => String(suggested ?? "") || "12");
    win.print = () => ray.report("dialog", "print");
    for (const name of ["log", "info", "debug", "warn", "table", "dir", "trace"])
      ray.wrap(win.console, name, (log, self, args) => {
        if (lines++ < MAX_CONSOLE_LINES) log.apply(self, args);
      });
  };

  const patchWindows = (win) => {
    win.open = (address = "") => {
      ray.report("window", URL.parse(address, win.location.href)?.href ?? address);
      const nothing = () => {};
      const document = win.document.implementation.createHTMLDocument();
      const methods = { focus: nothing, print: nothing, close: nothing, postMessage: nothing };
      return { ...methods, addEventListener: nothing, document, location: {}, closed: false };
    };
    // The network is closed to these too, but they would try it with sockets of their own.
    for (const name of ["RTCPeerConnection", "webkitRTCPeerConnection", "WebTransport"]) delete win[name];
  };

  const patchStorage = (win) => {
    const note = () => (storedElsewhere = true);
    for (const name of ["indexedDB", "caches", "cookieStore"]) ray.tap(win, name, "get", note);
    for (const name of ["serviceWorker", "storage", "clipboard"])
      ray.tap(win.Navigator.prototype, name, "get", note);
    ray.tap(win.Document.prototype, "cookie", "set", note);
  };

  window.navigation?.addEventListener("navigate", (event) => {
    const { url, sameDocument } = event.destination;
    if (event.downloadRequest !== null) {
      ray.report("download", event.downloadRequest);
      event.preventDefault();
    } else if (!url.startsWith(`${home}/`)) {
      ray.report("exit", url);
      event.preventDefault();
    } else if (!sameDocument) {
      if (storedElsewhere) ray.report("stored");
      ray.leaving = true;
    }
  });
  for (const type of ["navigatesuccess", "navigateerror"])
    window.navigation?.addEventListener(type, () => (ray.leaving = false));

  /** Make ready for a fresh load. Returns false if the page kept state that only a new context forgets. */
  ray.retire = () => {
    const forget = () => {
      window.localStorage.clear();
      window.sessionStorage.clear();
      window.name = "";
    };
    // Added last, so these run after anything that the app saves on its way out.
    for (const type of ["pagehide", "visibilitychange", "unload"]) window.addEventListener(type, forget);
    return !storedElsewhere && location.origin === ray.config.origin;
  };

  ray.patches.push(patchDialogs, patchWindows, patchStorage);
};
