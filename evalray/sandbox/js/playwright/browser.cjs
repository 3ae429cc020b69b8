// One browser for every worker, whose requests evalray answers.
const own = require("./own.cjs");
const reuse = require("./reuse.cjs");

const playwright = own("playwright-core");
const { chromium, _connection: connection } = playwright;
const { server, utils } = own("playwright-core/lib/coreBundle");
const launch = chromium.launch.bind(chromium);
const LOOPBACK = /^https?:\/\/(localhost|127\.0\.0\.1|\[::1\])(:\d+)?(?=[/?#]|$)/;
const MAX_DOM = 1_000_000;

let [shared, session, job] = [];
let onMessage = () => {};
const requests = new Set(); // those that wait for evalray
const prepared = new WeakSet(); // contexts

/** A file:// address is the app's page of that name, or else its first page. So is the root of any host of the app's. */
function addressOf(given) {
  if (!URL.canParse(given, job.home)) return given;
  const url = new URL(given, job.home);
  const isFile = url.protocol === "file:";
  const isOurs = url.origin === new URL(job.home).origin || LOOPBACK.test(url.href);
  if (!isFile && !isOurs) return given;
  const named = job.pages.find((page) => url.pathname.endsWith(new URL(page).pathname));
  const isHome = isFile || ["/", "/index.html", `/${encodeURIComponent(job.task)}.html`].includes(url.pathname);
  if (!isHome || (named && !isFile)) return given;
  const target = new URL(named ?? job.home);
  return `${isFile ? target.origin : url.origin}${target.pathname}${url.search}${url.hash}`;
}

const pages = () => shared.contexts().flatMap((context) => context.pages());
const sessionOf = (page) => connection.toImpl(page).delegate._mainFrameSession._client;
const evaluate = async (page, expression) =>
  (await sessionOf(page).send("Runtime.evaluate", { expression, awaitPromise: true, returnByValue: true })).result
    .value;

/** On Playwright's server side, since that lasts for as long as the context is reused. */
async function prepareContext(context, send) {
  if (prepared.has(context)) return;
  prepared.add(context);
  context.on(context.constructor.Events.Page, (page) => {
    page.on(page.constructor.Events.Crash, () => send({ kind: "crashed" }));
    // The page's clock moves each animation by itself.
    if (job.virtual)
      page.delegate._mainFrameSession._client._sendMayFail("Animation.setPlaybackRate", { playbackRate: 0 });
  });
  await context.addInitScript(server.nullProgress, job.script);
}

async function start(send) {
  shared = await launch({ ...job.launch, handleSIGINT: false, timeout: 0 });
  shared.on("disconnected", () => send({ kind: "crashed" }));
  shared.close = async (options) => void (await Promise.all(shared.contexts().map((each) => each.close(options))));
  chromium.launch = async () => shared;
  // A worker that ends closes every browser of its process.
  utils.gracefullyCloseSet.clear();
  connection.toImpl(shared)._connection._protocolLogger = (direction) => direction === "receive" && onMessage();
  // The browser's own session also sees workers and redirects, and comes after a test's own routes.
  session = await connection.toImpl(shared)._connection.createBrowserSession();
  session._session.on("Fetch.requestPaused", ({ requestId, resourceType, request }) => {
    requests.add(requestId);
    const url = request.url.replace(LOOPBACK, new URL(job.home).origin);
    const { method, headers, postDataEntries } = request;
    send({ kind: "request", requestId, resourceType, request: { url, method, headers, postDataEntries } });
  });
  await session._session.send("Fetch.enable");
  playwright._instrumentation.addListener({
    runAfterCreateBrowserContext: (context) => prepareContext(connection.toImpl(context), send),
  });
  reuse.install(connection.toImpl(shared));
  const pass = connection.onmessage;
  connection.onmessage = (message) => {
    if (message.method === "goto") message.params.url = addressOf(message.params.url);
    reuse.noteCall(message, job);
    pass(message);
  };
}

async function prepare(given, send) {
  job = given;
  requests.clear();
  if (!shared) await start(send);
}

async function answer({ method, params }) {
  requests.delete(params.requestId);
  await session._session._sendMayFail(method, params);
}

/** A page with an open dialog runs nothing. */
const isBlocked = (page) =>
  [...connection.toImpl(page.context()).dialogManager._openedDialogs].some(
    (each) => each.page() === connection.toImpl(page),
  );

/** The picture and the HTML of the newest page. */
async function capture() {
  const page = pages().findLast((each) => !isBlocked(each));
  if (!page) return {};
  try {
    const dom = await evaluate(
      page,
      `window.__evalray?.pose(), document.documentElement.outerHTML.slice(0, ${MAX_DOM})`,
    );
    const { data } = await sessionOf(page).send("Page.captureScreenshot", { format: "jpeg", quality: 70 });
    return { screenshot: data, dom: typeof dom === "string" ? dom : null };
  } catch {
    return {}; // it is closing or navigating
  }
}

/** Whether a command to the browser is unanswered. */
const isCommanded = () =>
  [...connection.toImpl(shared)._connection._sessions.values()].some((each) => each._callbacks.size);

/** Whether one of the test's calls that are under way is such a one. */
const isCalling = (methods) => [...connection._callbacks.values()].some(({ method }) => methods.test(method));

module.exports = {
  answer,
  capture,
  connection,
  evaluate,
  isCommanded,
  prepare,
  commandCount: () => connection.toImpl(shared)._connection._lastId,
  epoch: () => job.epoch,
  isEvaluating: () => isCalling(/^(eval|waitForFunction|clock)/),
  isPicturing: () => isCalling(/screenshot/i),
  isServed: () => requests.size > 0,
  onMessage: (listener) => void (onMessage = listener),
  pid: () => connection.toImpl(shared).options.browserProcess.process.pid,
  runningPages: () => pages().filter((page) => !isBlocked(page)),
};
