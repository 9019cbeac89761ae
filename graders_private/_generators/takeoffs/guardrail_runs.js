const treatments = Object.fromEntries(rows("specification", /^Type /).map((r) => [r[0], +r[2]]));
const panel = figure(prose("specification"), /([\d.]+)-ft panels/);
const existing = sources["plan-sheet"].match(/(\(\w\)) Existing run/)[1];
const equations = [...prose("plan-sheet").matchAll(/(\S+) BK = Sta\. (\S+) AH/g)]
  .map((m) => [feet(m[1]), feet(m[2])]);
const runs = rows("plan-sheet", /^GR-/).filter((r) => r[6] !== existing).map((r) => {
  const [begin, end] = [feet(r[2]), feet(r[3])];
  const crossed = equations.filter(([back, ahead]) => begin < back && ahead < end);
  const length = end - begin + sum(crossed, ([back, ahead]) => back - ahead);
  const rail = length - treatments[r[4]] - treatments[r[5]];
  return { run: r[0], pay_length_ft: Math.ceil(rail / panel) * panel };
});
({ runs, total_ft: sum(runs, (r) => r.pay_length_ft) });
