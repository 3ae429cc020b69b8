// What a browser asks a person about: the place, notifications, sharing and files. The person says yes.
(ray, { JSON, Object, Set, String }) => {
  const LONDON = { latitude: 51.5074, longitude: -0.1278, accuracy: 20 };
  const UNKNOWN = { altitude: null, altitudeAccuracy: null, heading: null, speed: null };
  const GRANTED = /^(camera|microphone|geolocation|notifications|clipboard-(read|write))$/;
  const HARDWARE = {
    Bluetooth: "requestDevice",
    HID: "requestDevice",
    USB: "requestDevice",
    Serial: "requestPort",
    Navigator: "requestMIDIAccess",
    ScreenOrientation: "lock",
    HTMLVideoElement: "requestPictureInPicture",
  };

  const patchPlace = (win) => {
    const ended = new Set();
    let watches = 0;
    const locate = (tell, watch) => {
      ray.report("device", "geolocation");
      const position = { coords: { ...LONDON, ...UNKNOWN }, timestamp: win.Date.now() };
      ray.soon(() => ended.has(watch) || tell(position));
      return watch;
    };
    const places = win.Geolocation.prototype;
    ray.wrap(places, "getCurrentPosition", (_, __, [tell]) => locate(tell));
    ray.wrap(places, "watchPosition", (_, __, [tell]) => locate(tell, ++watches));
    ray.wrap(places, "clearWatch", (_, __, [watch]) => void ended.add(watch ?? 0));
  };

  const patchNotifications = (win) => {
    let permission = "default";
    const show = (title) => ray.report("dialog", `notification: ${String(title)}`);
    win.Notification = class Notification extends win.EventTarget {
      static get permission() {
        return permission;
      }
      static requestPermission(tell) {
        if (permission === "default") ray.report("device", "notifications");
        return ray.soon(() => ((permission = "granted"), tell?.(permission), permission));
      }
      constructor(title, options) {
        super();
        Object.assign(this, options, { title });
        if (permission === "granted") show(title);
      }
      close() {}
    };
    ray.wrap(win.ServiceWorkerRegistration?.prototype, "showNotification", async (_, __, [title]) => show(title));
  };

  const patchNavigator = (win) => {
    const share = async ({ title, text, url } = {}) =>
      ray.report("dialog", `share: ${title ?? text ?? url ?? "files"}`);
    Object.assign(win.Navigator.prototype, { share, canShare: () => true });
    ray.wrap(win.Permissions.prototype, "query", (query, self, [asked]) =>
      GRANTED.test(asked?.name)
        ? ray.soon(() => Object.assign(new win.EventTarget(), { name: asked.name, state: "granted" }))
        : query.call(self, asked),
    );
  };

  /** No such hardware is here, but a control that asks for it has done its part. */
  const patchHardware = (win) => {
    for (const [owner, name] of Object.entries(HARDWARE))
      ray.wrap(win[owner]?.prototype, name, (ask, self, args) => (ray.report("device", name), ask.apply(self, args)));
    ray.wrap(win.Navigator.prototype, "vibrate", () => (ray.report("device", "vibration"), true));
    ray.wrap(win.WakeLock?.prototype, "request", () => {
      ray.report("device", "wake lock");
      const lock = Object.assign(new win.EventTarget(), { type: "screen", released: false });
      lock.release = async () => void ((lock.released = true), lock.dispatchEvent(new win.Event("release")));
      return ray.soon(() => lock);
    });
  };

  const patchPickers = (win) => {
    const handleOf = (file) => {
      const nothing = async () => {};
      const granted = async () => "granted";
      const close = async () => ray.report("download", file.name);
      const createWritable = async () =>
        Object.assign(new win.WritableStream({ close }), { write: nothing, seek: nothing, truncate: nothing, close });
      const permitted = { queryPermission: granted, requestPermission: granted };
      return { kind: "file", name: file.name, getFile: async () => file, createWritable, ...permitted };
    };
    const cancel = () => {
      throw new win.DOMException("The user aborted a request.", "AbortError");
    };
    /** A person who has no file of the type cancels. */
    const choose = async (types) => {
      if (!types || /text\/(plain|markdown|\*)/.test(types))
        return new win.File(["Notes\nBuy milk and bread.\n"], "notes.txt", { type: "text/plain" });
      if (/audio\/(wav|\*)/.test(types)) return new win.File([ray.media.record(2)], "tune.wav", { type: "audio/wav" });
      if (!/image\/(png|\*)/.test(types)) cancel();
      return new win.File([await ray.media.drawFace(win).convertToBlob()], "face.png", { type: "image/png" });
    };
    const picker = (name, pick) =>
      ray.wrap(win, name, async (_, __, [options = {}]) => (ray.report("dialog", "file picker"), pick(options)));
    picker("showOpenFilePicker", async ({ types }) => [handleOf(await choose(JSON.stringify(types)))]);
    picker("showSaveFilePicker", ({ suggestedName = "untitled" }) => handleOf(new win.File([], suggestedName)));
    picker("showDirectoryPicker", cancel);
    ray.wrap(
      win.EyeDropper?.prototype,
      "open",
      async () => (ray.report("dialog", "eyedropper"), { sRGBHex: "#3366cc" }),
    );
  };

  ray.patches.push(patchPlace, patchNotifications, patchNavigator, patchHardware);
  if (ray.config.pickers) ray.patches.push(patchPickers);
};
