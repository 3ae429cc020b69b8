// Starts a server, finds the port that it listens on, and joins that to a socket that we were handed.
// It says so with one byte on its standard output, and ends when the server does.
const { spawn } = require("node:child_process");
const fs = require("node:fs");
const net = require("node:net");
const { signals } = require("node:os").constants;

const [line, descriptor] = process.argv.slice(2);
const LISTENING = "0A";
const DEBUGGER = 9229;

function listeners() {
  return ["tcp", "tcp6"]
    .filter((table) => fs.existsSync(`/proc/net/${table}`))
    .flatMap((table) => fs.readFileSync(`/proc/net/${table}`, "utf8").split("\n"))
    .map((row) => row.trim().split(/\s+/))
    .filter((cells) => cells[3] === LISTENING)
    .map((cells) => cells[1].split(":"))
    .map(([address, port]) => ({ host: /^0{24}01/.test(address) ? "::1" : "127.0.0.1", port: parseInt(port, 16) }))
    .filter(({ port }) => port !== DEBUGGER)
    .sort((a, b) => a.port - b.port);
}

function join(outer, { host, port }) {
  const inner = net.connect({ host, port });
  for (const [from, to] of [
    [outer, inner],
    [inner, outer],
  ])
    from.on("error", () => to.destroy()).pipe(to);
}

function look() {
  const found = listeners();
  const chosen = found.find(({ port }) => String(port) === process.env.PORT) ?? found[0];
  if (!chosen) return void setTimeout(look, Math.min(500, 50 * process.uptime() + 10));
  net.createServer((outer) => join(outer, chosen)).listen({ fd: Number(descriptor) }, () => fs.writeSync(1, "."));
}

const NODE_OPTIONS = "--require /sandbox/tools/world.cjs --require /sandbox/tools/witness.cjs";
const server = spawn("sh", ["-c", line], { stdio: ["ignore", 2, 2], env: { ...process.env, NODE_OPTIONS } });
// A command may leave its server in the background.
server.on("exit", (status, signal) => status === 0 || process.exit(status ?? 128 + signals[signal]));
look();
