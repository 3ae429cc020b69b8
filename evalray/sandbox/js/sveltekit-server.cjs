// Serves a built SvelteKit project, less its static files. `vite preview` would load Vite for every fresh start.
const fs = require("node:fs");
const http = require("node:http");
const path = require("node:path");
const { Readable } = require("node:stream");
const { pathToFileURL } = require("node:url");
const { say } = require("./witness.cjs");

const built = (name) => path.resolve(".svelte-kit/output/server", name);

async function serve() {
  const { Server } = await import(pathToFileURL(built("index.js")));
  const { manifest } = await import(pathToFileURL(built("manifest-full.js")));
  const base = `/${manifest.appPath}`.slice(0, -manifest.appDir.length - 1);
  const server = new Server(manifest);
  await server.init({ env: process.env, read: (file) => Readable.toWeb(fs.createReadStream(built(file))) });
  const options = { getClientAddress: () => "127.0.0.1", read: (file) => fs.readFileSync(path.join("static", file)) };

  async function answer(request, response) {
    const url = new URL(`http://${request.headers.host}${request.url}`);
    const [page, data] = url.pathname.slice(base.length).split(/\/(?=__data\.json$)/);
    say(manifest._.routes.some(({ pattern }) => pattern.test(page || "/")) ? "route" : "no route");
    const { method } = request;
    const body = ["GET", "HEAD"].includes(method) ? undefined : Readable.toWeb(request);
    const headers = { ...request.headers, origin: url.origin }; // or it refuses every form
    const reply = await server.respond(new Request(url, { method, headers, body, duplex: "half" }), options);
    // When the router asks for a page's data, an error comes with the status 200. One that was meant has a `status`.
    if (data && /"type":"error","error":\{[^{}]*\}\}/.test(await reply.clone().text())) say("failed");
    response.writeHead(reply.status, [...reply.headers].flat());
    for await (const chunk of reply.body ?? []) response.write(chunk);
    response.end();
  }
  http.createServer(answer).listen(process.env.PORT, "127.0.0.1");
}

serve();
