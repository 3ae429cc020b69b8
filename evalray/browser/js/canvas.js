// Drawing is most of what a page costs, and most frames are never looked at.
//
// 2D: Chromium records commands and forgets them when the whole canvas is cleared, so only frames that
// build on earlier ones (trails) are ever painted. WebGL: in a steady loop, draws to the screen are skipped
// but for the last frame before someone looks. What cannot be skipped is counted, and a heavy page gets
// fewer frames, as on a slow machine but the same on every run.
(ray, { Boolean, Map, Math, WeakMap, WeakSet }) => {
  const FRAME_BUDGET = 400; // in units of about one small filled shape
  const MAX_STRIDE = 12;
  const STEADY_FRAMES = 2;
  const PAINTS = ["fill", "stroke", "fillRect", "strokeRect", "fillText", "strokeText", "drawImage"];
  const GL_DRAWS = ["drawArrays", "drawElements", "drawArraysInstanced", "drawElementsInstanced", "clear"];
  const surfaces = new Map(); // by context
  const contextOf = new WeakMap();
  const translucent = new WeakSet(); // gradients
  const canvas = (ray.canvas = { surfaces, stride: 1, paints: 0, stale: false });
  let watched = true;
  let inFrame = false;

  canvas.beginFrame = (lookedAt) => {
    [watched, inFrame] = [lookedAt, true];
    for (const surface of surfaces.values()) surface.cost = surface.calls = 0;
  };

  canvas.endFrame = () => {
    let cost = 0;
    for (const surface of surfaces.values()) {
      cost += surface.covered ? surface.calls / 10 : surface.cost;
      surface.streak = surface.drew ? surface.streak + 1 : 0;
      surface.drew = surface.covered = false;
    }
    canvas.stride = Math.max(1, Math.min(MAX_STRIDE, Math.ceil(cost / FRAME_BUDGET)));
    [watched, inFrame] = [true, false];
  };

  /** Whether a loop ended on a skipped frame, so that a canvas shows something older than it should. */
  canvas.behind = () =>
    canvas.stale || [...surfaces].some(([context, { skipped }]) => skipped && context.canvas.isConnected);

  const readFrom = (element) => (canvas.stale ||= Boolean(surfaces.get(contextOf.get(element))?.skipped));

  const opaque = (style) => (typeof style === "string" ? style[0] === "#" : style.addColorStop && !translucent.has(style));
  const covers = (context, [x, y, width, height]) => {
    if (width * height < 10000) return false;
    const { a, b, c, d, e, f } = context.getTransform();
    const [left, top] = [a * x + e, d * y + f];
    const reaches = left + a * width >= context.canvas.width && top + d * height >= context.canvas.height;
    return !b && !c && left <= 0 && top <= 0 && reaches;
  };

  const patch2d = (win) => {
    const contexts = win.CanvasRenderingContext2D.prototype;
    const clearRect = contexts.clearRect;
    ray.wrap(win.CanvasGradient.prototype, "addColorStop", (add, gradient, args) => {
      if (!/^(#(\w{3}){1,2}|(rgb|hsl)\([^,/]*(,[^,/]*){0,2}\)|(?!transparent)[a-z]+)$/.test(args[1]))
        translucent.add(gradient);
      return add.apply(gradient, args);
    });
    ray.wrap(contexts, "clearRect", (clear, context, args) => {
      const surface = surfaces.get(context);
      canvas.paints++;
      if (surface && covers(context, args)) surface.covered = true;
      return clear.apply(context, args);
    });
    for (const name of [...PAINTS, "putImageData"])
      ray.wrap(contexts, name, (paint, context, args) => {
        const surface = surfaces.get(context);
        canvas.paints++;
        if (name === "drawImage") readFrom(args[0]);
        if (!surface) return paint.apply(context, args);
        surface.calls++;
        surface.cost += context.shadowBlur > 0 ? 25 : 1;
        if (name === "fillRect" && covers(context, args)) {
          surface.cost += 150;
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

  const patchWebGl = (contexts) => {
    ray.wrap(contexts, "bindFramebuffer", (bind, gl, args) => {
      const surface = surfaces.get(gl);
      if (surface && args[0] !== gl.READ_FRAMEBUFFER) surface.offscreen = Boolean(args[1]);
      return bind.apply(gl, args);
    });
    ray.wrap(contexts, "readPixels", (read, gl, args) => {
      if (!surfaces.get(gl)?.offscreen) readFrom(gl.canvas);
      return read.apply(gl, args);
    });
    for (const name of GL_DRAWS)
      ray.wrap(contexts, name, (draw, gl, args) => {
        const surface = surfaces.get(gl);
        canvas.paints++;
        if (!surface) return draw.apply(gl, args);
        if (!surface.offscreen && !surface.drew) {
          // A frame that starts by clearing the colours owes nothing to the frames before it.
          const fresh = !surface.preserved || (name === "clear" && args[0] & gl.COLOR_BUFFER_BIT);
          const steady = ray.config.skipDraws && fresh && surface.streak >= STEADY_FRAMES;
          surface.skipped = steady && !watched;
          surface.drew = inFrame;
          surface.free = steady;
        }
        if (surface.offscreen || !surface.free) surface.cost += surface.cost ? 10 : 2000;
        return surface.skipped && !surface.offscreen ? undefined : draw.apply(gl, args);
      });
  };

  ray.patches.push((win) => {
    ray.wrap(win.HTMLCanvasElement.prototype, "getContext", (get, element, args) => {
      const context = get.apply(element, args);
      if (context && !surfaces.has(context) && (element.isConnected || args[0] !== "2d" || surfaces.size < 64))
        surfaces.set(context, { cost: 0, calls: 0, streak: 0, preserved: args[1]?.preserveDrawingBuffer });
      if (context) contextOf.set(element, context);
      return context;
    });
    for (const name of ["toDataURL", "toBlob"])
      ray.wrap(win.HTMLCanvasElement.prototype, name, (read, element, args) => {
        readFrom(element);
        return read.apply(element, args);
      });
    patch2d(win);
    patchWebGl(win.WebGLRenderingContext.prototype);
    patchWebGl(win.WebGL2RenderingContext.prototype);
  });
};
