// A test gets those of these functions that it names. Each is exported only so that this file can be linted.

/** The app, on a clock that moves only in `pass`. Dialogs are accepted. */
export async function open(context, { time, seed }) {
  await context.clock.pauseAt(time);
  await context.addInitScript(seedRandom, seed);
  const page = await context.newPage();
  const seen = { errors: [], missing: [], said: [], answer: null };
  page.on("pageerror", (error) => seen.errors.push(error.message));
  page.on("console", (line) => line.type() === "error" && seen.errors.push(line.text()));
  page.on("response", (response) => response.status() >= 400 && seen.missing.push(response.url()));
  page.on("requestfailed", (request) => seen.missing.push(request.url()));
  for (const event of ["download", "popup", "filechooser"]) page.on(event, () => seen.said.push(event));
  page.on("dialog", (dialog) => {
    seen.said.push(dialog.message());
    return dialog.accept(seen.answer ?? (dialog.defaultValue() || "12"));
  });
  await page.goto(process.env.APP_URL ?? "");
  await pass(page, 1200, seen);
  return { page, seen };
}

/** The same random numbers as when the fault was found. */
export function seedRandom(state) {
  Math.random = () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
}

/** Lets time pass, and ends the transitions that are under way. */
export async function pass(page, ms, seen) {
  await page.waitForLoadState();
  // The clock throws what the page's timers threw.
  await page.clock.runFor(ms).catch((error) => seen?.errors.push(error.message));
  await page.evaluate(() => {
    for (const each of document.getAnimations())
      if (each.playbackRate && Number.isFinite(each.effect?.getComputedTiming().endTime)) each.finish();
  });
  await page.waitForTimeout(50);
}

/** The visible text of all matches, with what their fields hold, in lower case. */
export async function shown(locator) {
  const texts = await locator.filter({ visible: true }).evaluateAll((all) =>
    all.flatMap((each) => {
      const fields = [each, ...each.querySelectorAll("*")].filter((one) => one.matches("input, textarea"));
      return [each.innerText ?? each.textContent, ...fields.map((field) => field.checkVisibility() && field.value)];
    }),
  );
  return texts.filter(Boolean).join(" ").replace(/\s+/g, " ").toLowerCase();
}

/** The visible text, in lower case. An element's value and states count too. */
export function described(locator) {
  return locator.evaluate((each) => {
    const states = ["disabled", "checked"].filter((state) => each.matches(`:${state}, [aria-${state}=true]`));
    const value = each.selectedOptions?.[0]?.text ?? each.value ?? "";
    return [each.innerText ?? each.textContent, value, ...states].join(" ").replace(/\s+/g, " ").toLowerCase();
  });
}

/** The classes, text, ticks and ARIA states of the first match. */
export function state(locator) {
  return locator.evaluateAll(([first]) => {
    const all = first ? [first, ...first.querySelectorAll("*")] : [];
    const ticks = (each) => [each.checked, each.ariaChecked, each.ariaExpanded, each.ariaPressed, each.ariaSelected];
    return [first?.innerText, ...all.map((each) => [[...each.classList].sort().join(" "), ...ticks(each)])];
  });
}

/** The first number in each match. */
export async function numbers(locator) {
  const texts = await locator.filter({ visible: true }).allInnerTexts();
  return texts.map((text) => Number(/-?\d[\d.]*/.exec(text.replaceAll(",", ""))?.[0]));
}

/** "ascending", "descending" or "none": by number, or else by text. */
export async function order(locator) {
  const values = await numbers(locator);
  const keys = values.some(Number.isNaN) ? await locator.filter({ visible: true }).allInnerTexts() : values;
  const steps = keys.slice(1).map((key, at) => (key.localeCompare ? key.localeCompare(keys[at]) : key - keys[at]));
  return steps.every((step) => step >= 0) ? "ascending" : steps.every((step) => step <= 0) ? "descending" : "none";
}

/** Whether its picture changes in this time. */
export async function moves(locator, ms) {
  const picture = () => locator.screenshot({ animations: "disabled" });
  const before = await picture();
  await pass(locator.page(), ms);
  return !before.equals(await picture());
}

