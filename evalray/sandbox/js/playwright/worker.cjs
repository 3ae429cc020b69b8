// Gives a file's tests to Playwright's worker, in this process. As in Playwright, a failure ends the worker, and a new
// one takes the tests that are left.
const path = require("node:path");
const { stripVTControlCharacters } = require("node:util");
const own = require("./own.cjs");

process.env.PLAYWRIGHT_NO_COPY_PROMPT = "1"; // or each failure would describe the page, for a report that we do not make
const common = own("playwright/lib/common");
const location = { configDir: process.cwd(), resolvedConfigFile: path.join(__dirname, "config.cjs") };
const WORKER_EVENTS = ["unhandledRejection", "uncaughtException"];
const MAX_TEST_MS = 300_000;

/**
 * The worker's module hands its constructor to `startProcessRunner`, and exports nothing. It must not mark this process
 * as a mere worker either, since that would keep no source maps.
 */
function workerConstructor() {
  const library = path.join(own.resolve("playwright/lib/common"), "../..");
  const [shared, globals] = ["common/index.js", "globals.js"].map((name) => require.cache[path.join(library, name)]);
  const originals = [shared.exports, globals.exports];
  let create;
  shared.exports = { ...shared.exports, startProcessRunner: (given) => (create = given) };
  globals.exports = { ...globals.exports, setIsWorkerProcess() {} };
  require(path.join(library, "worker/workerProcessEntry.js"));
  [shared.exports, globals.exports] = originals;
  return create;
}

const createWorker = workerConstructor();
const ignore = () => {};
for (const event of WORKER_EVENTS) process.on(event, ignore); // a test's code can outlast its worker
let loadedConfig;

const titlesOf = (test) => test.titlePath().slice(1).filter(Boolean);
const plain = (error) => stripVTControlCharacters(String(error?.message ?? error?.value ?? error));

function serialGroupOf(test) {
  let outermost;
  for (let suite = test.parent; suite; suite = suite.parent) if (suite._parallelMode === "serial") outermost = suite;
  return outermost;
}

/** The file's tests, or why it does not load. */
async function load(file) {
  const config = await (loadedConfig ??= common.configLoader.loadConfig(location));
  const errors = [];
  const loaded = await common.testLoader.loadTestFile(file, config, errors);
  if (!errors.length) common.poolBuilder.PoolBuilder.createForLoader().buildPools(loaded, errors);
  if (errors.length) return { error: plain(errors[0]) };
  const suite = common.suiteUtils.bindFileSuiteToProject(config.projects[0], loaded);
  common.suiteUtils.filterOnly(suite);
  return { suite };
}

/** Those that are wanted, and those that they build on. */
function needed(tests, wanted) {
  const names = new Set(wanted.map((titles) => JSON.stringify(titles)));
  const isWanted = (test) => names.has(JSON.stringify(titlesOf(test)));
  const leadsTo = (test, later) =>
    isWanted(later) && serialGroupOf(test) && serialGroupOf(test) === serialGroupOf(later);
  return tests.filter((test, index) => isWanted(test) || tests.slice(index).some((later) => leadsTo(test, later)));
}

/** After a timeout, the error that says what the test was waiting for comes second. */
function describe(file, { status, expectedStatus, errors }) {
  if (status === "skipped") return { status };
  if (status === expectedStatus) return { status: "passed" };
  if (!errors.length) return { status: "failed", error: "The test is marked to fail, and passed." };
  const lineOf = (error) => Number(error.stack?.split(`${file}:`)[1]?.match(/^\d+/)?.[0]) || null;
  const error = (status === "timedOut" && errors.findLast(lineOf)) || errors[0];
  return { status: "failed", error: plain(error), line: lineOf(error) };
}

/** Tests with other worker options need another worker. */
function firstGroup(tests) {
  const end = tests.findIndex((test) => test._workerHash !== tests[0]._workerHash);
  return end < 0 ? tests : tests.slice(0, end);
}

function watch(testInfo, onFailure, evidence) {
  const manager = testInfo._timeoutManager;
  const setTimeLimit = manager.setTimeout.bind(manager);
  manager.setTimeout = (ms) => setTimeLimit(Math.min(ms || Infinity, MAX_TEST_MS));
  manager.setTimeout(testInfo.timeout);
  testInfo._onDidFinishTestFunctionCallbacks.add(async () => {
    if (testInfo._isFailure()) Object.assign(evidence, await onFailure());
  });
}

/** One worker's life. Returns the tests that it has settled. */
async function runGroup(file, tests, { onBegin, onFailure, onEnd }) {
  const config = { location, configCLIOverrides: {} };
  const artifactsDir = path.join(process.cwd(), "results/artifacts");
  const worker = createWorker({
    workerIndex: 0,
    parallelIndex: 0,
    repeatEachIndex: 0,
    projectId: "",
    config,
    artifactsDir,
  });
  const settled = new Set();
  const end = (test, result) => settled.has(test) || (settled.add(test), onEnd({ titles: titlesOf(test), ...result }));
  let [failed, evidence] = [null, {}];
  worker.dispatchEvent = (event, payload) => {
    const test = tests.find(({ id }) => id === payload.testId);
    if (event === "testBegin") {
      onBegin(titlesOf(test));
      watch(worker._currentTest, onFailure, (evidence = {}));
    } else if (event === "testEnd") {
      const result = describe(file, payload);
      if (result.status === "failed") failed = { test, result };
      const notes = Object.fromEntries(payload.annotations.map((each) => [each.type, String(each.description)]));
      end(test, { ...result, ...evidence, notes });
    } else if (event === "done") {
      const doomed = ({ id }) => payload.skipTestsDueToSetupFailure.includes(id);
      const group = failed && serialGroupOf(failed.test);
      for (const later of tests.filter((each) => doomed(each) || (group && serialGroupOf(each) === group)))
        end(later, { ...failed?.result, status: "failed", after: failed?.test.title });
      if (!settled.size)
        end(tests[0], { status: "invalid", error: plain(payload.fatalErrors[0] ?? "it did not start") });
    }
  };
  const entries = tests.map(({ id }) => ({ testId: id, retry: 0, planAnnotations: [] }));
  await worker.runTestGroup({ file, entries });
  await worker.gracefullyClose();
  for (const event of WORKER_EVENTS) process.removeAllListeners(event).on(event, ignore);
  return settled;
}

async function run(file, wanted, listeners) {
  const { suite } = await load(file);
  for (let left = needed(suite?.allTests() ?? [], wanted); left.length;) {
    const settled = await runGroup(file, firstGroup(left), listeners);
    left = left.filter((test) => !settled.has(test));
  }
}

module.exports = { load, run, serialGroupOf, titlesOf };
