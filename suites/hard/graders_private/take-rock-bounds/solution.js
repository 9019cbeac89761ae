function rows(csv) {
  const [header, ...lines] = csv.trim().split("\n").map((line) => line.split(","));
  const cell = (text) => (text === "" || isNaN(text) ? text : Number(text));
  return lines.map((line) => Object.fromEntries(header.map((name, i) => [name, cell(line[i])])));
}
const figure = (text, pattern) => Number(text.match(pattern)[1].replaceAll(",", ""));

const report = sources.report.replace(/\s+/g, " "), borings = rows(sources.borings);
const grid = (id) => rows(sources[id]).map((row) => Object.values(row).slice(1));
const subgrade = grid("grading-plan"), piers = grid("pier-plan"), corners = report.includes("a corner");
const [rock, setup, casing] = [...report.matchAll(/\$([\d,]+)/g)].map((m) => Number(m[1].replace(",", "")));
const reach = figure(report, /more than (\d+)/), length = figure(report, /lengths of (\d+)/);
const apart = (a, b) => (corners ? Math.max(Math.abs(a), Math.abs(b)) : Math.abs(a) + Math.abs(b));
function cost(r, c, top) {
  const depth = subgrade[r][c] - top;
  return depth < 0 ? setup - 25 * rock * depth : depth > reach ? piers[r][c] * casing * Math.ceil(depth / length) : 0;
}

// A node says that a cell's rock is at least so high. The best surface is a minimum cut.
let count = 2;
const floor = figure(report, /from (\d+) to/), ceiling = figure(report, /from \d+ to (\d+)/);
const cells = subgrade.map((row, r) => row.map((_, c) => {
  const bound = (sign) => borings.map((b) => b.top_of_rock + sign * apart(b.row - 1 - r, b.column - 1 - c));
  const low = Math.max(floor, ...bound(-1)), high = Math.min(ceiling, ...bound(1));
  return { r, c, low, high, base: (count += high - low) - high - 1 };
}));

function extreme(sign) {
  const head = new Int32Array(count).fill(-1), next = [], to = [], room = [];
  const arc = (a, b, size) => {
    next.push(head[a], head[b]), to.push(b, a), room.push(size, 0);
    (head[a] = to.length - 2), (head[b] = to.length - 1);
  };
  let total = 0;
  for (const { r, c, low, high, base } of cells.flat()) {
    total += sign * cost(r, c, low);
    const near = [];
    for (const a of [-1, 0, 1]) for (const b of [-1, 0, 1]) if (apart(a, b) < 2 && cells[r + a]?.[c + b]) near.push(cells[r + a][c + b]);
    for (let top = low + 1; top <= high; top++) {
      const extra = sign * (cost(r, c, top) - cost(r, c, top - 1));
      if (extra < 0) arc(0, base + top, -extra), (total += extra);
      else if (extra) arc(base + top, 1, extra);
      for (const other of near) if (top - 1 > other.low) arc(base + top, other.base + top - 1, 1e9);
    }
  }
  for (;;) {
    const depth = new Int32Array(count), queue = [1], cursor = head.slice();
    depth[1] = 1;
    for (const node of queue) {
      if (!node) continue;
      for (let e = head[node]; e >= 0; e = next[e]) {
        if (room[e ^ 1] && !depth[to[e]]) (depth[to[e]] = depth[node] + 1), queue.push(to[e]);
      }
    }
    if (!depth[0]) return sign * total;
    const push = (node, most) => {
      if (node === 1) return most;
      let left = most;
      for (let e = cursor[node]; e >= 0; e = cursor[node] = next[e]) {
        if (!room[e] || !to[e] || (node ? depth[to[e]] !== depth[node] - 1 : !depth[to[e]])) continue;
        const sent = push(to[e], left < room[e] ? left : room[e]);
        (room[e] -= sent), (room[e ^ 1] += sent), (left -= sent);
        if (!left) break;
      }
      return most - left;
    };
    total += push(0, 1e9);
  }
}
({ least: extreme(1), greatest: extreme(-1) });
