// What kind of workload this is: its roofline, its mix, its locality and its parallelism.
(() => {
  const {svg, format, chart} = lp;
  const workload = lp.data.characterize;
  const HEIGHT = 230, REACH = 16, LEAST_SHARE = 0.005;
  const digits = value => `${+value.toPrecision(2)}`;

  function size(bytes) {
    const unit = Math.min(3, Math.floor(Math.log2(bytes || 1) / 10));
    return `${+(bytes / 1024 ** unit).toPrecision(3)} ${['B', 'KiB', 'MiB', 'GiB'][unit]}`;
  }

  // A run that moved nothing from DRAM has no intensity, and stands at the right-hand end.
  function rooflinePicture({work, ridge, peak, bandwidth, achieved, intensity: known}) {
    const intensity = known ?? ridge * REACH ** 2;
    const low = Math.min(intensity / 2, ridge / REACH), high = Math.max(intensity * 2, ridge * REACH);
    return chart.frame(HEIGHT, width => {
      const {x, y, marks} = chart.axes(width, HEIGHT, [low, high], [low * bandwidth, achieved / 2, peak * 2, achieved],
        {log: true, label: `${work} for each byte of DRAM traffic`, format: digits}, {log: true, label: 'billions a second', format: digits});
      const roof = [[low, low * bandwidth], [ridge, peak], [high, peak]].map(([across, up]) => `${x(across)},${y(up)}`);
      return [marks, svg('polyline', {points: roof.join(' '), style: 'fill:none;stroke:var(--dim);stroke-width:2'}),
        chart.text(x(high), y(peak) - 10, 'end', `peak ${digits(peak)}, DRAM ${digits(bandwidth)} GB/s`),
        svg('line', {class: 'guide', x1: x(intensity), x2: x(intensity), y1: y(achieved), y2: y(Math.min(peak, intensity * bandwidth))}),
        svg('circle', {class: 'mark', cx: x(intensity), cy: y(achieved), r: 6, style: `fill:${lp.colour(1)}`,
          tip: `${digits(achieved)} billion ${work} a second\n${known === null ? 'no DRAM traffic' : `${digits(known)} a byte`}`})];
    }, {rows: () => [['work', 'intensity', 'achieved', 'ridge', 'peak', 'bandwidth'], [work, known, achieved, ridge, peak, bandwidth]]});
  }

  const roofline = row => row.achieved > 0 && row.peak > 0 && report.panel(`Roofline of ${row.work}`,
    report.hint(`${format.percent(row.achieved / row.ceiling)} of the ${row.roof} roof`, row.intensity === null && ', with no DRAM traffic', '.'),
    rooflinePicture(row));

  const mix = () => report.panel('Micro-ops', report.hint(`${format.real(workload.micro_ops / workload.instructions)} to an instruction.`),
    chart.bars(workload.mix.filter(row => row.share >= LEAST_SHARE).sort((a, b) => b.share - a.share)
      .map(row => ({label: row.class, value: row.share})), {format: format.percent}));

  const locality = ({reuse}) => reuse.length > 1 && report.panel('Data accesses that would miss a cache of each size',
    report.hint(`It touches ${size(workload.data_bytes)}, and 90% of reuses fit in ${size(workload.working_set_90_bytes)}.`),
    chart.curves(reuse.map(row => size(row.bytes)), [{name: 'would miss', values: reuse.map(row => row.miss_rate)}],
                 {format: format.percent, height: HEIGHT, min: 0}));

  const parallelism = ({ilp}) => ilp.length > 1 && report.panel('Instruction-level parallelism in a window of each size',
    report.hint('With unit latencies, and no limit but the window.'),
    chart.curves(ilp.map(row => `${row.window}`), [{name: 'ILP', values: ilp.map(row => row.ilp)}], {height: HEIGHT, min: 0}));

  report.workload = () => workload
    ? report.panels(workload.roofline.map(roofline), mix(), locality(workload), parallelism(workload)) : report.gap('character');
})();
