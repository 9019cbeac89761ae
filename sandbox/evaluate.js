// The job behind the `javascript` tool: run a script and give its completion value.
"use strict";
({ code, sources }, show) => {
  const evaluate = globalThis.eval;
  const AsyncFunction = (async () => {}).constructor;
  const MAX_STATEMENT_STARTS = 1000;
  globalThis.sources = sources;

  const compiles = (body) => {
    try {
      AsyncFunction(body);
      return true;
    } catch {
      return false;
    }
  };
  const isPlainScript = () => {
    if (!/\b(?:return|await)\b/.test(code)) return true;
    // A plain script would read a top-level `await (x)` as a call of a function named await.
    const probe = code.replace(/(?<!\bfor\s+|\.)\bawait(?=\s*[([`])/g, "await void ");
    try {
      evaluate(`throw 0;${probe}`);
    } catch (thrown) {
      return thrown === 0;
    }
  };
  // A function has no completion value, so its last statement, if an expression, is assigned to
  // one. The engine's own parser says where that statement starts.
  const keepingLastValue = () => {
    const starts = [0, ...Array.from(code.matchAll(/[;}\n]/g), (found) => found.index + 1)];
    for (const start of starts.slice(-MAX_STATEMENT_STARTS)) {
      const last = code.slice(start);
      if (/^(?:\s|\/\/.*\n)*(?:\{|(?:async\s+)?function\b|class\b)/.test(last)) continue;
      if (!compiles(`(${last.replace(/;\s*(?:\/\/.*\s*)?$/, "")}\n)`)) continue;
      const body = `${code.slice(0, start)} __completion = ${last}`;
      if (compiles(body)) return body;
    }
    return code;
  };
  const asFunction = () => `(async (__completion) => {${keepingLastValue()}\n;return __completion})()`;

  return {
    run: () => evaluate(isPlainScript() ? code : asFunction()),
    render: (value) => (value === undefined ? undefined : show(value)),
  };
};
