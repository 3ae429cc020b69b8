// The page's half of the actions that most visits never need, and of finding an agent's targets.
(ray, { JSON, Math, Number, getComputedStyle }) => {
  const { controls, elements } = ray;
  const { squeezed, FIELDS } = ray.outline;
  const { DataTransfer, Event, File, Uint8Array, document, location } = window;
  const handling = (ray.handling = {});
  const WORK_IN_A_WAIT = 2000; // callbacks
  const MAX_REAL_WAIT_MS = 5000;
  const MAX_AROUND = 120; // pixels

  /** A field that is drawn by the small box around it, as a styled slider is, can be reached through that. */
  handling.reach = (path) => {
    const element = controls.find(path);
    const found = { ...ray.reach.one(path), disabled: element && elements.disabled(element) };
    const around = !found.point && element?.matches(FIELDS) && element.parentElement;
    if (!around || around.offsetHeight > MAX_AROUND) return found;
    const { x, y } = elements.aim(around);
    return x === undefined ? found : { ...found, point: [x, y], shown: true, scrolled: false, hover: false };
  };

  /** Scroll the box that holds the element, or the page, or else the largest box that can. In screens. */
  handling.scroll = (path, across, down) => {
    const scrolls = (box) =>
      (down ? box.scrollHeight > box.clientHeight + 1 : box.scrollWidth > box.clientWidth + 1) &&
      (box === document.scrollingElement ||
        /auto|scroll/.test(getComputedStyle(box)[down ? "overflowY" : "overflowX"]));
    const boxes = [];
    for (let box = path && controls.find(path); box; box = elements.parent(box)) boxes.push(box);
    const area = (box) => box.clientWidth * box.clientHeight;
    const chosen =
      [...boxes, document.scrollingElement].find((each) => each && scrolls(each)) ??
      [document.body, ...controls.everything()].filter(scrolls).sort((one, other) => area(other) - area(one))[0];
    chosen?.scrollBy({ left: across * chosen.clientWidth, top: down * chosen.clientHeight, behavior: "instant" });
  };

  /** What a field holds, in words. */
  handling.entered = (path) => {
    const field = controls.find(path)?.control ?? controls.find(path);
    const ticks = /checkbox|radio/.test(field?.type);
    const held = () =>
      ticks ? (field.checked ? "checked" : "unchecked") : (field?.selectedOptions?.[0]?.label ?? field?.value);
    return squeezed(ray.observe.quietly(held));
  };

  handling.pointOn = (path) => {
    const point = controls.find(path) && elements.pointOn(controls.find(path));
    return point ? [point.x, point.y] : null;
  };

  /** Where an element is that has its place but does not show, as a card's buttons until the card is hovered. */
  handling.unseenAt = (path) => {
    const element = controls.find(path);
    if (!element || !elements.visible(element, "sized") || elements.visible(element, "opaque")) return null;
    ray.scrolling.reveal(element);
    return handling.pointOn(path);
  };

  /** The browser rounds the value to the slider's own steps. */
  handling.slide = (path, value) => {
    const slider = controls.find(path);
    if (!slider?.matches("input[type=range]")) return false;
    elements.setValue(slider, `${value}`);
    return true;
  };

  /** The value of a slider that the app draws itself. */
  handling.sliderValue = (path) => {
    const slider = controls.find(path); // one that the app has made anew leaves the old one with its old value
    const value = slider?.isConnected && slider.getAttribute("aria-valuenow");
    return value && Number.isFinite(Number(value)) ? Number(value) : null;
  };

  /** An option's index by its words, which may be another option's value. */
  handling.option = (path, words) =>
    [...(controls.find(path)?.options ?? [])].findIndex(
      (each) => !each.matches(":disabled") && squeezed(each.label).toLowerCase() === words,
    );

  // The field that has asked for a file. An app often makes one for the moment, and never shows it.
  let chooser = null;
  const asks = (element) => void (element?.type === "file" && (chooser = element));
  ray.wrap(window.HTMLElement.prototype, "click", (click, self) => (asks(self), click.call(self)));
  ray.wrap(window.HTMLInputElement.prototype, "showPicker", (show, self) => (asks(self), show.call(self)));

  handling.forgetChooser = () => void (chooser = null);

  /** Answer the file dialog that a click on the element has opened. `data` is base64. */
  handling.upload = (path, name, type, data) => {
    const element = controls.find(path);
    const field = chooser ?? [element, element?.closest("label")?.control].find((each) => each?.type === "file");
    if (!field) return false;
    const transfer = new DataTransfer();
    transfer.items.add(new File([Uint8Array.fromBase64(data)], name, { type, lastModified: ray.config.epoch }));
    field.files = transfer.files;
    for (const kind of ["input", "change"]) field.dispatchEvent(new Event(kind, { bubbles: true }));
    return true;
  };

  /** A page that works hard all the while gets less time than was asked for. */
  handling.wait = async (ms) => {
    const { clock } = ray;
    const until = clock.now + ms;
    if (!ray.config.virtual) return ray.advance(Math.min(ms, MAX_REAL_WAIT_MS));
    await ray.observe.linger(ms, WORK_IN_A_WAIT);
    if (!clock.timers.size && !clock.frames.size) await ray.advance(until - clock.now);
  };

  handling.back = () => void window.History.prototype.back.call(window.history);
  handling.reload = () => void location.reload();

  let reply = null;
  handling.answerPrompts = (text) => void (reply = text);
  ray.wrap(window, "prompt", (prompt, self, [question, suggested]) => prompt.call(self, question, reply ?? suggested));

  /** A selector for a saved check: by what is least likely to differ in the app's next version. */
  handling.selector = (path) => {
    const element = controls.find(path);
    if (element?.ownerDocument !== document) return null;
    const tag = element.localName;
    const quoted = (text) => JSON.stringify(text);
    const only = (selector) => ray.liveRoots().flatMap((root) => [...root.querySelectorAll(selector)]).length === 1;
    for (const name of ["data-testid", "id", "name", "aria-label", "placeholder", "href"]) {
      const value = element.getAttribute(name);
      const made = name === "id" && /[:«_]r\w*[:»_]|\d{4}/.test(value); // by React, or from the time
      if (/^[^\p{C}]{1,80}$/u.test(value ?? "") && !made && only(`${tag}[${name}=${quoted(value)}]`))
        return `${tag}[${name}=${quoted(value)}]`;
    }
    const words = squeezed(element.textContent);
    const like = [...document.querySelectorAll(tag)].filter((each) =>
      squeezed(each.textContent).toLowerCase().includes(words.toLowerCase()),
    );
    if (words && words.length <= 60 && like.length === 1 && like[0] === element)
      return `${tag}:has-text(${quoted(words)})`;
    const parts = [];
    for (let each = element; each && each !== document.body; each = each.parentElement ?? each.getRootNode().host) {
      const place = [...each.parentNode.children].filter((other) => other.localName === each.localName).indexOf(each);
      parts.unshift(`${each.localName}:nth-of-type(${place + 1})`);
    }
    return ["body", ...parts].join(" > ");
  };
};
