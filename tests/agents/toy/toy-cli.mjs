// The smallest agent CLI: one prompt on standard input, MCP tools, and an API of its own.
import { readFileSync } from "node:fs";

if (process.argv[2] === "--version") {
  console.log("1.0.0");
  process.exit(0);
}
const { api, mcp, key, ...options } = JSON.parse(readFileSync("toy.json", "utf8"));
const history = [{ user: readFileSync(0, "utf8") }];

const post = (url, body, headers) => fetch(url, { method: "POST", body: JSON.stringify(body), headers });
const rpc = async (method, params) =>
  (await (await post(mcp, { jsonrpc: "2.0", id: 1, method, params })).json()).result;

const tools = (await rpc("tools/list", {})).tools.map((tool) => tool.name);
for (;;) {
  const response = await post(`${api}/toy/ask`, { ...options, tools, history }, { key });
  const lines = (await response.text()).split("\n\n").filter(Boolean);
  const calls = lines.map((line) => JSON.parse(line.slice(6)).call).filter(Boolean);
  if (!calls.length) break;
  const results = [];
  for (const { id, name, args } of calls) {
    const result = tools.includes(name)
      ? await rpc("tools/call", { name, arguments: args, _meta: { id } })
      : { content: [{ text: "No such tool." }], isError: true };
    results.push([id, result.content[0].text, result.isError]);
  }
  history.push({ results });
}
console.log("done");
