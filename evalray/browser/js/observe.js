// What the page is like at one moment, as a hash for each channel through which an action can show.
(
  ray,
  { Map, Math, Object, OffscreenCanvas, Set, Uint32Array, WeakMap, WeakSet, document, getComputedStyle, location },
) => {
  const observe = (ray.observe = { busy: false });
  const listen = window.EventTarget.prototype.addEventListener; // not yet wrapped, so ours are not the page's
  const THUMBNAIL = 640;
  const pictures = new WeakMap(); // by canvas: the hash of its pixels at a version
  const { counts, count } = ray.signals;
  let subject = null; // the element being acted on
  let marked = null;
  const EMPTY = / (style|class)=""/g;
  // React copies a field's value to its attribute. The values are compared apart.
  const MIRRORED = /(<input\b(?![^>]*type="(?:button|submit|reset)")[^>]*?) value="[^"]*"/g;
  let notes = {};
  let watching = false;
  let threwInFrame = false;

  const mix = (hash, value) =>
    (Math.imul(hash ^ value, 0x9e3779b1) << 13) | (Math.imul(hash ^ value, 0x9e3779b1) >>> 19);
  observe.hash = (text) => {
    let hash = text.length;
    for (let i = 0; i < text.length; i++) hash = mix(hash, text.charCodeAt(i));
    return (hash >>> 0).toString(16).padStart(8, "0");
  };

  /** Our own reads of a field are not the page's. */
  observe.quietly = (read) => {
    const { busy } = observe;
    observe.busy = true;
    try {
      return read();
    } finally {
      observe.busy = busy;
    }
  };

  const pixelsOf = (canvas, [x, y, width, height], across, down) => {
    ray.canvas.willRead(canvas);
    const pen = new OffscreenCanvas(across, down).getContext("2d", { willReadFrequently: true });
    pen.imageSmoothingQuality = "medium";
    pen.drawImage(canvas, x, y, width, height, 0, 0, across, down);
    try {
      return new Uint32Array(pen.getImageData(0, 0, across, down).data.buffer);
    } catch {
      // A remote image has tainted it. How much was drawn must stand in for what was.
      return [0xff000000 | (ray.canvas.surfaces.get(canvas)?.version ?? 0)];
    }
  };

  observe.paintedAt = (canvas, x, y) => {
    const box = canvas.getBoundingClientRect();
    const at = [((x - box.left) * canvas.width) / box.width, ((y - box.top) * canvas.height) / box.height];
    return canvas.width > 0 && canvas.height > 0 && pixelsOf(canvas, [...at, 1, 1], 1, 1)[0] >>> 24 > 12;
  };

  const picture = (canvas) => {
    const { width, height } = canvas;
    const { version, fleeting } = ray.canvas.surfaces.get(canvas) ?? {};
    if (!width || !height || version === undefined) return 0;
    if (fleeting) return version;
    if (pictures.get(canvas)?.version !== version) {
      const scale = Math.min(1, THUMBNAIL / Math.max(width, height));
      const pixels = pixelsOf(canvas, [0, 0, width, height], Math.ceil(width * scale), Math.ceil(height * scale));
      let hash = 0;
      for (let i = 0; i < pixels.length; i++) hash = (Math.imul(hash, 31) + pixels[i] + (hash >>> 27)) | 0;
      pictures.set(canvas, { version, hash });
    }
    return pictures.get(canvas).hash;
  };

  const select = (selector) => ray.liveRoots().flatMap((root) => [...root.querySelectorAll(selector)]);
  const own = (field) =>
    field === subject ||
    field === subject?.control ||
    (field.type === "radio" && field.name === (subject?.control ?? subject)?.name);
  const stored = (storage) => Object.entries(storage).sort();

  const looks = (all) => {
    const mine = (subject.control ?? subject).labels?.[0] ?? subject;
    return [document.body, ...all.slice(0, 1500)]
      .filter((each) => each && !mine.contains(each) && each !== subject)
      .map((each) => getComputedStyle(each))
      .map((style) => `${style.color}${style.backgroundColor}${style.opacity}${style.transform}${style.maxHeight}`);
  };

  const snapshot = (withPixels, withFields = true) =>
    observe.quietly(() => {
      const all = ray.controls.everything();
      const markup = ray.liveRoots().map((root) => (root.host ? root.innerHTML : root.documentElement?.outerHTML));
      const values = select("input, select, textarea").map((each) =>
        !withFields || own(each) ? "" : `${each.value}${each.checked}`,
      );
      const typed = subject?.isContentEditable ? subject.innerHTML : "";
      // A box or a link to a fragment can restyle the page with no script.
      const inCss = subject?.matches('label, [type=checkbox], [type=radio], [href^="#"]') && withFields;
      return {
        dom: `${`${markup}`.replace(`>${typed}<`, "><").replace(EMPTY, "").replace(MIRRORED, "$1")}${values}`,
        style:
          all.map((each) => +ray.elements.visible(each, "displayed")).join("") +
          (inCss ? looks(all) : "") +
          (counts.get("sheets") ?? ""),
        canvas: withPixels
          ? select("canvas")
              .filter((each) => ray.elements.visible(each, "opaque"))
              .map(picture)
              .join()
          : "",
        address: location.href.replace(/#$/, ""),
        storage: [stored(window.localStorage), stored(window.sessionStorage), document.cookie].join("|"),
        scroll: `${window.scrollX},${window.scrollY},${all.map((each) => (each.firstElementChild && each.scrollTop + each.scrollLeft) || "").join("")}`,
        ...Object.fromEntries([...counts].filter(([name]) => name !== "sheets")),
      };
    });

  const animations = () => ray.liveRoots().flatMap((root) => root.getAnimations());
  /** A control's own pressed and focused looks are no effect, and nor is the pointer's arrival. */
  const restyles = ({ effect, transitionProperty, animationName }) =>
    (transitionProperty || animationName) &&
    (!marked.hovered || subject?.contains(effect?.target) || effect?.target?.contains(subject));
  /** An animation that a script has started over, though the markup may have ended as it was. */
  const replayed = ({ animationName, effect }) => {
    const target = effect?.target;
    const ownLooks = subject?.contains(target) || target?.contains(subject);
    return target && (animationName || !ownLooks) && ray.faint.touched(target);
  };
  const playing = () => new Map(animations().map((each) => [each, `${each.playState}${each.playbackRate}`]));

  observe.looping = () =>
    ray.clock.frames.size > 0 ||
    [...ray.clock.timers.values()].some((each) => each.repeats && each.delay <= 250 && !each.idle);

  /** Remember the page before an action. Returns for how long it would stay so, if left alone. */
  observe.mark = async (path, hovered) => {
    // An animation's event that is already due would arrive with the move's own frame.
    const framed = ray.motion.untilEvent() < Infinity;
    if (framed) await ray.render();
    subject = path ? ray.controls.find(path) : null;
    notes = {};
    ray.fields.follow(subject, path);
    const running = ray.clock.frames.size || ray.scrolling.active();
    const still = running
      ? 0
      : Math.min(1e9, ray.motion.untilEvent(), (ray.clock.nextTimer()?.due ?? Infinity) - ray.clock.now);
    // The pixels of a running canvas are dear, and say nothing until they are compared with a twin's.
    const withPixels = !observe.looping();
    marked = {
      hovered,
      at: ray.clock.now,
      withPixels,
      state: snapshot(withPixels),
      playing: playing(),
      glides: ray.scrolling.begun,
      times: new Map(animations().map((each) => [each, each.currentTime])),
      timers: new Set(ray.clock.timers.keys()),
    };
    ray.faint.start();
    if (ray.covers.lifted()) notes.uncovered = true;
    const cover = ray.covers.around(subject);
    if (cover) notes.cover = cover.name;
    const clues = subject && ray.controls.clues(subject);
    if (clues) marked.text = document.body?.innerText;
    return { still, clues, framed };
  };

  /** Those that have started, stopped or gone back since the mark. */
  const movedAnimations = (sameMarkup) =>
    [...playing()]
      .filter(([each, state]) => {
        if (each.playbackRate > 0 && each.currentTime < marked.times.get(each)) return true;
        const ended = marked.playing.has(each) && each.playState === "finished";
        return marked.playing.get(each) !== state && !ended && (!restyles(each) || (sameMarkup && replayed(each)));
      })
      .map(([each]) => each);

  const faintChange = (now, channels, { moved, sameShown, waiting }) => {
    if (!channels.length || channels.some((name) => !/dom|animation|storage/.test(name))) return null;
    const brief = ({ effect }) => effect?.target === subject && effect.getComputedTiming().endTime < 1000;
    if (`${channels}` === "animation") return moved.length && moved.every(brief) ? { kind: "flourish" } : null;
    if (!channels.includes("dom")) return null;
    const readout = subject.type === "range" && ray.faint.readout(subject, marked.state.dom, now.dom);
    const change = readout || ray.faint.change(subject, waiting);
    // To save a theme that never shows is of no use. Anything else that is saved may be.
    if (channels.includes("storage") && !/dark|light|night|theme/.test(change?.marks)) return null;
    return change?.kind !== "unstyled" || sameShown ? change : null;
  };

  /** The channels that differ from the mark, and what else was noticed. */
  observe.changes = () => {
    if (!marked) return { channels: ["address"], notes: {} }; // this is another document
    const now = snapshot(marked.withPixels);
    // An animation that was already running may show and hide things by itself.
    const sameShown = now.style === marked.state.style;
    if (now.dom !== marked.state.dom || (marked.playing.size && ray.clock.now > marked.at)) delete now.style;
    const channels = Object.keys(now).filter((name) => now[name] !== marked.state[name]);
    const sameMarkup = now.dom === marked.state.dom;
    const moved = movedAnimations(sameMarkup);
    const animated = moved.length || (sameMarkup && ray.faint.remadeDrawing());
    if (animated && !channels.includes("animation")) channels.push("animation");
    if (ray.scrolling.begun > marked.glides && !channels.includes("scroll")) channels.push("scroll");
    const waiting = [...ray.clock.timers]
      .filter(([id]) => !marked.timers.has(id))
      .map(([, each]) => each.due - ray.clock.now);
    if (marked.text !== undefined && marked.text !== document.body?.innerText) notes.reworded = true;
    if (ray.covers.lifted()) notes.uncovered = true;
    const faint = subject && faintChange(now, channels, { moved, sameShown, waiting: Math.max(0, ...waiting) });
    return {
      channels,
      notes,
      faint,
      waiting: waiting.length ? Math.max(...waiting) : ray.clock.frames.size ? 0 : null,
    };
  };

  /** Every channel, pixels included, for comparison with a twin, which has none of the fields that we change. */
  observe.fingerprint = () => {
    const state = snapshot(true, false);
    return Object.fromEntries(Object.entries(state).map(([name, value]) => [name, observe.hash(`${value}`)]));
  };

  /** What getting ready for a move could have changed, as far as the page can tell. */
  observe.stance = () => [
    window.scrollY,
    ray.controls.hoverHeard() && ray.liveRoots()[0].querySelectorAll(":hover").length,
  ];

  /** Whether, since the last call, a frame callback threw and left no other to run. */
  observe.loopDied = () => {
    const died = threwInFrame && !ray.clock.frames.size;
    threwInFrame = false;
    return died;
  };

  /** The address of the link that was clicked, if it has since proved to lead nowhere. */
  observe.missingTarget = () => (notes.missing === subject?.href ? notes.missing : null);

  observe.subject = () => subject;

  /** What has been noticed since the mark. */
  observe.notes = () => notes;

  observe.sawInput = () => notes.input === true;

  /** A form's handler has changed the page, and the reload that it did not prevent goes ahead, as for a person. */
  observe.reportWiped = () => {
    const lasting = ["storage", "database", "clipboard", "window"];
    const now = marked && snapshot(false);
    if (now && lasting.every((name) => now[name] === marked.state[name])) ray.report("wiped");
  };

  const watchSignals = (win) => {
    ray.wrap(
      win.HTMLElement.prototype,
      "focus",
      (focus, element, args) => (
        element !== subject && element.matches?.("input, textarea") && count("focus"),
        focus.apply(element, args)
      ),
    );
    ray.wrap(win.Document.prototype, "getElementById", (find, self, [id]) => {
      const found = find.call(self, id);
      if (!found) notes.absent = `${id}`;
      return found;
    });
    ray.wrap(win.Document.prototype, "querySelector", (find, self, args) => {
      const found = find.apply(self, args);
      if (!found && /^#[\w-]+$/.test(args[0])) notes.absent = args[0].slice(1);
      return found;
    });
    ray.wrap(
      win.Element.prototype,
      "scrollIntoView",
      (scroll, self, args) => ((notes.anchored = true), scroll.apply(self, args)),
    );
    listen.call(win, "invalid", () => count("validation"), true);
    listen.call(win, "input", () => (notes.input = true), true);
    // A box is ticked before its click is heard.
    for (const type of ["input", "click"])
      listen.call(win, type, (event) => ray.fields.gotInput(event.composedPath()[0]), true);
  };

  /** Start listening. Pages that are only checked never pay for this. */
  observe.watch = (paths) => {
    if (watching) return;
    watching = true;
    ray.links.files = paths;
    const patch = (win) =>
      [ray.links.watch, watchSignals, ray.signals.watch, ray.fields.watch].forEach((each) => each(win));
    for (const root of ray.liveRoots()) if (!root.host) patch(root.defaultView);
    ray.patches.push(patch);
  };

  /** Let time pass, up to `ms`, for as long as a fixed amount of work allows. */
  observe.linger = async (ms, work) => {
    let turns = 0;
    const idle = () => !ray.clock.timers.size && !ray.clock.frames.size;
    await ray.advance(ms, () => (turns += 1 + ray.canvas.stride - 1 + ray.motion.observed) > work || idle());
  };

  // Only a loop counts: a callback that asks for a frame, or that has run before.
  ray.patches.push((win) => {
    const ranBefore = new WeakSet();
    ray.wrap(win, "requestAnimationFrame", (request, self, [callback]) => {
      if (typeof callback !== "function") return request.call(self, callback);
      return request.call(self, (time) => {
        let finished = false;
        try {
          callback(time);
          finished = true;
        } finally {
          threwInFrame ||= !finished && (ranBefore.has(callback) || /requestAnimationFrame/.test(callback));
          ranBefore.add(callback);
        }
      });
    });
  });
};
