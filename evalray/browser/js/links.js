// Where links and forms lead. The page stays where it is if that is nowhere, and the move gets a note.
(ray, { URL, document, location }) => {
  const links = (ray.links = { files: [] });
  const { notes } = ray.observe;
  const { count } = ray.signals;
  const listen = window.EventTarget.prototype.addEventListener; // not yet wrapped, so ours are not the page's
  const unlisten = window.EventTarget.prototype.removeEventListener;
  const READS_THE_ADDRESS = /location\.search|searchParams/i; // so a form's reload brings it the values

  const decoded = (text) => {
    try {
      return decodeURIComponent(text);
    } catch {
      return text;
    }
  };

  const missing = (url) => {
    const { origin, pathname } = URL.parse(url, location.href) ?? location;
    const path = decoded(pathname).slice(1);
    return (
      origin === location.origin &&
      path &&
      !links.files.includes(path) &&
      !ray.config.routes.some((each) => new RegExp(each, "i").test(`/${path}`)) &&
      !links.files.includes(`${path.replace(/\/$/, "")}/index.html`)
    );
  };

  /** What the page shows, and has put on a timer. */
  const outlook = () => `${document.body.outerHTML} ${ray.canvas.paints} ${ray.clock.timers.size}`;

  /** Hear an event where it ends, which is short of the window if a handler stops it. */
  const afterHandlers = (win, type, listener) => {
    const follow = (event) => {
      const hear = (heard) => {
        // A handler may set off another click, which passes by while this one is still on its way.
        if (heard === event || !event.eventPhase) unlisten.call(heard.currentTarget, type, hear);
        if (heard === event && (event.cancelBubble || event.currentTarget === win)) listener(event);
      };
      for (const each of event.composedPath()) listen.call(each, type, hear);
    };
    listen.call(win, type, follow, true);
  };

  links.watch = (win) => {
    let followed = null;
    let unsent = null; // the outlook before a form's handlers ran
    const noteOutlook = (event) => {
      const sends =
        event.type === "submit"
          ? !event.submitter
          : event.composedPath().some((each) => each.form && /submit|image/.test(each.type));
      if (sends) unsent = outlook();
    };
    for (const type of ["click", "submit"]) listen.call(win, type, noteOutlook, true);
    listen.call(win, "click", (event) => (followed = event.composedPath().find((each) => each.href)?.href), true);
    win.navigation?.addEventListener("navigate", (event) => {
      const { url, sameDocument } = event.destination;
      // A router follows a link by itself, even to a path for which it has no view.
      if (sameDocument && url === followed && ray.config.routes.length && missing(url)) notes().missing = url;
      if (sameDocument || event.defaultPrevented || !event.cancelable) return;
      // Stay, since a 404 page and a form that nothing handles would only end the visit.
      if (missing(url)) notes().missing = url;
      else if (!notes().unhandled || ray.config.server || new URL(url).pathname !== location.pathname) return;
      else if ([...document.scripts].some((each) => READS_THE_ADDRESS.test(each.text))) return;
      else if (unsent !== null && unsent !== outlook()) return ray.observe.reportWiped();
      else notes().reloaded = true;
      event.preventDefault();
      ray.leaving = false;
    });
    ray.wrap(win, "open", (open, self, args) => {
      if (args[0] && !/^(blob|data|about):/.test(args[0]) && missing(`${args[0]}`)) notes().missing = `${args[0]}`;
      return open.apply(self, args);
    });
    afterHandlers(win, "submit", (event) => (notes().unhandled = !event.defaultPrevented));
    afterHandlers(win, "click", (event) => {
      const link = event
        .composedPath()
        .find((each) => each.localName === "a" && each.hasAttribute("href") && each.hash !== undefined);
      if (link?.getAttribute("href").match(/^#./)) {
        const name = decoded(link.hash.slice(1));
        const there = name === "top" || link.getRootNode().getElementById(name) || document.getElementsByName(name)[0];
        notes()[there ? "anchored" : "dangling"] = true;
      }
      // Angular's router applies a catch-all's redirect before the address changes.
      if (link?.hasAttribute("routerlink") && ray.config.routes.length && missing(link.href))
        notes().missing = link.href;
      if (event.composedPath()[0].type === "file") count("dialog");
      if (
        link?.hasAttribute("download") &&
        !event.defaultPrevented &&
        link.href.startsWith("http") &&
        missing(link.href)
      )
        notes().missing = link.href;
      if (link?.target !== "_blank" || event.defaultPrevented || link.getAttribute("href") === "#") return;
      if (missing(link.href)) notes().missing = link.href;
      else count("window");
      event.preventDefault();
    });
  };
};
