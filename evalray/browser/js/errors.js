// Errors that would never reach the console: muted ones, those that a promise's `catch` takes, and shaders'.
(ray, { Error, Object, String }) => {
  const listen = window.EventTarget.prototype.addEventListener; // not yet wrapped, so ours are not the page's
  const SIGNAL = /^(NEXT_|BAILOUT_)/; // Next.js redirects by throwing, and mutes that
  const MISTAKES = ["TypeError", "ReferenceError", "RangeError"];

  /** The page's handlers run as they are, but cannot keep the browser from reporting the error. */
  const unmute = (event) => {
    const { currentTarget: win, type } = event;
    const error = event.error ?? event.reason;
    if (!event.isTrusted || event.target !== win || SIGNAL.test(error?.digest) || error?.name === "AbortError") return;
    if (event.message?.startsWith("ResizeObserver loop")) return;
    Object.defineProperties(event, { preventDefault: { value: () => {} }, returnValue: { set: () => {} } });
    const handler = win[`on${type}`];
    if (!handler) return;
    win[`on${type}`] = (...args) => {
      win[`on${type}`] = handler;
      handler.apply(win, args);
    };
  };

  const watchPromises = (win) => {
    const reported = new win.Set();
    const noting = (handle) => (error) => {
      const stack = error instanceof win.Error && MISTAKES.includes(error.name) && String(error.stack);
      if (stack && !reported.has(stack) && reported.add(stack)) ray.report("caught", stack);
      return handle(error);
    };
    ray.wrap(win.Promise.prototype, "catch", (attach, promise, [handle]) =>
      attach.call(promise, typeof handle === "function" ? noting(handle) : handle),
    );
  };

  /** What the user typed into a shader editor is not the app's code. */
  const isTyped = (source) =>
    [...document.querySelectorAll("textarea, input")].some((field) =>
      ray.observe.quietly(
        () => field.value !== field.defaultValue && field.value.trim().length > 2 && source.includes(field.value),
      ),
    ) ||
    (ray.screen.used() && document.querySelector(".CodeMirror, .cm-editor, .monaco-editor, .ace_editor") !== null);

  const watchShaders = (gl) => {
    const { getShaderParameter, getProgramParameter } = Object.getPrototypeOf(gl);
    const report = (what, log, cited = "") =>
      ray.report("shader", `${what}: ${log.replaceAll("\0", "").trim().split("\n")[0]}\n${cited.trim()}`);
    const reportShader = (shader) => {
      const [source, log] = [gl.getShaderSource(shader), gl.getShaderInfoLog(shader)];
      const kind = getShaderParameter.call(gl, shader, gl.SHADER_TYPE) === gl.VERTEX_SHADER ? "vertex" : "fragment";
      const [error = log, line] = /ERROR: \d+:(\d+):.*/.exec(log) ?? [];
      if (!isTyped(source)) report(`a ${kind} shader does not compile`, error, source.split("\n")[line - 1]);
    };
    ray.wrap(gl, "linkProgram", (link, _, [program]) => {
      link.call(gl, program);
      if (getProgramParameter.call(gl, program, gl.LINK_STATUS) !== false) return;
      const shaders = gl.getAttachedShaders(program);
      const broken = shaders.find((shader) => !getShaderParameter.call(gl, shader, gl.COMPILE_STATUS));
      if (broken) reportShader(broken);
      else if (shaders.length > 1) report("the shaders do not link", gl.getProgramInfoLog(program));
    });
    // An app may give up before it links. A library compiles shaders that fail, to learn the device's limits.
    ray.wrap(gl, "getShaderParameter", (get, _, [shader, name]) => {
      const value = get.call(gl, shader, name);
      const caller = value === false && name === gl.COMPILE_STATUS && /\w+:\/\/[^/]+/.exec(new Error().stack)?.[0];
      if (caller === ray.config.origin && !ray.config.built) reportShader(shader);
      return value;
    });
  };

  ray.patches.push(watchPromises, (win) => {
    for (const type of ["error", "unhandledrejection"]) listen.call(win, type, unmute, true);
    ray.wrap(win.HTMLCanvasElement.prototype, "getContext", (get, canvas, args) => {
      const known = ray.canvas.surfaces.has(canvas);
      const context = get.apply(canvas, args);
      if (!known && context?.linkProgram) watchShaders(context);
      return context;
    });
  });
};
