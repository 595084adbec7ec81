// The chart kit. Each chart returns an element to append, and redraws itself to fit its width.
// An axis is {label, format, log, min, max}, all optional. Values that are not finite are left out.
lp.chart = (() => {
  const {html, svg} = lp;
  const ROW = 24, CHARACTER = 7, DEFAULT_WIDTH = 1100;

  // `draw` turns a width in pixels into SVG elements. `legend` lists {name, colour}, and `rows()` gives
  // the figures that are drawn, headings first. The chart's redraw() draws it again.
  function frame(height, draw, {legend = [], rows} = {}) {
    const picture = svg('svg', {height, role: 'img'});
    let drawnWidth = 0;
    const redraw = () => picture.replaceChildren(svg('g', {}, draw(drawnWidth)));
    function fit(width) {
      if (!width || width === drawnWidth) return;
      drawnWidth = width;
      redraw();
    }
    const holder = html('div', {class: 'chart'}, picture, legend.length > 0 &&
      html('div', {class: 'legend'}, legend.map(({name, colour}) =>
        html('span', {tip: name}, html('i', {style: `background:${colour}`}), lp.shorten(name, 48)))));
    holder.append(lp.save.row(lp.save.svg(holder), rows && lp.save.csv(rows)));
    queueMicrotask(() => fit(holder.clientWidth || DEFAULT_WIDTH));
    new ResizeObserver(() => fit(holder.clientWidth)).observe(holder);
    return Object.assign(holder, {redraw});
  }

  // Calls move(from, to) as the pointer is dragged from a chart, and done(from, to) wherever it is let go.
  // Both are in pixels across the picture.
  function onDrag(chart, {move, done}) {
    const picture = chart.querySelector('svg'), across = event => event.clientX - picture.getBoundingClientRect().left;
    picture.classList.add('dragged');
    picture.addEventListener('pointerdown', down => {
      if (down.button) return;
      down.preventDefault();
      const from = across(down), drag = new AbortController(), {signal} = drag;
      addEventListener('pointermove', event => move?.(from, across(event)), {signal});
      addEventListener('pointercancel', () => drag.abort(), {signal});
      addEventListener('pointerup', event => { drag.abort(); done?.(from, across(event)); }, {signal});
    });
    return chart;
  }

  const rowsOfSeries = (heading, labels, series) => () =>
    [[heading, ...series.map(one => one.name)], ...labels.map((label, at) => [label, ...series.map(one => one.values[at])])];

  const coloured = series => series.map((one, index) => ({colour: lp.colour(index), ...one}));
  const box = (x, y, width, height, colour, more) =>
    svg('rect', {class: 'mark', x, y, width: Math.max(width, 0), height, style: `fill:${colour}`, ...more});
  const text = (x, y, anchor, words, more) =>
    svg('text', {x, y, 'text-anchor': anchor, 'dominant-baseline': 'central', ...more}, words);
  const guide = (x, bottom, label, labelY = 6) => [svg('line', {class: 'guide', x1: x, x2: x, y1: 0, y2: bottom}),
                                       label && text(x + 4, labelY, 'start', label, {class: 'value'})];
  const formatOf = axis => axis.format ?? lp.format.short;

  function extent(values) {
    const finite = values.filter(Number.isFinite);
    if (!finite.length) return [0, 1];
    return [finite.reduce((a, b) => Math.min(a, b)), finite.reduce((a, b) => Math.max(a, b))];
  }

  // Maps values to the pixels `from` to `to`, and carries its round `ticks`.
  function scale(values, axis, from, to) {
    const warp = axis.log ? Math.log2 : value => value;
    let [low, high] = extent([...values, axis.min, axis.max].map(warp));
    if (high - low <= 1e-9 * Math.abs(high)) [low, high] = [low && low - 1, high + 1];
    const tickPixels = to < from ? 26 : 50; // Labels stack closer than they line up.
    const rough = (high - low) / Math.max(2, Math.min(8, Math.abs(to - from) / tickPixels));
    const power = 10 ** Math.floor(Math.log10(rough));
    const step = axis.log ? Math.ceil(rough) : [1, 2, 5, 10].find(n => n * power >= rough) * power;
    const place = value => from + (warp(value) - low) / (high - low) * (to - from);
    place.inverse = pixel => low + (pixel - from) / (to - from) * (high - low); // Of a linear axis.
    place.ticks = [];
    for (let n = Math.ceil(low / step); n * step <= high + step / 1e6; n++)
      place.ticks.push(axis.log ? 2 ** (n * step) : n * step || 0);
    return place;
  }

  // Two scales, and their grid and labels as `marks`.
  function axes(width, height, xs, ys, xAxis, yAxis) {
    const left = 64, right = width - 20, top = 10, bottom = height - 42;
    const x = scale(xs, xAxis, left, right), y = scale(ys, yAxis, bottom, top);
    const marks = [
      y.ticks.map(tick => [
        svg('line', {class: 'grid', x1: left, x2: right, y1: y(tick), y2: y(tick)}),
        text(left - 8, y(tick), 'end', formatOf(yAxis)(tick))]),
      x.ticks.map(tick => text(x(tick), bottom + 14, 'middle', formatOf(xAxis)(tick))),
      text((left + right) / 2, height - 8, 'middle', xAxis.label),
      text(0, 0, 'middle', yAxis.label, {transform: `translate(8 ${(top + bottom) / 2}) rotate(-90)`}),
    ];
    return {x, y, marks};
  }

  // The points of a sweep, and the functions of a library, differ at their ends.
  const withoutMiddle = (label, length) => label.length <= length ? label
    : lp.shorten(label, Math.ceil(length / 2)) + label.slice(label.length - Math.floor(length / 2));

  // Labels down the left side, and where they end.
  function rowLabels(labels, width) {
    const length = Math.floor(Math.min(extent(labels.map(label => label.length))[1], width / 3 / CHARACTER));
    const left = length * CHARACTER + 12;
    return {left, marks: labels.map((label, row) =>
      text(left - 8, (row + 0.5) * ROW, 'end', withoutMiddle(label, length)))};
  }

  // rows: [{label, value, colour, tip}]. Bars grow either way from `base`.
  function bars(rows, {format = lp.format.short, base = 0} = {}) {
    return frame(rows.length * ROW, width => {
      const {left, marks} = rowLabels(rows.map(row => row.label), width);
      const x = scale([base, ...rows.map(row => row.value)], {}, left, width - 70);
      return [marks, rows.map(({label, value, colour, tip}, row) => {
        const [from, to] = extent([x(base), x(value ?? base)]);
        return [box(from, row * ROW + 3, to - from, ROW - 6, colour ?? lp.colour(+(value < base)),
                    {tip: tip ?? `${label}\n${format(value)}`}),
                text(to + 6, (row + 0.5) * ROW, 'start', format(value), {class: 'value'})];
      })];
    }, {rows: () => [['', 'value'], ...rows.map(({label, value}) => [label, value])]});
  }

  // One stacked bar for each label. series: [{name, values, colour}], with a value for each label.
  function stacks(labels, series, {format = lp.format.short} = {}) {
    series = coloured(series);
    const totals = labels.map((_, row) => lp.sum(series.map(one => one.values[row] ?? 0)));
    return frame(labels.length * ROW, width => {
      const {left, marks} = rowLabels(labels, width);
      const x = scale([0, ...totals], {}, left, width - 70);
      return [marks, labels.map((label, row) => {
        let end = 0;
        return [series.filter(one => one.values[row] > 0).map(({name, values, colour}) => {
          const value = values[row], from = x(end);
          end += value;
          return box(from, row * ROW + 3, x(end) - from, ROW - 6, colour,
            {tip: `${label}\n${name}: ${format(value)} (${lp.format.percent(value / totals[row])})`});
        }), text(x(totals[row]) + 6, (row + 0.5) * ROW, 'start', format(totals[row]), {class: 'value'})];
      })];
    }, {legend: series, rows: rowsOfSeries('', labels, [...series, {name: 'total', values: totals}])});
  }

  // Bars across the whole width. A series may have a `tip`, and its values are shares.
  function shares(labels, series) {
    series = coloured(series);
    return frame(labels.length * ROW, width => {
      const {left, marks} = labels.some(Boolean) ? rowLabels(labels, width) : {left: 0};
      return [marks, labels.map((_, row) => {
        let end = left;
        return series.filter(one => one.values[row] > 0).map(({name, values, colour, tip}) => {
          const across = values[row] * (width - left), share = lp.format.percent(values[row]);
          end += across;
          return [box(end - across, row * ROW + 1, across, ROW - 2, colour, {tip: tip ?? `${name}: ${share}`}),
                  across > 7 * CHARACTER && text(end - across / 2, (row + 0.5) * ROW, 'middle', share, {class: 'inside'})];
        });
      })];
    }, {legend: series, rows: rowsOfSeries('', labels, series)});
  }

  // Stacked columns over time, each `step` wide. `guides` lists {at, label}. `selected` is a pair of
  // columns, and dragging calls onselect(first, last).
  function columns(series, {step = 1, x: xAxis = {}, y: yAxis = {}, height = 200, guides = [], selected, onselect} = {}) {
    series = coloured(series);
    const totals = (series[0]?.values ?? []).map((_, at) => lp.sum(series.map(one => one.values[at])));
    let across = null;
    const chart = frame(height, width => {
      const {x, y, marks} = axes(width, height, [0, totals.length * step], [0, ...totals], xAxis, yAxis);
      across = x;
      const column = (_, at) => {
        let top = 0;
        const left = x(at * step), wide = x(step) - x(0);
        return svg('g', {opacity: selected && (at < selected[0] || at > selected[1]) ? 0.3 : 1},
        series.filter(one => one.values[at] > 0).map(({name, values, colour}) => {
          const bottom = y(top);
          top += values[at];
          return box(left, y(top), wide - (wide > 4), bottom - y(top), colour,
            {tip: `${name}\n${formatOf(yAxis)(values[at])} at ${formatOf(xAxis)(at * step)}`});
        }));
      };
      return [marks, totals.map(column), guides.map(({at, label}) => guide(x(at), y(0), label))];
    }, {legend: series, rows: rowsOfSeries(xAxis.label, totals.map((_, at) => at * step), series)});
    const columnAt = pixel => Math.max(0, Math.min(totals.length - 1, Math.floor(across.inverse(pixel) / step)));
    return onselect ? onDrag(chart, {done: (...ends) => onselect(...extent(ends.map(columnAt)))}) : chart;
  }

  function plot(series, {x: xAxis = {}, y: yAxis = {}, height = 300, joined, diagonal, guides = []}) {
    const usable = (value, axis) => Number.isFinite(value) && (!axis.log || value > 0);
    series = coloured(series).map(one =>
      ({...one, points: one.points.filter(point => usable(point.x, xAxis) && usable(point.y, yAxis))}));
    const points = series.flatMap(one => one.points);
    let xs = points.map(point => point.x), ys = points.map(point => point.y);
    if (diagonal) xs = ys = [...xs, ...ys];
    return frame(height, width => {
      const {x, y, marks} = axes(width, height, [...xs, ...guides.map(({at}) => at)], ys, xAxis, yAxis);
      const [low, high] = extent(xs);
      return [marks, guides.map(({at, label}) => guide(x(at), y(extent(ys)[0]), label, y(extent(ys)[0]) - 6)), diagonal && xs.length > 0 &&
        svg('line', {class: 'guide', x1: x(low), y1: y(low), x2: x(high), y2: y(high)}),
      series.map(({name, colour, points}) => [
        joined && svg('polyline', {style: `fill:none;stroke:${colour};stroke-width:2`,
          points: points.map(point => `${x(point.x)},${y(point.y)}`).join(' ')}),
        points.map(point => svg('circle', {class: 'mark', cx: x(point.x), cy: y(point.y),
          r: joined ? 3 : 4, style: `fill:${colour}`,
          tip: `${point.label ?? name}\n${formatOf(xAxis)(point.x)}, ${formatOf(yAxis)(point.y)}`}))])];
    }, {legend: series.length > 1 ? series : [], rows: () => [['series', 'point', xAxis.label, yAxis.label],
          ...series.flatMap(({name, points}) => points.map(({label, x, y}) => [name, label, x, y]))]});
  }

  // series: [{name, colour, points: [{x, y, label}]}]. With `diagonal`, the line y = x is drawn.
  // `guides` lists {at, label} along x.
  const lines = (series, options) => plot(series, {...options, joined: true});
  const scatter = (series, options) => plot(series, {...options});

  // Lines over evenly spaced `labels`, which may be words. series: [{name, colour, values}].
  // The y axis covers at least `leastSpan`, and a dashed line stands at the label `marked`.
  function curves(labels, series, {format = lp.format.short, height = 240, leastSpan = 0, min, marked} = {}) {
    series = coloured(series);
    const all = series.flatMap(one => one.values).filter(Number.isFinite);
    return frame(height, width => {
      const length = Math.min(12, extent(labels.map(label => label.length))[1]);
      const left = 64, right = width - Math.max(24, length * CHARACTER / 2), bottom = height - 24;
      const x = at => left + at / (labels.length - 1 || 1) * (right - left);
      const y = scale(all, {min, max: extent(all)[0] + leastSpan}, bottom, 10);
      const every = Math.ceil((length + 1) * CHARACTER / (x(1) - x(0))), mark = labels.indexOf(marked);
      const line = ({name, colour, values}) => {
        const known = values.map((value, at) => ({at, value})).filter(({value}) => Number.isFinite(value));
        return [svg('polyline', {style: `fill:none;stroke:${colour};stroke-width:2`,
                                 points: known.map(({at, value}) => `${x(at)},${y(value)}`).join(' ')}),
                known.map(({at, value}) => svg('circle', {class: 'mark', cx: x(at), cy: y(value), r: 3,
                  style: `fill:${colour}`, tip: `${labels[at]}, ${name}\n${format(value)}`}))];
      };
      return [y.ticks.map(tick => [svg('line', {class: 'grid', x1: left, x2: right, y1: y(tick), y2: y(tick)}),
                                   text(left - 8, y(tick), 'end', format(tick))]),
              labels.map((label, at) => at % every === 0 && text(x(at), bottom + 14, 'middle', lp.shorten(label, length))),
              mark >= 0 && guide(x(mark), bottom),
              series.map(line)];
    }, {legend: series.length > 1 ? series : [], rows: rowsOfSeries('', labels, series)});
  }

  // values[row][column], darker where larger, unless `colourOf` turns a value into a colour.
  function heatMap(rowNames, columnNames, values, {format = lp.format.short, x: xAxis = {}, y: yAxis = {}, colourOf} = {}) {
    const [low, high] = extent(values.flat()), bottom = rowNames.length * ROW;
    colourOf ??= value => lp.tint(lp.colour(0), 0.08 + 0.7 * (value - low) / (high - low || 1));
    const named = (axis, name) => axis.label ? `${axis.label} = ${name}` : `${name}`;
    return frame(bottom + 42, width => {
      const {left, marks} = rowLabels(rowNames.map(name => named(yAxis, name)), width);
      const across = (width - left) / columnNames.length, every = Math.ceil(48 / across);
      const cell = (value, row, at) => Number.isFinite(value) && [
        box(left + at * across, row * ROW, across - 1, ROW - 1, colourOf(value),
          {tip: `${named(yAxis, rowNames[row])}\n${named(xAxis, columnNames[at])}\n${format(value)}`}),
        every === 1 && text(left + (at + 0.5) * across, (row + 0.5) * ROW, 'middle', format(value), {class: 'value'})];
      return [marks, values.map((line, row) => line.map((value, at) => cell(value, row, at))),
        columnNames.map((name, at) => at % every === 0 && text(left + (at + 0.5) * across, bottom + 12, 'middle',
          withoutMiddle(`${name}`, Math.floor(every * across / CHARACTER)))),
        text((left + width) / 2, bottom + 32, 'middle', xAxis.label)];
    }, {rows: () => [['', ...columnNames], ...rowNames.map((name, row) => [name, ...values[row]])]});
  }

  // A flame graph of `top`, under its callers. A node is {parent, children, total}, and the options are functions of one.
  function flame(top, {label, colour, tip, onclick}) {
    const LEVEL = 20, LEAST_WIDTH = 0.0005, frames = [];
    for (let node = top.parent; node; node = node.parent) frames.unshift({node, left: 0, width: 1});
    frames.forEach((one, depth) => { one.depth = depth; });
    (function place(node, left, depth) {
      frames.push({node, left, depth, width: node.total / top.total});
      for (const child of node.children) {
        if (child.total / top.total > LEAST_WIDTH) place(child, left, depth + 1);
        left += child.total / top.total;
      }
    })(top, 0, frames.length);
    const deepest = frames.reduce((most, one) => Math.max(most, one.depth), 0);
    return frame((deepest + 1) * LEVEL, across => frames.map(({node, left, width, depth}) => [
      box(left * across, depth * LEVEL, Math.max(0.5, width * across - 1), LEVEL - 1, colour(node),
        {tip: tip(node), onclick: () => onclick(node)}),
      width * across > 4 * CHARACTER && text(left * across + 4, (depth + 0.5) * LEVEL, 'start',
        lp.shorten(label(node), Math.floor(width * across / CHARACTER) - 1), {class: 'value'}),
    ]), {rows: () => [['depth', 'function', 'total', 'own'], ...frames.map(({node, depth}) => [depth, node.name, node.total, node.self])]});
  }

  return {frame, onDrag, scale, axes, box, text, bars, stacks, shares, columns, lines, scatter, curves, heatMap, flame};
})();
