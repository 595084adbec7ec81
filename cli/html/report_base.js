// What the sections of `longpole report` share. Each report_*.js adds its own to `report`, as a
// function that returns the section's content, or nothing when there is no data for it.
const report = (() => {
  const {html, format, data} = lp;

  // One hue for each part of the machine, in every picture. `among` is edges, causes or commit_parts.
  const groups = data.words.groups.map(group => ({...group, colour: lp.colour(group.colour)}));
  const groupOf = (key, among = 'edges') => groups.find(group => group[among].includes(key));

  const baseline = data.whatif?.scenarios[0];
  const fileName = path => path.slice(path.lastIndexOf('/') + 1);
  const largestFirst = object => Object.entries(object).sort((a, b) => b[1] - a[1]);
  const capital = text => text[0].toUpperCase() + text.slice(1);

  const gain = speedup => format.change(speedup === null ? null : speedup - 1);
  const tone = speedup => speedup >= 1.005 ? 'good' : speedup !== null && speedup <= 0.995 ? 'bad' : 'dim';

  // The margin of a function's share of the baseline's path, or null.
  function functionMargin(name) {
    const row = data.whatif.functions.find(one => one.name === name);
    return row?.cycles_high ? (row.cycles_high - row.cycles) / baseline.cycles : null;
  }

  // A function without its template arguments and parameters.
  const briefNames = new Map(Object.entries(data.words.functions));
  const brief = (name, length = 60) => lp.shorten(briefNames.get(name) ?? name ?? '', length);

  // "chase.c:36", or else the address.
  const lineOf = spot => spot.file && spot.line ? `${fileName(spot.file)}:${spot.line}` : spot.pc ?? '';
  const placeOf = spot => [brief(spot.function), lineOf(spot)].filter(Boolean).join(', ');

  // Text from Longpole's messages, in which `this` is code.
  const prose = text => text.split('`').map((part, index) => index % 2 ? html('code', {}, part) : part);
  const hint = (...words) => html('p', {class: 'hint'}, words);
  const gap = part => data.gaps[part] && html('p', {class: 'gap'}, prose(`${capital(data.gaps[part])}.`));
  const panel = (title, ...content) => html('div', {}, html('h3', {}, title), content);
  const panels = (...content) => html('div', {class: 'panels'}, content);

  // A bar in a table, of that share of its cell.
  const meter = (share, colour) => html('div', {class: 'meter', style: `width:${100 * share}%;background:${colour}`});

  // Buttons, of which one at a time has `draw(choice)` shown in `view`.
  function chooser(choices, label, draw) {
    const view = html('div');
    const buttons = choices.map(choice => html('button', {type: 'button', onclick: () => choose(choice)}, label(choice)));
    function choose(chosen) {
      choices.forEach((choice, at) => buttons[at].setAttribute('aria-pressed', choice === chosen));
      view.replaceChildren(html('div', {}, draw(chosen)));
    }
    choose(choices[0]);
    return {buttons: html('div', {class: 'choices'}, buttons), view, choose};
  }

  const download = name => data.csv[name] && html('a', {class: 'download', download: `${name}.csv`,
    href: `data:text/csv;charset=utf-8,${encodeURIComponent(data.csv[name])}`}, `${name}.csv`);

  return {groups, groupOf, baseline, fileName, largestFirst, capital, gain, tone, functionMargin, brief, lineOf, placeOf,
          prose, hint, gap, panel, panels, meter, chooser, download};
})();
