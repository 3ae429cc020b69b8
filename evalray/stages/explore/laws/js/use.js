// Using the page for the laws: scripted input, waiting for its outcome, and telling what moves.
(ray, { Map, Math, Set, String }) => {
  const { KeyboardEvent, MouseEvent, OffscreenCanvas, PointerEvent, Uint32Array } = window;
  const { clock, elements, laws } = ray;
  const TARGET = "@law";
  const SLICE_MS = 100;
  const LONGEST_MS = { still: 1600, looping: 400 };
  const CELL = 10;
  const THUMBNAIL = [320, 200];
  const MAX_DRAWN = 20;
  const MAX_PARTS = 1500;
  const ATTRIBUTES = ["style", "d", "x", "y", "cx", "cy", "x1", "y1", "x2", "y2", "points", "transform"];
  let earlier = new Set(); // the timers that were set before the step
  let looped = false;
  let reply = null;

  ray.wrap(window, "prompt", (prompt, self, [message, suggested]) => prompt.call(self, message, reply ?? suggested));

  // The texts of the last moment at which any were drawn.
  let drawnAt = -1;
  laws.drawn = [];
  ray.wrap(window.CanvasRenderingContext2D.prototype, "fillText", (fill, context, args) => {
    if (drawnAt !== clock.now) [drawnAt, laws.drawn] = [clock.now, []];
    if (laws.drawn.length < MAX_DRAWN) laws.drawn.push(String(args[0]).slice(0, 80).toWellFormed());
    return fill.apply(context, args);
  });

  /** Name the element of the last view as the target, and scroll to it. Gives the point, unless it is covered. */
  laws.aim = (index, answer) => {
    [earlier, looped, reply] = [new Set(clock.timers.keys()), clock.frames.size > 0, answer];
    const element = laws.elements[index];
    if (index < 0) return [0, 0];
    if (!element?.isConnected) return null;
    elements.named.set(TARGET, element);
    const { x, y } = elements.aim(element, [
      [0.5, 0.5],
      [0.2, 0.25],
    ]);
    return x === undefined ? null : [x, y];
  };

  const click = async (clientX, clientY) => {
    const target = elements.pointOn(elements.named.get(TARGET))?.hit;
    const hit = elements.within(target, elements.named.get(TARGET)) ? target : elements.named.get(TARGET);
    const options = { bubbles: true, cancelable: true, composed: true, view: window, clientX, clientY, detail: 1 };
    const pointer = (type) => new PointerEvent(type, { ...options, pointerId: 1, pointerType: "mouse" });
    if (hit.dispatchEvent(pointer("pointerdown")) && hit.dispatchEvent(new MouseEvent("mousedown", options))) {
      const focusable = hit.closest("button, a[href], input, select, textarea, [tabindex]");
      if (focusable) focusable.focus({ preventScroll: true });
      else document.activeElement?.blur?.();
    }
    await ray.microtasks();
    hit.dispatchEvent(pointer("pointerup"));
    hit.dispatchEvent(new MouseEvent("mouseup", options));
    hit.dispatchEvent(pointer("click"));
  };

  const fill = (text) => {
    const { typed, problem } = ray.fields.enter(TARGET, text, true);
    if (!typed) return !problem;
    document.execCommand(text ? "insertText" : "delete", false, text);
    const key = text.at(-1) ?? "Backspace";
    document.activeElement.dispatchEvent(new KeyboardEvent("keyup", { key, bubbles: true, composed: true }));
    return true;
  };

  /** Wait for what the step has set going: its timers and transitions. Returns the view. */
  laws.settle = async (longest) => {
    // Without a canvas, frames are those of a library that fades things in, one after another.
    const draws = clock.frames.size && document.querySelector("canvas, svg[viewBox]:not(.lucide, button *)");
    const limit = clock.now + Math.min(longest, draws ? LONGEST_MS.looping : LONGEST_MS.still);
    const timed = () => [...clock.timers].some(([id, each]) => !earlier.has(id) && !each.repeats && each.due <= limit);
    const animated = () =>
      document
        .getAnimations()
        .some((each) => each.playState === "running" && each.effect?.getComputedTiming().endTime < LONGEST_MS.still);
    await ray.advance(20);
    while (clock.now < limit && !ray.leaving && (timed() || animated() || (clock.frames.size && !looped)))
      await ray.advance(SLICE_MS);
    return ray.leaving ? null : laws.view();
  };

  /** A whole step with events made in the page, which costs a fraction of real input. False if it cannot be taken. */
  laws.step = async (action, index, value, longest) => {
    const point = laws.aim(index, action === "click" ? value : null);
    if (!point) return false;
    if (action === "click") await click(...point);
    else if (action === "select") ray.fields.choose(TARGET, value);
    else if (!fill(value)) return false;
    return laws.settle(longest);
  };

  laws.suggest = (index) => {
    elements.named.set(TARGET, laws.elements[index]);
    return ray.fields.valueFor(TARGET, 0) ?? "";
  };

  const loopsBy = () => {
    const repeating = [...clock.timers].filter(([, each]) => each.repeats && !each.idle);
    const frames = [...clock.frames].map(([id, each]) => [clock.frames, id, each]);
    const all = [...frames, ...repeating.map(([id, each]) => [clock.timers, id, each])];
    return Map.groupBy(
      all,
      ([, , { delay, callback }]) => `${delay ?? "frame"} ${ray.observe.hash(String(callback).slice(0, 2000))}`,
    );
  };

  /** A name for each frame callback and interval that is waiting. Those with the same code have the same name. */
  laws.loops = () => [...loopsBy()].flatMap(([name, some]) => some.map(() => name)).slice(0, 100);

  /** End all but the newest `kept` loops of this name. */
  laws.thinLoops = (name, kept) => {
    for (const [owner, id] of loopsBy().get(name)?.slice(0, -kept) ?? []) owner.delete(id);
  };

  const cellsOf = (canvas, name, parts) => {
    const [width, height] = THUMBNAIL;
    ray.canvas.willRead(canvas);
    const pen = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
    pen.drawImage(canvas, 0, 0, width, height);
    const pixels = new Uint32Array(pen.getImageData(0, 0, width, height).data.buffer);
    const cells = new Uint32Array(pixels.length / CELL / CELL);
    for (let at = 0; at < pixels.length; at++) {
      const cell = Math.floor(at / width / CELL) * (width / CELL) + Math.floor((at % width) / CELL);
      cells[cell] = Math.imul(cells[cell], 31) + pixels[at] + (cells[cell] >>> 27);
    }
    cells.forEach((hash, cell) => (parts[`${name}.${cell}`] = hash));
  };

  /** A hash for each small part of what is drawn: the cells of canvases, and elements that a script can move. */
  laws.picture = () => {
    const parts = {};
    const canvases = [...document.querySelectorAll("canvas")].filter((each) => elements.visible(each, "seen"));
    for (const [at, canvas] of canvases.slice(0, 3).entries()) {
      try {
        cellsOf(canvas, `canvas${at}`, parts);
      } catch {
        // It is empty, or a remote image has tainted it.
      }
    }
    const drawn = [...document.querySelectorAll("svg *, [style]:not(button, button *)")].slice(0, MAX_PARTS);
    for (const [at, element] of drawn.entries())
      parts[at] = ray.observe.hash(ATTRIBUTES.map((name) => element.getAttribute(name)).join());
    return parts;
  };
};
