// Shapes that a 2D canvas is asked to draw at NaN, which it passes over without a word.
(ray, { Number, Object, WeakMap, document }) => {
  const { sight } = ray;
  const WATCHED_CALLS = 20000; // of each method, after which it runs at its own speed again
  const SHAPES = { arc: 0, ellipse: 0, rect: 0, roundRect: 0, fillRect: 0, drawImage: 1, translate: 0 }; // x's place
  const CURVE = 3; // points, at least. It is lost only if all of them are, since it may well have gaps
  const LASTING = { frames: 20, share: 0.15 }; // one spark in a thousand is not missed
  const POINTS = ["mousemove", "pointermove"];
  const calls = new WeakMap(); // by canvas and method: how many there were, and how many at NaN
  const paths = new WeakMap(); // by context
  let steered = false; // whether a value or a place of our choice may be the cause

  window.addEventListener("input", () => (steered = true), true);
  window.addEventListener("pointerdown", ({ target }) => (steered ||= target.localName === "canvas"), true);

  /** A loop that loses a shape frame after frame, whatever else it draws, and also after a click on Start. */
  const followLoss = (canvas, name, count, lost) => {
    if (steered || !(lost || count.run)) return;
    const run = (count.run ??= { all: 0, lost: 0, frames: 0 });
    run.all++;
    if (!lost) return;
    run.lost++;
    if (run.at === ray.clock.now) return;
    run.at = ray.clock.now;
    if (++run.frames !== LASTING.frames || run.lost < run.all * LASTING.share) return;
    // What follows the pointer has no place until that moves.
    if (canvas.checkVisibility?.() && ![window, document, canvas].some((each) => ray.listensTo(each, POINTS)))
      ray.report("nan", `${sight.name(canvas)} lacks what ${name}() should draw: it is given NaN in frame after frame`);
  };

  const countOf = (canvas, name) =>
    ((calls.get(canvas) ?? calls.set(canvas, {}).get(canvas))[name] ??= { all: 0, lost: 0 });

  const note = (canvas, name, lost) => {
    const count = countOf(canvas, name);
    // What we type can be the cause of a NaN, but it can also be what the drawing waited for.
    if (!lost || !sight.used) count.all++;
    if (lost && !sight.used) count.lost++;
    followLoss(canvas, name, count, lost);
  };

  const isLost = (args, x) => args[x] === undefined || args.slice(x, x + 4).some(Number.isNaN);

  const watch = (contexts, name, see) => {
    const original = contexts[name];
    let left = WATCHED_CALLS;
    ray.wrap(contexts, name, (draw, context, args) => {
      if (left-- > 0) see(context, args);
      else if (contexts[name] === watching) contexts[name] = original;
      return draw.apply(context, args);
    });
    const watching = contexts[name];
  };

  ray.patches.push((win) => {
    const contexts = win.CanvasRenderingContext2D.prototype;
    for (const [name, x] of Object.entries(SHAPES))
      watch(contexts, name, (context, args) => note(context.canvas, name, isLost(args, x)));
    watch(contexts, "beginPath", (context) => paths.delete(context));
    watch(contexts, "lineTo", (context, args) => {
      const path = paths.get(context) ?? paths.set(context, { all: 0, lost: 0 }).get(context);
      if (++path.all === CURVE) countOf(context.canvas, "lineTo");
      path.lost += isLost(args, 0);
    });
    watch(contexts, "stroke", (context) => {
      const path = paths.get(context);
      if (path?.all >= CURVE) note(context.canvas, "lineTo", path.lost === path.all);
    });
  });

  /** The method whose shapes were mostly lost before any input. A loop's first frame often has no time yet. */
  sight.lostMethod = (canvas) =>
    Object.entries(calls.get(canvas) ?? {}).find(
      ([name, { all, lost }]) => lost >= (name === "lineTo" ? 1 : 2) && lost >= all / 2,
    )?.[0];

  /** Whether the app began a curve or a circle, which a sheet to draw on does not do by itself. */
  sight.traced = (canvas) => ["arc", "ellipse", "lineTo"].some((name) => calls.get(canvas)?.[name]);
};
