// Work that the browser does in real time: requests, decoding, storage. Virtual time stands still until it
// is done, so it takes no time at all, however busy the machine is. What cannot be waited for is reported.
(ray, { Promise, Proxy, Reflect, Set, setTimeout }) => {
  const PATIENCE_MS = 3000;
  const PROMISED = {
    Blob: ["text", "arrayBuffer", "bytes"],
    Response: ["text", "json", "blob", "arrayBuffer", "bytes", "formData"],
    HTMLImageElement: ["decode"],
    BaseAudioContext: ["decodeAudioData"],
    AudioContext: ["resume", "suspend"],
    Clipboard: ["writeText", "readText", "write", "read"],
    FontFace: ["load"],
    FontFaceSet: ["load"],
    SubtleCrypto: ["digest", "encrypt", "decrypt", "generateKey", "importKey", "exportKey", "deriveKey"],
    MediaDevices: ["getUserMedia", "enumerateDevices"],
    Permissions: ["query"],
    Element: ["requestFullscreen"],
    OffscreenCanvas: ["convertToBlob"],
  };
  const waits = new Set(); // each is a function that says whether its work is still going on

  const untilSettled = (promise) => {
    let busy = true;
    waits.add(() => busy);
    // A new promise, so that a rejection that the app ignores is still reported as unhandled.
    return promise.finally(() => (busy = false));
  };
  const untilEvent = (target, names, started = () => true) => {
    let busy = true;
    for (const name of names) target.addEventListener(name, () => (busy = false), { once: true });
    waits.add(() => busy && started());
  };
  const loading = (image) => !image.complete && image.loading !== "lazy";
  const fetching = (element) =>
    element.isConnected &&
    (element.localName === "link"
      ? element.rel === "stylesheet" && element.href
      : element.src && /^$|module|script/.test(element.type));

  const busy = () => {
    for (const wait of waits) if (!wait()) waits.delete(wait);
    return waits.size > 0;
  };

  /** Wait for the page's tasks and the browser's work. `thorough` also looks for images and fonts. */
  ray.settle = async (thorough = false) => {
    if (thorough) {
      await ray.drain();
      for (const { images, fonts } of ray.liveRoots()) {
        for (const image of images ?? []) if (loading(image)) waits.add(() => loading(image));
        if (fonts?.status === "loading") waits.add(() => fonts.status === "loading");
      }
    }
    let waited = 0;
    while (busy() && !ray.leaving) {
      await ray.ask("network");
      await new Promise((resolve) => setTimeout(resolve, 2));
      await ray.drain();
      if ((waited += 4) < PATIENCE_MS) continue;
      ray.report("real_time", "unfinished work");
      waits.clear();
    }
  };

  const patchWork = (win) => {
    const promised = (call, self, args) => untilSettled(call.apply(self, args));
    const thenWait = (owner, name, wait) =>
      ray.wrap(owner.prototype, name, (call, self, args) => {
        const result = call.apply(self, args);
        wait(self, result);
        return result;
      });
    for (const [owner, names] of win.Object.entries(PROMISED))
      for (const name of names) ray.wrap(win[owner]?.prototype, name, promised);
    for (const name of ["fetch", "createImageBitmap"]) ray.wrap(win, name, promised);
    for (const name of ["instantiate", "instantiateStreaming"]) ray.wrap(win.WebAssembly, name, promised);
    thenWait(win.XMLHttpRequest, "send", (request) => waits.add(() => request.readyState % 4 !== 0));
    for (const name of ["readAsText", "readAsDataURL", "readAsArrayBuffer", "readAsBinaryString"])
      thenWait(win.FileReader, name, (reader) => waits.add(() => reader.readyState === 1));
    thenWait(win.IDBFactory, "open", (_, request) => untilEvent(request, ["success", "error", "blocked"]));
    thenWait(win.IDBDatabase, "transaction", (_, work) => untilEvent(work, ["complete", "abort"]));
    thenWait(win.Document, "createElement", (_, element) => {
      if (element.localName === "script" || element.localName === "link")
        untilEvent(element, ["load", "error"], () => fetching(element));
    });
    ray.tap(win.HTMLImageElement.prototype, "src", "set", (image) => waits.add(() => loading(image)));
    ray.tap(win.HTMLIFrameElement.prototype, "srcdoc", "set", (frame) =>
      untilEvent(frame, ["load"], () => frame.isConnected),
    );
    ray.wrap(win.HTMLCanvasElement.prototype, "toBlob", (call, canvas, [deliver, ...rest]) => {
      let encoding = true;
      call.call(canvas, (blob) => ((encoding = false), deliver(blob)), ...rest);
      waits.add(() => encoding);
    });
  };

  const patchUncontrolled = (win) => {
    const seen = new Set();
    const flag = (cause) => seen.has(cause) || (seen.add(cause), ray.report("real_time", cause));
    win.Worker = new Proxy(win.Worker, {
      construct: (...args) => (flag("worker"), Reflect.construct(...args)),
    });
    win.addEventListener("playing", () => flag("media"), true);
    for (const name of ["getByteFrequencyData", "getByteTimeDomainData", "getFloatFrequencyData"])
      ray.wrap(win.AnalyserNode.prototype, name, (call, node, args) => (flag("audio"), call.apply(node, args)));
  };

  if (ray.config.virtual) ray.patches.push(patchWork, patchUncontrolled);
};
