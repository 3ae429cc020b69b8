const express = require("express");
const fs = require("fs");
const app = express();
const read = () => (fs.existsSync("teas.json") ? JSON.parse(fs.readFileSync("teas.json")) : []);
app.use(express.json(), express.static("public"));
app.get("/api/teas", (request, response) => response.json(read()));
app.post("/api/teas", (request, response) => {
  fs.writeFileSync("teas.json", JSON.stringify([...read(), request.body.name]));
  response.json(read());
});
app.get("/api/teas/:id", (request, response) => response.status(404).json({ error: "no such tea" }));
app.post("/api/brew", (request, response) => response.json(request.body.pot.size));
app.post("/api/spill", async (request, response) => response.json(await spilled));
app.use((error, request, response, next) => response.status(500).json({ error: "sorry" }));
app.listen(process.env.PORT || 4567, "localhost");
