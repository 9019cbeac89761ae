const rates = paragraphs("addendum-2")
  .filter((item) => /daytime|6 a\.m\. to 8 p\.m\./.test(item))
  .map((item) => item.match(/\$[\d,]+/)[0]);
({
  blocked: new Set(rates).size > 1,
  missing: `Addendum 2 sets the daytime rental rate at both ${rates.join(" and ")} per lane-hour.`,
});
