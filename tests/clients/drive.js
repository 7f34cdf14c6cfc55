// Drives a server with an official client, and prints what it answered as JSON.
// usage: node drive.js sdk|client|stateless CALLS_AS_JSON COMMAND [ARGUMENT...]
const [kind, calls, command, ...args] = process.argv.slice(2);
const isOld = kind === "sdk";
const { Client } = await import(isOld ? "@modelcontextprotocol/sdk/client/index.js" : "@modelcontextprotocol/client");
const { StdioClientTransport } = await import(
  isOld ? "@modelcontextprotocol/sdk/client/stdio.js" : "@modelcontextprotocol/client/stdio"
);

const options = kind === "stateless" ? { versionNegotiation: { mode: { pin: "2026-07-28" } } } : {};
const client = new Client({ name: "test", version: "1" }, options);
await client.connect(new StdioClientTransport({ command, args, env: process.env }));
const { tools } = await client.listTools();

const results = [];
for (const { timeout = 600000, ...call } of JSON.parse(calls)) {
  const progress = [];
  const request = { timeout, onprogress: (step) => progress.push(step) };
  const answer = isOld ? client.callTool(call, undefined, request) : client.callTool(call, request);
  results.push({ ...(await answer.catch((error) => ({ thrown: error.message }))), progress });
}
await client.close();
console.log(JSON.stringify({ tools, results }));
