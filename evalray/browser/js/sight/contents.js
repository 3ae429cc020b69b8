// Whether a canvas, an SVG picture or a chart has anything in it.
(ray, { Boolean, Math, Number, Object, OffscreenCanvas, Uint8Array, WeakMap }) => {
  const { sight } = ray;
  const THUMBNAIL = 400;
  const NOISE = 2; // of 255
  const STAND_IN_GREY = 0xc8;
  const WATCHED_CALLS = 20000; // of each method, after which it runs at its own speed again
  const MAX_SHAPES = 300;
  const MAX_POINTS = 2000;
  // Where each method has its x, and the share of calls at NaN that shows a fault. A curve may well have gaps.
  const METHODS = {
    arc: { x: 0, fault: 0.5 },
    ellipse: { x: 0, fault: 0.5 },
    fillRect: { x: 0, fault: 0.5 },
    drawImage: { x: 1, fault: 0.5 },
    translate: { x: 0, fault: 0.5 },
    lineTo: { x: 0, fault: 0.9 },
  };
  const SHAPES = "path, rect, circle, ellipse, line, polyline, polygon, text, image, use, foreignObject";
  const GEOMETRY = /^(d|points|c?[xy][12]?|width|height|r)$/;
  const PLOTS_NUMBERS = /^(scatter(gl|3d)?|bar|surface|heatmap|contour)$/;
  const calls = new WeakMap(); // by canvas and method: how many there were, and how many at NaN
  const flatAt = new WeakMap(); // by canvas: the version that was found flat

  const watchMethod = (contexts, name, { x }) => {
    const original = contexts[name];
    let left = WATCHED_CALLS;
    ray.wrap(contexts, name, (draw, context, args) => {
      if (left-- > 0) {
        const counts = calls.get(context.canvas) ?? calls.set(context.canvas, {}).get(context.canvas);
        const count = (counts[name] ??= { all: 0, lost: 0 });
        const lost = args.slice(x, x + 4).some(Number.isNaN) || args[x] === undefined;
        // What we type can be the cause of a NaN, but it can also be what the drawing waited for.
        if (!lost || !sight.used) count.all++;
        if (lost && !sight.used) count.lost++;
      } else if (contexts[name] === watching) contexts[name] = original;
      return draw.apply(context, args);
    });
    const watching = contexts[name];
  };
  ray.patches.push((win) => {
    for (const name in METHODS) watchMethod(win.CanvasRenderingContext2D.prototype, name, METHODS[name]);
  });

  const lostMethod = (canvas) => {
    const counts = Object.entries(calls.get(canvas) ?? {});
    return counts.find(([name, { all, lost }]) => lost >= 2 && lost >= all * METHODS[name].fault)?.[0];
  };

  /** Null if a remote image was drawn on it, so that it cannot be read. */
  const thumbnailOf = (canvas) => {
    const scale = Math.min(1, THUMBNAIL / Math.max(canvas.width, canvas.height));
    const [width, height] = [Math.ceil(canvas.width * scale), Math.ceil(canvas.height * scale)];
    const pen = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
    pen.imageSmoothingQuality = "medium";
    ray.canvas.willRead(canvas);
    try {
      pen.drawImage(canvas, 0, 0, width, height);
      return new Uint8Array(pen.getImageData(0, 0, width, height).data.buffer);
    } catch {
      return null;
    }
  };

  const isFlat = (canvas) => {
    const surface = ray.canvas.surfaces.get(canvas);
    if (!canvas.width || !canvas.height || (surface && flatAt.get(canvas) === surface.version)) return true;
    const bytes = !(surface?.fleeting && surface.version) && thumbnailOf(canvas);
    if (!bytes || bytes.slice(0, 3).every((value) => value === STAND_IN_GREY)) return false;
    for (let at = 4; at < bytes.length; at++) if (Math.abs(bytes[at] - bytes[at & 3]) > NOISE) return false;
    if (surface) flatAt.set(canvas, surface.version);
    return true;
  };

  const canvasLack = (canvas) => {
    const lost = lostMethod(canvas);
    const { arc, ellipse, lineTo } = calls.get(canvas) ?? {};
    const attempted = Boolean(lost || (!sight.used && (arc || ellipse || lineTo)));
    if (isFlat(canvas))
      return { words: lost ? `is empty: ${lost}() is given NaN` : "is empty", blank: true, attempted };
    return lost ? { words: `lacks what ${lost}() should draw, since that is given NaN`, attempted } : null;
  };

  const svgLack = (view, svg) => {
    const frame = view.box(svg);
    const all = [...svg.querySelectorAll(SHAPES)].slice(0, MAX_SHAPES);
    const shapes = all.filter((each) => !each.closest("defs, clipPath, marker, symbol, pattern, mask"));
    const marks = shapes.filter((each) => !each.closest(".tick, .domain, text, line"));
    // A path is drawn up to its first error.
    const lost = (each) =>
      [...each.attributes].some(({ name, value }) => GEOMETRY.test(name) && /NaN|undefined/.test(value.slice(0, 30)));
    if (marks.length && marks.filter(lost).length >= marks.length * 0.6)
      return { words: "has its shapes at NaN", attempted: true };
    const shown = (each) => {
      const box = view.box(each);
      const part = sight.intersection(box, frame);
      const backdrop = each.localName === "rect" && sight.area(part) >= sight.area(frame) * 0.95;
      const inside = part.right >= part.left && part.bottom >= part.top;
      return box.width + box.height > 0 && inside && !(backdrop && !view.style(each).fill.startsWith("url"));
    };
    return all.length < MAX_SHAPES && !shapes.some(shown) ? { words: "is empty", blank: true } : null;
  };

  /** Of a list of values, of points or of rows. */
  const hasValue = (list, depth = 0) =>
    Object.values(list ?? [])
      .slice(0, MAX_POINTS)
      .some((each) => {
        if (!each || typeof each !== "object") return each !== null && each !== undefined && !Number.isNaN(each);
        return depth > 1 || hasValue("y" in each ? [each.y] : each, depth + 1);
      });

  /** Chart.js and Plotly draw their axes whether or not there is anything to plot. */
  const hasNoData = (element) => {
    if (element.matches(".js-plotly-plot")) {
      const { data = [], layout = {} } = element;
      const plotted = (trace) =>
        !PLOTS_NUMBERS.test(trace.type ?? "scatter") || hasValue(trace.z ?? trace.y ?? trace.x);
      return !data.some(plotted) && ![layout.shapes, layout.annotations, layout.images].some((each) => each?.length);
    }
    const chart = Object.values(window.Chart?.instances ?? {}).find((each) => each.canvas === element);
    return Boolean(chart) && !chart.data.datasets.some((each) => hasValue(each.data));
  };

  /**
   * What the drawing lacks, or null if it shows something. `blank` says that it shows nothing at all, and `attempted`
   * that the app tried to draw.
   */
  sight.lackOf = (view, element) =>
    view.remembered("lack", element, () => {
      if (view.box(element).height < 2) return { words: "has no height", attempted: true };
      if (hasNoData(element)) return { words: "is a chart with no data" };
      if (element.localName === "svg") return svgLack(view, element);
      if (element.localName === "canvas") return canvasLack(element);
      const filled = element.textContent.trim() || [...element.children].some(view.displayed);
      return filled ? null : { words: "is empty", blank: true };
    });
};
