// WebGL commands wait in a queue. When the screen is cleared, the draws before it can never be seen, and are
// dropped; when anyone looks, the queue runs. The pixels are those that drawing every frame would give.
(ray, { Array, DataView, Math, Object, OffscreenCanvas, Set, WeakMap, WeakSet, reportError }) => {
  // In the units of canvas.js: a frame that is really drawn in software, a draw in it, and any command.
  const COST = { frame: 4000, draw: 20, command: 0.15 };
  // A frame with more pixels or vertices than these costs more in proportion.
  const USUAL = { pixels: 1280 * 720, vertices: 100000 };
  const MAX_QUEUE = 200000;
  const DRAWS = /^(multi)?(draw(Arrays|Elements|RangeElements)|clear$|clearBuffer)/i;
  const QUEUED =
    /^(uniform|bind(?!AttribLocation)|useProgram|enable|disable|viewport|scissor|blend|depth|stencil|vertexAttrib|activeTexture|buffer(Sub)?Data|clear|tex|generateMipmap|framebuffer|renderbuffer|pixelStore|colorMask|cullFace|frontFace|polygonOffset|lineWidth|drawBuffers|delete(Buffer|Texture|VertexArray|Program)|flush)/;
  // These neither depend on the queue nor affect what is in it.
  const INDEPENDENT =
    /^(create|shaderSource|compileShader|attachShader|deleteShader|bindAttribLocation|isShader|isContextLost|get(Shader|Program|Active|Attrib|UniformLocation|Supported|Context|Extension))/;
  const CHANGES_A_READ = /^(tex|generateMipmap|framebuffer|renderbuffer|pixelStore|delete)/;
  const managed = new Set();

  /** An argument as it is now, since the page may change it before the command runs. */
  const copied = (value) => {
    if (typeof value !== "object" || !value) return value;
    if (value instanceof DataView)
      return new DataView(value.buffer.slice(value.byteOffset, value.byteOffset + value.byteLength));
    if (value.localName !== "canvas") return value.slice?.(0) ?? value;
    const copy = new OffscreenCanvas(value.width, value.height);
    if (value.width && value.height) copy.getContext("2d").drawImage(value, 0, 0);
    return copy;
  };

  /** A call that throws must do so where the page can see it, and a changing source cannot wait. */
  const canWait = (name, method, args) => {
    if (args.length < method.length) return false;
    const last = args.at(-1);
    if (name.startsWith("tex"))
      return typeof last !== "object" || !last || last.slice || /^(canvas|img)$/.test(last.localName);
    return last !== undefined || !name.endsWith("v");
  };

  const verticesOf = (name, args) => {
    if (name.startsWith("drawArrays")) return args[2] * (args[3] ?? 1) || 0; // the last counts the instances
    return (name.startsWith("drawElements") && args[1] * (args[4] ?? 1)) || 0;
  };

  /** What a browser does to the screen between frames, whatever state the page has set. It runs on the context. */
  function wipe() {
    const gl = Object.getPrototypeOf(this);
    const neutral = [
      [gl.clearColor, gl.COLOR_CLEAR_VALUE, [0, 0, 0, 0]],
      [gl.colorMask, gl.COLOR_WRITEMASK, [true, true, true, true]],
      [gl.clearDepth, gl.DEPTH_CLEAR_VALUE, [1]],
      [gl.depthMask, gl.DEPTH_WRITEMASK, [true]],
    ];
    const before = neutral.map(([, name]) => gl.getParameter.call(this, name));
    const scissored = gl.isEnabled.call(this, gl.SCISSOR_TEST);
    gl.disable.call(this, gl.SCISSOR_TEST);
    for (const [set, , values] of neutral) set.apply(this, values);
    gl.clear.call(this, gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT | gl.STENCIL_BUFFER_BIT);
    neutral.forEach(([set], index) => set.apply(this, before[index].length ? before[index] : [before[index]]));
    if (scissored) gl.enable.call(this, gl.SCISSOR_TEST);
  }

  class Queue {
    commands = [];
    bound = null; // the framebuffer that a draw would go to; null is the screen
    source = null; // the one that a read would come from
    attached = new WeakMap(); // by framebuffer: a token that changes with its attachments
    program = null;
    used = new WeakSet(); // programs
    partial = new Set(); // reasons why a clear would not cover the whole picture
    samplers = new WeakMap(); // by program: whether it reads any texture
    drawnAt = -1;

    constructor(gl, surface, preserved) {
      Object.assign(this, { gl, surface, preserved });
      this.unit = gl.TEXTURE0; // the active one, which Plotly asks for in the middle of a frame
    }

    run(commands, dropped = () => false) {
      let [draws, vertices] = [0, 0];
      for (const command of commands) {
        if (command.draws && dropped(command)) continue;
        draws += command.draws;
        vertices += command.vertices ?? 0;
        try {
          command.method.apply(command.owner, command.args);
        } catch (error) {
          reportError(error);
        }
      }
      if (!draws) return;
      const { width, height } = this.gl.canvas;
      const size = Math.max(1, (width * height) / USUAL.pixels) + Math.max(0, vertices / USUAL.vertices - 1);
      ray.canvas.charge(COST.frame * size + draws * COST.draw);
    }

    flush = () => this.run(this.commands.splice(0));
    discard = () => this.run(this.commands.splice(0), (command) => !command.target);

    /** Plotly reads a texture after each frame, to know what is under the pointer. The screen's later draws can wait. */
    readTexture(read) {
      const { gl, commands } = this;
      const matters = ({ target, method, args }) =>
        target ||
        CHANGES_A_READ.test(method.name) ||
        (method.name === "bindBuffer" && args[0] === gl.PIXEL_PACK_BUFFER);
      this.run(commands.splice(0, commands.findLastIndex(matters) + 1));
      const { bindFramebuffer, getParameter } = Object.getPrototypeOf(gl);
      const before = getParameter.call(gl, gl.READ_FRAMEBUFFER_BINDING ?? gl.FRAMEBUFFER_BINDING);
      const bind = (framebuffer) => bindFramebuffer.call(gl, gl.READ_FRAMEBUFFER ?? gl.FRAMEBUFFER, framebuffer);
      bind(this.source);
      try {
        return read();
      } finally {
        bind(before);
      }
    }

    /** The screen starts afresh. A texture's draws go too, if it is redrawn without reading any other. */
    restart() {
      const old = this.commands.splice(0, this.commands.findLastIndex((each) => each.draws && !each.target) + 1);
      const chained = [...old, ...this.commands].some((each) => each.target && each.reads);
      const redrawn = new Set(this.commands.filter((each) => each.wipes).map((each) => each.target));
      this.run(old, ({ target }) => !target || (!chained && redrawn.has(target)));
    }

    reads() {
      const { gl, program } = this;
      if (program && !this.samplers.has(program)) {
        const count = gl.getProgramParameter(program, gl.ACTIVE_UNIFORMS);
        const types = Array.from({ length: count }, (_, index) => gl.getActiveUniform(program, index).type);
        // Numbers, vectors and matrices have the types below SAMPLER_2D.
        this.samplers.set(
          program,
          types.some((type) => type >= gl.SAMPLER_2D),
        );
      }
      return this.samplers.get(program);
    }

    follow(name, args) {
      const { gl } = this;
      const mark = (reason, on) => (on ? this.partial.add(reason) : this.partial.delete(reason));
      if (name === "bindFramebuffer" && args[0] !== gl.DRAW_FRAMEBUFFER) this.source = args[1];
      if (name === "bindFramebuffer" && args[0] !== gl.READ_FRAMEBUFFER) this.bound = args[1];
      else if (name.startsWith("framebuffer") && this.bound) this.attached.set(this.bound, {});
      else if (name === "useProgram" && (this.program = args[0])) this.used.add(args[0]);
      else if (name === "activeTexture") this.unit = args[0];
      else if (name === "colorMask") mark("mask", !args.every((on) => on));
      else if (args[0] === gl.SCISSOR_TEST && name.endsWith("able")) mark("scissor", name === "enable");
    }

    draw(command, name) {
      const clears = name === "clear";
      command.vertices = verticesOf(name, command.args);
      command.target = this.bound && (this.attached.get(this.bound) ?? this.bound);
      command.wipes = clears && (command.args[0] & this.gl.COLOR_BUFFER_BIT) !== 0 && !this.partial.size;
      command.reads = command.target && !clears && this.reads();
      if (command.target) return;
      // Unless the page asked to keep its picture, a browser wipes it between frames.
      const fresh = !this.preserved && this.drawnAt !== ray.clock.now;
      if (command.wipes || fresh) this.restart();
      if (fresh && !(command.wipes && command.args[0] & this.gl.DEPTH_BUFFER_BIT))
        this.commands.push({ method: wipe, owner: this.gl, args: [], draws: true, target: null });
      this.drawnAt = ray.clock.now;
      ray.canvas.touch(this.gl.canvas);
    }

    /** Put the queue in front of each method of a context or of an extension. */
    intercept(owner) {
      const limits = new Set(); // the parameters that never change
      const { ACTIVE_TEXTURE } = this.gl;
      for (const name in owner) {
        if (name.startsWith("MAX_")) limits.add(owner[name]);
        if (typeof owner[name] !== "function" || INDEPENDENT.test(name)) continue;
        const draws = DRAWS.test(name);
        const queued = draws || QUEUED.test(name);
        const uploads = name.startsWith("tex");
        const followed = /^(bindFramebuffer|framebuffer.*|useProgram|activeTexture|colorMask|enable|disable)$/.test(
          name,
        );
        ray.wrap(owner, name, (method, _, args) => {
          if (followed) this.follow(name, args);
          if (uploads) ray.canvas.willRead(args.at(-1));
          if (name === "getParameter" && limits.has(args[0])) return method.apply(owner, args);
          if (name === "getParameter" && args[0] === ACTIVE_TEXTURE) return this.unit;
          if (name === "readPixels" && this.source) return this.readTexture(() => method.apply(owner, args));
          if (!queued || !canWait(name, method, args)) {
            if (name !== "linkProgram" || this.used.has(args[0])) this.flush();
            if (name === "blitFramebuffer") ray.canvas.touch(this.gl.canvas);
            return method.apply(owner, args);
          }
          const command = { method, owner, args: args.map(copied), draws };
          if (draws) this.draw(command, name);
          ray.canvas.charge(COST.command);
          if (this.commands.push(command) > MAX_QUEUE) this.flush();
        });
      }
    }
  }

  ray.webgl = {
    manage(gl, surface, preserved) {
      const queue = new Queue(gl, surface, preserved);
      if (!ray.config.virtual) {
        surface.fleeting = !preserved; // its pixels are gone once they are shown
        for (const name in gl)
          if (DRAWS.test(name))
            ray.wrap(gl, name, (draw, _, args) => (ray.canvas.touch(gl.canvas), draw.apply(gl, args)));
        return;
      }
      const extensions = new Set();
      queue.intercept(gl);
      ray.wrap(gl, "getExtension", (get, _, [name]) => {
        const extension = get.call(gl, name);
        if (extension && !extensions.has(extension)) queue.intercept(extension);
        extensions.add(extension);
        return extension;
      });
      Object.assign(surface, { flush: queue.flush, discard: queue.discard });
      managed.add(queue);
    },

    inUse: () => managed.size > 0,

    /** Before a screenshot. */
    flush() {
      for (const queue of managed) if (queue.gl.canvas.isConnected) queue.flush();
    },
  };
};
