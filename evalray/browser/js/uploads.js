// Files for a page that asks for one: through a dialog, or dropped on it.
(ray, { DataTransfer, DragEvent, Event, File, Uint8Array, document }) => {
  const { controls } = ray;
  // `guessed`: the app has been given data whose columns or keys it may not know, so what it shows is not its fault.
  const uploads = (ray.uploads = { guessed: false });
  const listen = window.EventTarget.prototype.addEventListener; // not yet wrapped, so ours are not the page's
  const MAX_EXPORTS = 4;
  const exported = []; // what the app has offered for download
  let asking = null; // an app often makes this field for the moment, and never shows it

  const ask = (element) => void (element?.type === "file" && (asking = element));
  listen.call(window, "click", (event) => ask(event.composedPath()[0]), true);
  ray.patches.push((win) => {
    ray.wrap(win.HTMLElement.prototype, "click", (click, self) => (ask(self), click.call(self)));
    ray.wrap(win.HTMLInputElement.prototype, "showPicker", (show, self) => (ask(self), show.call(self)));
    ray.wrap(win.URL, "createObjectURL", (create, self, args) => {
      if (/json|csv/.test(args[0]?.type) && !(args[0] instanceof File)) exported.unshift(args[0]);
      exported.splice(MAX_EXPORTS);
      return create.apply(self, args);
    });
  });

  const requestOf = (element, field) => ({
    accept: field?.accept ?? "",
    words: [element, field?.labels?.[0]]
      .map((each) => each && `${each.getAttribute("id") ?? ""} ${controls.label(each)}`)
      .join(" "),
    exported: exported.map((each) => each.type),
  });

  let receiver = null;
  /** What the file dialog that has just opened asks for, or null. `path` is the control that was clicked. */
  uploads.asked = (path) => {
    [receiver, asking] = [asking, null];
    return receiver && requestOf(controls.find(path) ?? receiver, receiver);
  };

  /** The same for a drop zone, which mostly has a field beside it that says what it takes. */
  uploads.zone = (path) => {
    receiver = path ? controls.find(path) : document.body;
    const field = [receiver, document].map((each) => each?.querySelector("input[type=file]")).find((each) => each);
    return receiver && requestOf(receiver, field);
  };

  /** `data` is base64. Without it, the app gets back its own export of that type. */
  uploads.give = (name, type, data) => {
    const content = data === null ? exported.find((each) => each.type.includes(type)) : Uint8Array.fromBase64(data);
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([content], name, { type, lastModified: ray.config.epoch }));
    uploads.guessed ||= data !== null && /json|csv/.test(type);
    if (receiver.type === "file") {
      receiver.files = dataTransfer.files;
      for (const kind of ["input", "change"]) receiver.dispatchEvent(new Event(kind, { bubbles: true }));
    } else {
      for (const kind of ["dragenter", "dragover", "dragleave", "dragenter", "dragover", "drop"])
        receiver.dispatchEvent(new DragEvent(kind, { dataTransfer, bubbles: true, cancelable: true, composed: true }));
    }
  };
};
