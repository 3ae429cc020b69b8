// Whatever leaves the page: dialogs are accepted; windows, downloads and other sites are recorded and
// not followed.
(ray, { String, URL, location, navigation }) => {
  const MAX_CONSOLE_LINES = 200;
  const MAX_VALUES = 100; // in a line
  const MAX_TEXT = 2001;
  const home = location.origin;
  const lines = { plain: 0, errors: 0 };

  const patchDialogs = (win) => {
    const accept =
      (kind, reply) =>
      (message = "", suggested = "") => {
        ray.report("dialog", `${kind}: ${String(message)}`);
        return reply(suggested);
      };
    win.alert = accept("alert", () => undefined);
    win.confirm = accept("confirm", () => true);
    // A different name than the one suggested would be a guess; a number suits most questions.
    win.prompt = accept("prompt", (suggested) => String(suggested ?? "") || "12");
    win.print = () => ray.report("dialog", "print");
  };

  const patchConsole = ({ console }) => {
    const cut = (value) => (typeof value === "string" ? value.slice(0, MAX_TEXT) : value);
    const limited = (kind) => (log, self, args) =>
      void (lines[kind]++ < MAX_CONSOLE_LINES && log.apply(self, args.slice(0, MAX_VALUES).map(cut)));
    for (const name of ["log", "info", "debug", "warn", "table", "dir", "trace"])
      ray.wrap(console, name, limited("plain"));
    ray.wrap(console, "error", limited("errors"));
    ray.wrap(console, "assert", (log, self, args) => (args[0] ? undefined : limited("errors")(log, self, args)));
  };

  const patchWindows = (win) => {
    win.open = (address = "") => {
      ray.report("window", URL.parse(address, win.location.href)?.href ?? address);
      const nothing = () => {};
      const document = win.document.implementation.createHTMLDocument();
      const methods = { focus: nothing, print: nothing, close: nothing, postMessage: nothing };
      return { ...methods, addEventListener: nothing, document, location: {}, closed: false };
    };
    win.close = () => ray.report("exit", "close");
    // The network is closed to these too, but they would try it with sockets of their own.
    for (const name of ["RTCPeerConnection", "webkitRTCPeerConnection", "WebTransport"]) delete win[name];
  };

  // The browser takes real time to move through the history, and the entry before the app's first is ours.
  for (const [name, steps] of [["back", -1], ["forward", 1], ["go"]])
    ray.wrap(window.History.prototype, name, (move, self, args) => {
      const delta = steps ?? args[0] | 0;
      if (!navigation?.entries()[navigation.currentEntry?.index + delta]) return;
      if (delta) ray.untilEvent(navigation, ["currententrychange"]);
      move.apply(self, args);
    });

  navigation?.addEventListener("navigate", (event) => {
    const { url, sameDocument } = event.destination;
    if (event.downloadRequest !== null) {
      ray.report("download", event.downloadRequest);
      event.preventDefault();
    } else if (!url.startsWith(`${home}/`)) {
      ray.report("exit", url);
      event.preventDefault();
    } else if (!sameDocument) {
      ray.leave();
    }
  });
  navigation?.addEventListener("navigateerror", () => (ray.leaving = false));

  ray.patches.push(patchDialogs, patchConsole, patchWindows);
};
