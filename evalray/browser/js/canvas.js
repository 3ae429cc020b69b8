// Drawing is most of what a page costs, and most frames are never looked at.
//
// Chromium records 2D commands and forgets them when the whole canvas is cleared, so only frames that build
// on earlier ones (trails) are ever painted; webgl.js does the same for WebGL. What must be painted is
// counted, and a heavy page gets fewer frames: as on a slow machine, but the same on every run.
(ray, { Math, Set, WeakMap }) => {
  // Costs are in units of one small filled shape, which is about 10 microseconds.
  const FRAME_BUDGET = 500;
  const COST = { recorded: 0.4, blurred: 25, wholeCanvas: 150, selfCopy: 400 };
  const MAX_STRIDE = 30;
  // A frame that would take a real machine longer than that gets the time that it would take, up to 2 s.
  const REAL = { frameBudget: 1667, maxStride: 120 };
  const BLOCKS_IN_A_UNIT = 1000; // as in budget.py
  const WEIGHING = { first: 1, growth: 20, whileHeavy: 16 }; // in frames
  const PAINTS = ["fill", "stroke", "fillRect", "strokeRect", "fillText", "strokeText", "drawImage", "putImageData"];
  const surfaces = new WeakMap(); // by canvas element
  const touched = new Set(); // the surfaces painted in this frame
  const gradients = new WeakMap(); // of those that reach every point: whether their stops so far are all opaque
  const clips = new WeakMap(); // by context: how many saves deep it is inside a clip, or -1
  const canvas = (ray.canvas = { surfaces, stride: 1, paints: 0, cost: 0, debt: 0, work: 0 });

  /** Note a drawing command. A surface's `version` says whether its pixels may have changed. */
  canvas.touch = (element) => {
    const surface = surfaces.get(element);
    canvas.paints++;
    canvas.work += COST.recorded;
    surface.version++;
    touched.add(surface);
    return surface;
  };

  canvas.paintsSoFar = () => canvas.paints;

  /** Count work towards this frame's cost, and towards the app's budget. */
  canvas.charge = (cost) => {
    canvas.cost += cost;
    canvas.work += cost;
  };

  // Only the tab can read V8's count of the code that ran, and that takes a few milliseconds. So a loop's script is
  // weighed now and then. If that frame is heavy, so is the next weighed: one alone says nothing about the others.
  let scriptCost = 0;
  let surfacesInUse = false; // a page without a canvas seldom computes much in a frame
  let looped = 0; // frames in a row that asked for another
  let weighAt = WEIGHING.first;
  let counts = [];

  /** Between frames. `loops` says whether another is asked for. */
  canvas.weighScript = async (loops) => {
    if (!loops) [scriptCost, looped, weighAt, counts] = [0, 0, WEIGHING.first, []];
    if (!loops || !surfacesInUse || ++looped < weighAt) return;
    counts.push((await ray.ask("blocks")) ?? 0);
    const cost = Math.min(...counts.slice(1).map((count, at) => count - counts[at])) / BLOCKS_IN_A_UNIT;
    if (cost > FRAME_BUDGET && counts.length < 3) return;
    counts = [];
    scriptCost = cost > FRAME_BUDGET ? cost : 0;
    weighAt = scriptCost ? looped + WEIGHING.whileHeavy : looped * WEIGHING.growth;
  };

  canvas.beginFrame = () => {
    for (const surface of touched) [surface.calls, surface.cost, surface.covered, surface.read] = [0, 0, false, false];
    touched.clear();
    canvas.cost = 0;
  };

  canvas.endFrame = () => {
    let cost = canvas.cost + canvas.debt + scriptCost;
    canvas.debt = 0;
    for (const surface of touched) {
      const painted = surface.covered && !surface.read ? 0 : surface.cost;
      cost += surface.calls * COST.recorded + painted;
      canvas.work += painted;
    }
    const stride = (budget, most) => Math.min(most, Math.ceil(cost / budget));
    canvas.stride = Math.max(1, stride(FRAME_BUDGET, MAX_STRIDE), stride(REAL.frameBudget, REAL.maxStride));
  };

  /** Something is about to read this canvas's pixels. */
  canvas.willRead = (element) => {
    const surface = surfaces.get(element);
    if (!surface) return;
    surface.read = true;
    surface.flush?.();
  };

  const opaque = (style) => (typeof style === "string" ? style[0] === "#" : gradients.get(style));

  const watchGradients = (win) => {
    const OPAQUE = /^(#(\w{3}){1,2}|(rgb|hsl)\([^,/]*(,[^,/]*){0,2}\)|(?!transparent)[a-z]+)$/;
    const reachesEverywhere = {
      createLinearGradient: (x0, y0, x1, y1) => x0 !== x1 || y0 !== y1,
      createRadialGradient: (x0, y0, r0, x1, y1, r1) => Math.hypot(x1 - x0, y1 - y0) < Math.abs(r1 - r0),
    };
    for (const [name, reaches] of win.Object.entries(reachesEverywhere))
      ray.wrap(win.CanvasRenderingContext2D.prototype, name, (create, context, args) => {
        const gradient = create.apply(context, args);
        if (reaches(...args)) gradients.set(gradient, null);
        return gradient;
      });
    ray.wrap(win.CanvasGradient.prototype, "addColorStop", (add, gradient, args) => {
      add.apply(gradient, args);
      if (gradients.has(gradient)) gradients.set(gradient, (gradients.get(gradient) ?? true) && OPAQUE.test(args[1]));
    });
  };

  /** Only a context that clips pays for the counting of its saves. */
  const noteClip = (context) => {
    const count = (change) => (call, self, args) => {
      if (clips.get(context) >= 0) clips.set(context, clips.get(context) + change);
      return call.apply(self, args);
    };
    if (!clips.has(context)) {
      ray.wrap(context, "save", count(1));
      ray.wrap(context, "restore", count(-1));
    }
    if (!(clips.get(context) >= 0)) clips.set(context, 0);
  };

  const covers = (context, [x, y, width, height]) => {
    if (!(width * height >= 10000) || clips.get(context) >= 0) return false;
    const { a, b, c, d, e, f } = context.getTransform();
    const [left, top] = [a * x + e, d * y + f];
    const reaches = left + a * width >= context.canvas.width && top + d * height >= context.canvas.height;
    return !b && !c && left <= 0 && top <= 0 && reaches;
  };

  const patch2d = (win) => {
    const contexts = win.CanvasRenderingContext2D.prototype;
    const clearRect = contexts.clearRect;
    ray.wrap(contexts, "clip", (clip, context, args) => (noteClip(context), clip.apply(context, args)));
    ray.wrap(contexts, "clearRect", (clear, context, args) => {
      canvas.touch(context.canvas).covered ||= covers(context, args);
      return clear.apply(context, args);
    });
    ray.wrap(contexts, "getImageData", (read, context, args) => {
      canvas.willRead(context.canvas);
      return read.apply(context, args);
    });
    for (const name of PAINTS)
      ray.wrap(contexts, name, (paint, context, args) => {
        const surface = canvas.touch(context.canvas);
        surface.calls++;
        surface.cost += context.shadowBlur > 0 ? COST.blurred : 1;
        if (name === "drawImage") {
          canvas.willRead(args[0]);
          if (args[0] === context.canvas) surface.cost += COST.selfCopy;
        } else if (name === "fillRect" && covers(context, args)) {
          surface.cost += COST.wholeCanvas;
          const plain = context.globalAlpha === 1 && context.globalCompositeOperation === "source-over";
          // Under an opaque fill this changes no pixel, but it lets Chromium forget the earlier frames.
          if (plain && context.filter === "none" && opaque(context.fillStyle)) {
            clearRect.apply(context, args);
            surface.covered = true;
          }
        }
        return paint.apply(context, args);
      });
  };

  ray.patches.push((win) => {
    const elements = win.HTMLCanvasElement.prototype;
    ray.wrap(elements, "getContext", (get, element, [kind, options]) => {
      const webgl = /webgl/.test(kind);
      // Kept, so that the picture can be read at any time. webgl.js still treats it as the page asked.
      const kept = webgl && ray.config.virtual;
      const context = get.call(element, kind, kept ? { ...options, preserveDrawingBuffer: true } : options);
      if (context && !surfaces.has(element)) {
        surfaces.set(element, { version: 0, calls: 0, cost: 0 });
        surfacesInUse = true;
        if (webgl) ray.webgl.manage(context, surfaces.get(element), options?.preserveDrawingBuffer);
      }
      return context;
    });
    for (const name of ["toDataURL", "toBlob", "captureStream"])
      ray.wrap(elements, name, (read, element, args) => (canvas.willRead(element), read.apply(element, args)));
    ray.wrap(win, "createImageBitmap", (read, self, args) => (canvas.willRead(args[0]), read.apply(self, args)));
    for (const name of ["width", "height"])
      ray.tap(elements, name, "set", (element) => surfaces.has(element) && canvas.touch(element).discard?.());
    patch2d(win);
    watchGradients(win);
  });
};
