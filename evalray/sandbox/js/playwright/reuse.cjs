// Passes a page on from one test of a job to the next, so that its libraries are fetched and compiled once.
//
// Playwright's `reuseContext` asks for it here. Its own reset is a best effort, and drops the caches. This one takes
// only a page that is sure to be as new: any other gets a new context, as in plain Playwright.
const own = require("./own.cjs");

const { nullProgress } = own("playwright-core/lib/coreBundle").server;
const OF_A_DOCUMENT = /^(frame|handle|request|response)@/;
const HARMLESS =
  /^(__|mouse|keyboard|newPage$|newContextForReuse$|disconnectFromReusedContext$|updateSubscription$|(expectS|s)creenshot$)/;

let current = null;

/** Whatever else a test does, such as to set a route, could outlast the document. */
function noteCall({ guid, method }, { reuses }) {
  if (current && !(reuses && (OF_A_DOCUMENT.test(guid) || HARMLESS.test(method)))) current.spent = true;
}

/** `retire` knows only what its own document has stored. */
function follow(page, state) {
  const spend = () => void (state.spent = true);
  const { FrameAttached, InternalFrameNavigatedToNewDocument } = page.constructor.Events;
  if (++state.pages > 1) spend();
  page.on(FrameAttached, spend);
  page.on(InternalFrameNavigatedToNewDocument, () => ++state.documents > 1 && spend());
}

/** Returns whether the context is as new. */
async function reset(progress, { context, spent }) {
  const [page] = context.pages();
  if (spent || !page || page.isClosedOrClosingOrCrashed() || context.dialogManager._openedDialogs.size) return false;
  if (page.keyboard._pressedKeys.size || page.mouse._buttons.size) return false;
  const session = page.delegate._mainFrameSession._client;
  const reply = await session._sendMayFail("Runtime.evaluate", { expression: "__evalray.retire()" });
  if (reply?.result.value !== true) return false;
  await page.delegate.resetForReuse(progress);
  await page.mainFrame().gotoImpl(progress, "about:blank", {});
  await session.send("Page.resetNavigationHistory");
  Object.assign(page.mouse, { _x: 0, _y: 0 });
  Object.assign(page, { _consoleMessages: [], _pageErrors: [], _networkRequests: [] });
  return true;
}

async function close() {
  const last = current;
  current = null;
  await last?.context.close(nullProgress, { reason: "Test ended." });
}

/** `browser` is Playwright's server side of it. */
function install(browser) {
  browser.contextForReuse = () => current?.context;
  browser.newContextForReuse = async (progress, options) => {
    const key = JSON.stringify(options);
    if (current?.key !== key || options.storageState || !(await reset(progress, current))) {
      await close();
      const context = await browser.newContext(progress, options);
      const state = (current = { context, key, pages: 0 });
      context.on(context.constructor.Events.Page, (page) => follow(page, state));
    }
    Object.assign(current, { documents: 0, spent: false });
    return current.context;
  };
}

module.exports = { close, install, noteCall };
