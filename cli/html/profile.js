// The page of `longpole profile`. Its data is the saved profile, with `before` for a comparison.
(() => {
  const {data, format, html, byId, chart} = lp;
  const LEADERS = 8;
  const view = {slices: null, zoom: 0, search: ''};

  // Gives each node its `self` and `total` in the chosen slices of time.
  function weigh(profile, slices) {
    const nodes = profile.nodes.map((node, id) =>
      ({...node, id, self: slices ? 0 : node.self, total: 0, children: []}));
    for (const pairs of slices ? profile.timeline.slice(slices[0], slices[1] + 1) : [])
      for (let i = 0; i < pairs.length; i += 2) nodes[pairs[i]].self += pairs[i + 1];
    for (const node of [...nodes].reverse()) {
      node.total += node.self;
      node.parent = nodes[node.parent];
      if (!node.parent || !node.total) continue;
      node.parent.total += node.total;
      node.parent.children.push(node);
    }
    for (const node of nodes) node.children.sort((a, b) => b.total - a.total);
    return nodes;
  }

  // Name to shares of `top`. A recursive function counts once in each sample's total.
  function flatten(top) {
    const functions = new Map(), callers = new Set();
    function visit(node) {
      const row = functions.get(node.name) ?? {name: node.name, self: 0, total: 0, samples: 0};
      const outermost = !callers.has(node.name);
      functions.set(node.name, row);
      row.samples += node.self;
      row.self += node.self / top.total;
      if (outermost) row.total += node.total / top.total;
      callers.add(node.name);
      node.children.forEach(visit);
      if (outermost) callers.delete(node.name);
    }
    (top.id ? [top] : top.children).forEach(visit);
    return functions;
  }

  const byOwnTime = functions => [...functions.values()].sort((a, b) => b.self - a.self || b.total - a.total);
  const whole = flatten(weigh(data)[0]);
  const before = data.before && flatten(weigh(data.before)[0]);
  const leaders = byOwnTime(whole).filter(row => row.self).slice(0, LEADERS).map(row => row.name);
  const change = (name, key) => (whole.get(name)?.[key] ?? 0) - (before.get(name)?.[key] ?? 0);
  const isFound = name => name.toLowerCase().includes(view.search);
  const foundSamples = node => node.id && isFound(node.name) ? node.total : lp.sum(node.children.map(foundSamples));

  function frameColour(name) {
    if (view.search) return isFound(name) ? lp.tint('var(--accent)', 0.6) : lp.tint('var(--rest)', 0.2);
    if (before) {
      const growth = change(name, 'total');
      return lp.tint(growth > 0 ? 'var(--bad)' : 'var(--good)', Math.min(0.6, 0.08 + 2 * Math.abs(growth)));
    }
    return leaders.includes(name) ? lp.tint(lp.colour(leaders.indexOf(name)), 0.6) : lp.tint('var(--rest)', 0.35);
  }

  const baseOf = top => top.id ? top.name : view.slices ? 'the chosen time' : 'the profile';

  function flameGraph(nodes) {
    const top = nodes[view.zoom], share = samples => format.percent(samples / top.total);
    return chart.flame(top, {
      label: node => node.name, colour: node => frameColour(node.name), onclick: node => update({zoom: node.id}),
      tip: node => `${node.name}\n${format.count(node.total)} samples${node.id < top.id ? '' :
        `: ${share(node.total)} of ${baseOf(top)}, of which its own ${share(node.self)}`}`,
    });
  }

  function timeline() {
    const series = [...leaders, 'the rest'].map(name => ({name, values: data.timeline.map(() => 0)}));
    series.at(-1).colour = 'var(--rest)';
    data.timeline.forEach((pairs, slice) => {
      for (let i = 0; i < pairs.length; i += 2)
        series.at(leaders.indexOf(data.nodes[pairs[i]].name)).values[slice] += pairs[i + 1] / data.rate / data.slice_seconds;
    });
    return chart.columns(series, {
      step: data.slice_seconds, x: {label: 'seconds'}, y: {label: 'processors'}, selected: view.slices,
      guides: data.alarms.map(alarm => ({at: alarm.seconds, label: 'alarm'})),
      onselect: (first, last) => update({slices: [first, last], zoom: 0}),
    });
  }

  function functionTable(top) {
    const functions = flatten(top);
    for (const name of before && !top.id ? before.keys() : [])
      if (!functions.has(name)) functions.set(name, {name, self: 0, total: 0, samples: 0});
    const columns = [
      {heading: 'Self', value: row => row.self, format: format.percent},
      {heading: 'Total', value: row => row.total, format: format.percent},
      before && {heading: 'Change in self', value: row => change(row.name, 'self'), format: format.change},
      {heading: 'Own samples', value: row => row.samples, format: format.count},
      {heading: 'Function', value: row => row.name, class: 'code'},
    ];
    return lp.table(columns.filter(Boolean), byOwnTime(functions).filter(row => isFound(row.name)),
      {onclick: row => search(row.name)});
  }

  function update(changes) {
    Object.assign(view, changes);
    const nodes = weigh(data, view.slices), top = nodes[view.zoom];
    const seconds = slice => format.real(slice * data.slice_seconds);
    byId('selection').textContent = [
      view.slices && `${seconds(view.slices[0])} to ${seconds(view.slices[1] + 1)} s`,
      view.search && `${format.percent(foundSamples(top) / top.total)} of the samples match`,
    ].filter(Boolean).join(' · ');
    byId('timeline').replaceChildren(timeline());
    byId('flame').replaceChildren(top.total ? flameGraph(nodes) : 'No samples.');
    byId('base').textContent = `Shares are of the ${format.count(top.total)} samples of ${baseOf(top)}` +
      (top.id ? `, which are ${format.percent(top.total / nodes[0].total)} of ${baseOf(nodes[0])}.` : '.');
    byId('functions').replaceChildren(functionTable(top));
  }

  function search(text, changes) {
    byId('search').value = text;
    update({...changes, search: text.toLowerCase()});
  }

  const sampled = !data.rate ? [] : [
    ['seconds', format.real(data.seconds)],
    ['lost', format.count(data.lost_samples)],
    ['incomplete', format.count(data.incomplete_samples)],
    ['busy-waiting', format.count(data.busy_waiting_samples)],
    ['exit status', data.interrupted ? 'interrupted' : format.count(data.exit_status)],
  ];
  byId('facts').append(lp.figures([['samples', format.count(data.samples)], ...sampled]), ...lp.ending(),
    ...data.alarms.map(alarm => html('p', {class: 'bad'},
      `Watchdog: ${alarm.what} held ${format.percent(alarm.share)} of the samples at ` +
      `${format.real(alarm.seconds)} s, in ${alarm.function}.`)));
  if (before) byId('flame-hint').append(` Red has grown since ${data.before.command}, and green has shrunk.`);
  byId('time').hidden = !data.timeline.length;
  byId('search').addEventListener('input', event => update({search: event.target.value.toLowerCase()}));
  byId('reset').addEventListener('click', () => search('', {slices: null, zoom: 0}));
  update({});
})();
