// Sweeps: a curve for one axis, and a heat map too for two or more.
(() => {
  const {html, format, chart, data} = lp;
  const FLAT = 0.005, CURVE_HEIGHT = 180, FULL_COLOUR_GAIN = 0.2;
  const gain = speedup => Number.isFinite(speedup) ? speedup - 1 : null;
  const brief = axis => axis.key.replace(/\+.*/, ' etc.');
  const swing = ({speedups}) => Math.max(...speedups.filter(Number.isFinite)) - Math.min(...speedups.filter(Number.isFinite));

  const curve = (sweep, axis) => report.panel(sweep.name,
    html('p', {class: 'hint', tip: axis.key.replaceAll('+', '\n')}, html('code', {}, brief(axis)),
      sweep.axes.length > 1 && ', the others at their best', axis.knee && `; knee at ${axis.knee}`),
    chart.curves(axis.values, [{name: brief(axis), values: axis.speedups.map(gain)}],
                 {format: format.change, height: CURVE_HEIGHT, leastSpan: 0.02, marked: axis.knee}));

  // Points are numbered with the last axis changing fastest. A cell is the best over the axes after the second.
  function heatMap(sweep) {
    const [rows, columns] = sweep.axes, each = sweep.count / rows.values.length / columns.values.length;
    const cell = at => gain(Math.max(...sweep.speedups.slice(at * each, (at + 1) * each).filter(Number.isFinite)));
    const gains = rows.values.map((_, row) => columns.values.map((_, column) => cell(row * columns.values.length + column)));
    const widest = gains.flat().reduce((most, value) => Math.max(most, Math.abs(value)), FULL_COLOUR_GAIN);
    return report.panel(sweep.name,
      report.hint(html('code', {}, brief(rows)), ' down, ', html('code', {}, brief(columns)), ' across',
                  each > 1 && ', the others at their best'),
      chart.heatMap(rows.values, columns.values, gains, {format: format.change,
        colourOf: value => lp.tint(lp.colour(value < 0 ? 3 : 2), 0.06 + 0.7 * Math.abs(value) / widest)}));
  }

  const pictures = sweep => sweep.axes.length === 1 ? curve(sweep, sweep.axes[0])
    : [heatMap(sweep), sweep.axes.filter(axis => swing(axis) >= FLAT).map(axis => curve(sweep, axis))];

  report.sweeps = () => {
    const answers = data.usual_sweeps ?? data.whatif;
    const sweeps = (answers?.sweeps ?? []).filter(sweep => sweep.axes.length > 0).map(sweep => ({...sweep,
      speedups: answers.scenarios.slice(sweep.first, sweep.first + sweep.count).map(one => one.speedup)}));
    if (sweeps.length === 0) return report.gap('sweeps');
    const isAnswered = sweep => sweep.speedups.filter(Number.isFinite).length > sweep.count / 2;
    const isFlat = sweep => sweep.speedups.every(speedup => Math.abs(gain(speedup)) < FLAT);
    const list = (words, some) => some.length > 0 && report.hint(`${words}: ${some.map(sweep => sweep.name).join('; ')}.`);
    const answered = sweeps.filter(isAnswered);
    return [report.hint('The gain over the baseline as a resource changes. A dashed line marks the knee, past which more buys little. ',
                        report.download('sweeps')),
            html('div', {class: 'panels small'}, answered.filter(sweep => !isFlat(sweep)).map(pictures)),
            list(`Within ${format.percent(FLAT)} of the baseline throughout`, answered.filter(isFlat)),
            list('With too few answers to draw', sweeps.filter(sweep => !isAnswered(sweep)))];
  };
})();
