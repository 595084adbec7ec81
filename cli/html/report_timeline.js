// A causal chain on a pipeline timeline: a row for each micro-op, and the chain's segments over them.
(() => {
  const {html, svg, format, chart, data} = lp;
  const ROW = 20, AXIS = 26, CHARACTER = 7.3, MARGIN_SHARE = 0.3, LEAST_MARGIN_CYCLES = 10, LEAST_CYCLES = 4, ZOOM = 2;
  const STAGES = [
    {from: 'fetch', name: 'in the front end', colour: lp.tint(lp.colour(4), 0.45)},
    {from: 'dispatch', name: 'waiting to issue', colour: lp.tint(lp.colour(1), 0.45)},
    {from: 'issue', name: 'executing', colour: lp.tint(lp.colour(2), 0.6)},
    {from: 'complete', name: 'waiting to commit', colour: lp.tint('var(--rest)', 0.4)},
  ];
  const ELIMINATED = {from: 'dispatch', name: 'eliminated or fused, so it needs no issue', colour: lp.tint(lp.colour(5), 0.3)};
  const UNISSUED = {from: 'dispatch', name: 'in the window, with no issue recorded', colour: lp.tint(lp.colour(9), 0.3)};
  const colourOf = segment => report.groupOf(segment.cause, 'causes').colour;
  const nameOf = flow => flow.instruction || flow.pc || `flow ${flow.flow}`;
  let chains = null;

  // A flow that the recording's end cut short lasts until `last`. One that commits with no issue never waited for it.
  function stagesOf({at}, last, hasIssues) {
    const end = at.commit ?? at.squash ?? last;
    const inWindow = 'issue' in at ? STAGES[1] : hasIssues && 'commit' in at ? ELIMINATED : UNISSUED;
    const reached = STAGES.with(1, inWindow).filter(stage => at[stage.from] <= end);
    return reached.map((stage, index) => ({...stage, begin: at[stage.from], end: at[reached[index + 1]?.from] ?? end}));
  }

  // Flows are numbered with their memory requests among them, so small steps are no gap.
  function rowsOf({timeline}) {
    const LARGEST_STEP = 4;
    return timeline.flatMap((flow, at) => at > 0 && flow.flow - timeline[at - 1].flow > LARGEST_STEP ? [null, flow] : [flow]);
  }

  function picture(chain) {
    const rows = rowsOf(chain), height = rows.length * ROW + AXIS;
    const margin = Math.max(LEAST_MARGIN_CYCLES, Math.round(MARGIN_SHARE * chain.cycles));
    const whole = [-margin, chain.cycles + margin], hasIssues = chain.timeline.some(flow => 'issue' in flow.at);
    const stages = flow => stagesOf(flow, chain.begin + whole[1], hasIssues);
    const middleOf = id => AXIS + (rows.findIndex(flow => flow?.flow === id) + 0.5) * ROW;
    const segments = chain.segments.filter(segment => middleOf(segment.flow) > AXIS);
    const legend = [...STAGES, ELIMINATED, UNISSUED].filter(({name}) => chain.timeline.flatMap(stages).some(stage => stage.name === name));
    const figures = () => [['flow', 'instruction', 'stage', 'begin', 'end'],
      ...chain.timeline.flatMap(flow => stages(flow).map(({name, begin, end}) => [flow.flow, nameOf(flow), name, begin, end]))];
    let [first, last] = whole, scale = null;

    const drawn = chart.frame(height, width => {
      const length = Math.floor(Math.min(36, width / 2.6 / CHARACTER)), left = length * CHARACTER + 10;
      scale = chart.scale([first, last], {}, left, width - 16);
      const isShown = cycle => cycle - chain.begin >= first && cycle - chain.begin <= last;
      const x = cycle => scale(Math.max(first, Math.min(last, cycle - chain.begin)));
      const span = (one, middle, thickness, colour, more) => x(one.end) > x(one.begin) &&
        chart.box(x(one.begin), middle - thickness / 2, x(one.end) - x(one.begin), thickness, colour, more);

      function row(flow, at) {
        const middle = AXIS + (at + 0.5) * ROW;
        if (!flow) return chart.text(0, middle, 'start', '⋯');
        const isOnChain = flow.flow === chain.flow || segments.some(segment => segment.flow === flow.flow);
        const about = `${nameOf(flow)}\n${report.placeOf(flow)}\nflow ${flow.flow}${flow.wrong_path ? ', squashed' : ''}`;
        return svg('g', {class: flow.wrong_path ? 'squashed' : null},
          chart.box(0, middle - ROW / 2, width, ROW, 'transparent', {tip: about}),
          chart.text(0, middle, 'start', lp.shorten(`${flow.further_micro_op ? '↳ ' : ''}${nameOf(flow)}`, length),
                     {class: isOnChain ? 'code value strong' : 'code'}),
          stages(flow).map(stage => span(stage, middle, ROW - 5, stage.colour,
            {tip: `${about}\n${stage.name}: ${format.count(stage.end - stage.begin)} cycles`})),
          isShown(flow.at.squash) && chart.text(x(flow.at.squash) + 6, middle, 'middle', '×'));
      }

      const joint = (segment, at) => {
        const later = segments[at - 1]?.flow ?? chain.flow;
        return later !== segment.flow && isShown(segment.end) &&
          svg('line', {class: 'joint', x1: x(segment.end), x2: x(segment.end), y1: middleOf(segment.flow), y2: middleOf(later)});
      };
      function link(segment) {
        const middle = middleOf(segment.flow), label = segment.cause.replaceAll('_', ' ');
        return [span(segment, middle, ROW - 4, colourOf(segment), {class: 'mark link',
                  tip: `${nameOf(segment)} ${data.words.causes[segment.cause]}\n${format.count(segment.cycles)} cycles`}),
                x(segment.end) - x(segment.begin) > label.length * CHARACTER &&
                  chart.text((x(segment.begin) + x(segment.end)) / 2, middle, 'middle', label, {class: 'cause'})];
      }
      return [svg('rect', {class: 'stall', x: x(chain.begin), y: AXIS - 4, width: x(chain.end) - x(chain.begin), height: height - AXIS + 4}),
        chart.text(0, 10, 'start', 'cycles into the stall'),
        scale.ticks.filter(Number.isInteger).map(tick => [chart.text(scale(tick), 10, 'middle', format.count(tick)),
          svg('line', {class: 'grid', x1: scale(tick), x2: scale(tick), y1: AXIS - 4, y2: height})]),
        rows.map(row), segments.map(joint), segments.map(link)];
    }, {legend, rows: figures});

    function show(from, to) {
      [first, last] = [from, to];
      drawn.redraw();
    }
    function zoom(factor, centre = (first + last) / 2) {
      factor = Math.min(factor, (last - first) / LEAST_CYCLES);
      show(centre - (centre - first) / factor, centre + (last - centre) / factor);
    }
    const pan = cycles => show(first + cycles, last + cycles);
    let held = null; // The cycle under the pointer.
    drawn.addEventListener('pointerdown', () => { held = null; });
    chart.onDrag(drawn, {move: (from, to) => pan((held ??= scale.inverse(from)) - scale.inverse(to))});
    drawn.addEventListener('wheel', event => {
      if (!event.ctrlKey) return;
      event.preventDefault();
      zoom(ZOOM ** -Math.sign(event.deltaY), scale.inverse(event.clientX - drawn.getBoundingClientRect().left));
    }, {passive: false});
    const actions = {'Zoom in': () => zoom(ZOOM), 'Zoom out': () => zoom(1 / ZOOM), Earlier: () => pan((first - last) / 4),
                     Later: () => pan((last - first) / 4), 'Whole stall': () => show(...whole)};
    return [html('div', {class: 'choices'}, Object.entries(actions).map(([name, onclick]) => html('button', {type: 'button', onclick}, name))), drawn];
  }

  const steps = chain => lp.table([
    {heading: 'From', value: segment => segment.begin - chain.begin, format: format.count},
    {heading: 'Cycles', value: segment => segment.cycles, format: format.count},
    {heading: 'Instruction', class: 'code', value: nameOf},
    {heading: 'What it does', value: segment => data.words.causes[segment.cause]},
    {heading: 'Where', class: 'code dim wide', value: report.placeOf},
  ], [...chain.segments].reverse(), {limit: 8});

  const draw = ({chain}) => [
    html('p', {}, 'From cycle ', format.count(chain.begin), ', ', html('code', {}, nameOf(chain)), ' stalls for ',
      html('b', {}, `${format.count(chain.cycles)} cycles`), `: ${data.words.symptoms[chain.symptom]}.`),
    picture(chain), steps(chain)];

  report.showChain = finding => chains.choose(finding);

  report.timeline = () => {
    if (!data.why) return null;
    const {findings, longest_stall: chain} = data.why;
    const choices = chain ? [{chain}] : findings.filter(finding => finding.chain);
    if (choices.length === 0) return null;
    chains = report.chooser(choices, finding => finding.title
      ? `${findings.indexOf(finding) + 1}. ${finding.title.split(':')[0]}` : 'The longest wait of commit', draw);
    return [report.hint('The outlined bars are a stall\'s chain: whatever arrived last, followed back until every cycle has a cause. ' +
                        'Faded rows were squashed at the ×. Drag to pan, and turn the wheel with Ctrl to zoom.'), chains.buttons, chains.view];
  };
})();
