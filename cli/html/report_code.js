// Annotated source and assembly of the functions that hold most of the critical path.
(() => {
  const {html, format, data} = lp;
  const {baseline} = report;
  const CONTEXT_LINES = 3, LEAST_SHARE = 0.0005;
  const listings = data.listings.filter((listing, rank) => rank === 0 || listing.cycles >= LEAST_SHARE * baseline.cycles);
  const keyOf = ({file, line}) => `${file}:${line}`;
  const hottest = rows => rows.reduce((best, row) => row.cycles > best.cycles ? row : best);
  let functions = null;

  function shareCell(cycles, most) {
    const share = cycles / baseline.cycles;
    return html('td', {class: 'number share', style: `background:${lp.tint(lp.colour(1), 0.6 * cycles / (most || 1))}`,
                       tip: `${format.count(cycles)} cycles of the critical path`}, share >= LEAST_SHARE && format.percent(share));
  }

  const ellipsis = columns => html('tr', {}, html('td', {colspan: columns, class: 'dim'}, '⋯'));

  function sourceRows(file, lines, most) {
    const cycles = new Map(lines.map(one => [one.line, one.cycles]));
    const near = number => lines.some(({line}) => Math.abs(line - number) <= CONTEXT_LINES);
    const numbers = Object.keys(data.sources[file]).map(Number).filter(near);
    return [html('tr', {}, html('th', {colspan: 3, tip: file}, report.fileName(file))), numbers.map((line, at) => [
      at > 0 && line > numbers[at - 1] + 1 && ellipsis(3),
      html('tr', {'data-line': keyOf({file, line})}, shareCell(cycles.get(line) ?? 0, most),
        html('td', {class: 'number dim line'}, line), html('td', {class: 'text'}, data.sources[file][line]))])];
  }

  function source({lines}) {
    const files = [...new Set([...lines].sort((a, b) => b.cycles - a.cycles).map(one => one.file))].filter(file => data.sources[file]);
    return files.length > 0 && html('div', {class: 'listing'}, html('table', {}, files.map(file =>
      sourceRows(file, lines.filter(one => one.file === file), hottest(lines).cycles))));
  }

  // What commit waited for while this instruction was the oldest.
  function waits(pc) {
    const stack = report.largestFirst(data.tma.commit_stacks[pc] ?? {}).filter(([part]) => part !== 'committing');
    if (lp.sum(stack.map(([, cycles]) => cycles)) < 10 * LEAST_SHARE * data.tma.cycles) return null;
    const [[part]] = stack, name = key => data.words.commit_parts[key];
    return html('span', {class: 'tag', style: `background:${lp.tint(report.groupOf(part, 'commit_parts').colour, 0.25)}`,
      tip: stack.map(([key, cycles]) => `${name(key)}: ${format.count(cycles)} cycles`).join('\n')}, name(part));
  }

  function assembly({instructions}) {
    const most = hottest(instructions).cycles;
    const hasMoved = instructions.some(one => one.file_address && one.file_address !== one.pc);
    const headings = ['Path', 'Address', hasMoved && 'objdump', 'Instruction', 'Runs', data.tma && 'Commit waits'].filter(Boolean);
    return html('div', {class: 'listing'}, html('table', {},
      html('tr', {}, headings.map(text => html('th', {class: ['Path', 'Runs'].includes(text) ? 'number' : null}, text))),
      instructions.map((one, at) => [
        at > 0 && one.position > instructions[at - 1].position + 1 && ellipsis(headings.length),
        html('tr', {'data-line': one.line && keyOf(one), 'data-pc': one.pc}, shareCell(one.cycles, most),
          html('td', {class: 'dim'}, one.pc), hasMoved && html('td', {class: 'dim'}, one.file_address),
          html('td', {class: 'text', tip: one.line && report.lineOf(one)}, one.text),
          html('td', {class: 'number dim'}, format.short(one.executions)), data.tma && html('td', {}, waits(one.pc)))])));
  }

  // Marks an instruction or a line, with all that goes with it, and scrolls each listing but `still` to it.
  function mark({line, pc}, still) {
    for (const listing of functions.view.querySelectorAll('.listing')) {
      const rows = [...listing.querySelectorAll('tr')];
      const chosen = rows.filter(row => line ? row.dataset.line === line : pc && row.dataset.pc === pc);
      for (const row of rows) row.classList.toggle('chosen', chosen.includes(row));
      const centre = chosen.find(row => row.dataset.pc === pc) ?? chosen[0];
      if (centre && listing !== still) listing.scrollTop = centre.offsetTop - listing.clientHeight / 2;
    }
  }
  const markInstruction = one => mark({line: one.line && keyOf(one), pc: one.pc});

  const figures = ({lines, instructions}) => [['file', 'line', 'pc', 'instruction', 'executions', 'cycles', 'share'],
    ...[...lines, ...instructions].map(one => [one.file, one.line, one.pc, one.text, one.executions, one.cycles, one.cycles / baseline.cycles])];

  function draw(listing) {
    const text = source(listing);
    const onclick = ({target}) => target.closest('tr') && mark(target.closest('tr').dataset, target.closest('.listing'));
    queueMicrotask(() => markInstruction(hottest(listing.instructions)));
    return [html('div', {class: text ? 'panels' : 'alone', onclick}, text, assembly(listing)), lp.save.row(lp.save.csv(() => figures(listing))),
            !text && report.hint(listing.lines.length > 0 ? 'Its source was not at hand, or was left out.' : 'This code has no line numbers.')];
  }

  const listingOf = spot => listings.find(listing => listing.instructions.some(one => one.pc === spot.pc));
  report.hasListing = spot => listingOf(spot) !== undefined;
  report.showListing = spot => {
    functions.choose(listingOf(spot));
    queueMicrotask(() => markInstruction(spot));
  };

  report.code = () => {
    if (listings.length === 0) return null;
    functions = report.chooser(listings, ({name, cycles}) => html('span', {tip: name}, html('code', {}, report.brief(name, 32)),
      ` ${format.percent(cycles / baseline.cycles)}`), draw);
    return [report.hint('The share of the critical path at each line and at each instruction that ran. Click one to see what goes with it. ',
                        report.download('functions')), functions.buttons, functions.view];
  };
})();
