"""Numbers and lists as a designer would say them."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache

from pluralizer import Pluralizer

from balancebook.core.numbers import Label, Number, magnitude
from balancebook.core.value import Unit, Value, is_open

MINUS = "\N{MINUS SIGN}"
_MOST_PLACES = 12
_DUST = 1e-12  # a float this small is what rounding has left of 0
_NEVER_SEEN = 10  # over the trials: the widest interval of an event that was only never seen
_WIDE = 0.25  # a chance that is known less well than this is given with its range
_UNITS = {"number": "", "chance": "%", "chance gap": " percentage points"}


@dataclass(frozen=True)
class Caption:
    """What the page calls a param or an ask, and what it is counted in."""

    label: str = ""
    unit: str = ""
    is_hidden: bool = False  # from the play page

    def named(self, name: str) -> str:
        return self.label or name.replace("_", " ").strip() or name

    def quoted(self, name: str) -> str:
        """A bare name needs quotation marks to fit in a sentence."""
        return self.label or f"“{self.named(name)}”"

    def title(self, name: str) -> str:
        """For an axis or a column."""
        said = self.named(name)
        unit = self.unit and plural(self.unit)
        return capital(said) + (
            f" ({unit})" if unit and unit.casefold() not in said.casefold() else ""
        )


NO_CAPTION = Caption()


def _fixed(number: Number | int, places: int) -> str:
    """Rounded with halves away from zero, as `round` does in expressions."""
    top, bottom = number.as_integer_ratio()
    # A float just under a half, by rounding error alone, is rounded as that half.
    half = 500_000_001 if isinstance(number, float) else 500_000_000
    scaled = (abs(top) * 10 ** (places + 9) + half * bottom) // (bottom * 10**9)
    whole, part = divmod(scaled, 10**places)
    digits = f"{whole:,}" + (f".{part:0{places}}" if places else "")
    return ("-" if top < 0 and scaled else "") + digits


def _trimmed(digits: str) -> str:
    return digits.rstrip("0").rstrip(".") if "." in digits else digits


def plain(number: Number | int) -> str:
    """The number as it would be typed: a decimal where that is exact, else a fraction."""
    if isinstance(number, float):
        return f"{number:.12g}"
    if number.denominator == 1 or 10**_MOST_PLACES % number.denominator:
        return str(number)
    return _trimmed(_fixed(Fraction(number), _MOST_PLACES)).replace(",", "")


def label(obj: Label | float) -> str:
    return obj if isinstance(obj, str) else plain(obj).replace("-", MINUS)


def typed(raw: object) -> str:
    """A TOML value, as it would be typed."""
    if isinstance(raw, list):
        return f"[{', '.join(map(typed, raw))}]"
    if isinstance(raw, bool):
        return str(raw).lower()
    return plain(raw) if isinstance(raw, int | Fraction) else str(raw)


def amount(number: Number | int, extra_places: int = 0) -> str:
    """Two decimal places, or as many as it takes to show that the number is not zero."""
    size = magnitude(number)
    if isinstance(number, float) and size < _DUST:
        return "0"
    if size >= 10**15 or 0 < size < 1e-6:
        return f"{float(number):.{2 + extra_places}e}".replace("-", MINUS)
    places = max(2, 1 - math.floor(math.log10(size))) if size else 0
    digits = _fixed(number, places + extra_places)
    # Trailing zeros are kept on a rounded number, so 2.999 reads "3.00" and 3 reads "3".
    is_rounded = magnitude(Fraction(digits.replace(",", "")) - number) > size * 1e-12
    return (digits if is_rounded else _trimmed(digits)).replace("-", MINUS)


def percent(chance: Number | int, extra_places: int = 0) -> str:
    """A chance as a percentage. It reads 0% or 100% only if it is exactly that."""
    if chance in (0, 1):
        return f"{chance * 100:.0f}%" if isinstance(chance, float) else f"{chance * 100}%"
    most = 3 + extra_places
    for places in range(1 + extra_places, most + 1):
        digits = _fixed(chance * 100, places)
        if _trimmed(digits) not in ("0", "100"):
            return digits.replace("-", MINUS) + "%"
    if 0 < chance < 1:
        return f"<0.{'0' * (most - 1)}1%" if chance < 0.5 else f">99.{'9' * most}%"
    return amount(chance * 100, most) + "%"


def signed(number: Number, unit: Unit, extra_places: int = 0) -> str:
    """A change, without its unit. Chances move in percentage points."""
    if number == 0 or (isinstance(number, float) and abs(number) < _DUST):
        return "0"
    if unit == "number":
        size = amount(magnitude(number), extra_places)
    else:
        size = "100.0" if abs(number) == 1 else percent(magnitude(number), extra_places)[:-1]
    return size if size.startswith("<") else ("+" if number > 0 else MINUS) + size


def number_in(number: Number, unit: Unit, extra_places: int = 0) -> str:
    if unit == "chance gap":
        return f"{signed(number, unit, extra_places).lstrip('+')} percentage points"
    return percent(number, extra_places) if unit == "chance" else amount(number, extra_places)


def bound(number: Number, unit: Unit) -> str:
    """A goal's bound, as the designer typed it: 5%, not 5.0%."""
    scaled = number if unit == "number" else number * 100
    spelled = label(scaled)
    digits = amount(scaled) if "/" in spelled or len(spelled) > 8 else spelled
    return digits + _UNITS[unit]


