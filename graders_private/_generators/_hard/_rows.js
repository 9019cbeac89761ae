function rows(csv) {
  const [header, ...lines] = csv.trim().split("\n").map((line) => line.split(","));
  const cell = (text) => (text === "" || isNaN(text) ? text : Number(text));
  return lines.map((line) => Object.fromEntries(header.map((name, i) => [name, cell(line[i])])));
}
const figure = (text, pattern) => Number(text.match(pattern)[1].replaceAll(",", ""));

