// Puts Playwright's timeouts, and a test's own timers, on the page's clock.
//
// Time stands still while anything works, and then moves to the next timer. So a wait of 30 s lasts as long as the
// page needs for what it does in 30 s, and a busy machine times nothing out.
const { syncBuiltinESMExports } = require("node:module");
const timerPromises = require("node:timers/promises");
const { promisify } = require("node:util");
const { nodeIsBusy, threadsAreBusy } = require("./activity.cjs");

// In page time: what a call takes before it acts, and the steps of a wait, which double.
const CALL_MS = 20;
const SCREENSHOT_MS = 100;
const LONGEST_STEP_MS = 1000;
// In real time: how often the threads are looked at, and how many looks make a browser idle or always busy.
const LOOK_MS = 8;
const LOOKS = { idle: 1, stuck: 12, stillStuck: 2, neverIdle: 25 };
const ON_THE_PAGE = /^(frame|page|handle)@/;
const PASSIVE = /^(__|update|set|add|expose|register|dispose|close|resolveLocatorHandler)/;

const { setTimeout: setRealTimeout, clearTimeout: clearRealTimeout } = globalThis;
const realNow = performance.now.bind(performance);
const timers = new Set();
const flags = new Set();
const calls = new Set(); // those that wait for their turn
let [now, testBegan, stepMs] = [0, 0, CALL_MS];
let installed = false;

class Timer {
  constructor(callback, delay, args, repeats) {
    Object.assign(this, { callback, args, repeats, delay: delay >= 1 && delay < 2 ** 31 ? Number(delay) : 1 });
    this.refresh();
  }
  refresh() {
    this.due = now + this.delay;
    timers.add(this);
    return this;
  }
  ref = () => this;
  unref = () => this;
}

function replaceTimers(epoch) {
  const sleep = (delay, value) => new Promise((resolve) => new Timer(resolve, delay, [value]));
  globalThis.setTimeout = (callback, delay, ...args) => new Timer(callback, delay, args, false);
  globalThis.setInterval = (callback, delay, ...args) => new Timer(callback, delay, args, true);
  globalThis.clearTimeout = globalThis.clearInterval = (timer) =>
    void (timers.delete(timer) || clearRealTimeout(timer));
  timerPromises.setTimeout = setTimeout[promisify.custom] = sleep;
  syncBuiltinESMExports();
  now = Math.ceil(realNow());
  let reads = 0; // each takes a microsecond, so that a busy-wait ends
  performance.now = () => now;
  Date.now = () => Math.floor(epoch + now - testBegan + ++reads / 1000);
}

/** In a browser, the page has had a frame by the time that the next call reaches it. */
function delayCalls(connection) {
  const pass = connection.onmessage;
  connection.onmessage = (message) => {
    if (!ON_THE_PAGE.test(message.guid) || PASSIVE.test(message.method)) return pass(message);
    calls.add(message);
    const begin = () => (calls.delete(message), (stepMs = CALL_MS), pass(message));
    setTimeout(begin, /screenshot/i.test(message.method) ? SCREENSHOT_MS : CALL_MS);
  };
}

/** Until the browser says something and Playwright has dealt with it, or it is time for another look. */
async function pause(browser) {
  if (!process.getActiveResourcesInfo().includes("Immediate"))
    await new Promise((resolve) => {
      const timer = setRealTimeout(resolve, nodeIsBusy() ? 1 : browser.isCommanded() ? 4 * LOOK_MS : LOOK_MS);
      browser.onMessage(() => resolve(clearRealTimeout(timer)));
    });
  await new Promise(setImmediate);
}

/**
 * Wait until only time can bring anything new. If Playwright has just had its answers, it sleeps between two polls.
 * If not, it may be waiting for an event, and the browser must come to rest. A command that stays unanswered in a
 * resting browser waits for the page's clock, or for a test's timer.
 */
async function rest(browser, { polled, stuck }, isOver) {
  let [idle, busy, seen] = [0, 0, browser.commandCount()];
  for (let lookedAt = realNow(); !isOver(); await pause(browser)) {
    if (browser.commandCount() !== seen)
      [idle, seen, stuck, polled, lookedAt] = [0, browser.commandCount(), false, true, realNow()];
    if (nodeIsBusy() || browser.isServed() || !timers.size) continue;
    const commanded = browser.isCommanded();
    if (!commanded && (polled || calls.size)) return false;
    if (realNow() - lookedAt < (commanded ? LOOK_MS * (idle ? 1 : 4) : busy && LOOK_MS)) continue;
    lookedAt = realNow();
    [idle, busy] = threadsAreBusy(browser.pid()) ? [0, busy + 1] : [idle + 1, busy];
    if (commanded ? idle >= LOOKS[stuck ? "stillStuck" : "stuck"] : idle >= LOOKS.idle) return true;
    if (busy >= LOOKS.neverIdle && (!commanded || browser.isEvaluating())) return true;
  }
}

/** Returns false if a page is still loading, unless `anyway`. */
async function movePages(browser, ms, anyway) {
  const options = { ms, anyway, call: calls.size > 0, draw: browser.isPicturing() };
  const move = (page) =>
    browser.evaluate(page, `window.__evalray?.pass(${JSON.stringify(options)})`).catch(() => ({ loading: !anyway }));
  const replies = await Promise.all(browser.runningPages().map(move));
  for (const flag of replies.flatMap((reply) => reply?.flags ?? [])) flags.add(flag);
  return !replies.some((reply) => reply?.loading);
}

function fireDue() {
  for (const timer of timers) {
    if (timer.due > now) continue;
    timers.delete(timer);
    if (timer.repeats) timer.refresh();
    setImmediate(() => timer.callback(...timer.args));
    return;
  }
}

async function passUntil(work, browser) {
  if (!installed) {
    replaceTimers(browser.epoch());
    delayCalls(browser.connection);
    installed = true;
  }
  let over = false;
  const finished = work().finally(() => (over = true));
  finished.catch(() => {});
  for (let state = {}; !over;) {
    const rested = await rest(browser, state, () => over);
    if (over) break;
    const due = Math.min(...[...timers].map((timer) => timer.due));
    const ms = Math.max(0, Math.min(due - now, calls.size ? Infinity : stepMs));
    const moved = !ms || (await movePages(browser, ms, rested));
    const sent = browser.commandCount();
    if (moved) [now, stepMs] = [now + ms, Math.min(2 * stepMs, LONGEST_STEP_MS)];
    fireDue();
    await new Promise(setImmediate);
    state = { polled: moved && browser.commandCount() > sent, stuck: rested };
  }
  timers.clear();
  return finished;
}

module.exports = {
  passUntil,
  beginTest: () => void (testBegan = now),
  progress: () => (installed ? now : realNow()),
  takeFlags() {
    const taken = [...flags];
    flags.clear();
    return taken;
  },
};
