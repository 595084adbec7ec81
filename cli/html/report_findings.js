// The findings of `longpole why`: what is wrong, where, and what mending it would gain.
(() => {
  const {html, format, data} = lp;
  const OPEN_AT_FIRST = 2, CONTEXT_LINES = 2, TAB_COLUMNS = 8, NOTABLE_COLD_SHARE = 0.1, LEAST_SHARE = 0.0005;

  function excerpt({file, line}) {
    const lines = Object.entries(data.sources[file] ?? {}).filter(([number]) => Math.abs(number - line) <= CONTEXT_LINES)
      .map(([number, text]) => [number, text.replace(/^\t+/, tabs => ' '.repeat(TAB_COLUMNS * tabs.length))]);
    const indent = Math.min(...lines.map(([, text]) => text.search(/\S/)).filter(column => column >= 0));
    return lines.length > 0 && html('pre', {class: 'excerpt'}, lines.map(([number, text]) =>
      html('div', {class: +number === line ? 'chosen' : null}, html('span', {class: 'dim'}, number.padStart(5), '  '), text.slice(indent))));
  }

  const figure = (text, label, tone, kind = '') => html('span', {class: `figure ${kind}`}, html('b', {class: tone}, text), label);

  const scope = ({lines}) => lines === null ? 'everywhere' : lines > 1 ? `at ${lines} lines` : 'at this line';

  function heading(finding, index) {
    const [name, ...rest] = finding.title.split(': ');
    const {speedup, simulated_speedup: simulated} = finding;
    return html('summary', {}, html('span', {class: 'rank'}, index + 1),
      html('span', {class: 'what'}, html('b', {}, name), rest.length > 0 && `: ${rest.join(': ')}`,
        html('span', {class: 'code dim'}, report.placeOf(finding), finding.place_count > 1 && ` and ${finding.place_count - 1} more`)),
      html('span', {class: 'costs'},
        finding.share >= LEAST_SHARE && figure(format.percent(finding.share), 'of the cycles'),
        figure(report.gain(speedup), `if fixed ${scope(finding.fixes[0])}`, report.tone(speedup), 'gain'),
        simulated !== null && figure(report.gain(simulated), 'simulated', report.tone(simulated))));
  }

  function links(finding) {
    return html('p', {class: 'controls'},
      report.hasListing(finding) && html('a', {href: '#code', onclick: () => report.showListing(finding)}, 'Annotated code'),
      finding.chain && html('a', {href: '#timeline', onclick: () => report.showChain(finding)},
        `Worst instance: ${format.count(finding.chain.cycles)} cycles`));
  }

  const FIXERS = {programmer: 'A programmer can', architect: 'An architect can', either: 'No one fix gains, but one can'};
  const remedy = fix => [
    html('p', {}, `${FIXERS[fix.by]} ${fix.action}`, fix.speedup !== null && [': ', html('b', {}, report.gain(fix.speedup)), ` if done ${scope(fix)}`], '.'),
    fix.unanswerable && html('p', {class: 'caution'}, 'No gain is projected: ', report.prose(fix.unanswerable)),
    html('pre', {class: 'scenario', tip: 'The scenario behind the gain. Save it as a file for -s.'}, fix.scenario.trim())];

  const otherPlaces = ({places, place_count: count}) => places.length > 1 && html('p', {class: 'dim'}, 'Also at ',
    places.slice(1).map(report.placeOf).join('; '), count > places.length && `; and ${count - places.length} more`, '.');

  const card = (finding, index) => html('details', {class: 'finding', open: index < OPEN_AT_FIRST ? '' : null},
    heading(finding, index), report.panels(
      html('div', {}, html('p', {}, finding.explanation), finding.fixes.map(remedy)),
      html('div', {}, excerpt(finding) || (finding.pc && html('pre', {}, `${finding.pc}  ${finding.instruction}`)),
        otherPlaces(finding), links(finding))));

  // All that the graph alone can say of places.
  const hottestLines = () => data.whatif.lines.some(place => place.file) && [
    html('h3', {}, 'The lines that hold most of the critical path'),
    lp.table([{heading: 'Line', class: 'code', value: place => place.name},
              {heading: 'Function', class: 'code', value: place => report.brief(place.function)},
              {heading: 'Hottest instruction', class: 'code', value: place => place.text},
              {heading: 'Share', format: format.percent, value: place => place.share}], data.whatif.lines.slice(0, 5))];

  report.findings = () => {
    const {why} = data;
    if (!why) return [report.hint('Findings, the top-down tree and the timeline come from recorded times.'),
                      report.gap('timed'), data.whatif && hottestLines()];
    const cold = why.cold_cycles / why.cycles;
    return [
      why.findings.length === 0
        ? report.hint('Nothing stands out in the recorded times: no recurring stall or limit holds up much of the run.')
        : report.hint('Each stall is followed back to its cause, and no cycle counts twice. A gain comes from modelling ' +
                      'the run without that cause, so it can be more or less than the share. ', report.download('findings'), ' ', report.download('fixes')),
      cold >= NOTABLE_COLD_SHARE && html('p', {class: 'caution'},
        `${format.percent(cold)} of the cycles go to code that runs for the first time, and raise no finding.`),
      report.gap('fixes'), why.findings.map(card)];
  };
})();