/** Whether the screen would look different without it. */
export async function leavesTrace(locator) {
  const picture = () => locator.page().screenshot({ animations: "disabled" });
  await locator.evaluate((each) => each.scrollIntoView({ block: "nearest", behavior: "instant" }));
  await pass(locator.page(), 1000);
  const before = await picture();
  await locator.evaluate((each) => each.setAttribute("style", `${each.style.cssText}; filter: opacity(0) !important`));
  return !before.equals(await picture());
}

/** Loads the page again, and keeps in `drawnTexts` those of the last moment at which canvases drew any. */
export async function watchTexts(page, seen) {
  await page.addInitScript(() => {
    const { fillText } = CanvasRenderingContext2D.prototype;
    let drawnAt = null;
    CanvasRenderingContext2D.prototype.fillText = function (text, ...place) {
      if (drawnAt !== Date.now()) [drawnAt, window.drawnTexts] = [Date.now(), []];
      window.drawnTexts.push(text);
      fillText.call(this, text, ...place);
    };
  });
  await page.reload();
  await pass(page, 1200, seen);
}

/** Whether the page goes on asking for frames. */
export async function asksForFrames(page) {
  await page.evaluate(() => {
    const request = window.requestAnimationFrame;
    window.requestAnimationFrame = (callback) => ((window.askedForFrame = true), request(callback));
  });
  await pass(page, 500);
  return page.evaluate(() => window.askedForFrame === true);
}

/** The addresses, among these links, of pages and ids that do not exist. */
export function brokenAmong(links) {
  return links.evaluateAll(async (all) => {
    const exists = async ({ href, hash, pathname }) =>
      hash && pathname === location.pathname
        ? document.getElementById(decodeURIComponent(hash.slice(1)))
        : (await fetch(href).catch(() => null))?.ok;
    const found = await Promise.all(all.map(exists));
    return all.filter((_, at) => !found[at]).map((link) => link.getAttribute("href"));
  });
}

/** Moves a slider to its far end. */
export async function slide(slider) {
  const isLow = await slider.evaluate(({ value, min, max }) => value - (min || 0) < (max || 100) - value);
  await slider.press(isLow ? "End" : "Home");
}

/** Presses the keys that steer, each for a while. */
export async function steer(page) {
  for (const key of ["ArrowUp", "ArrowLeft", "w", "a"]) {
    await page.keyboard.down(key);
    await pass(page, 300);
    await page.keyboard.up(key);
  }
}

/** All that the page does during `act`, and in the rest of `ms`. The clock and chance make it the same each time. */
export async function effects(page, seen, ms, act) {
  const began = await page.evaluate(() => {
    window.changes = 0;
    const all = { subtree: true, childList: true, attributes: true, characterData: true };
    new MutationObserver((records) => (window.changes += records.length)).observe(document, all);
    return { time: Date.now(), scroll: scrollY, field: document.activeElement.outerHTML };
  });
  await act();
  await pass(page, began.time + ms - (await page.evaluate(() => Date.now())), seen);
  const after = await page.evaluate(({ scroll, field }) => {
    const fields = [...document.querySelectorAll("input, select, textarea")].filter((each) => each.outerHTML !== field);
    return {
      changes: window.changes ?? 0,
      address: location.pathname + location.hash,
      scrolled: scrollY !== 0 && scrollY !== scroll,
      values: fields.map((each) => [each.value, each.checked]),
      stored: JSON.stringify(localStorage),
      pictures: [...document.querySelectorAll("canvas")].map((canvas) => canvas.toDataURL()),
    };
  }, began);
  await page.context().close();
  return { ...after, said: seen.said };
}

/** Loads the page again, and counts in `waitingLoops` its intervals and the frames that it has asked for. */
export async function watchLoops(page, seen) {
  await page.addInitScript(() => {
    const { setInterval, requestAnimationFrame } = window;
    const waiting = (window.waitingLoops = new Set());
    const note = (kind, id) => (waiting.add(`${kind} ${id}`), id);
    window.setInterval = (...given) => note("timer", setInterval(...given));
    window.requestAnimationFrame = (callback) => {
      const id = requestAnimationFrame((time) => (waiting.delete(`frame ${id}`), callback(time)));
      return note("frame", id);
    };
    const endings = { clearInterval: "timer", clearTimeout: "timer", cancelAnimationFrame: "frame" };
    for (const [name, kind] of Object.entries(endings)) {
      const end = window[name];
      window[name] = (id) => (waiting.delete(`${kind} ${id}`), end(id));
    }
  });
  await page.reload();
  await pass(page, 1200, seen);
}

