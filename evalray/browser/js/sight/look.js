// The tab's way to the detectors in this folder, and what they share. Each looks for one sort of fault in a view of
// the page, and changes nothing. stages/explore/sight.py says what becomes of their sightings.
(ray, { Map, Math, Number, OffscreenCanvas, Set, document, location }) => {
  const MAX_TYPED = 5000;
  const MAX_QUOTE = 60;
  const { scrollTo } = window;
  const colours = new Map();

  // Whether this document has had any input, and what was typed into it.
  const sight = (ray.sight = { detectors: {}, watchers: {}, used: false, typed: "" });
  for (const type of ["pointerdown", "keydown", "wheel", "input"])
    window.addEventListener(type, () => (sight.used = true), { capture: true, passive: true });
  window.addEventListener(
    "beforeinput",
    ({ data }) => (sight.typed = `${sight.typed}${data ?? " "}`.slice(-MAX_TYPED)),
    true,
  );

  sight.TEXT_FIELDS =
    "input:is(:not([type]), [type=text], [type=number], [type=email], [type=search], [type=url]), textarea";

  sight.scrolled = () => document.scrollingElement?.scrollTop ?? 0; // an app's `var scrollY` replaces the window's

  /** Red, green and blue from 0 to 255, and alpha from 0 to 1, of a computed colour in any colour space. */
  sight.colour = (text) => {
    if (colours.has(text)) return colours.get(text);
    let channels = /^rgba?\(/.test(text) && text.match(/[\d.e-]+/g).map(Number);
    if (!channels) {
      const pen = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
      pen.fillStyle = text;
      pen.fillRect(0, 0, 1, 1);
      channels = [...pen.getImageData(0, 0, 1, 1).data].map((value, index) => (index === 3 ? value / 255 : value));
    }
    return colours.set(text, [...channels, 1].slice(0, 4)).get(text);
  };

  sight.intersection = (a, b) => {
    const [left, top] = [Math.max(a.left, b.left), Math.max(a.top, b.top)];
    const [right, bottom] = [Math.min(a.right, b.right), Math.min(a.bottom, b.bottom)];
    return { left, top, right, bottom, width: Math.max(0, right - left), height: Math.max(0, bottom - top) };
  };

  sight.area = ({ width, height }) => width * height;

  /** Its id and classes, which say what its author took it for. A utility class says no such thing. */
  sight.names = (element) =>
    `${element.getAttribute("id") ?? ""} ${element.getAttribute("class") ?? ""}`.replace(
      /(?<!\S)(overflow-|[^\s:]*:)\S*/g,
      "",
    );

  sight.name = (element) => ray.elements.describe(element).split(' "')[0];
  sight.quote = (words) => `"${words.length > MAX_QUOTE ? `${words.slice(0, MAX_QUOTE - 1)}…` : words}"`;
  sight.more = ({ length }) => (length > 1 ? ` (${length - 1} more like it)` : "");

  /** Scroll the page if a person could. Returns how far down it then is. */
  ray.inspect.scrollTo = (top) => {
    if (new sight.View().scrollsDown) scrollTo.call(window, { top, behavior: "instant" });
    return sight.scrolled();
  };

  /** A fault for the tab. Its `signature` stays the same for as long as nothing about it moves. */
  sight.sighting = (element, box, detail, more = {}) => ({
    element: ray.elements.describe(element),
    box: [box.left, box.top, box.right, box.bottom],
    signature: `${detail} ${[box.left, box.top + sight.scrolled(), box.width, box.height].map((each) => each.toFixed(1))}`,
    detail,
    ...more,
  });

  /** Names an element across loads. */
  sight.keys = (elements) => {
    const counts = new Map();
    return elements.map((element) => {
      const name = `${location.pathname} ${element.localName}#${element.getAttribute("id") ?? ""}`;
      counts.set(name, (counts.get(name) ?? 0) + 1);
      return `${name} ${counts.get(name)}`;
    });
  };

  /** Run the named detectors and watchers. A watcher skips the elements whose keys are `cleared`. */
  ray.inspect.look = (names, cleared, mayScroll) => {
    if (!document.body) return null;
    const view = new sight.View(mayScroll);
    const [faults, watched] = [{}, {}];
    for (const name of names) {
      try {
        const fault = sight.detectors[name]?.(view);
        if (fault) faults[name] = fault;
        if (sight.watchers[name]) watched[name] = sight.watchers[name](view, new Set(cleared));
      } catch (error) {
        // A page can replace any method that we use. That is no reason to leave it without a score.
        ray.report("limit", `the page could not be examined for ${name}: ${error}`);
      }
    }
    return { faults, watched, at_rest: view.atRest, scrolled: sight.scrolled() };
  };
};
