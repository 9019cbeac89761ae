// The job behind one hidden test: call a submitted function, and give `[inputs kept, result]` as
// JSON. The expected result never enters the engine. After the submission has loaded, only
// captured built-ins and plain loops are used, because it may have replaced the others.
"use strict";
({ code, name, args }) => {
  const { parse, stringify } = JSON;
  const { apply, getOwnPropertyDescriptor, getPrototypeOf, ownKeys } = Reflect;
  const { hasOwn, is } = Object;
  const { Function, Map, Set, TypeError } = globalThis;
  const { isArray } = Array;
  const passed = parse(args);

  // Noon UTC on 1 January 2030, and one fixed sequence: a grade must not depend on when it is made.
  const NOW = 1893499200000;
  const RealDate = Date;
  globalThis.Date = RealDate.prototype.constructor = new Proxy(RealDate, {
    apply: () => new RealDate(NOW).toString(),
    construct: (date, given, target) => Reflect.construct(date, given.length ? given : [NOW], target),
  });
  RealDate.now = () => NOW;
  globalThis.performance = { now: () => 0, timeOrigin: NOW };
  let seed = 1;
  Math.random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;

  // A list of every object passed in, so that a swap for a look-alike or a proxy is seen too.
  const snapshots = [];
  const remember = (live) => {
    if (typeof live !== "object" || live === null) return;
    const keys = ownKeys(live);
    const values = keys.map((key) => live[key]);
    snapshots.push({ live, keys, values, prototype: getPrototypeOf(live) });
    values.forEach(remember);
  };
  remember(passed);
  const inputsKept = () => {
    for (let i = 0; i < snapshots.length; i++) {
      const { live, keys, values, prototype } = snapshots[i];
      if (getPrototypeOf(live) !== prototype || ownKeys(live).length !== keys.length) return false;
      for (let k = 0; k < keys.length; k++) {
        const now = getOwnPropertyDescriptor(live, keys[k]);
        if (!now || !hasOwn(now, "value") || !is(now.value, values[k])) return false;
      }
    }
    return true;
  };

  // JSON would quietly turn each of these into null or {}, which a test may expect.
  function strictly(_key, value) {
    const lost =
      (typeof value === "number" && value - value !== 0) ||
      typeof value === "function" ||
      typeof value === "symbol" ||
      value instanceof Map ||
      value instanceof Set ||
      (value === undefined && isArray(this));
    if (lost) throw new TypeError("the result is not JSON");
    return value;
  }

  const load = () => {
    const exported = `module.exports.${name} ?? module.exports`;
    const find = `\n;return typeof ${name} === "function" ? ${name} : ${exported}`;
    const keyword = /\bexport\s+(?:default\s|\{[^{}]*\}|(?=(?:async|function|const|let|var|class)\b))/g;
    const withoutExport = code.replace(keyword, "");
    const module = { exports: {} };
    // The last spelling is for code that is just a function expression.
    for (const body of [code + find, withoutExport + find, `return (${code.replace(/;\s*$/, "")}\n)`]) {
      let define;
      try {
        define = Function("module", "exports", `return () => {${body}\n}`);
      } catch {
        continue;
      }
      const found = define(module, module.exports)();
      if (typeof found === "function") return found;
    }
    throw new TypeError(`the code does not define ${name}`);
  };

  return {
    run: () => apply(load(), undefined, passed),
    render: (value) => {
      const json = stringify(value, strictly);
      if (json === undefined) throw new TypeError("the result is not JSON");
      return `[${inputsKept()},${json}]`;
    },
  };
};
