// Runs one job inside QuickJS and reports on it. Only Python holds the function that this returns,
// and it uses built-ins captured beforehand, so a script can't change what is reported about it.
"use strict";
(makeJob, input, maxLength) => {
  const { stringify } = JSON;
  const { Error, Map, Set, String } = globalThis;
  const slice = Function.prototype.call.bind(String.prototype.slice);
  // One unit over the limit is enough for Python to see that it was passed.
  const quoted = (text) => stringify(slice(text, 0, maxLength + 1));

  let state = "pending";
  let result;

  // Plain JSON would turn these into null or {}, or refuse them.
  const readable = (_key, value) => {
    if (typeof value === "bigint") return `${value}`;
    if (typeof value === "number") return value - value === 0 ? value : `${value}`;
    if (typeof value !== "object") return value;
    if (value instanceof Map) return Object.fromEntries(value);
    if (value instanceof Set) return [...value];
    return value instanceof Error ? `${value}` : value;
  };
  const show = (value) =>
    typeof value === "object" && !(value instanceof Error)
      ? `${stringify(value, readable)}`
      : String(value);
  const describe = (thrown) => {
    try {
      if (!(thrown instanceof Error)) {
        const text = show(thrown);
        return `Uncaught ${text === "{}" ? thrown : text}`;
      }
      // The first frame that is the script's own, and not JSON.parse's or console.log's.
      const frame = /at (?!show |log )(?:.* \()?<input>:(\d+).*\n(?!\s*at parse \(native)/;
      const line = state === "threw" && frame.exec(thrown.stack);
      return line ? `${thrown} (line ${line[1]})` : `${thrown}`;
    } catch {
      return "Uncaught value that can't be shown";
    }
  };

  let logs = "";
  const log = (...values) => {
    if (logs.length <= maxLength) logs += `${values.map(show).join(" ")}\n`;
  };
  globalThis.console = { log, info: log, warn: log, error: log, debug: log, table: log, dir: log };

  const { run, render } = makeJob(input, show);
  const start = async () => {
    try {
      result = await run();
      state = "returned";
    } catch (thrown) {
      result = thrown;
      state = "threw";
    }
  };
  const finish = () => {
    if (state === "pending") return '{"error":"A promise was returned that never settled."}';
    try {
      if (state === "threw") throw result;
      const text = render(result);
      return `{"value":${text === undefined ? "null" : quoted(text)}}`;
    } catch (thrown) {
      return `{"error":${quoted(describe(thrown))}}`;
    }
  };
  return (phase) => {
    if (phase === "start") return void start();
    return phase === "finish" ? finish() : quoted(logs);
  };
};
