// Whether anything in this process or in the browser is still at work.
const fs = require("node:fs");

const NODE_WORK = /^(Immediate|FSReq|FileHandle|CloseReq|GetAddrInfo|Connect)/;
const buffer = Buffer.alloc(128);
let lastBusy = null; // the likeliest to be busy still

function threadsOf(pid) {
  try {
    return fs.readdirSync(`/proc/${pid}/task`);
  } catch {
    return []; // it has ended
  }
}

/** The state, the parent, the group and the session come after the name. `readFileSync` would take twice as long. */
function statusOf(file) {
  let descriptor;
  try {
    descriptor = fs.openSync(file);
    const text = buffer.toString("latin1", 0, fs.readSync(descriptor, buffer));
    const [state, , , session] = text.split(") ").at(-1).split(" ");
    return { wantsCore: "RDT".includes(state), session: Number(session) };
  } catch {
    return {};
  } finally {
    if (descriptor !== undefined) fs.closeSync(descriptor);
  }
}

function* threadFiles(browserPid) {
  const all = fs.existsSync("/proc/self") ? fs.readdirSync("/proc").map(Number).filter(Boolean) : [];
  for (const pid of all.reverse()) {
    if (pid !== process.pid && statusOf(`/proc/${pid}/stat`).session !== browserPid) continue;
    for (const thread of threadsOf(pid)) if (Number(thread) !== process.pid) yield `/proc/${pid}/task/${thread}/stat`;
  }
}

/** A thread that waits for a core counts, so the answer is the same on a busy machine. Only Linux says. */
function threadsAreBusy(browserPid) {
  if (lastBusy && statusOf(lastBusy).wantsCore) return true;
  for (lastBusy of threadFiles(browserPid)) if (statusOf(lastBusy).wantsCore) return true;
  return false;
}

const nodeIsBusy = () => process.getActiveResourcesInfo().some((name) => NODE_WORK.test(name));

module.exports = { nodeIsBusy, threadsAreBusy };
