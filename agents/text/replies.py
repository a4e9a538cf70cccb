"""Which move a reply names. Every pattern has a bounded length, so the time is in proportion to the reply's."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ...envs.core.errors import QuestGymError, brief

_PIECE = r"([^\n]{1,200}"
_THOUGHT_BEGINS = re.compile(r"<(?:think|thinking|reasoning)>")
_THOUGHT_ENDS = re.compile(r"</(?:think|thinking|reasoning)>")
_MARKED = re.compile(
    r"<(?:move|answer|action)>([^<]{0,200})</"
    r"|\\boxed\{(?:\\text\w{0,2}\{)?([^{}]{0,200})\}"
    rf"|\b(?:move|answer|action|choice)[\"'*_ ]{{0,4}}[:=][\s*_]{{0,9}}+{_PIECE})"
)
_CHOSEN = re.compile(rf"\bi(?:'ll| will|'d| would)? (?:choose|pick|select|play|go with)\b{_PIECE})")
_SAID = re.compile(rf"\b(?:best|my|the|final) (?:move|answer|action|choice) is\b{_PIECE})")
_LINES = re.compile(rf"^{_PIECE})$", re.MULTILINE)
_STRESSED = re.compile(r"\*\*([^*\n]{1,200})\*\*|`([^`\n]{1,200})`|\[([^\[\]\n]{1,200})\]")
_REASON = re.compile(r"\b(?:because|since)\b|[(;]|(?<=[^\d\s])[.!] ")
_WORD = re.compile(r"(?<![\w-])-\d+|[^\W_]+")
_FILLERS = frozenset(["a", "an", "the", "my", "to", "on", "at", "with", "use", "option", "number"])

Words = tuple[str, ...]


class Reading(NamedTuple):
    action: int | None
    complaint: str = ""


def read_move(reply: str, moves: Sequence[str]) -> int | None:
    """The index of the move that the reply names, as `make_text` would read it, or `None` if it names no one move."""
    return read_reply(reply, dict(enumerate(moves))).action


def read_reply(reply: object, moves: Mapping[int, str]) -> Reading:
    """`moves` are the legal actions' names, numbered from 1. A marked answer outranks any mention in prose."""
    if not isinstance(reply, str):
        raise QuestGymError(f"a reply is text, not {brief(reply)}")
    *_, text = _THOUGHT_ENDS.split(reply.casefold())
    if _THOUGHT_BEGINS.search(text):
        return Reading(None, "Your reply stopped before its reasoning ended.")
    menu = _Menu(moves)
    if marked := [menu.named_by(piece) for _, piece in _pieces(_MARKED, text)]:
        return _one_of(set().union(*marked) if marked[-1] else set())
    patterns = _CHOSEN, _SAID, _LINES, _STRESSED
    tiers = [[(end, menu.named_by(piece)) for end, piece in _pieces(pattern, text)] for pattern in patterns]
    if tiers[0] and not tiers[0][-1][1]:
        return _one_of(set())
    for i, tier in enumerate(tiers):
        if found := [(end, actions) for end, actions in tier if actions]:
            afterthoughts = (actions for lower in tiers[i + 1 :] for end, actions in lower if end > found[-1][0])
            return _one_of(set().union(*(actions for _, actions in found), *afterthoughts))
    return _one_of(set())


def _pieces(pattern: re.Pattern[str], text: str) -> Iterator[tuple[int, str]]:
    return ((found.end(), found[found.lastindex or 0]) for found in pattern.finditer(text))


def _one_of(actions: set[int]) -> Reading:
    if len(actions) == 1:
        return Reading(min(actions))
    return Reading(None, "Your reply could mean more than one move." if actions else "Your reply names no legal move.")


def _words(text: str) -> Words:
    return tuple(word for word in _WORD.findall(text) if word not in _FILLERS)


class _Menu:
    def __init__(self, moves: Mapping[int, str]) -> None:
        self._moves, self._numbered = moves, {str(i): action for i, action in enumerate(moves, 1)}
        self._known: dict[str, set[int]] = {}
        self._names: dict[int, Words] = {}

    def named_by(self, piece: str) -> set[int]:
        """The moves that it could be: a number, a name, the start of a name, or a number and then a name."""
        if piece in self._numbered:
            return {self._numbered[piece]}
        if piece not in self._known:
            self._names = self._names or {action: _words(name.casefold()) for action, name in self._moves.items()}
            self._known[piece] = self._match(_words(piece)) or self._match(_words(_REASON.split(piece, 1)[0]))
        return self._known[piece]

    def _match(self, words: Words) -> set[int]:
        if words[:1] == ("move",) and len(words) > 1 and words[1] in self._numbered:  # Or it is a move to a rank.
            moving = {
                action for action, name in self._names.items() if name[:1] == ("move",) and name[-1:] == words[1:]
            }
            return self._match(words[1:]) | moving
        if not words or words[0] not in self._numbered:
            return self._by_name(words)
        action, named = self._numbered[words[0]], self._by_name(words[1:])
        if len(words) == 1 or action in named:
            return {action} | (self._by_name(words) if len(words) == 1 else set())
        return {action, *named} if named else self._by_name(words)

    def _by_name(self, words: Words) -> set[int]:
        whole = {action for action, name in self._names.items() if name == words}
        return whole or {action for action, name in self._names.items() if words and name[: len(words)] == words}