def marked(text: str, value: Value) -> str:
    """Text about a value, with ≈ in front if the value is an estimate."""
    return f"≈{text}" if value.interval else text


def rough(value: Value, unit: Unit, extra_places: int = 0) -> str:
    """A value with only the digits that its interval supports."""
    assert value.number is not None
    number = value.number
    low, high = value.ends
    if unit != "chance" and magnitude(number) <= 1e-6 < high - low:
        number = Fraction(0)
    if low == high or is_open(low) or is_open(high) or not 1e-6 < magnitude(number) < 1e15:
        return number_in(number, unit, extra_places)
    scale = 1 if unit == "number" else 100
    margin = float(max(high - number, number - low)) * scale
    size = abs(float(number)) * scale
    room = min(size, 100 - size) if unit == "chance" and size < 100 else size
    first_digit = -math.floor(math.log10(room))
    places = min(-math.floor(math.log10(2 * margin)), max(first_digit + 1, 1 + (scale == 1)))
    # A possible event must not read as 0% or 100%, and a large number keeps two digits.
    least = max(first_digit, 0) if unit == "chance" else min(first_digit + 1, 0)
    places = max(places, least) + extra_places
    digits = _fixed(round(float(number), places) if places < 0 else number * scale, max(places, 0))
    digits = _trimmed(digits).replace("-", MINUS)
    return digits + _UNITS[unit].removesuffix("s" if digits.lstrip(MINUS) == "1" else "")


def say(value: Value, unit: Unit, extra_places: int = 0) -> str:
    """A value as a colleague would say it. An estimate always says that it is one."""
    if value.number is None:
        return "undefined"
    if value.interval is None:
        return number_in(value.number, unit, extra_places)
    low, high = value.interval
    if is_open(low) or is_open(high):
        seen = number_in(value.number, unit, extra_places)
        return f"{seen} (the {'most' if high > -low else 'least'} seen)"
    if unit == "chance" and value.number in (0, 1) and 0 < high - low < _WIDE:
        step = 10.0 ** min(math.floor(math.log10(high - low)), -2)
        reach = Fraction(math.ceil((high - low) / step)) * Fraction(f"{step:.0e}")
        return f"over {bound(1 - reach, unit)}" if value.number else f"under {bound(reach, unit)}"
    if unit == "chance" and high - low >= _WIDE:
        return with_range(value, unit)
    return f"about {rough(value, unit, extra_places)}"


