// The scenarios by gain, and what the critical path of each is made of.
(() => {
  const {html, format, chart, data} = lp;
  const {baseline, largestFirst, groupOf} = report;
  const LEAST_ROWS = 6, MOST_ROWS = 16, STACKED_SCENARIOS = 8, NAMED_KINDS = 12, SHADES = [1, 0.7, 0.48, 0.32, 0.2];

  // Fastest first. Unless all fit, a sweep's best point is among the leaders, and its others follow.
  function rank() {
    const {scenarios, sweeps} = data.whatif;
    const ranked = scenarios.slice(1).filter(one => !one.unanswerable).sort((a, b) => b.speedup - a.speedup);
    const lesser = new Set(ranked.length <= MOST_ROWS ? [] : sweeps.flatMap(({first, count, best}) =>
      scenarios.slice(first, first + count).filter(one => one !== scenarios[best])));
    return {leaders: ranked.filter(one => !lesser.has(one)), others: ranked.filter(one => lesser.has(one))};
  }
  report.leadingScenarios = () => rank().leaders;

  const matters = one => report.tone(one.speedup) !== 'dim';
  const simulatedSpeedup = one => one.verified && baseline.verified
    ? one.speedup * (1 + one.verified.error) / (1 + baseline.verified.error) : null;

  function limit(one) {
    const [kind, cycles] = largestFirst(one.critical_path)[0];
    return `${data.words.edges[kind]}, ${Math.round(100 * cycles / one.cycles)}%`;
  }

  function table({leaders, others}) {
    const ranked = [...leaders, ...others];
    const widest = ranked.reduce((most, one) => Math.max(most, Math.abs(one.speedup - 1)), 0.05);
    const bar = speedup => report.meter(Math.abs(speedup - 1) / widest, `var(--${speedup < 1 ? 'bad' : 'good'})`);
    const name = one => html('span', {tip: Object.entries(one.settings).map(pair => pair.join(' = ')).join('\n')}, one.name);
    const gain = (heading, speedupOf) => ({heading, value: one => speedupOf(one) && speedupOf(one) - 1, format: format.change,
      draw: one => html('span', {class: report.tone(speedupOf(one))}, report.gain(speedupOf(one)))});
    return lp.table([
      {heading: 'Scenario', value: one => one.name, draw: name},
      gain('Gain', one => one.speedup), ...lp.margins('95% interval', ranked, one => lp.margin(one, 'speedup')),
      {heading: '', value: one => one.speedup, format: bar, class: 'bar wide'},
      ...baseline.verified ? [gain('Simulated', simulatedSpeedup),
                              {heading: 'Error', value: one => one.verified?.error, format: format.change}] : [],
      {heading: 'IPC', value: one => one.ipc, format: format.real},
      {heading: 'Then limited by', value: limit, class: 'dim wide'},
    ], ranked, {limit: Math.min(MOST_ROWS, leaders.length, Math.max(LEAST_ROWS, leaders.findLastIndex(matters) + 2))});
  }

  function agreement() {
    const checked = data.whatif.scenarios.filter(one => one.verified);
    if (checked.length === 0) return report.prose('`--verify` has the cycle-level simulator check each. ');
    const errors = checked.map(one => Math.abs(one.verified.error));
    return `The error is that of the graph's cycles against the cycle-level simulator's. Over ${checked.length} ` +
           `simulations, its mean is ${format.percent(lp.sum(errors) / errors.length)} and its worst ` +
           `${format.percent(errors.reduce((a, b) => Math.max(a, b)))}. `;
  }

  function unanswered() {
    const rows = data.whatif.scenarios.filter(one => one.unanswerable || one.unverifiable);
    return rows.length > 0 && html('details', {},
      html('summary', {class: 'caution'}, `${rows.length} with no answer or no check`),
      lp.table([{heading: 'Scenario', value: one => one.name},
                {heading: 'Why', value: one => one.unanswerable ?? one.unverifiable}], rows));
  }

  report.scenarios = () => {
    if (!baseline) return report.gap('scenarios');
    const ranking = rank();
    return data.whatif.scenarios.length > 1 && [
      report.hint('One pass of the graph answers them all. ', agreement(), report.download('scenarios')),
      report.gap('verification'), ranking.leaders.length > 0 && table(ranking), unanswered()];
  };

  // The largest kinds get shades of their group's colour, and the others are summed.
  function stackSeries(shown) {
    const peaks = {};
    for (const one of shown)
      for (const [kind, cycles] of Object.entries(one.critical_path)) peaks[kind] = Math.max(peaks[kind] ?? 0, cycles);
    const named = largestFirst(peaks).filter(([, cycles]) => cycles >= baseline.cycles / 200).slice(0, NAMED_KINDS).map(([kind]) => kind);
    const series = report.groups.flatMap(group => named.filter(kind => groupOf(kind) === group).map((kind, rank) => ({
      name: data.words.edges[kind], colour: lp.pale(group.colour, SHADES[rank] ?? SHADES.at(-1)),
      values: shown.map(one => one.critical_path[kind] ?? 0)})));
    const rest = shown.map((one, row) => one.cycles - lp.sum(series.map(({values}) => values[row])));
    return rest.some(cycles => cycles >= baseline.cycles / 1000) ? [...series, {name: 'the rest', colour: 'var(--rest)', values: rest}] : series;
  }

  report.criticalPath = () => {
    if (!baseline) return null;
    const shown = [baseline, ...report.leadingScenarios().filter(matters).slice(0, STACKED_SCENARIOS)];
    return [report.hint('The cycles of the baseline and of the scenarios that change them, by what the critical path waits for. ' +
                        'When one cause goes, the path moves, and others may grow.'),
            chart.stacks(shown.map(one => one.name), stackSeries(shown))];
  };
})();
