// Work that the browser does in real time: requests, decoding, storage. Virtual time stands still until it
// is done, so it takes no time at all, however busy the machine is. What cannot be waited for is reported.
(ray, { Math, Promise, Set, WeakSet, setTimeout }) => {
  const PROMISED = {
    Blob: ["text", "arrayBuffer", "bytes"],
    Response: ["text", "json", "blob", "arrayBuffer", "bytes", "formData"],
    HTMLImageElement: ["decode"],
    BaseAudioContext: ["decodeAudioData"],
    AudioContext: ["resume", "suspend"],
    FontFace: ["load"],
    FontFaceSet: ["load"],
    SubtleCrypto: ["digest", "encrypt", "decrypt", "generateKey", "importKey", "exportKey", "deriveKey"],
    Permissions: ["query"],
    OffscreenCanvas: ["convertToBlob"],
    OfflineAudioContext: ["startRendering"],
    IDBFactory: ["databases"],
  };
  // Few apps use these, and a patch costs every load its time, so each is applied when its way in is first used.
  const RARE = {
    caches: {
      CacheStorage: ["open", "keys", "has", "match", "delete"],
      Cache: ["add", "addAll", "put", "keys", "match", "matchAll", "delete"],
    },
    storage: {
      StorageManager: ["estimate", "persist", "persisted", "getDirectory"],
      FileSystemDirectoryHandle: ["getFileHandle", "getDirectoryHandle", "removeEntry"],
      FileSystemFileHandle: ["getFile", "createWritable"],
    },
  };
  const waits = new Set(); // each is a function that says whether its work is still going on
  let patience = 750; // in rounds of about 4 ms
  ray.madeByScript = new WeakSet(); // script elements that the parser did not make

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
  ray.untilEvent = untilEvent;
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
    for (let rounds = 0; busy() && !ray.leaving;) {
      const newest = [...waits].at(-1);
      await ray.ask("network");
      if (!ray.leaving) await new Promise((resolve) => setTimeout(resolve, 2));
      await ray.drain();
      // Work that keeps starting more, such as a retry with no delay, may never end.
      rounds += [...waits].at(-1) === newest ? 1 : 4;
      if (rounds < patience) continue;
      ray.report("real_time", "unfinished work");
      patience = Math.ceil(patience / 10);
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
    const { entries } = win.Object;
    const waitForAll = (methods) => {
      for (const [owner, names] of entries(methods))
        for (const name of names) ray.wrap(win[owner]?.prototype, name, promised);
    };
    const waitOnceUsed = (owner, name) => {
      let used = false;
      ray.tap(owner, name, "get", () => used || ((used = true), waitForAll(RARE[name])));
    };
    waitForAll(PROMISED);
    waitOnceUsed(win, "caches");
    waitOnceUsed(win.Navigator.prototype, "storage");
    for (const name of ["fetch", "createImageBitmap"]) ray.wrap(win, name, promised);
    for (const name of ["instantiate", "instantiateStreaming"]) ray.wrap(win.WebAssembly, name, promised);
    thenWait(win.XMLHttpRequest, "send", (request) => waits.add(() => request.readyState % 4 !== 0));
    for (const name of ["readAsText", "readAsDataURL", "readAsArrayBuffer", "readAsBinaryString"])
      thenWait(win.FileReader, name, (reader) => waits.add(() => reader.readyState === 1));
    thenWait(win.IDBFactory, "open", (_, request) => untilEvent(request, ["success", "error", "blocked"]));
    thenWait(win.IDBDatabase, "transaction", (_, work) => untilEvent(work, ["complete", "abort"]));
    thenWait(win.Document, "createElement", (_, element) => {
      if (element.localName === "script") ray.madeByScript.add(element);
      if (element.localName === "script" || element.localName === "link")
        untilEvent(element, ["load", "error"], () => fetching(element));
    });
    ray.tap(win.HTMLImageElement.prototype, "src", "set", (image) => waits.add(() => loading(image)));
    for (const name of ["src", "srcdoc"])
      ray.tap(win.HTMLIFrameElement.prototype, name, "set", (frame) =>
        untilEvent(frame, ["load"], () => frame.isConnected && frame.loading !== "lazy"),
      );
    ray.wrap(win.HTMLCanvasElement.prototype, "toBlob", (call, canvas, [deliver, ...rest]) => {
      let encoding = true;
      call.call(canvas, (blob) => ((encoding = false), deliver(blob)), ...rest);
      waits.add(() => encoding);
    });
  };

  // The browser's own bubble on an invalid field fades in and out by the real clock.
  let bubble = null; // its field
  const watchBubbles = (win) => win.addEventListener("invalid", (event) => (bubble = event.target), true);

  /** Get ready for a screenshot. Returns whether a bubble may be fading. */
  ray.pose = () => {
    ray.webgl.flush();
    const fading = bubble !== null;
    if (!bubble?.ownerDocument.activeElement?.matches(":invalid")) bubble = null;
    return fading;
  };

  const patchUncontrolled = (win) => {
    const seen = new Set();
    const flag = (cause) => seen.has(cause) || (seen.add(cause), ray.report("real_time", cause));
    ray.workers.watch(win, () => flag("worker"));
    win.addEventListener("DOMContentLoaded", () => {
      const added = [...win.document.querySelectorAll("script[src]")].filter((each) => ray.madeByScript.has(each));
      if (added.length > 1 && added.some((each) => each.async)) flag("async script");
    });
    win.addEventListener("playing", () => flag("media"), true);
    for (const name of ["getByteFrequencyData", "getByteTimeDomainData", "getFloatFrequencyData"])
      ray.wrap(win.AnalyserNode.prototype, name, (call, node, args) => (flag("audio"), call.apply(node, args)));
  };

  if (ray.config.virtual) ray.patches.push(patchWork, watchBubbles, patchUncontrolled);
};
