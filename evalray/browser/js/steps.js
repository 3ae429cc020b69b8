// Finding and reading the elements of scripted steps. Each returns plain data; a `problem` says why it could not.
(ray, { JSON, Promise, Set, String, document, eval: evaluate, getComputedStyle, isFinite }) => {
  const { parse, stringify } = JSON;
  const { elements } = ray;
  const steps = (ray.steps = {});
  const RETRY_MS = 100;

  const named = (element) => (elements.named.set("@found", element), "@found");

  const orLabel = (element) =>
    (ray.controls.hiddenInput(element) &&
      [...(element.labels ?? [])].find((label) => elements.visible(label, "sized"))) ||
    element;

  const locate = ({ node, selector, viaLabel, texts }) => {
    if (node) return { element: ray.controls.find(node) };
    if (!texts) {
      const matches = elements.all(selector);
      const element = (viaLabel ? matches.map(orLabel) : matches).find((each) => elements.visible(each, "sized"));
      return element ? { element } : { problem: `${matches.length} matches, none visible` };
    }
    const found = elements.whoseText((text) => texts.includes(text));
    if (!found.length) return { problem: "0 visible matches" };
    if (found.length === 1) return { element: found[0] };
    return { problem: `${found.length} visible matches: ${found.slice(0, 5).map(elements.describe).join(", ")}` };
  };

  /** The text of every element. Patterns are Python's, so they are matched there. */
  steps.texts = () => {
    const texts = new Set();
    elements.whoseText((text) => void texts.add(text));
    return [...texts];
  };

  /** Find the target, then try `attempt` on it until it has no problem or the time is up. */
  const whenReady = (attempt) => async (target, timeout, argument) => {
    let { element, problem } = locate(target);
    if (problem) return { problem, untouched: true };
    for (let waited = 0; ; waited += RETRY_MS) {
      if (!element.isConnected) element = locate(target).element ?? element;
      const result = elements.visible(element, "sized") ? attempt(element, argument) : { problem: "is hidden" };
      if (!result.problem) return { node: result.node ?? named(element), ...result };
      if (result.final || waited >= timeout) return { problem: `${elements.describe(element)} ${result.problem}` };
      await ray.advance(RETRY_MS);
      if (ray.leaving) return { problem: "the page navigated away" };
    }
  };

  const aim = (element) => {
    const { obstacle, ...point } = elements.aim(element);
    if ("x" in point) return point;
    return { problem: obstacle ? `is covered by ${elements.describe(obstacle)}` : "is outside the viewport" };
  };
  const control = (element) => ray.fields.controlOf(element);
  const ticked = (element) => control(element).checked ?? element.getAttribute("aria-checked") === "true";
  const aimIfEnabled = (element, owner) => (elements.disabled(owner) ? { problem: "is disabled" } : aim(element));

  steps.hover = whenReady(aim);
  steps.click = whenReady((element) => aimIfEnabled(element, element));
  steps.toggle = whenReady((element) => aimIfEnabled(element, control(element)));
  steps.focus = whenReady((element) => (element.focus(), {}));
  steps.field = whenReady((element, text) => ray.fields.refusal(element, text));
  steps.slider = whenReady((found) => {
    const element = control(found);
    if (!element.matches("input[type=range]")) return { problem: "is not a range input", final: true };
    return elements.disabled(element) ? { problem: "is disabled" } : { node: named(element) };
  });
  steps.ticked = (target) => {
    const { element, problem } = locate(target);
    return element ? { value: ticked(element) } : { problem };
  };

  steps.option = whenReady((found, value) => {
    const element = control(found);
    if (element.localName !== "select") return { problem: "is not a select", final: true };
    if (elements.disabled(element)) return { problem: "is disabled" };
    const options = [...element.options];
    const option = options.find((each) => each.value === value) ?? options.find((each) => each.label === value);
    return option ? { option: option.index, node: named(element) } : { problem: `has no option ${stringify(value)}` };
  });

  /** Most file inputs are hidden, and one takes a file all the same. */
  steps.fileInput = (selector) => {
    const input = elements.all(selector).find((each) => each.matches("input[type=file]:enabled"));
    return input ? named(input) : "";
  };

  steps.box = (selector, reveal) => {
    const { element, problem } = locate({ selector });
    if (problem) return { problem };
    if (reveal) element.scrollIntoViewIfNeeded?.(true);
    return element.getBoundingClientRect().toJSON();
  };

  steps.waitFor = async (selector, timeout) => {
    await ray.advance(timeout, () => elements.first(selector));
    return elements.first(selector) !== undefined;
  };

  steps.scrollBy = (dx, dy) => void document.scrollingElement.scrollBy(dx, dy);

  steps.count = (selector) => elements.all(selector).length;

  steps.read = (selector, what, name) => {
    const { element, problem } = locate({ selector });
    if (problem) return { problem };
    if (what === "text") return { value: element.innerText ?? element.textContent };
    if (what === "attribute") return { value: element.getAttribute(name) };
    const style = getComputedStyle(element);
    if (what === "style") return { value: style[name] ?? style.getPropertyValue(name) };
    return { value: elements.describe(element) };
  };

  steps.widths = () => [document.documentElement.scrollWidth, document.documentElement.clientWidth];

  steps.basicLapses = () =>
    [
      elements.all("img:not([alt])").length && "an img has no alt",
      !elements.all("h1").length && "there is no h1",
      !document.documentElement.getAttribute("lang") && "html has no lang",
    ].filter((lapse) => lapse);

  /** Evaluate a check's expression; call it if it is a function, and await it on the page's clock. */
  steps.evaluate = async (source, timeout) => {
    let outcome = null;
    new Promise((resolve) => {
      const value = evaluate(/^\s*(async\s+)?function\b/.test(source) ? `(${source})` : source);
      resolve(typeof value === "function" ? value() : value);
    }).then(
      (value) => (outcome = { value }),
      (error) => (outcome = { problem: String(error) }),
    );
    ray.oweFrame();
    await ray.advance(timeout, () => outcome);
    if (!outcome) return { problem: ray.leaving ? "the page navigated away" : "the promise never settled" };
    if (outcome.problem || outcome.value === undefined) return outcome;
    try {
      const spelled = (_, item) => (typeof item === "number" && !isFinite(item) ? String(item) : item);
      return { value: parse(stringify(outcome.value, spelled)) };
    } catch {
      return { value: String(outcome.value) };
    }
  };

  /** Games listen for keys on a canvas that a person would have clicked. As HTMLCure does, give it focus. */
  steps.offerCanvases = () => {
    for (const canvas of document.querySelectorAll("canvas:not([tabindex])")) {
      canvas.tabIndex = 0;
      canvas.style.outline = "none";
    }
  };
  steps.focusCanvas = (afterClick) => {
    const active = document.activeElement;
    if (active?.matches("input, textarea, select, canvas") || active?.isContentEditable) return;
    if (!afterClick && active !== document.body) return;
    steps.offerCanvases();
    document.querySelector("canvas")?.focus({ preventScroll: true });
  };
};
