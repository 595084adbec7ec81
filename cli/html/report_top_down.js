// The top-down tree before and after reattribution, and the run over time.
(() => {
  const {html, format, chart, data} = lp;
  const {tma, words} = data;
  const LEAST_SHARE = 0.005, FIRST_PHASE_COLOUR = 5; // Those before it stand for parts of the machine.
  const COLOURS = {retiring: lp.colour(2), bad_speculation: lp.colour(3), frontend_bound: lp.colour(4), backend_bound: lp.colour(0)};
  const roots = Object.entries(COLOURS).map(([key, colour]) => ({key, colour, name: words.nodes[key]}));
  const wholePercent = share => `${Math.round(100 * share)}%`;
  const ancestors = key => tma.parents[key] ? [...ancestors(tma.parents[key]), key] : [key];

  const levelOne = () => chart.shares(['As counted', 'Reattributed'],
    roots.map(root => ({...root, values: [tma.level1, tma.reattributed].map(slots => slots[root.key] / tma.slots)})));

  function tree() {
    const before = {...tma.level1, ...tma.level2, ...tma.level3};
    const after = {...tma.reattributed, ...tma.reattributed_level2, ...tma.reattributed_level3};
    const row = key => {
      const path = ancestors(key);
      const cells = slots => [html('td', {class: 'number'}, format.percent(slots[key] / tma.slots)), html('td', {class: 'bar'},
        report.meter(slots[key] / tma.slots, lp.pale(COLOURS[path[0]], 1.25 - 0.25 * path.length)))];
      return html('tr', {class: `level-${path.length}`}, html('td', {}, words.nodes[key]), cells(before), cells(after),
        html('td', {class: 'number'}, key in tma.speedups && report.gain(tma.speedups[key])));
    };
    const isShown = key => key in COLOURS || Math.max(before[key], after[key]) >= LEAST_SHARE * tma.slots;
    const figures = () => [['node', 'level', 'counted', 'reattributed', 'speedup'], ...Object.keys(words.nodes).map(key =>
      [key, ancestors(key).length, before[key] / tma.slots, after[key] / tma.slots, tma.speedups[key]])];
    return html('div', {}, html('table', {class: 'tree'},
      html('thead', {}, html('tr', {}, html('th', {}, 'Slots'), html('th', {colspan: 2}, 'As counted'), html('th', {colspan: 2}, 'Reattributed'),
        html('th', {class: 'number'}, tma.causes && 'Gain if fixed'))),
      html('tbody', {}, Object.keys(words.nodes).filter(isShown).map(row))), lp.save.row(lp.save.csv(figures)));
  }

  const moves = () => report.panel('What wrong paths held', tma.moves.length === 0
    ? report.hint('Nothing: no wrong path cost the front or the back end a slot.')
    : lp.table([{heading: 'Lost while', value: move => words.moves[move.cause]},
                {heading: 'Counted as', value: move => words.nodes[move.from], class: 'dim'},
                {heading: 'Slots', value: move => move.held / tma.slots, format: format.percent},
                {heading: 'Moved to bad speculation', value: move => move.slots / tma.slots, format: format.percent}], tma.moves));

  function byFunction() {
    const places = tma.functions.filter(place => place.slots >= LEAST_SHARE * tma.slots);
    return places.length > 1 && report.panel('By function, reattributed', chart.stacks(places.map(place => report.brief(place.name)),
      roots.map(root => ({...root, values: places.map(place => place.reattributed[root.key] / tma.slots)})), {format: format.percent}));
  }

  report.topDown = () => tma && [
    report.hint(`All ${format.short(tma.slots)} dispatch slots, ${tma.width} to a cycle. A lost slot is counted where dispatch saw it ` +
                'lost; reattribution gives each cause the slots that fixing it would save.'),
    tma.causes_unknown && html('p', {class: 'caution'}, 'Causes are not weighed by their gain: ', report.prose(`${tma.causes_unknown}.`)),
    levelOne(), report.panels(tree(), html('div', {}, moves(), byFunction()))];

  function slotsOverTime() {
    const [first] = tma.intervals;
    const {buttons, view} = report.chooser(['reattributed', 'level1'], key => key === 'level1' ? 'As counted' : 'Reattributed',
      key => chart.columns(roots.map(root => ({...root, values: tma.intervals.map(one => one[key][root.key] / one.slots)})),
        {step: first.end_cycle - first.first_cycle, x: {label: 'cycles'}, y: {label: 'slots', format: wholePercent}}));
    return [buttons, view];
  }

  function phases({phases, intervals}) {
    const series = phases.map(({phase}, index) => ({name: `phase ${phase}`, colour: lp.colour(FIRST_PHASE_COLOUR + index),
                                                    values: intervals.map(one => one.phase === phase ? one.ipc : 0)}));
    const mpki = (heading, key) => ({heading, value: phase => phase[key], format: format.real});
    return [
      html('h3', {}, 'IPC by phase'), report.hint('Stretches that run the same code belong to one phase.'),
      chart.columns(series, {step: intervals[0].instructions, height: 170, x: {label: 'instructions'}, y: {label: 'IPC'}}),
      phases.length > 1 && lp.table([
        {heading: 'Phase', value: phase => phase.phase},
        {heading: 'Typical code', class: 'code', value: phase => report.brief(phase.function ?? phase.pc)},
        {heading: 'Instructions', value: phase => phase.share, format: format.percent},
        {heading: 'IPC', value: phase => phase.ipc, format: format.real},
        mpki('Branch MPKI', 'branch_mpki'), mpki('L1D MPKI', 'l1d_mpki'), mpki('LLC MPKI', 'llc_mpki')], phases, {limit: 8})];
  }

  report.overTime = () => {
    const parts = [tma?.intervals.length > 0 && slotsOverTime(), data.characterize?.intervals.length > 0 && phases(data.characterize)];
    return parts.some(Boolean) && parts;
  };
})();
