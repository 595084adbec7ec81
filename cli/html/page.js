// What every page shares: its data, the theme, elements, number formats and tables.
// Text reaches the document only as text nodes and attribute values, and is never parsed as HTML.
const lp = {data: JSON.parse(document.getElementById('data').textContent)};

lp.byId = id => document.getElementById(id);

(() => {
  const classes = document.documentElement.classList;
  classes.toggle('dark', matchMedia('(prefers-color-scheme: dark)').matches);
  lp.byId('theme').addEventListener('click', () => classes.toggle('dark'));

  function showTip(event, text) {
    const tip = lp.byId('tip');
    tip.textContent = text;
    tip.hidden = false;
    const fits = event.clientY + 16 + tip.offsetHeight < innerHeight;
    tip.style.left = `${Math.max(0, Math.min(event.clientX + 12, innerWidth - tip.offsetWidth - 20))}px`;
    tip.style.top = `${event.clientY + (fits ? 16 : -8 - tip.offsetHeight)}px`;
  }

  function fill(element, attributes = {}, ...children) {
    for (const [key, value] of Object.entries(attributes)) {
      if (value === undefined || value === null) continue;
      if (key === 'tip') {
        element.addEventListener('pointermove', event => showTip(event, value));
        for (const type of ['pointerleave', 'click'])
          element.addEventListener(type, () => { lp.byId('tip').hidden = true; });
      } else if (key.startsWith('on')) {
        element.addEventListener(key.slice(2), value);
      } else {
        element.setAttribute(key, value);
      }
    }
    for (const child of children.flat(Infinity))
      if (child !== undefined && child !== null && child !== false) element.append(child);
    return element;
  }

  // lp.html('p', {class: 'hint', tip: 'shown on hover', onclick: act}, 'text', child, [more])
  lp.html = (tag, ...rest) => fill(document.createElement(tag), ...rest);
  lp.svg = (tag, ...rest) => fill(document.createElementNS('http://www.w3.org/2000/svg', tag), ...rest);
})();

lp.format = (() => {
  const known = format => value => Number.isFinite(value) ? format(value) : '–';
  const styled = options => known(new Intl.NumberFormat('en-US', options).format);
  return {
    count: styled({maximumFractionDigits: 0}),
    short: styled({notation: 'compact', maximumSignificantDigits: 3}),
    real: known(value => value.toFixed(2)),
    ratio: known(value => `${value.toFixed(2)}×`),
    percent: known(value => `${(100 * value).toFixed(1)}%`),
    margin: known(value => `±${(100 * value).toFixed(1)}%`),
    change: styled({style: 'percent', minimumFractionDigits: 1, maximumFractionDigits: 1, signDisplay: 'exceptZero'}),
  };
})();

lp.sum = values => values.reduce((sum, value) => sum + value, 0);
lp.shorten = (text, length) => text.length > length ? `${text.slice(0, length - 1)}…` : text;
lp.colour = index => `var(--series-${index % 10})`;
lp.pale = (colour, share) => `color-mix(in srgb, ${colour} ${Math.round(100 * share)}%, white)`;
lp.tint = (colour, share) => `color-mix(in srgb, ${colour} ${Math.round(100 * share)}%, var(--card))`;

// A row of headline figures, from [label, text] pairs.
lp.figures = pairs => lp.html('div', {class: 'figures'},
  pairs.map(([label, text]) => lp.html('div', {}, lp.html('b', {}, text), label)));

// How the program ended: a paragraph, or none for a page that is not of a program.
lp.ending = () => !lp.data.ending_text ? []
  : [lp.html('p', {class: lp.data.ending === 'failed' ? 'caution' : 'hint'}, lp.data.ending_text)];

// Half the 95% interval of a row's figure, if that is an estimate from a sample; or null.
lp.margin = (row, key) => row.confidence_95?.[key] ? row.confidence_95[key][1] - row[key] : null;
// " ±1.2%" to follow a figure, or nothing.
lp.beside = margin => Number.isFinite(margin) ? ` ${lp.format.margin(margin)}` : '';
// A column of margins, or none if no row has one.
lp.margins = (heading, rows, value) => rows.some(row => Number.isFinite(value(row)))
  ? [{heading, value, format: lp.format.margin, class: 'number dim'}] : [];

// That the figures are estimates: a paragraph, or none if `sampled` is absent.
lp.sample = (sampled, whole) => !sampled ? [] : [lp.html('p', {class: 'hint sample'},
  `The figures are estimates from a sample of ${lp.format.short(sampled)} instructions` +
  `${whole ? ` out of ${lp.format.short(whole)}` : ''}. A ± is half of a 95% interval, which covers the choice of ` +
  "windows and not the model's error.")];

// A sortable table. A column is {heading, value: row => …, format, class}; with a format it is a
// number. `draw: row => …` fills the cell in place of the value. Rows past `limit` wait behind a button.
lp.table = (columns, rows, {limit = 25, onclick} = {}) => {
  const holder = lp.html('div');
  const classOf = column => column.class ?? (column.format && 'number');
  let sorted = null, direction = 1;

  function sortBy(column) {
    direction = sorted === column ? -direction : column.format ? -1 : 1;
    sorted = column;
    const key = row => column.value(row) ?? -Infinity;
    rows = [...rows].sort((a, b) => direction * ((key(a) > key(b)) - (key(a) < key(b))));
    draw();
  }
  const heading = column => lp.html('th', {
    class: classOf(column), tabindex: 0, onclick: () => sortBy(column),
    onkeydown: event => event.key === 'Enter' && sortBy(column),
    'aria-sort': sorted !== column ? null : direction > 0 ? 'ascending' : 'descending',
  }, column.heading);
  const content = (column, row) => column.draw?.(row) ?? (column.format ?? (text => text))(column.value(row));
  const line = row => lp.html('tr', {onclick: onclick && (() => onclick(row))},
    columns.map(column => lp.html('td', {class: classOf(column)}, content(column, row))));

  const named = columns.filter(column => column.heading);
  const everything = () => [named.map(column => column.heading), ...rows.map(row => named.map(column => column.value(row)))];

  function draw() {
    holder.replaceChildren(lp.html('table', {},
      lp.html('thead', {}, lp.html('tr', {}, columns.map(heading))),
      lp.html('tbody', {}, rows.slice(0, limit).map(line))));
    if (rows.length > limit)
      holder.append(lp.html('button', {onclick: () => { limit *= 4; draw(); }},
        `Show more of the ${lp.format.count(rows.length)} rows`));
    holder.append(lp.save.row(lp.save.csv(everything)));
  }
  draw();
  return holder;
};
