// The document's own clipboard, which starts with a sentence. The browser's is shared by every app that it
// opens, so no page reads it.
(ray, { Map, Promise, String }) => {
  const listen = window.EventTarget.prototype.addEventListener; // not yet wrapped, so ours are not the page's
  const { execCommand } = window.Document.prototype;
  let held = new Map([["text/plain", "The quick brown fox jumps over the lazy dog."]]); // by type: text or a blob

  const selected = (document) => {
    const { value, selectionStart, selectionEnd } = document.activeElement ?? {};
    return selectionEnd > selectionStart ? value.slice(selectionStart, selectionEnd) : String(document.getSelection());
  };

  /** What is copied is the selection, unless a handler gives other data in its place. */
  const onCopy = ({ isTrusted, clipboardData, currentTarget: { document } }) => {
    if (!isTrusted) return;
    if (selected(document)) held = new Map([["text/plain", selected(document)]]);
    const given = new Map();
    ray.wrap(clipboardData, "setData", (set, self, [type, text]) => {
      held = given.set(type === "text" ? "text/plain" : type, String(text));
      set.call(self, type, text);
    });
  };

  const onPaste = (event) => {
    if (!event.isTrusted) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    const { ClipboardEvent, DataTransfer, File, document } = event.currentTarget;
    const clipboardData = new DataTransfer();
    for (const [type, content] of held)
      if (typeof content === "string") clipboardData.setData(type, content);
      else clipboardData.items.add(new File([content], "image.png", { type }));
    const ours = new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true, composed: true });
    if (event.composedPath()[0].dispatchEvent(ours))
      execCommand.call(document, "insertText", false, clipboardData.getData("text/plain"));
  };

  const write = async ([item]) => {
    const content = async (type) => {
      const blob = await item.getType(type);
      return [type, type.startsWith("text/") ? await blob.text() : blob];
    };
    held = new Map(await Promise.all([...(item?.types ?? [])].map(content)));
  };

  ray.patches.push((win) => {
    const clipboard = win.Clipboard?.prototype;
    const asItem = () =>
      new win.ClipboardItem(
        win.Object.fromEntries([...held].map(([type, content]) => [type, new win.Blob([content], { type })])),
      );
    ray.wrap(clipboard, "writeText", (_, __, [text]) =>
      ray.soon(() => void (held = new Map([["text/plain", String(text)]]))),
    );
    ray.wrap(clipboard, "readText", () => ray.soon(() => held.get("text/plain") ?? ""));
    ray.wrap(clipboard, "write", (_, __, [items]) => write(items));
    ray.wrap(clipboard, "read", () => ray.soon(() => (held.size ? [asItem()] : [])));
    for (const type of ["copy", "cut"]) listen.call(win, type, onCopy, true);
    listen.call(win, "paste", onPaste, true);
  });
};
