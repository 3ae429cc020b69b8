// What a page's canvases show, as a person who only watches would see it.
(ray, { Map, Math, Number, getComputedStyle }) => {
  const { document } = window;
  const scene = (ray.scene = {});
  const MAX_CANVASES = 4;
  const MAX_PIXELS = 4e6;
  const MAX_CIRCLES = 2000; // in a frame
  const LEAST_RADIUS = 3;
  const FAINTEST = 16; // alpha, of 255
  const ALIKE = 6; // in each of red, green and blue
  const LINE = 3; // pixels, within which a line has an empty place on both sides
  const SPOTS = 40;
  const ICON = 0.01; // of the screen

  const shareOfScreen = (element) => {
    const { left, top, right, bottom } = element.getBoundingClientRect();
    const within = (from, to, size) => Math.max(0, Math.min(to, size) - Math.max(from, 0)) / size;
    return within(left, right, window.innerWidth) * within(top, bottom, window.innerHeight);
  };

  /** The visible ones, the largest first. */
  const canvases = () =>
    [...document.querySelectorAll("canvas")]
      .slice(0, 50)
      .filter((each) => shareOfScreen(each) > 0 && ray.elements.visible(each, "opaque"))
      .sort((a, b) => shareOfScreen(b) - shareOfScreen(a));

  scene.main = () => {
    const all = canvases();
    if (!all.length) return null;
    const [canvas] = all;
    const { left, top, width, height } = canvas.getBoundingClientRect();
    const watchable = (each) => ray.canvas.surfaces.has(each) && !ray.canvas.surfaces.get(each).fleeting;
    return {
      element: ray.elements.describe(canvas).split(' "')[0],
      share: shareOfScreen(canvas),
      shown_size: [Math.round(width), Math.round(height)],
      sized: canvas.hasAttribute("width") || canvas.hasAttribute("height"),
      drawn: ray.canvas.surfaces.get(canvas)?.version > 0,
      on_top: document.elementFromPoint(left + width / 2, top + height / 2) === canvas,
      text_length: document.body.innerText.length,
      alone:
        all.every(watchable) &&
        !document.getAnimations().some((each) => !each.transitionProperty) &&
        ![...document.querySelectorAll("svg")].slice(0, 200).some((each) => shareOfScreen(each) > ICON) &&
        !document.querySelector("video, iframe, img, animate, animateTransform, animateMotion"),
    };
  };

  scene.pixels = () => ray.observe.fingerprint().canvas;

  /** It changes when anything moves, and not when only a counter's text does. */
  scene.signature = () => scene.pixels() + ray.observe.hash(document.body.outerHTML.replace(/>[^<]*/g, ">"));

  const backdrop = (element) => {
    for (let each = element; each; each = each.parentElement) {
      const [red, green, blue, alpha = 1] = getComputedStyle(each).backgroundColor.match(/[\d.]+/g) ?? [];
      if (+alpha === 1) return [+red, +green, +blue];
    }
    return [255, 255, 255];
  };

  const pixelsOf = (canvas) => {
    const { width, height } = canvas;
    const pen = new window.OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
    pen.drawImage(canvas, 0, 0);
    try {
      return pen.getImageData(0, 0, width, height).data;
    } catch {
      return []; // a remote image has tainted it
    }
  };

  /** The pixels of thin shapes in `colour` on an empty part of a canvas. A panel or an outline is neither. */
  const linesIn = (canvas, colour) => {
    const [bytes, found] = [pixelsOf(canvas), []];
    const [across, down] = [LINE * 4, LINE * 4 * canvas.width];
    const between = (at, step) => bytes[at - step] === 0 && bytes[at + step] === 0;
    for (let at = 3; at < bytes.length; at += 4) {
      if (bytes[at] < FAINTEST || !(between(at, across) || between(at, down))) continue;
      if (colour.every((level, index) => Math.abs(bytes[at - 3 + index] - level) <= ALIKE)) found.push(at >> 2);
    }
    return found;
  };

  /** The canvas with lines in the colour of what seems to be behind it, and some spots on them to check that at. */
  scene.hiddenLines = (least) => {
    for (const canvas of canvases().slice(0, MAX_CANVASES)) {
      const { width, height } = canvas;
      const surface = ray.canvas.surfaces.get(canvas);
      if (!surface?.version || surface.flush || width * height > MAX_PIXELS || width * height < least) continue;
      const colour = backdrop(canvas);
      const pixels = linesIn(canvas, colour);
      if (pixels.length < least) continue;
      const box = canvas.getBoundingClientRect();
      const spots = pixels
        .filter((_, index) => index % Math.floor(pixels.length / SPOTS) === 0)
        .map((at) => [box.left + ((at % width) / width) * box.width, box.top + (at / width / height) * box.height])
        .filter((spot) => document.elementFromPoint(...spot)?.localName === "canvas");
      if (spots.length >= SPOTS / 2) return { element: ray.elements.describe(canvas).split(' "')[0], colour, spots };
    }
    return null;
  };

  let frame = { at: -1, circles: [] };
  let watching = false;

  /** From now on, note each circle that is drawn. */
  scene.watchCircles = () => {
    if (watching) return;
    watching = true;
    const note = (draw, context, args) => {
      if (frame.at !== ray.clock.now) frame = { at: ray.clock.now, circles: [] };
      const [x, y, radius] = args;
      if (radius >= LEAST_RADIUS && context.canvas.isConnected && frame.circles.length < MAX_CIRCLES)
        frame.circles.push({ canvas: context.canvas, matrix: context.getTransform(), x, y, radius });
      return draw.apply(context, args);
    };
    for (const name of ["arc", "ellipse"]) ray.wrap(window.CanvasRenderingContext2D.prototype, name, note);
  };

  /** For each radius in the last frame: how many circles have it, and how many are far from the canvas. */
  scene.circles = () => {
    const counts = new Map();
    for (const { canvas, matrix, x, y, radius } of frame.circles) {
      const across = (matrix.a * x + matrix.c * y + matrix.e) / canvas.width;
      const down = (matrix.b * x + matrix.d * y + matrix.f) / canvas.height;
      const beyond = Math.max(Math.abs(across - 0.5), Math.abs(down - 0.5)) - 0.5; // in sizes of the canvas
      const count = counts.get(radius) ?? counts.set(radius, { all: 0, far: 0 }).get(radius);
      count.all++;
      count.far += beyond > 1 || Number.isNaN(beyond);
    }
    return window.Object.fromEntries(counts);
  };
};
