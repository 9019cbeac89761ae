function rows(csv) {
  const [header, ...lines] = csv.trim().split("\n").map((line) => line.split(","));
  const cell = (text) => (text === "" || isNaN(text) ? text : Number(text));
  return lines.map((line) => Object.fromEntries(header.map((name, i) => [name, cell(line[i])])));
}
const figure = (text, pattern) => Number(text.match(pattern)[1].replaceAll(",", ""));

function floats({ activities, overruns, contract_days }, usesContract) {
  const byId = new Map(activities.map((a) => [a.id, a])), place = new Map();
  const nodes = [{ planned: 0, worst: 0, before: [], next: [] }];
  const link = (a, b, lag) => (nodes[b].before.push(a, lag), nodes[a].next.push(b, lag));
  function visit({ id, planned, worst, after }) {
    if (place.has(id)) return;
    for (const one of after) visit(byId.get(one.id));
    place.set(id, nodes.push({ planned, worst, before: [], next: [] }) - 1);
    for (const one of after) link(place.get(one.id), nodes.length - 1, one.lag);
    if (!after.length) link(0, nodes.length - 1, 0);
  }
  activities.forEach(visit);
  const end = nodes.push({ planned: 0, worst: 0, before: [], next: [] }) - 1, width = overruns + 1, NONE = -1e6;
  for (let n = 1; n < end; n++) if (!nodes[n].next.length) link(n, end, 0);

  // From one end of the job: how far a path with so many overruns can get ahead of activity k.
  function sweep(k, from, step, inward) {
    const gap = new Int32Array(end + 1).fill(NONE), lead = [];
    for (let n = k; n !== from - step; n -= step) {
      if (n !== k && gap[n] === NONE) continue;
      const base = n === k ? 0 : gap[n] + nodes[n].planned, links = nodes[n][inward];
      for (let e = 0; e < links.length; e += 2) gap[links[e]] = Math.max(gap[links[e]], base + links[e + 1]);
    }
    const fill = (skip) => {
      lead[from] = new Int32Array(width).fill(-gap[from]);
      for (let n = from + step; n !== end - from; n += step) {
        if (n === k || skip[n] !== NONE) continue;
        const { planned, worst, [inward]: links } = nodes[n], own = new Int32Array(width).fill(NONE), cap = -gap[n];
        for (let e = 0; e < links.length; e += 2) {
          const earlier = lead[links[e]], lag = links[e + 1];
          if (earlier) for (let j = 0; j < width; j++) if (earlier[j] + lag > own[j]) own[j] = earlier[j] + lag;
        }
        for (let j = overruns; j >= 0; j--) own[j] = Math.min(cap, j ? Math.max(own[j] + planned, own[j - 1] + worst) : own[j] + planned);
        lead[n] = own;
      }
      return lead;
    };
    return { gap, fill };
  }
  const result = {};
  for (const [id, k] of place) {
    const head = sweep(k, 0, 1, "before"), tail = sweep(k, end, -1, "next"), days = nodes[k].planned;
    const ahead = head.fill(tail.gap), behind = tail.fill(head.gap);
    let best = usesContract ? Math.max(0, contract_days - head.gap[0] - days - tail.gap[end]) : 0;
    ahead.forEach((a, n) => {
      for (let links = nodes[n].next, e = 0; e < links.length; e += 2) {
        const b = behind[links[e]];
        if (b) for (let j = 0; j < width; j++) best = Math.max(best, a[j] + links[e + 1] + b[overruns - j] - days);
      }
    });
    result[id] = best;
  }
  return result;
}

// The answer
const usesContract = /whichever\s+is\s+later/.test(sources.memo);
({ code: `${floats}\nfunction greatestFloat(schedule) { return floats(schedule, ${usesContract}); }` });
