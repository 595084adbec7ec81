// The body of lp_test_page_downloads(). It runs in the page.
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const SCALES = {'': 1, K: 1e3, M: 1e6, B: 1e9}, faults = [];
addEventListener('click', event => event.preventDefault());

function contents(link) {
  link.click();
  return decodeURIComponent(link.href.slice(link.href.indexOf(',') + 1));
}

// Whether it is one of the numbers, to the digits shown. A change may stand there as a speedup.
function isAmong(shown, numbers) {
  const [, digits, decimals = '', unit] = shown.replaceAll(',', '').match(/^([-+]?\d+(?:\.(\d+))?)([%KMB×]?)$/);
  const scale = unit === '%' ? 0.01 : SCALES[unit] ?? 1, slack = 0.5001 * 10 ** -decimals.length * scale;
  const isNear = number => Math.abs(number - digits * scale) <= slack;
  return numbers.some(number => isNear(number) || (unit === '%' && isNear(number - 1)));
}

let figures = 0;
function seek(elements, files, where) {
  const numbers = files.flatMap(link => contents(link).match(/-?[\d.]+(e[-+]?\d+)?/g) ?? []).map(Number);
  for (const shown of elements.map(one => one.textContent).filter(text => /^[-+]?[\d,.]+[%KMB×]?$/.test(text))) {
    figures++;
    if (!isAmong(shown, numbers)) faults.push(`${shown} of ${where} is in no download`);
  }
}
for (const section of all('section'))
  seek(all('td.number:not(.line), .figure b, .finding p b, text.value, text.inside', section), all('a.download, a.csv', section),
       section.querySelector('h2')?.textContent);
seek(all('.figures b'), all('a.json'), 'the headline');

const MARKS = 'rect, circle, polyline, line, text';
for (const chart of all('.chart')) {
  const file = contents(chart.querySelector('a.svg')), saved = new DOMParser().parseFromString(file, 'image/svg+xml');
  const marks = all(MARKS, chart).length + 2 * all('.legend span', chart).length + 1; // With the paper.
  if (saved.querySelector('parsererror') || /var\(|color-mix|class=|style=/.test(file) || all(MARKS, saved).length !== marks)
    faults.push(`a chart is saved as ${file.slice(0, 300)}`);
}
return {figures, charts: all('.chart').length, faults};
