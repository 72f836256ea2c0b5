// Draws a game as one seat sees it, after a given history of rolls, draws and choices.
({ GameMatch, Naming, game, weighOptions }) => {
  window.viewAfter = (rules, extras, luck, options) => {
    const scripted = { float: () => luck.shift(), below: (count) => Math.floor(luck.shift() * count) };
    class ScriptedMatch extends GameMatch {
      goOn() {
        this.chance = scripted;
        super.goOn();
      }
    }
    const [match, names] = [new ScriptedMatch(rules, { ...extras, plain: null }, 0n), ["Player 1", "Player 2", "Player 3"].slice(0, rules.seats)];
    for (const option of options) match.play(new Naming(match, names, "all").options(match).indexOf(option));
    const seat = match.mover;
    const { table, story, controls } = game.draw(match, { names, eyes: seat, you: seat, focus: seat, pictures: [], onMove: () => {} });
    const page = [...table, ...controls].map((it) => it.outerHTML).join("");
    const hint = extras.learner && weighOptions(extras.learner, match);
    return { page, story: story.map((it) => [it.text, it.isNew]), hint, luckLeft: luck.length };
  };
};
