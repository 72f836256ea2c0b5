"""The English that is needed to make sentences of a designer's names."""

import re

from balancebook.core import words


def _listed(text: str) -> frozenset[str]:
    return frozenset(text.split())


TRANSITIVE = _listed("""
    accuse activate attack bank banish bet bid block build buy call cast challenge claim collect
    cure declare defend destroy discard draft draw drop equip exchange feed gain gather give guess
    harvest heal hire keep lay lead name offer pay place plant play predict raise recruit reroll
    reserve return reveal roll sacrifice scrap sell serve spend stake steal summon swap take target
    trade trash treat upgrade use visit vote wager watch
""")
INTRANSITIVE = _listed("""
    advance bluff check climb continue dig drive explore fight flee fly fold go hit hold hunt jump
    leave move rest retreat run sail search stand stay stick stop travel wait walk withdraw work
""")
_PAST = {"bought": "buy", "kept": "keep", "sold": "sell", "taken": "take", "laid": "lay"}
# Options that only close a turn.
CLOSING = _listed("done end finish finished nothing pass skip")
# A choice with such a name needs no "as the …".
PLAIN = _listed("""
    act action card cell choice first hex item n one option piece pick second space spot square
    thing tile which x
""")
_STATES = _listed("""
    active alive asleep away bust dead done down free frozen hidden home immune in lit open out
    ready safe set shut sick stuck up
""")
# What is in these is called by its own name: "1 Ruby", but "1 Coal share".
CONTAINERS = _listed("""
    bag bank chips goods hand inventory pool purse reserve resources stash stock store stores supply
    tokens treasury wallet
""")
DISCARDS = _listed("bin box discard discarded discards grave graveyard lid scrap spent trash waste")
_OF_CARDS = _listed("card cards deck discard discards hand")


def verb_in(name: str) -> str:
    """The verb that a name is, or is the past of. It may be empty."""
    word = name.casefold()
    stems = (word, _PAST.get(word, ""), word.removesuffix("d"), word.removesuffix("ed"))
    return next((it for it in stems if it in TRANSITIVE), "")


def action_in(label: str) -> tuple[str, str]:
    """An option such as `Take three`, as its verb and the rest. Both are empty if it starts with none."""
    first, _, rest = label.partition(" ")
    verb = first.casefold()
    return (verb, rest) if verb in TRANSITIVE | INTRANSITIVE else ("", "")


def third_person(verb: str) -> str:
    if verb == "are":
        return "is"
    if re.search("[^aeiou]y$", verb):
        return f"{verb[:-1]}ies"
    return f"{verb}es" if re.search("(s|x|ch|sh|o)$", verb) else f"{verb}s"


def is_a_state(name: str) -> bool:
    """Whether someone can *be* it."""
    return name in _STATES or (name.endswith("ed") and " " not in name)


def one_of(noun: str) -> str:
    """`coin` for `coins`. Only a plain plural is changed, so `life` and `dice` stay."""
    candidates = (f"{noun[:-3]}y", noun[:-1], noun[:-2]) if re.search("[^sui]s$", noun) else ()
    return next((it for it in candidates if it and words.plural(it) == noun), noun)


def noun_for_pieces(names: set[str]) -> str:
    return "card" if names & _OF_CARDS else "tile" if "tiles" in names else "piece"


def with_article(noun: str) -> str:
    return f"{'an' if noun[:1] in 'aeio' else 'a'} {noun}"
