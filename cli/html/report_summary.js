// The top of the report, and its end: the run in a few figures, and what they rest on.
(() => {
  const {html, format, data} = lp;
  const {baseline, groups, groupOf, largestFirst} = report;

  function figures() {
    const {instructions} = data.whatif ?? data.tma, {cycles} = baseline ?? data.tma;
    const margin = baseline?.confidence_95 && lp.margin(baseline, 'cycles') / cycles;
    const pairs = [[`IPC${lp.beside(margin)}`, format.real(instructions / cycles)], ['instructions', format.short(instructions)],
                   [`cycles${lp.beside(margin)}`, format.short(cycles)]];
    for (const [key, name] of [['branch', 'branch'], ['l1d', 'L1D'], ['llc', 'LLC']]) {
      const mpki = data.characterize?.[`${key}_mpki`];
      if (Number.isFinite(mpki)) pairs.push([`${name} MPKI`, mpki.toFixed(1)]);
    }
    if (baseline?.verified)
      pairs.push(['graph against simulator', format.change(baseline.verified.error)]);
    else if (data.whatif?.recorded_cycles)
      pairs.push(['cycles as recorded', format.short(data.whatif.recorded_cycles)]);
    else if (baseline && data.tma)
      pairs.push([data.about.is_input ? 'IPC as recorded' : 'IPC in the simulator', format.real(data.tma.instructions / data.tma.cycles)]);
    return lp.figures(pairs);
  }

  // What fixing each cause would save, where that is known; otherwise the critical path.
  const causes = data.tma?.causes?.map(({words, group, share, name}) => ({words, share, isWork: name === 'retiring',
                                                                         group: groups.find(({key}) => key === group)}));
  const parts = causes ?? (baseline && largestFirst(baseline.critical_path).map(([kind, cycles]) =>
    ({words: data.words.edges[kind], share: cycles / baseline.cycles, group: groupOf(kind),
      margin: (baseline.confidence_95?.critical_path?.[kind][1] - cycles) / baseline.cycles})));

  function verdict() {
    const top = parts.find(part => !part.isWork) ?? parts[0];
    const best = report.leadingScenarios()[0], [hottest] = data.whatif.functions;
    const strong = text => html('b', {}, text);
    return html('p', {class: 'verdict'},
      `On ${data.about.machine}, the largest single cause ${causes ? 'of lost cycles' : 'on the critical path'} is `,
      strong(top.words), ` (${format.percent(top.share)}${lp.beside(top.margin)})`,
      hottest?.function && [', and the hottest function is ', strong(report.brief(hottest.name)),
        ` (${format.percent(hottest.share)}${lp.beside(report.functionMargin(hottest.name))})`], '.',
      best?.speedup >= 1.005 && [' The scenario that gains most is ', strong(best.name), ', at ', strong(report.gain(best.speedup)),
        lp.beside(lp.margin(best, 'speedup')), '.']);
  }

  function byGroup() {
    const sums = groups.map(group => {
      const own = parts.filter(part => part.group === group), share = lp.sum(own.map(part => part.share));
      return {colour: group.colour, values: [share], name: `${group.name} ${format.percent(share)}`,
              tip: own.map(part => `${part.words}: ${format.percent(part.share)}${lp.beside(part.margin)}`).join('\n')};
    });
    return lp.chart.shares([''], sums.filter(({values}) => values[0] >= 0.0005).sort((a, b) => b.values[0] - a.values[0]));
  }

  report.summary = () => [
    figures(), baseline && [verdict(), byGroup()],
    lp.sample(data.whatif?.sampled_instructions, data.whatif?.instructions), lp.ending(),
    data.warnings.map(warning => html('p', {class: 'caution'}, report.prose(`${report.capital(warning)}.`)))];

  report.setUp = () => {
    const {about, whatif} = data;
    const settings = Object.entries(about.settings).map(([key, value]) => `${key} = ${value}`);
    const facts = [
      [about.is_input ? 'Input' : 'Program', about.subject], ['Recorded from', about.origin !== about.subject && about.origin],
      ['Machine', [about.machine, ...settings].join(', ')],
      ['Measured', whatif && `${format.count(whatif.instructions)} instructions, after ${format.count(whatif.warmup_instructions)} of warm-up`],
      ...[...new Set([...whatif?.assumptions ?? [], ...data.tma?.assumptions ?? []])].map(text => ['Assumed', report.prose(text)])];
    return [html('dl', {}, facts.filter(([, text]) => text).map(([term, text]) => [html('dt', {}, term), html('dd', {}, text)])),
            html('details', {}, html('summary', {}, 'Every parameter of the machine'), html('pre', {}, about.machine_text))];
  };
})();
