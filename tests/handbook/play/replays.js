// Plays games on the browser's engines, with the random numbers that Python's bots would get.
({ i, Random, GameMatch, Naming, Storyteller, TerritoryMatch, weighOptions }) => {
  const checksum = (numbers) => numbers.reduce((sum, it, place) => sum + (((it % 65521) + 65521) % 65521) * ((place % 1009) + 1), 0);
  window.replays = {
    games: (rules, extras, deals) =>
      deals.map(([seed, bots]) => {
        const [told, choiceRng] = [new GameMatch(rules, extras, BigInt(seed)), new Random(new Random(BigInt(seed)).bits())];
        while (told.mover >= 0) told.play(told.botMove(bots[told.mover], choiceRng));
        const match = told.plain;
        if (String(told.position()) !== String(match.position())) throw new Error("the story is of another game");
        const ending = match.fault ? [] : [...match.m.subarray(i.ENDING, i.ENDING + i.SEAT_CELLS + i.SEAT_WIDTH * rules.seats)].map((it) => it + 0);
        return [match.status, match.choices, checksum(match.events.flat()), checksum(match.position().slice(2)), ending];
      }),

    chances: (rules, extras, seed, moves) => {
      const match = new GameMatch(rules, extras, BigInt(seed));
      return moves.map((move) => {
        const weights = weighOptions(extras.learner, match.plain);
        match.play(move);
        return weights.map((it) => it / weights.reduce((sum, each) => sum + each));
      });
    },

    words: (rules, extras, seed, moves) => {
      const match = new GameMatch(rules, extras, BigInt(seed));
      const names = Array.from({ length: rules.seats }, (_, seat) => `Player ${seat + 1}`);
      const options = moves.map((move) => [new Naming(match, names, 0).options(match), match.play(move)][0]);
      const story = (seat) => new Storyteller(new Naming(match, names, seat ? seat - 1 : "all"), seat).lines(match.events, match.mover < 0);
      return [options, [0, 1].map((seat) => story(seat).map((it) => it.text))];
    },
    boards: (rules, deals) =>
      deals.map(([seed, bots]) => {
        const [match, streams] = [new TerritoryMatch(rules, BigInt(seed)), new Random(~BigInt(seed), 1)];
        const [choiceRng, positions] = [new Random(streams.bits()), [checksum(match.position())]];
        while (match.mover >= 0) {
          const move = match.botMove(bots[match.mover], choiceRng);
          if (!match.legalMoves().includes(move)) throw new Error(`${move} is not legal`);
          match.play(move);
          positions.push(checksum(match.position()));
        }
        return [positions, match.outcome().results.indexOf("win")];
      }),
  };
};