def with_range(value: Value, unit: Unit) -> str:
    """Such as `about 52% (could be 49% to 55%)`."""
    if not value.interval or value.number is None or any(map(is_open, value.interval)):
        return say(value, unit)
    half = (value.interval[1] - value.interval[0]) / 2
    if unit == "chance" and value.number in (0, 1) and 0 < half < _WIDE / 2:
        return say(value, unit)
    low, high = (
        rough(Value(end, "simulated", (end - half, end + half)), unit) for end in value.interval
    )
    if low == high:
        low, high = (number_in(end, unit, 1) for end in value.interval)
    ends = re.sub(" percentage points?", "", f"{low} to {high}")
    return f"about {rough(value, unit)} (could be {ends})"


def margin_of(value: Value, unit: Unit) -> str:
    """Such as `±1.6`, or the range if it is lopsided. Empty if there is nothing to add."""
    if not value.interval or value.number is None or any(map(is_open, value.interval)):
        return ""
    low, high = value.interval
    number = float(value)
    reach = (high - low) * (value.trials or 0)
    if unit == "chance" and number in (0, 1) and 0 < reach <= _NEVER_SEEN:
        return f"{'always' if number else 'never'}, in {value.trials:,}"
    if max(high - number, number - low) > 2 * min(high - number, number - low):
        return " to ".join(
            number_in(end, unit).removesuffix(_UNITS["chance gap"]) for end in (low, high)
        )
    return "" if low == high else "±" + signed(max(high - number, number - low), unit).lstrip("+<")


def precisely(value: Value, unit: Unit, extra_places: int = 0) -> str:
    """With an estimate's every digit and its margin, for those who compare figures."""
    if not (margin := margin_of(value, unit)) or value.number is None:
        return say(value, unit, extra_places)
    if unit == "chance" and value.number in (0, 1):
        return f"{say(value, unit)} ({margin})"
    margin = margin if margin.startswith("±") else f"({margin})"
    return f"≈{number_in(value.number, unit, extra_places)} {margin}"


def briefly(value: Value, unit: Unit) -> str:
    """Short enough for a tile of a heat map."""
    number = float(value)
    if unit != "chance":
        return marked(rough(value, "number"), value)
    is_near_an_end = value.interval or number not in (0, 1)
    if is_near_an_end and not 0.01 <= number <= 0.99:
        return "<1%" if number < 0.01 else ">99%"
    return marked(f"{_fixed(number * 100, 0)}%", value)


def places_to_tell_apart(number: Number, others: Iterable[Number], unit: Unit) -> int:
    """The extra decimal places at which a number looks unequal to those it does not equal."""
    unequal = [other for other in others if other != number]
    for extra in range(_MOST_PLACES):
        if all(_digits(number, unit, extra) != _digits(other, unit, extra) for other in unequal):
            return extra
    return _MOST_PLACES


def _digits(number: Number, unit: Unit, extra_places: int) -> str:
    return _trimmed(number_in(number, unit, extra_places).split()[0].rstrip("%"))


def odds(value: Value) -> str:
    """A chance as "about 1 in 8". Empty when there is nothing useful to add."""
    if value.number is None or not 0 < value.number < 1:
        return ""
    rarer = float(min(value.number, 1 - value.number))
    if rarer < 1e-12:
        return ""
    if (
        isinstance(value.number, Fraction)
        and value.method == "exact"
        and value.number.denominator <= 20
    ):
        near = min(value.number, 1 - value.number)
    elif rarer <= 0.15:
        one_in = round(1 / rarer)
        near = Fraction(1, round(one_in, 2 - len(str(one_in))))
    else:
        simple = [(abs(round(rarer * n) / n - rarer), n) for n in range(2, 21)]
        _, out_of = next((it for it in simple if it[0] <= rarer / 16), min(simple))
        near = Fraction(round(rarer * out_of), out_of)
    if value.number > 0.5:
        near = 1 - near
    about = "" if value.method == "exact" and near == value.number else "about "
    return f"{about}{near.numerator:,} in {near.denominator:,}"


