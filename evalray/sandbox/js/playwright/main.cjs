// Runs test files with @playwright/test, for as long as evalray keeps this process. Each line on the socket is JSON.
//
// Playwright's own worker runs the tests. `npx playwright test` would start a new process and a new browser after each
// failure, so worker.cjs takes the place of its dispatcher. What these files use beyond Playwright's public API is
// that of the one release that evalray installs.
const fs = require("node:fs");
const net = require("node:net");
const path = require("node:path");
const readline = require("node:readline");
const { setInterval } = require("node:timers");

const BEAT_MS = 250;

const socket = new net.Socket({ fd: Number(process.argv[2]) });
const send = (message) => socket.write(`${JSON.stringify(message)}\n`);
const root = process.cwd();
const browser = require("./browser.cjs");
const { listTests } = require("./listing.cjs");
const reuse = require("./reuse.cjs");
const time = require("./time.cjs");
const worker = require("./worker.cjs");

let jobs = 0;
let folder = null;

/** Each job has a folder of its own, because Node.js loads a path only once. */
function unpack({ spec, files }) {
  if (folder) fs.rmSync(folder, { recursive: true, force: true });
  folder = path.join(root, `job-${++jobs}`);
  for (const [name, content] of Object.entries(files)) {
    // A baseline is named after the project that made it, which is "chromium" or has no name.
    const file = path.join(folder, "tests", name.replace(/(-snapshots\/.*)-chromium(-\w+\.\w+)$/, "$1$2"));
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, Buffer.from(content, "base64"));
  }
  return path.join(folder, "tests", spec);
}

const withoutFolder = (message) => JSON.parse(JSON.stringify(message).replaceAll(`${folder}/tests/`, ""));

async function list(job) {
  const file = unpack(job);
  const { suite, error } = await worker.load(file);
  send(withoutFolder({ kind: "listed", error, tests: suite ? listTests(suite, file) : [] }));
}

async function run(job) {
  const file = unpack(job);
  await browser.prepare(job, send);
  const work = () =>
    worker.run(file, job.wanted, {
      onBegin: (titles) => (time.beginTest(), send({ kind: "begun", titles })),
      onFailure: browser.capture,
      onEnd: (result) => send(withoutFolder({ kind: "ended", ...result, real_time: time.takeFlags() })),
    });
  await (job.virtual ? time.passUntil(work, browser) : work());
  await reuse.close();
  send({ kind: "done" });
}

function giveUp(error) {
  socket.end(`${JSON.stringify({ kind: "broken", error: String(error?.stack ?? error) })}\n`);
}

const handlers = { list, run, protocol: browser.answer };
readline.createInterface({ input: socket }).on("line", (line) => {
  const message = JSON.parse(line);
  handlers[message.kind](message).catch(giveUp);
});
socket.on("close", () => process.exit());
setInterval(() => send({ kind: "beat", progress: time.progress() }), BEAT_MS);