/** Loads the page again, and keeps in `shaderErrors` what WebGL says of the shaders that it refuses. */
export async function watchShaders(page, seen) {
  await page.addInitScript(() => {
    window.shaderErrors = [];
    for (const { prototype } of [WebGLRenderingContext, WebGL2RenderingContext]) {
      const { compileShader, linkProgram } = prototype;
      prototype.compileShader = function (shader) {
        compileShader.call(this, shader);
        if (!this.getShaderParameter(shader, this.COMPILE_STATUS))
          window.shaderErrors.push(this.getShaderInfoLog(shader));
      };
      prototype.linkProgram = function (program) {
        linkProgram.call(this, program);
        if (!this.getProgramParameter(program, this.LINK_STATUS))
          window.shaderErrors.push(this.getProgramInfoLog(program));
      };
    }
  });
  await page.reload();
  await pass(page, 1200, seen);
}

/** The box of each line of its text. */
export function linesOf(locator) {
  return locator.evaluate((element) => {
    const [texts, range, lines] = [document.createTreeWalker(element, NodeFilter.SHOW_TEXT), new Range(), []];
    while (texts.nextNode()) {
      range.selectNodeContents(texts.currentNode);
      lines.push(...range.getClientRects());
    }
    return (lines.length ? lines : [element.getBoundingClientRect()]).map((line) => line.toJSON());
  });
}

/** Whether a line of one is printed over another line, of the other. */
export async function overlap(one, other) {
  const [ours, theirs] = [await linesOf(one), await linesOf(other)];
  const isSame = await one.evaluate((element, second) => element === second, await other.elementHandle());
  const share = (a, b, start, end) =>
    (Math.min(a[end], b[end]) - Math.max(a[start], b[start])) / Math.min(a[end] - a[start], b[end] - b[start]);
  const meet = (a, b) => share(a, b, "left", "right") > 0.1 && share(a, b, "top", "bottom") > 0.35;
  return ours.some((a, at) => theirs.some((b, place) => !(isSame && at === place) && meet(a, b)));
}

/** Whether a box or the screen cuts its text off, with no ellipsis and no way to scroll there. */
export async function isCutOff(locator) {
  const cut = (element, { lines, axis: [start, end, overflow, scroll] }) => {
    const lose = (from, to) =>
      lines.some((line) => Math.max(from - line[start], line[end] - to) >= (line[end] - line[start]) / 4);
    const [root, body] = [document.documentElement, document.body];
    const screen = getComputedStyle(root)[overflow] === "visible" ? body : root;
    let isFixed = false;
    for (let box = element; box !== root && box !== screen && !isFixed; box = box.parentElement ?? root) {
      const [style, edges] = [getComputedStyle(box), box.getBoundingClientRect()];
      if (/auto|scroll/.test(style[overflow]) || style.textOverflow !== "clip" || style.webkitLineClamp !== "none")
        return false;
      if (style[overflow] !== "visible" && lose(edges[start], edges[end])) return true;
      isFixed = style.position === "fixed";
    }
    const scrolls = !isFixed && !/hidden|clip/.test(getComputedStyle(screen)[overflow]);
    return scrolls ? lose(-window[scroll], Infinity) : lose(0, start === "left" ? innerWidth : innerHeight);
  };
  const lines = await linesOf(locator);
  const across = await locator.evaluate(cut, { lines, axis: ["left", "right", "overflowX", "scrollX"] });
  return across || locator.evaluate(cut, { lines, axis: ["top", "bottom", "overflowY", "scrollY"] });
}

/** Whether it is still getting taller after ten seconds. */
export async function keepsGrowing(locator) {
  for (let looks = 0; looks < 40; looks++) {
    const before = await locator.boundingBox();
    await pass(locator.page(), 250);
    if (looks && (await locator.boundingBox()).height <= before.height) return false;
  }
  return true;
}
