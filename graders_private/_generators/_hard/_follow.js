
// The scopes that a record lies in, as bits: everywhere, and one for each of two columns.
function scopesOf(record, [[one, ones], [two, twos]]) {
  return 2 | (4 << ones.indexOf(record[one])) | (16 << twos.indexOf(record[two]));
}

// The result under some rules, in units of its last place.
function follow(record, rules, scopes, asked, here = scopesOf(record, Object.entries(scopes))) {
  const value = model(record, (name) => {
    if (!asked.includes(name)) asked.push(name);
    const rule = rules[name];
    return rule[0] & here ? rule[1] ?? PRACTICE.conventions[name][0] : null;
  });
  return typeof value === "string" ? value : Math.floor(value * 10 ** PRACTICE.places + 0.5);
}
