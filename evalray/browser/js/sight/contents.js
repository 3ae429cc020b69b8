// Whether a canvas, an SVG picture or a chart has anything in it.
(ray, { Boolean, Map, Math, Number, Object, OffscreenCanvas, Uint8Array, WeakMap }) => {
  const { sight } = ray;
  const THUMBNAIL = 400;
  const NOISE = 2; // of 255
  const STAND_IN_GREY = 0xc8;
  const MAX_SHAPES = 300;
  const MAX_POINTS = 2000;
  const SHAPES = "path, rect, circle, ellipse, line, polyline, polygon, text, image, use, foreignObject";
  const GEOMETRY = /^(d|points|c?[xy][12]?|width|height|r)$/;
  const PLOTS_NUMBERS = /^(scatter(gl|3d)?|bar|surface|heatmap|contour)$/;
  const flatAt = new WeakMap(); // by canvas: the version that was found flat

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
    const lost = sight.lostMethod(canvas);
    const attempted = Boolean(lost || (!sight.used && sight.traced(canvas)));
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
    const mostly = (some) => some.filter(lost).length >= some.length * 0.6;
    const meant = marks.filter((each) => view.displayed(each) && view.opacity(each) > 0.2);
    const sorts = Object.values(Object.groupBy(meant, (each) => each.localName));
    if ((marks.length && mostly(marks)) || sorts.some(mostly))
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

  /** As Chart.js has read it, which from version 3 on it can say: a value under a key that it does not know is none. */
  const hasPoint = (chart, { data }, index) => {
    const { controller, type } = chart.getDatasetMeta(index);
    if (!controller?.getParsed || !/^(bar|line|scatter|bubble)$/.test(type)) return hasValue(data);
    const points = Object.values(data ?? []).slice(0, MAX_POINTS);
    return points.some((_, at) => ["x", "y"].every((axis) => Number.isFinite(controller.getParsed(at)?.[axis])));
  };

  /** Each chart of boxes, and whether its bars are flat, as they are when their heights are shares of no height. */
  sight.flatBars = (view) =>
    view.remembered("flat bars", null, () => {
      const bars = view
        .select('[style*="height"][style*="%"]')
        .slice(0, MAX_SHAPES)
        .filter((each) => /^[1-9]\d+(\.\d+)?%$/.test(each.style.height) && view.displayed(each));
      const around = (bar) => view.chain(bar).slice(1, 5);
      const held = Map.groupBy(bars.flatMap(around), (each) => each);
      const holderOf = (bar) => around(bar).find((each) => held.get(each).length >= 3);
      const flat = (bar) => bar.offsetHeight < 1 && view.box(bar).width >= 3 && view.paints(bar);
      const groups = Map.groupBy(bars, holderOf);
      return new Map([...groups].flatMap(([holder, some]) => (holder ? [[holder, some.every(flat)]] : [])));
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
    return Boolean(chart) && !chart.data.datasets.some((each, index) => hasPoint(chart, each, index));
  };

  /**
   * What the drawing lacks, or null if it shows something. `blank` says that it shows nothing at all, and `attempted`
   * that the app tried to draw.
   */
  sight.lackOf = (view, element) =>
    view.remembered("lack", element, () => {
      if (view.box(element).height < 2) return { words: "has no height", attempted: true };
      if (view.box(element).width < 4) return { words: "has no width", attempted: true };
      if (sight.flatBars(view).get(element)) return { words: "has bars of no height", attempted: true, labelled: true };
      if (hasNoData(element)) return { words: "is a chart with no data" };
      if (element.localName === "svg") return svgLack(view, element);
      if (element.localName === "canvas") return canvasLack(element);
      if (sight.flatBars(view).has(element)) return null;
      const filled = element.textContent.trim() || [...element.children].some(view.displayed);
      return filled ? null : { words: "is empty", blank: true };
    });
};