def chance_and_odds(value: Value) -> str:
    in_words = odds(value)
    return say(value, "chance") + (f" ({in_words})" if in_words else "")


@cache
def _pluralizer() -> Pluralizer:
    pluralizer = Pluralizer()  # type: ignore[no-untyped-call]
    # These are common in games, and the library would end them in -men.
    pluralizer.add_plural_rule(re.compile(r"(?i)(talis|sha|\bro|\bger|otto)man$"), "$1mans")
    return pluralizer


@cache  # the library tries dozens of patterns on each call
def plural(noun: str) -> str:
    """The plural of a noun. A designer may give both forms, as in `staff/staves`."""
    if "/" in noun:
        return noun.partition("/")[2]
    found = _pluralizer().plural(noun)
    # An abbreviation in capitals, such as VP, takes a small s.
    return f"{noun}s" if found == f"{noun}S" else found


def singular(noun: str) -> str:
    return noun.partition("/")[0]


def counted(number: Number | int, noun: str) -> str:
    return f"{amount(number)} {singular(noun) if abs(number) == 1 else plural(noun)}"


def series(items: Sequence[str], last: str = "and", most: int = 8) -> str:
    """`a, b and c`, cut short when the list is long."""
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1:,} more"]
    return f"{', '.join(items[:-1])} {last} {items[-1]}" if len(items) > 1 else "".join(items)


def _assignments(named: Mapping[str, Label | float]) -> list[str]:
    return [f"{name} = {label(value)}" for name, value in named.items()]


def settings(named: Mapping[str, Label | float]) -> str:
    """`a = 1, b = 2`, in full."""
    return ", ".join(_assignments(named))


def situation(
    named: Mapping[str, Label | float], most: int = 8, captions: Mapping[str, Caption] | None = None
) -> str:
    """`a = 1 and b = 2`, for use in a sentence. A name with a caption reads `the target is 4`."""
    known = {name: it for name, it in (captions or {}).items() if name in named}
    parts = [
        f"{known[name].named(name)} is {with_unit(value, known[name].unit)}"
        if name in known
        else plain_form
        for (name, value), plain_form in zip(named.items(), _assignments(named), strict=True)
    ]
    return series(parts, most=most)


def with_unit(value: Label | float, unit: str) -> str:
    if isinstance(value, str) or not unit:
        return label(value)
    return f"{label(value)} {singular(unit) if value == 1 else plural(unit)}"


def lower_first(text: str) -> str:
    return text[:1].lower() + text[1:]


def spans(numbers: Iterable[int], last: str = "and") -> str:
    """`1, 3 to 6 and 9`."""
    runs: list[list[int]] = []
    for number in sorted(numbers):
        if runs and runs[-1][-1] == number - 1:
            runs[-1].append(number)
        else:
            runs.append([number])
    parts = [[f"{run[0]} to {run[-1]}"] if len(run) > 2 else map(str, run) for run in runs]
    return series([text for part in parts for text in part], last)


def ordinal(number: int) -> str:
    names = [
        "first",
        "second",
        "third",
        "fourth",
        "fifth",
        "sixth",
        "seventh",
        "eighth",
        "ninth",
        "tenth",
    ]
    if 1 <= number <= len(names):
        return names[number - 1]
    ending = (
        "th" if 11 <= number % 100 <= 13 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    )
    return f"{number}{ending}"


def cell_name(row: str, heading: str) -> str:
    """Such as `Goblin's Points`. Either may be empty."""
    return f"{row}'s {heading}" if row and heading else row or heading


def in_quotes(message: str) -> str:
    """An error's backticks as quotation marks, for a page."""
    return "".join(f"“{part}”" if n % 2 else part for n, part in enumerate(message.split("`")))


def name_in_words(name: str) -> str:
    return capital(name.replace("_", " ").strip() or name)


def capital(text: str) -> str:
    first = 1 + text.startswith("“")
    return text[:first].upper() + text[first:]
