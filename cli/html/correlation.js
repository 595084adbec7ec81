// The page of `longpole correlate`. Its data is that command's JSON, and the metric to start with.
(() => {
  const {data, format, byId} = lp;
  const column = (heading, key, shown) => ({heading, value: row => row[key], format: shown});
  const runOf = row => row.scenario === 'baseline' ? row.workload : `${row.workload}, ${row.scenario}`;
  const error = data.like_for_like ? 'difference' : 'error';
  const runColumn = {heading: 'run', value: runOf};

  function scatter(groups, label, shown) {
    const series = groups.filter(group => group.rows.length).map(({name, colour, rows}) => ({
      name, colour, points: rows.map(row => ({x: row.reference, y: row.ours, label: runOf(row)}))}));
    return lp.chart.scatter(series, {diagonal: true,
      x: {label: `reference ${label}`, format: shown}, y: {label: `our ${label}`, format: shown}});
  }

  function showMetric() {
    const metric = byId('metric').value;
    const rows = data.comparisons.filter(row => row.metric === metric);
    const shown = ['instructions', 'cycles'].includes(metric) ? format.short : format.real;
    byId('scatter').replaceChildren(scatter([
      {name: 'within the tolerance', colour: lp.colour(0), rows: rows.filter(row => !row.outlier)},
      {name: 'outliers', colour: lp.colour(1), rows: rows.filter(row => row.outlier)}], metric, shown));
    const size = row => Math.abs(row.error ?? Number.MAX_VALUE);
    byId('runs').replaceChildren(lp.table(
      [runColumn, column('ours', 'ours', shown), column('reference', 'reference', shown),
        column(error, 'error', format.change)],
      rows.sort((a, b) => b.outlier - a.outlier || size(b) - size(a)), {limit: 10}));
  }

  const ipc = data.metrics.find(row => row.metric === 'ipc');
  byId('facts').append(
    lp.figures([['runs compared', format.count(data.runs)], [`mean IPC ${error}`, format.percent(ipc?.mean_error)],
      ['IPC bias', format.change(ipc?.bias)], ['outliers', format.count(data.outliers.length)]]),
    ...data.warnings.map(warning => lp.html('p', {class: 'hint'}, warning)));

  byId('metric').append(...data.metrics.map(({metric}) =>
    lp.html('option', {selected: metric === data.plotted ? '' : null}, metric)));
  byId('metric').addEventListener('change', showMetric);
  showMetric();

  byId('metrics').append(lp.table(
    [column('metric', 'metric'), column('runs', 'runs', format.count),
      column(`mean ${error}`, 'mean_error', format.percent), column('bias', 'bias', format.change),
      column('worst', 'worst_error', format.change), column('correlation', 'correlation', format.real),
      column('outliers', 'outliers', format.count)], data.metrics));

  if (!data.sweeps.length) byId('sweeps').remove();
  byId('sweeps')?.append(
    scatter([{name: 'speedups', colour: lp.colour(0), rows: data.speedups}], 'speedup', format.ratio),
    lp.table([column('workload', 'workload'), column('mean error', 'mean_speedup_error', format.percent),
      column('worst', 'worst_speedup_error', format.change),
      column('rank correlation', 'rank_correlation', format.real),
      column('our best', 'our_best'), column('reference’s best', 'reference_best')], data.sweeps));

  if (!data.divergences.length) byId('divergences').remove();
  byId('divergences')?.append(lp.table(
    [runColumn, column('in', 'kind'), column('after', 'instruction', format.count), column('ours', 'ours'),
      column('reference', 'reference'), column('at', 'pc'), column('function', 'function'),
      column('instruction', 'text')], data.divergences));
})();
