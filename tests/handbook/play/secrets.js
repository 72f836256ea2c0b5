// Draws a game as one seat sees it, after a given history of rolls, draws and choices.
({ GameMatch, Narrator, game, weighOptions }) => {
  window.viewAfter = (rules, extras, luck, options) => {
    const scripted = { float: () => luck.shift(), below: (count) => Math.floor(luck.shift() * count) };
    class ScriptedMatch extends GameMatch {
      goOn() {
        this.chance = scripted;
        super.goOn();
      }
    }
    const [match, names] = [new ScriptedMatch(rules, extras, 0n), ["Player 1", "Player 2", "Player 3"].slice(0, rules.seats)];
    for (const option of options) match.play(new Narrator(rules, names, "all").options(match).indexOf(option));
    const parts = game.draw(match, { names, eyes: match.mover, onMove: () => {} });
    return { page: parts.map((it) => it.outerHTML).join(""), hint: weighOptions(extras.learner, match), luckLeft: luck.length };
  };
};
