"""Scores a reply in three ways: by MMAR's official rule, by a strict form of it, and by the choice named."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from string import ascii_uppercase

LETTERS = ascii_uppercase

_THINK_END = re.compile(r"</think(?:ing)?>", re.IGNORECASE)
_THINK_TAG = re.compile(r"</?think(?:ing)?>", re.IGNORECASE)
_ANSWER_START = re.compile(r"<answer>", re.IGNORECASE)
_ANSWER_END = re.compile(r"</answer>", re.IGNORECASE)
_BOXED = re.compile(r"\\boxed\{(?:\\text\w*\{)?([^{}]*)\}")
_LEAD_IN = re.compile(
    r"\b(?:answer|choice|option)[*_]{0,2}(?: (?:is|would be)\b:?| ?[:=])|\bI (?:choose|pick)\b|答案[是为:]",
    re.IGNORECASE,
)
# "b", "(B)", "Option B", "B. Rain" and "B - Rain", but neither "A dog" nor "B-flat".
_LETTER = re.compile(
    r"[\s*_`\"'(\[:]*(?:(?:option|choice) \(?)?([a-z])(?![#♭+])"
    r"(?:[*_`\"']*(?:[)\]]|[.:,](?!\w)| [-(]|\n| (?:because|since)\b)|[\W_]*$)",
    re.IGNORECASE,
)
_ONLY_LETTER = re.compile(r"[\s*(\[]*[A-Za-z][\s*)\].:]*")
_NAMED_LETTER = re.compile(r"\b(?:[Oo]ption|[Cc]hoice) ([A-Z])\b|\(([A-Z])\)")
# A second letter after the first, as in "A, or B".
_ALSO_LETTER = re.compile(r"\W*(?:(?:or|and)\W+)?[A-Z](?:[.,)]|\s*$| (?:or|and) )")
# Signs, sharps and decimal points tell choices apart, and Chinese is written without spaces.
_TOKEN = re.compile(r"(?:(?<!\w)-)?\d+(?:\.\d+)?|[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+[#♯♭+]*")
# "B flat", "A-flat" and "A flat major" name notes. "A flat tone" does not.
_AFTER_NOTE = r"(?:(?<=\b[A-G])-|(?<=\b[B-G]) |(?<=\bA) (?=\w+(?: (?:major|minor|is|or|and)\b|(?![ -]?\w))))"
_SPELLINGS = [
    (re.compile(r"(?<!\w)(?:[\u2212\u2013]|[Mm]inus )(?=\d)"), "-"),
    (re.compile(r"(?<=\d)\.0+(?!\.?\d)"), ""),
    (re.compile(rf"♯|{_AFTER_NOTE}sharp\b", re.IGNORECASE), "#"),
    (re.compile(rf"{_AFTER_NOTE}flat\b", re.IGNORECASE), "♭"),
]
_NEGATED = re.compile(r" (?:not|\w+n t|neither|nor|never|rather than|instead of)(?: be)?(?: an?| the)? $")
_ABSENT = r" (?:no|without)(?: an?| any| the)?"
_CLAUSE_END = re.compile(r"[.!?,;:]\s")
# Answers whose word order matters, such as "near to far" and "3 of 4".
_ORDERED = re.compile(r" (?:to|before|after|then|than|followed|precedes|follows|over|under) |\d .*\d")


@lru_cache(maxsize=64)
def words(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", text.lower()))


def official(prediction: str, answer: str, choices: Sequence[str]) -> bool:
    """Whether a prediction has every word of the answer, and no word that only wrong choices have."""
    given, wanted = words(prediction), words(answer)
    return bool(given) and wanted <= given and all(given & words(choice) <= wanted for choice in choices)


def ambiguous(answer: str, choices: Sequence[str]) -> bool:
    """Whether the official rule accepts a wrong choice."""
    return sum(official(choice, answer, choices) for choice in set(choices)) > 1


def strict(prediction: str, answer: str, choices: Sequence[str]) -> bool:
    """Whether a prediction passes the official rule, and is right in signs, word order and negation too.

    A prediction that is only a choice's letter stands for that choice.
    """
    if _ONLY_LETTER.fullmatch(prediction) and (position := extract(prediction, choices)) is not None:
        return choices[position] == answer
    if not official(prediction, answer, choices):
        return False
    if ambiguous(answer, choices):
        return (position := extract(prediction, choices)) is not None and choices[position] == answer
    text, wanted = _normalized(prediction), _normalized(answer)
    phrase = _tokenized(wanted)
    if phrase in _tokenized(text):
        clauses = [clause for clause in _CLAUSE_END.split(text) if phrase in _tokenized(clause)] or [text]
        absent = re.compile(_ABSENT + re.escape(phrase))
        return any(
            _mentioned_choices(clause, [wanted]) and not absent.search(_tokenized(clause))
            for clause in clauses
        )
    said = _tokenized(text).split()
    # Looking for each word in an iterator, and not in a list, asks for their order too.
    among = iter(said) if _ORDERED.search(phrase) else said
    return all(word in among for word in phrase.split())


def split_reasoning(reply: str) -> tuple[str, str]:
    """Split a reply into its reasoning and its answer.

    Either think tag may be missing: a chat template may write the first, and a limit may cut the second.
    """
    *thoughts, answer = _THINK_END.split(reply)
    answer, *unfinished = _THINK_TAG.split(answer)
    *before, answer = _ANSWER_START.split(answer)
    if before:
        answer = _ANSWER_END.split(answer)[0]
    reasoning = "\n".join(part.strip() for part in (*thoughts, *before, *unfinished))
    return _THINK_TAG.sub("", reasoning).strip(), answer.strip()


def has_think_tags(reply: str) -> bool:
    return bool(_THINK_TAG.search(reply))


def extract(reply: str, choices: Sequence[str]) -> int | None:
    """Return the position of the one choice that a reply names, or None if it names none or several."""
    text = _normalized(split_reasoning(reply)[1])
    choices = [_normalized(choice) for choice in choices]
    if (whole := _equal_choice(text, choices)) is not None:
        return whole
    if boxed := _BOXED.findall(text):
        text = boxed[-1]
    # The last statement of an answer counts, unless it names nothing ("... so that answer is safe").
    stated = [text[lead.end() :] for lead in list(_LEAD_IN.finditer(text))[-3:]]
    for part in (*reversed(stated), text):
        if named := _named_choices(part.strip(), choices):
            return min(named) if len({choices[at] for at in named}) == 1 else None
    return None


def _normalized(text: str) -> str:
    """Unify the spellings of characters, minus signs, whole numbers, sharps and flats."""
    text = unicodedata.normalize("NFKC", text)
    for spelling, sign in _SPELLINGS:
        text = spelling.sub(sign, text)
    return text


def _named_choices(text: str, choices: Sequence[str]) -> set[int]:
    """Find the choices that a text names: by being one, by starting with a letter, or by mention."""
    for part in (text, text.partition("\n")[0]):
        if (whole := _equal_choice(part, choices)) is not None:
            return {whole}
    letters = LETTERS[: len(choices)]
    if (lead := _LETTER.match(text)) and lead[1].upper() in letters:
        position, rest = letters.index(lead[1].upper()), text[lead.end() :]
        beside = _equal_choice(rest.partition("\n")[0], choices)
        hedged = beside is None and _ALSO_LETTER.match(rest)
        echoed = any(_LETTER.match(line) for line in rest.splitlines()[1:2])  # The lettered list, repeated.
        if hedged or echoed:
            return set(range(len(choices)))
        return {position} if beside is None else {position, beside}
    return _mentioned_choices(text, choices) | {
        letters.index(letter)
        for found in _NAMED_LETTER.finditer(text)
        if (letter := found[1] or found[2]) in letters
        and not _NEGATED.search(_tokenized(text[max(0, found.start() - 30) : found.start()]))
    }


def _equal_choice(text: str, choices: Sequence[str]) -> int | None:
    """Find the one choice that equals a text, comparing ever more loosely."""
    for form in (str.strip, lambda text: text.strip(" .*\"'"), _tokenized):
        wanted = form(text)
        found = [position for position, choice in enumerate(choices) if form(choice) == wanted]
        if len({choices[at] for at in found}) == 1 and wanted.strip():
            return found[0]
    return None


def _mentioned_choices(text: str, choices: Sequence[str]) -> set[int]:
    """Find the choices whose words come in order and are not negated. "Very loud" does not name "Loud"."""
    written = text.casefold()
    text = rest = _tokenized(text)
    phrases = [_tokenized(choice) for choice in choices]
    found = set()
    for phrase in sorted(filter(str.strip, phrases), key=len, reverse=True):
        start = -1
        while (start := rest.find(phrase, start + 1)) >= 0:
            if not _NEGATED.search(text, max(0, start - 30), start + 1):
                found.add(phrase)
        rest = rest.replace(phrase, f" {'_' * (len(phrase) - 2)} ")
    named = set()
    for phrase in found:
        # Choices such as "<5 s" and ">5 s" have the same words, and differ only as they are written.
        alike = {at: choices[at].casefold() for at, other in enumerate(phrases) if other == phrase}
        quoted = {at: choice for at, choice in alike.items() if choice in written}
        longest = {
            at
            for at, choice in quoted.items()
            if all(it == choice or choice not in it for it in quoted.values())
        }
        named |= longest or set(alike)
    return named


@lru_cache(maxsize=64)
def _tokenized(text: str) -> str:
    """Put a space around each token, so that `in` matches only whole words."""
    return " ".join(["", *_TOKEN.findall(text.casefold()), ""])
