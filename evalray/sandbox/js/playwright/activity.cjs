// Whether anything in this process or in the browser is still at work.
const fs = require("node:fs");

const NODE_WORK = /^(Immediate|FSReq|FileHandle|CloseReq|GetAddrInfo|Connect)/;

function threadsOf(pid) {
  try {
    return fs.readdirSync(`/proc/${pid}/task`);
  } catch {
    return []; // it has ended
  }
}

/** The state, the parent, the group and the session come after the name. */
function statusOf(file) {
  try {
    const [state, , , session] = fs.readFileSync(file, "latin1").split(") ").at(-1).split(" ");
    return { wantsCore: "RDT".includes(state), session: Number(session) };
  } catch {
    return {};
  }
}

/** A thread that waits for a core counts, so the answer is the same on a busy machine. Only Linux says. */
function threadsAreBusy(browserPid) {
  const all = fs.existsSync("/proc/self") ? fs.readdirSync("/proc").map(Number).filter(Boolean) : [];
  const pids = all.filter((pid) => pid === process.pid || statusOf(`/proc/${pid}/stat`).session === browserPid);
  const isBusy = (pid, thread) =>
    Number(thread) !== process.pid && statusOf(`/proc/${pid}/task/${thread}/stat`).wantsCore;
  return pids.some((pid) => threadsOf(pid).some((thread) => isBusy(pid, thread)));
}

const nodeIsBusy = () => process.getActiveResourcesInfo().some((name) => NODE_WORK.test(name));

module.exports = { nodeIsBusy, threadsAreBusy };
