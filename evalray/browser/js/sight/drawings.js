// Canvases, SVG pictures and charts with nothing in them. The tab watches each one until something is.
(ray, { Math, Number, Object, OffscreenCanvas, Uint8Array, WeakMap, document, getComputedStyle }) => {
  const { sight } = ray;
  const MAX_DRAWINGS = 24;
  const LEAST = { width: 120, height: 80 };
  const THUMBNAIL = 400;
  const NOISE = 2; // of 255
  const STAND_IN_GREY = 0xc8;
  const WATCHED_CALLS = 20000; // of each method, after which it runs at its own speed again
  // Where each method has its x, and the share of calls at NaN that shows a fault. A curve may well have gaps.
  const POSITIONS = {
    arc: [0, 0.5],
    ellipse: [0, 0.5],
    fillRect: [0, 0.5],
    drawImage: [1, 0.5],
    translate: [0, 0.5],
    lineTo: [0, 0.9],
  };
  const HOLDER = /chart|plot|graph(?!ic)|canvas|diagram|visuali[sz]|\bviz\b|scene/i;
  const SHAPES = "path, rect, circle, ellipse, line, polyline, polygon, text, image, use, foreignObject";
  const PRESSES = ["mousedown", "pointerdown", "touchstart", "click", "mousemove", "pointermove", "drop"];
  const calls = new WeakMap(); // by canvas and method: how many there were before any input, and how many at NaN
  const flatAt = new WeakMap(); // by canvas: the version that was found flat

  const watchPositions = (contexts, name, [at]) => {
    const original = contexts[name];
    let left = WATCHED_CALLS;
    ray.wrap(contexts, name, (draw, context, args) => {
      if (left-- > 0 && !sight.used) {
        const counts = calls.get(context.canvas) ?? calls.set(context.canvas, {}).get(context.canvas);
        const count = (counts[name] ??= { all: 0, lost: 0 });
        count.all++;
        count.lost += args.slice(at, at + 4).some((each) => Number.isNaN(each)) || args[at] === undefined;
      } else if (contexts[name] === watching) contexts[name] = original;
      return draw.apply(context, args);
    });
    const watching = contexts[name];
  };
  ray.patches.push((win) => {
    for (const name in POSITIONS) watchPositions(win.CanvasRenderingContext2D.prototype, name, POSITIONS[name]);
  });

  const lostMethod = (canvas) =>
    Object.entries(calls.get(canvas) ?? {}).find(
      ([name, { all, lost }]) => lost >= 2 && lost >= all * POSITIONS[name][1],
    )?.[0];

  const isFlat = (canvas) => {
    const surface = ray.canvas.surfaces.get(canvas);
    if (surface?.fleeting && surface.version) return false;
    if (!canvas.width || !canvas.height || (surface && flatAt.get(canvas) === surface.version)) return true;
    const scale = Math.min(1, THUMBNAIL / Math.max(canvas.width, canvas.height));
    const [width, height] = [Math.ceil(canvas.width * scale), Math.ceil(canvas.height * scale)];
    const pen = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
    pen.imageSmoothingQuality = "medium";
    ray.canvas.willRead(canvas);
    let bytes;
    try {
      pen.drawImage(canvas, 0, 0, width, height);
      bytes = new Uint8Array(pen.getImageData(0, 0, width, height).data.buffer);
    } catch {
      return false; // a remote image was drawn on it
    }
    if (bytes[0] === STAND_IN_GREY && bytes[1] === STAND_IN_GREY && calls.get(canvas)?.drawImage) return false;
    for (let at = 4; at < bytes.length; at++) if (Math.abs(bytes[at] - bytes[at & 3]) > NOISE) return false;
    if (surface) flatAt.set(canvas, surface.version);
    return true;
  };

  const hasNumber = (values) =>
    [...(values ?? [])]
      .slice(0, 2000)
      .some((each) =>
        each && typeof each === "object"
          ? hasNumber(Object.values(each).slice(-1))
          : each !== null && each !== undefined && !Number.isNaN(each),
      );

  /** Chart.js and Plotly draw their axes whether or not there is anything to plot. */
  const chartIsBare = (element) => {
    if (element.matches(".js-plotly-plot")) {
      const { data = [], layout = {} } = element;
      const plotted = (trace) =>
        !/^(scatter(gl|3d)?|bar|surface|heatmap|contour)$/.test(trace.type ?? "scatter") ||
        hasNumber(trace.z ?? trace.y ?? trace.x);
      return !data.some(plotted) && !layout.shapes?.length && !layout.annotations?.length && !layout.images?.length;
    }
    const chart = Object.values(window.Chart?.instances ?? {}).find((each) => each.canvas === element);
    return Boolean(chart) && !chart.data.datasets.some((each) => hasNumber(Object.values(each.data ?? [])));
  };

  const svgFault = (view, svg) => {
    const frame = view.box(svg);
    const shapes = [...svg.querySelectorAll(SHAPES)]
      .slice(0, 300)
      .filter((each) => !each.closest("defs, clipPath, marker, symbol, pattern, mask"));
    const lost = (each) =>
      [...each.attributes].some(
        ({ name, value }) =>
          /^(d|points|c?[xy][12]?|width|height|r)$/.test(name) && /^.{0,30}(NaN|undefined)/s.test(value),
      );
    const marks = shapes.filter((each) => !each.closest(".tick, .domain, text"));
    if (marks.length && marks.filter(lost).length >= marks.length * 0.6) return "has its shapes at NaN";
    const shown = (each) => {
      const box = view.box(each);
      const backdrop = each.localName === "rect" && box.width * box.height >= frame.width * frame.height * 0.95;
      const inside =
        box.right >= frame.left && box.left <= frame.right && box.bottom >= frame.top && box.top <= frame.bottom;
      return box.width + box.height > 0 && inside && !(backdrop && !view.style(each).fill.startsWith("url"));
    };
    return shapes.length < 300 && !shapes.some(shown) ? "is empty" : null;
  };

  /** What is wrong with it, or null if it shows something. */
  const faultOf = (view, element) => view.remembered("fault", element, () => examine(view, element));

  const examine = (view, element) => {
    if (chartIsBare(element)) return "is a chart with no data";
    if (element.localName === "svg") return svgFault(view, element);
    if (element.localName !== "canvas")
      return element.firstElementChild || element.textContent.trim() ? null : "is empty";
    const lost = lostMethod(element);
    if (isFlat(element)) return lost ? `is empty: ${lost}() is given NaN` : "is empty";
    return lost && !sight.used ? `lacks what ${lost}() should draw, since that is given NaN` : null;
  };

  /** Whether it has room of its own on the screen, and is no layer over or under something else. */
  const standsAlone = (view, element, drawings) => {
    const box = sight.intersection(view.unclipped(element, view.box(element)), {
      ...view.screen,
      top: -Infinity,
      bottom: Infinity,
    });
    const style = view.style(element);
    if (box.width < LEAST.width || box.height < LEAST.height || view.opacity(element) < 0.9) return false;
    if (style.pointerEvents === "none" || style.zIndex < 0 || style.backgroundImage.includes("url(")) return false;
    const share = (other) => {
      const part = sight.intersection(box, other);
      return (part.width * part.height) / (box.width * box.height);
    };
    const layered = [...drawings, ...view.select("img, video, iframe").slice(0, 100)].some(
      (other) =>
        !other.contains(element) &&
        !element.contains(other) &&
        view.displayed(other) &&
        share(view.box(other)) > 0.3 &&
        (!drawings.includes(other) || !faultOf(view, other)),
    );
    if (layered || (view.stack(box) && view.cover(element, box))) return false;
    // A heads-up display keeps to the edges. A page's content, or a note that says why it is empty, does not.
    const middle = {
      left: box.left + box.width * 0.3,
      right: box.right - box.width * 0.3,
      top: box.top + box.height * 0.3,
      bottom: box.bottom - box.height * 0.3,
    };
    const inMiddle = (line) =>
      sight.intersection(line, middle).width > 0 && sight.intersection(line, middle).height > 0;
    const laidOver = view.texts.filter(
      (text) => !element.contains(text.element) && view.opacity(text.element) > 0.2 && text.words.length > 1,
    );
    if (laidOver.some((text) => view.lines(text).some(inMiddle))) return false;
    // Things that are made of elements, such as a game's pieces, may stand on it.
    const pieces = [...(element.parentElement?.children ?? [])]
      .slice(0, 100)
      .filter(
        (each) => each !== element && !drawings.includes(each) && !each.textContent.trim() && view.displayed(each),
      );
    return !pieces.some(
      (each) =>
        view.box(each).width > 24 && view.box(each).height > 24 && inMiddle(view.box(each)) && view.paints(each),
    );
  };

  const isPad = (element) =>
    !ray.canvas.surfaces.get(element)?.flush &&
    !chartIsBare(element) &&
    [element, element.parentElement].some((each) => each && each !== document.body && ray.listensTo(each, PRESSES));

  const drawingsOf = (view) => {
    const large = (each) => view.box(each).width >= LEAST.width && view.box(each).height >= LEAST.height;
    const holders = view
      .select("div:is([id], [class]):not(:has(*), .js-plotly-plot *)")
      .slice(0, 2000)
      .filter(
        (each) =>
          HOLDER.test(sight.names(each)) &&
          view.box(each).width >= 200 &&
          view.box(each).height >= 150 &&
          !/bar|column|grid|bg|back|overlay|line|axis|fill/i.test(sight.names(each)) &&
          view.style(each).backgroundImage === "none" &&
          getComputedStyle(each, "::before").content === "none" &&
          getComputedStyle(each, "::after").content === "none",
      );
    const pictures = view
      .select(
        ".js-plotly-plot, :is(canvas, svg):not(svg *, .js-plotly-plot *, mjx-container *, .katex *, .leaflet-container *)",
      )
      .slice(0, 500);
    return [...pictures, ...holders].filter((each) => view.displayed(each) && large(each)).slice(0, MAX_DRAWINGS);
  };

  sight.watchers.empty_canvas = (view, cleared) => {
    const drawings = drawingsOf(view);
    const keys = sight.keys(drawings);
    const allEmpty = () => drawings.every((each) => faultOf(view, each));
    return drawings.flatMap((element, index) => {
      const key = keys[index];
      if (cleared.has(key)) return [];
      const fault = faultOf(view, element);
      if (!fault) return [{ key, cleared: !lostMethod(element) }];
      // A library often adds a canvas of its own, and leaves the one that the page had ready.
      const spare = element.localName === "canvas" && !ray.canvas.surfaces.has(element) && !allEmpty();
      if (spare || !standsAlone(view, element, drawings) || (isPad(element) && !fault.includes("NaN")))
        return [{ key }];
      const box = view.box(element);
      const part = sight.intersection(box, view.screen);
      const share = (part.width * part.height) / (view.screen.width * view.screen.height);
      const words = view.texts.reduce((sum, text) => sum + text.words.length, 0);
      const main = fault.startsWith("is empty") && share >= 0.4 && words < 1000 && allEmpty();
      const detail = `${ray.elements.describe(element).split(' "')[0]}, ${Math.round(box.width)}x${Math.round(box.height)} px, ${fault}`;
      return [{ key, doubt: sight.sighting(element, box, detail, { main }) }];
    });
  };
};
