// The page of `longpole explore`: each study's decision, its Pareto front and the curve of each axis.
(() => {
  const {html, format, chart} = lp;
  const COSTS = ['area', 'power'];
  const gain = speedup => speedup === null ? null : speedup - 1;
  const hint = text => html('p', {class: 'hint'}, text);

  function decision(study) {
    const {best, cheapest_tie: cheapest, budget} = study, costs = COSTS.filter(cost => best[cost] !== null);
    const figures = [[`best gain${lp.beside(lp.margin(best, 'speedup'))}${study.illustrative_prices ? ', at illustrative prices' : ''}`,
                      format.change(gain(best.speedup))]];
    if (best.verified_speedup) figures.push(['simulated', format.change(gain(best.verified_speedup))]);
    for (const cost of costs) {
      figures.push([cost, format.real(best[cost])]);
      if (budget[cost] !== null) figures.push([`${cost} budget`, format.real(budget[cost])]);
    }
    figures.push(['machines', format.count(study.machines)],
                 [`evaluations, by ${study.method}`, format.count(study.evaluations)],
                 ['counts as a tie', format.percent(study.tie)]);
    const rows = [...Object.keys(best.settings).map(key => ({key, of: one => one.settings[key]})),
                  {key: 'gain', of: one => gain(one.speedup), format: format.change},
                  ...best.confidence_95 ? [{key: '95% interval', of: one => lp.margin(one, 'speedup'), format: format.margin}] : [],
                  ...costs.map(cost => ({key: cost, of: one => one[cost], format: format.real}))];
    const column = (heading, machine) => ({heading, value: row => row.of(machine), draw: row => row.format?.(row.of(machine))});
    const hasCheaper = cheapest.name !== best.name;
    return html('section', {}, html('h2', {}, `Sweep ${study.name}`), lp.figures(figures), lp.sample(study.sampled_instructions),
      lp.table([{heading: 'Key', value: row => row.key}, column('Best', best), ...hasCheaper ? [column('Cheapest that ties', cheapest)] : []],
               rows, {limit: rows.length}),
      !hasCheaper && hint('No cheaper machine that was evaluated ties with it.'),
      study.illustrative_prices && html('p', {class: 'caution'}, 'The shipped prices describe no process. Give your own in a study file.'));
  }

  function front(study, cost) {
    const points = machines => machines.map(one => ({x: one[cost], y: gain(one.speedup), label: one.name}));
    const others = study.evaluated.filter(one => !one.pareto), budget = study.budget[cost];
    const within = machines => points(machines.filter(one => one.within_budget));
    const over = machines => points(machines.filter(one => !one.within_budget));
    return html('section', {}, html('h2', {}, `Gain against ${cost}`),
      hint('No other machine is both as fast and as cheap as one on the front. Point at a machine for its values.'),
      chart.scatter([
        {name: 'over budget', colour: lp.tint(lp.colour(1), 0.3), points: over(others)},
        {name: 'within budget', colour: lp.tint(lp.colour(0), 0.3), points: within(others)},
        {name: 'Pareto front, over budget', colour: lp.colour(1), points: over(study.pareto)},
        {name: 'Pareto front', colour: lp.colour(0), points: within(study.pareto)},
        {name: 'best', colour: lp.colour(2), points: points([study.best])},
      ].filter(series => series.points.length), {x: {label: cost}, y: {label: 'gain', format: format.change}, height: 360,
                                                 guides: budget === null ? [] : [{at: budget, label: 'budget'}]}));
  }

  const curvePicture = axis => chart.curves(axis.values, [
    {name: 'DRAM 25% faster', colour: lp.tint(lp.colour(2), 0.6), values: axis.faster_dram?.speedups.map(gain)},
    {name: 'DRAM 25% slower', colour: lp.tint(lp.colour(1), 0.6), values: axis.slower_dram?.speedups.map(gain)},
    {name: 'as it is', colour: lp.colour(0), values: axis.speedups.map(gain)},
  ].filter(one => one.values), {format: format.change, leastSpan: 0.02, marked: axis.knee});

  function curve(axis) {
    const marks = [`swing ${format.percent(axis.swing)}`, axis.knee && `knee ${axis.knee}`,
                   axis.enough && `enough ${axis.enough}`, axis.pays && `pays up to ${axis.pays}`];
    return html('div', {}, html('h3', {}, axis.key),
      html('p', {class: 'hint'}, marks.filter(Boolean).join(', '),
           axis.knee_moves && html('span', {class: 'caution'}, '; the knee moves with DRAM latency')),
      curvePicture(axis));
  }

  const curves = study => html('section', {}, html('h2', {}, 'Each axis, with the others held'),
    hint('The axes that matter most come first. A dashed line marks the knee.'),
    html('div', {class: 'curves'}, study.axes.map(curve)));

  lp.byId('studies').append(
    ...lp.ending(), ...lp.data.warnings.map(warning => html('p', {class: 'caution'}, warning)),
    ...lp.data.studies.flatMap(study => [
      decision(study), ...COSTS.filter(cost => study.best[cost] !== null).map(cost => front(study, cost)), curves(study)]));
})();
