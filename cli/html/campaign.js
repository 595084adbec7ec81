// The page of `longpole campaign`.
(() => {
  const {html, format, chart, data} = lp;
  const DRAWN = 40;
  const gain = speedup => Number.isFinite(speedup) ? speedup - 1 : null;
  const done = data.workloads.filter(workload => !workload.failure);
  const ranked = data.scenarios.map((scenario, index) => ({...scenario, index})).slice(1)
    .filter(scenario => scenario.workloads).sort((a, b) => b.speedup - a.speedup);
  const drawn = ranked.slice(0, DRAWN);

  lp.byId('facts').append(
    lp.figures([['workloads', format.count(done.length)], ['failed', format.count(data.failures)],
                ['scenarios', format.count(ranked.length)]]),
    ...lp.sample(done.some(one => one.sampled_instructions) && lp.sum(done.map(one => one.sampled_instructions ?? one.instructions)),
                 lp.sum(done.map(one => one.instructions))),
    ...lp.ending(),
    ...data.workloads.filter(workload => workload.failure)
      .map(({name, failure}) => html('p', {class: 'bad'}, `${name} failed: ${failure}`)),
    ...data.warnings.map(warning => html('p', {class: 'caution'}, warning)));

  lp.byId('means').append(chart.bars(
    drawn.map(({name, speedup}) => ({label: name, value: gain(speedup)})), {format: format.change}));
  lp.byId('scenarios').append(lp.table([
    {heading: 'What if', value: row => row.name},
    {heading: 'Mean', value: row => gain(row.speedup), format: format.change},
    ...lp.margins('95% interval', ranked, row => lp.margin(row, 'speedup')),
    ...ranked.some(row => row.verified_speedup)
      ? [{heading: 'Simulated', value: row => gain(row.verified_speedup), format: format.change}] : [],
    {heading: 'Worst', value: row => gain(row.worst.speedup), format: format.change},
    {heading: 'on', value: row => row.worst.workload},
    {heading: 'Best', value: row => gain(row.best.speedup), format: format.change},
    {heading: 'on', value: row => row.best.workload},
    ...ranked.some(row => row.workloads < done.length)
      ? [{heading: 'Workloads', value: row => row.workloads, format: format.count}] : [],
  ], ranked));

  lp.byId('matrix').append(chart.heatMap(
    drawn.map(scenario => scenario.name), done.map(workload => workload.name),
    drawn.map(({index}) => done.map(workload => gain(workload.scenarios[index].speedup))), {format: format.change}));
  lp.byId('workloads').append(lp.table([
    {heading: 'Workload', value: row => row.name},
    {heading: 'Instructions', value: row => row.instructions, format: format.short},
    ...done.some(row => row.sampled_instructions)
      ? [{heading: 'Sampled', value: row => row.sampled_instructions, format: format.short}] : [],
    {heading: 'Baseline IPC', value: row => row.scenarios[0].ipc, format: format.real},
    ...lp.margins('95% interval', done, ({scenarios: [one]}) => one.confidence_95 && lp.margin(one, 'cpi') / one.cpi),
    ...[['Branch', 'branch'], ['L1D', 'l1d'], ['LLC', 'llc']].map(([name, key]) =>
      ({heading: `${name} MPKI`, value: row => row.scenarios[0].mpki?.[key], format: format.real})),
    ...data.ending ? [{heading: 'Program', value: row => row.ending ?? ''}] : [],
  ], done));
})();
