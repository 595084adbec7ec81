// The page of `longpole report`: its sections in order, without those that have nothing to show.
(() => {
  const {html} = lp;
  const sections = [
    ['findings', 'Findings', report.findings],
    ['scenarios', 'Scenarios', report.scenarios],
    ['path', 'Critical path', report.criticalPath],
    ['sweeps', 'Sweeps', report.sweeps],
    ['top-down', 'Top-down', report.topDown],
    ['time', 'Over time', report.overTime],
    ['stacks', 'Call stacks', report.stacks],
    ['code', 'Code', report.code],
    ['timeline', 'Timeline', report.timeline],
    ['workload', 'Workload', report.workload],
    ['set-up', 'Set-up', report.setUp],
  ];

  lp.byId('sections').append(html('section', {id: 'summary'}, report.summary()));
  for (const [id, title, draw] of sections) {
    const content = draw();
    if (!content) continue;
    lp.byId('sections').append(html('section', {id}, html('h2', {}, title), content));
    lp.byId('contents').append(html('a', {href: `#${id}`}, title));
  }
})();
