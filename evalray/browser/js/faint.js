// Changes to the markup that a person may never see, or would not call the control's work. These are only suspicions:
// the app's source and a twin have the last word.
(ray, { CSS, Map, Math, MutationObserver, Number, Set, getComputedStyle }) => {
  const faint = (ray.faint = {});
  const MAX_RECORDS = 400;
  const MAX_ATTRIBUTES = 40;
  const MAX_READOUTS = 3;
  const FLOURISH_MS = 2400; // over before a twin's last look
  const WATCHED = { subtree: true, childList: true, characterData: true, attributes: true, attributeOldValue: true };
  const RIPPLE = /ripple/i;
  const NUMBER = /(-?\d+(?:\.\d+)?)/;
  const NOT_TEXT = /<style\b[^]*?<\/style>|<[^>]*>/g;
  const displayed = (element) => ray.elements.visible(element, "displayed");

  let records = [];
  const keep = (more) => {
    records = records.concat(more.slice(0, MAX_RECORDS + 1));
    if (records.length > MAX_RECORDS) observer.disconnect();
  };
  const observer = new MutationObserver(keep);

  /** Record the page's mutations from now on. */
  faint.start = () => {
    observer.disconnect();
    records = [];
    for (const root of ray.liveRoots()) observer.observe(root, WATCHED);
  };

  /** Whether a script has made the element anew, or restyled it or an ancestor. */
  faint.touched = (element) => {
    keep(observer.takeRecords());
    return records.some((record) =>
      (record.type === "attributes" ? [record.target] : [...record.addedNodes]).some((node) => node.contains(element)),
    );
  };

  /** Whether a script has made an SVG animation anew, which starts it over. */
  faint.remadeDrawing = () => {
    keep(observer.takeRecords());
    const animated = (node) => node.querySelector?.("animate, animateTransform, animateMotion");
    return records.some((record) => [...record.addedNodes].some(animated));
  };

  const changedAttributes = () => {
    const first = new Map(); // by element, then by name
    for (const { type, target, attributeName, oldValue } of records) {
      if (type !== "attributes") continue;
      const values = first.get(target) ?? first.set(target, new Map()).get(target);
      if (!values.has(attributeName)) values.set(attributeName, oldValue);
    }
    return [...first].flatMap(([element, values]) =>
      [...values]
        .map(([name, before]) => ({ element, name, before, now: element.getAttribute(name) }))
        .filter(({ name, before, now }) =>
          /^(class|style)$/.test(name) ? (before ?? "") !== (now ?? "") : before !== now,
        ),
    );
  };

  /** The nodes that came or went. Null if text was edited in place. */
  const changedNodes = () => {
    if (records.some((record) => record.type === "characterData")) return null;
    const sameText = ({ addedNodes: [added, more], removedNodes: [removed, others] }) =>
      !more && !others && added?.nodeType === 3 && added.data === removed?.data;
    return records
      .filter((record) => !sameText(record))
      .flatMap((record) => [...record.addedNodes, ...record.removedNodes].map((node) => [node, record.target]));
  };

  /** Another origin's sheet cannot be read, which is one reason for the twin. */
  const styleRules = (root) => {
    const inside = (rules) => [...rules].flatMap((rule) => [rule, ...inside(rule.cssRules ?? [])]);
    const readable = [...root.styleSheets, ...root.adoptedStyleSheets].filter(
      (sheet) => !sheet.href || sheet.href.startsWith(ray.config.origin),
    );
    return readable.flatMap((sheet) => inside(sheet.cssRules)).filter((rule) => rule.selectorText);
  };

  /** Whether the rule says that the element is now hidden, or shown, and it is the other way. */
  const overruled = (element, display, applies) =>
    display !== "" &&
    ((display === "none") === applies) === displayed(element) &&
    (!element.parentElement || displayed(element.parentElement));

  /** Whether no rule makes anything of a class, which `added` says that the element has gained. */
  const classIsIdle = (element, name, added, rules) => {
    const token = `.${CSS.escape(name)}`;
    const idleIn = (rule, selector) => {
      const compounds = selector.trim().split(/[\s>+~]+/);
      const named = compounds.findIndex((each) =>
        each
          .split(token)
          .slice(1)
          .some((rest) => !/^[\w\\-]/.test(rest)),
      );
      if (named < 0) return true;
      if (/[(&[\\]/.test(selector)) return false; // more than can be told from its text
      const others = compounds[named].replace(/:.*/, "").replace(token, "");
      if (others && CSS.supports(`selector(${others})`) && !element.matches(others)) return true;
      return named === compounds.length - 1 && overruled(element, rule.style.display, added);
    };
    return rules
      .filter((rule) => rule.selectorText.includes(token) && (rule.style.length || rule.cssRules.length))
      .every((rule) => rule.selectorText.split(",").every((selector) => idleIn(rule, selector)));
  };

  const differing = (before, now, parts) => [
    ...new Set(before?.match(parts)).symmetricDifference(new Set(now?.match(parts))),
  ];

  const idleVariables = (before, now, rules) => {
    const names = differing(before, now, /[^;\s][^;]*/g).map((declaration) => declaration.split(":")[0]);
    const unused = (name) => name.startsWith("--") && !rules.some((rule) => rule.cssText.includes(`var(${name}`));
    return names.every(unused) ? names : null;
  };

  /** What the change set or cleared, as a selector would say it. Null if it may mean something. */
  const idleMarks = ({ element, name, before, now }, rules) => {
    if (element.localName.includes("-")) return null; // a custom element may watch its attributes
    if (name === "hidden") return overruled(element, "none", now !== null) ? ["[hidden]"] : null;
    if (name.startsWith("data-")) return rules.some((rule) => rule.cssText.includes(name)) ? null : [`[${name}]`];
    if (name === "style") return idleVariables(before, now, rules);
    const names = differing(before, now, /\S+/g);
    const idle = names.every((each) => classIsIdle(element, each, element.classList.contains(each), rules));
    return idle ? names.map((each) => `.${each}`) : null;
  };

  const isRipple = (node, parent, subject) =>
    node.nodeType === 1 &&
    node.matches("span, div, i") &&
    !node.hasChildNodes() &&
    (RIPPLE.test(node.className) ||
      (parent === subject && (!node.isConnected || getComputedStyle(node).position === "absolute")));

  /**
   * What a change to the markup amounts to, if it is no more than marks that no rule styles, or a flourish on the
   * control itself. `waiting` is the time until the last timer that the move set.
   */
  faint.change = (subject, waiting) => {
    keep(observer.takeRecords());
    const nodes = records.length <= MAX_RECORDS && changedNodes();
    if (!nodes || !nodes.every(([node, parent]) => isRipple(node, parent, subject))) return null;
    // A menu that is said to be expanded, and never shows, is still of no use. The twin sees any rule that styles it.
    const attributes = changedAttributes().filter(
      ({ element, name }) => !nodes.some(([node]) => node === element) && !/^aria-(expanded|hidden)$/.test(name),
    );
    if (attributes.length > MAX_ATTRIBUTES || nodes.length + attributes.length === 0) return null;
    const passing = nodes.length > 0 || (waiting > 0 && waiting < FLOURISH_MS);
    const onItself = ({ element, name }) => element === subject && (name === "class" || name === "style");
    if (passing && attributes.every(onItself)) {
      const { before, now } = attributes.find(({ name }) => name === "class") ?? {};
      return { kind: "flourish", marks: differing(before, now, /\S+/g).map((name) => `.${name}`) };
    }
    if (attributes.some(({ name }) => !/^(class$|style$|hidden$|data-)/.test(name))) return null;
    if (attributes.some(({ name, now }) => name === "style" && !now?.includes("--"))) return null;
    const rules = [...new Set(attributes.map(({ element }) => element.getRootNode()))]
      .filter((root) => root.styleSheets)
      .flatMap(styleRules);
    const marks = attributes.map((change) => idleMarks(change, rules));
    if (marks.includes(null) || !marks.flat().length) return null;
    return { kind: "unstyled", marks: [...new Set(marks.flat())], on: ray.elements.describe(attributes[0].element) };
  };

  /** Whether two texts of the markup differ only in that a few numbers now show the slider's value. */
  faint.readout = (slider, before, now) => {
    if (Math.abs(before.length - now.length) > 60) return null;
    const tags = (markup) => `${markup.match(NOT_TEXT).filter((tag) => !tag.startsWith("<input"))}`;
    const [old, fresh] = [before, now].map((markup) => markup.replace(NOT_TEXT, " ").split(NUMBER));
    const changed = fresh.filter((part, at) => part !== old[at]);
    const value = Number(ray.observe.quietly(() => slider.value));
    const shows = (text) =>
      [value, value * 100].some((each) => Math.abs(each - text) <= 0.51 / 10 ** (text.split(".")[1]?.length ?? 0));
    const echoes = old.length === fresh.length && changed.length <= MAX_READOUTS && changed.every(shows);
    return echoes && changed.length && tags(before) === tags(now)
      ? { kind: "readout", id: slider.id, names: [...slider.classList, slider.name].filter((each) => each) }
      : null;
  };
};
