// Links that save what a page shows: any rows as CSV, a chart as SVG, and all of the data as JSON.
lp.save = (() => {
  const {html, svg} = lp;
  const LEGEND_ROW = 18, CHARACTER = 7, MARGIN = 8;

  // The file is made on a click, of what is shown then, and is named for the heading above it.
  function link(ending, type, make) {
    function fill({currentTarget: self}) {
      const above = [...document.querySelectorAll('h2, h3')].findLast(heading =>
        heading.compareDocumentPosition(self) & Node.DOCUMENT_POSITION_FOLLOWING && heading.parentNode.contains(self));
      self.download = `${above?.textContent.toLowerCase().match(/[a-z0-9]+/g)?.join('-') ?? 'longpole'}.${ending}`;
      self.href = `data:${type};charset=utf-8,${encodeURIComponent(make().toWellFormed())}`;
    }
    return html('a', {class: `save ${ending}`, href: '#', download: '', onclick: fill, oncontextmenu: fill}, ending.toUpperCase());
  }

  // A spreadsheet would run a text that starts as a formula does.
  function cell(value) {
    if (typeof value !== 'string') return Number.isFinite(value) ? value : '';
    const text = value.replace(/^[=+\-@\t\r]/, "'$&");
    return /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  }

  // Drawing programs know neither variables nor color-mix().
  const brush = html('canvas', {width: 1, height: 1}).getContext('2d', {willReadFrequently: true}), plainColours = new Map();
  function plain(colour) {
    if (colour !== 'none' && !plainColours.has(colour)) {
      brush.clearRect(0, 0, 1, 1);
      brush.fillStyle = colour;
      brush.fillRect(0, 0, 1, 1);
      const [red, green, blue, alpha] = brush.getImageData(0, 0, 1, 1).data;
      plainColours.set(colour, alpha ? `rgb(${red},${green},${blue})` : 'none');
    }
    return plainColours.get(colour) ?? 'none';
  }

  // A copy that needs no style sheet.
  function frozen(element) {
    const copy = element.cloneNode(false), style = getComputedStyle(element);
    const set = (name, value) => copy.setAttribute(name, value);
    for (const name of ['class', 'style', 'dominant-baseline']) copy.removeAttribute(name);
    if (style.opacity !== '1') set('opacity', style.opacity);
    if (element.tagName !== 'g') set('fill', plain(style.fill));
    if (style.stroke !== 'none') {
      set('stroke', plain(style.stroke));
      for (const name of ['stroke-width', 'stroke-dasharray']) set(name, style.getPropertyValue(name).replaceAll('px', ''));
    }
    if (element.tagName === 'text') {
      for (const name of ['font-family', 'font-size', 'font-weight']) set(name, style.getPropertyValue(name));
      set('dy', '0.35em');
      copy.textContent = element.textContent.replace(/[\0-\x1f\ufffe\uffff]/g, ' ');
    }
    copy.append(...[...element.children].map(frozen));
    return copy;
  }

  // The chart in `holder`, with its legend drawn below it.
  function drawing(holder) {
    const picture = holder.querySelector('svg'), width = holder.clientWidth;
    let left = 0, top = +picture.getAttribute('height') + MARGIN;
    const legend = [...holder.querySelectorAll('.legend span')].flatMap(entry => {
      const across = entry.textContent.length * CHARACTER + 30;
      if (left > 0 && left + across > width) [left, top] = [0, top + LEGEND_ROW];
      left += across;
      return [svg('rect', {x: left - across, y: top, width: 10, height: 10, style: `fill:${entry.firstChild.style.background}`}),
              svg('text', {x: left - across + 15, y: top + 5}, entry.textContent)];
    });
    const lent = picture.appendChild(svg('g', {}, legend)), marks = [...picture.children].map(frozen);
    lent.remove();
    const box = {x: -MARGIN, y: -MARGIN, width: width + 2 * MARGIN, height: top + (legend.length ? LEGEND_ROW : 0) + MARGIN};
    const paper = plain(getComputedStyle(holder).getPropertyValue('--card'));
    return new XMLSerializer().serializeToString(svg('svg', {width: box.width, height: box.height, viewBox: Object.values(box).join(' ')},
      svg('rect', {...box, fill: paper}), marks));
  }

  lp.byId('theme').before(link('json', 'application/json', () => lp.byId('data').textContent));
  return {
    csv: rows => link('csv', 'text/csv', () => rows().map(row => `${row.map(cell).join(',')}\n`).join('')),
    svg: holder => link('svg', 'image/svg+xml', () => drawing(holder)),
    row: (...links) => html('div', {class: 'saves'}, links),
  };
})();
