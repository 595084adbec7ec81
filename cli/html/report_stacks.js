// The critical path by call stack: a flame graph, and the program's own lines.
(() => {
  const {html, format, data, chart} = lp;
  const {baseline} = report;

  // Frames come each after its caller, with their depth.
  function grow({names, frames}) {
    const path = [{name: 'all', parent: null, self: 0, total: baseline.cycles, children: []}];
    for (const {name, depth, cycles, inclusive_cycles: total, inlined, library} of frames) {
      const parent = path[depth - 1];
      parent.children.push(path[depth] = {name: names[name].function, parent, self: cycles, total, inlined, library, children: []});
    }
    return path[0];
  }

  function flameGraph(root) {
    const picture = html('div', {class: 'flame'}), found = html('span', {class: 'dim'});
    const share = cycles => format.percent(cycles / root.total);
    let top = root;
    const isFound = node => node !== root && node.name.toLowerCase().includes(search.value.toLowerCase());
    const foundCycles = node => isFound(node) ? node.total : lp.sum(node.children.map(foundCycles));

    function colour(node) {
      if (search.value) return isFound(node) ? lp.tint('var(--accent)', 0.6) : lp.tint('var(--rest)', 0.2);
      return lp.tint(node === root || node.library ? 'var(--rest)' : lp.colour(1), node.inlined ? 0.25 : 0.5);
    }
    function draw(zoomed = top) {
      top = zoomed;
      found.textContent = search.value && `${share(foundCycles(root))} of the path matches`;
      picture.replaceChildren(chart.flame(top, {
        colour, onclick: draw, label: node => report.brief(node.name, 200),
        tip: node => `${lp.shorten(node.name, 300)}${node.inlined ? ' (inlined)' : ''}\n` +
          `${format.count(node.total)} cycles: ${share(node.total)} of the whole path, of which its own ${share(node.self)}`,
      }));
    }
    const search = html('input', {type: 'search', placeholder: 'Find a function', 'aria-label': 'Find a function', oninput: () => draw()});
    draw();
    return [html('div', {class: 'controls'}, search,
      html('button', {type: 'button', onclick: () => { search.value = ''; draw(root); }}, 'Show all'), found), picture];
  }

  const named = name => name && html('span', {tip: name}, report.brief(name, 48));
  const ownLines = rows => rows.length > 0 && report.panel('Your lines',
    report.hint('Each with the library code that it calls or has inlined.'),
    lp.table([
      {heading: 'Share', value: row => row.share, format: format.percent},
      {heading: 'Line', value: row => row.name, class: 'code'},
      {heading: 'Function', value: row => row.function, draw: row => named(row.function), class: 'code'},
      {heading: 'In libraries', value: row => row.library_cycles / baseline.cycles, format: format.percent},
      {heading: 'Most of that in', value: row => row.spent_in, draw: row => named(row.spent_in), class: 'code'},
    ], rows, {limit: 8}));

  report.stacks = () => data.stacks && [
    report.hint('Callers are above their callees, and width is cycles of the critical path. Libraries are grey, and ' +
                'inlined functions pale. Click a frame to zoom. ', report.download('callers')),
    flameGraph(grow(data.stacks.flame)), ownLines(data.stacks.own_lines)];
})();
