"""Which move a reply names. This is a training reward, so it never guesses from prose. Its time is linear."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from ...envs.core.errors import QuestGymError, brief

_THOUGHT = r"(?:seed:)?(?:think|thinking|thought|reasoning)"
_REASONING = re.compile(
    rf"(?P<begins>[<◁]{_THOUGHT}[>▷]|\[think\]|<\|(?:begin_of_thought|start_thinking)\|>"
    r"|<\|channel\|?>(?:analysis|thought)|\Aanalysis(?=[\w<]))"
    rf"|[<\[◁]/{_THOUGHT}[>\]▷]|<\|(?:end_of_thought|end_thinking)\|>"
    r"|<\|channel\|>final|<channel\|>|assistantfinal",
    re.IGNORECASE,
)
_SPECIAL_TOKEN = re.compile(r"<\|\w{1,30}\|>")
_MARK = re.compile(r"<(?:move|answer|action)>(?!`? tags?\b)|\\boxed\{")
_MARKED = re.compile(r"<\w+>([^<]*+)(?:</|<?\Z)|\\boxed\{((?:[^{}]|\{[^{}]*+\})*+)\}")
_FENCE = re.compile(r"```\w*")
_LABEL = re.compile(r"[\s*_`#]*+(?:my |the )?(?:final )?(?:answer|move|action|choice)(?: is\b[*_]*+:?|[*_]*+:)")
_BULLET, _ITEM = re.compile(r"[-*] "), re.compile(r"[*_]*+(\d{1,9})[*_]*+[.)][*_]*+ ")
# Emphasis and punctuation are skipped. Any other sign, such as a question mark, is a word that no name has.
_WORD = re.compile(r"\\[a-z]+|((?<![\w-])-\d+|[^\W_]+|[^\w\s*`'\"“”‘’$#.,:;!()\[\]{}\\-])")  # noqa: RUF001
_FILLERS = frozenset(["", "a", "an", "the", "my", "to", "on", "at", "with", "use", "option", "number"])

_UNREAD_PENALTY = 0.1

Words = tuple[str, ...]


class Reading(NamedTuple):
    action: int | None
    complaint: str = ""


def read_move(reply: str, moves: Sequence[str]) -> int | None:
    """The index of the move that the reply names, as `make_text` would read it, or `None` if it names no one move."""
    return read_reply(reply, dict(enumerate(moves))).action


def text_reward(
    completions: Sequence[Any], moves: Sequence[Sequence[str]], values: Sequence[Sequence[float]], **_: Any
) -> list[float]:
    """For each completion, which is a reply or a chat that ends in one, minus the regret of the move that it names.

    One that names none earns 0.1 less than the worst move. `moves` and `values` are columns of a `text_dataset`, and
    any others are ignored, so TRL can call it as it is.
    """
    if not len(completions) == len(moves) == len(values):
        raise QuestGymError(f"{len(completions)} completions need as many rows of moves and of values")
    rewards = []
    for completion, names, worth in zip(completions, moves, values, strict=True):
        reply = completion[-1].get("content") or "" if isinstance(completion, list) and completion else completion
        move = read_move(reply, names)
        rewards.append((min(worth) - _UNREAD_PENALTY if move is None else worth[move]) - max(worth))
    return rewards


def read_reply(reply: object, moves: Mapping[int, str]) -> Reading:
    """`moves` are the legal actions' names, numbered from 1."""
    if not isinstance(reply, str):
        raise QuestGymError(f"a reply is text, not {brief(reply)}")
    (text, is_reasoning), menu = _outside_reasoning(reply.casefold()), _Menu(moves)
    if (answer := _last_marked(text)) is not None or (answer := _in_json(text)) is not None:
        actions = menu.named_by(answer := _unlabelled(answer)) or menu.named_by(answer.partition(" (")[0])
    else:
        actions = _in_last_line(text, menu)
    if len(actions) == 1:
        return Reading(min(actions))
    if is_reasoning:
        return Reading(None, "Your reply stopped before its reasoning ended.")
    return Reading(None, "Your reply could mean more than one move." if actions else "Your reply names no legal move.")


def without_reasoning(reply: str) -> str:
    return _outside_reasoning(reply)[0].strip()


def _outside_reasoning(text: str) -> tuple[str, bool]:
    """And whether it ends in mid-thought. If reasoning ends that never began, the prompt's template began it."""
    parts, start, is_reasoning = list[str](), 0, False
    for found in _REASONING.finditer(text):
        if found["begins"] and not is_reasoning:
            parts.append(text[start : found.start()])
        elif not (found["begins"] or is_reasoning):
            parts.clear()
        start, is_reasoning = found.end(), bool(found["begins"])
    return _SPECIAL_TOKEN.sub("\n", "\n".join(parts if is_reasoning else [*parts, text[start:]])), is_reasoning


def _last_marked(text: str) -> str | None:
    """What the last tag or box holds. A stop string may have taken the closing tag."""
    if not (starts := [found.start() for found in _MARK.finditer(text)]):
        return None
    found = _MARKED.match(text, starts[-1])
    return found[1] or found[2] or "" if found else ""


def _in_json(text: str) -> str | None:
    if "{" in text:
        with suppress(ValueError, RecursionError):
            fields = json.loads(text[text.index("{") : text.rindex("}") + 1], strict=False)
            for key in filter(fields.__contains__, ("move", "answer", "action")):
                return str(fields[key]).casefold() if isinstance(fields[key], str | int) else ""
    return None


def _in_last_line(text: str, menu: "_Menu") -> set[int]:
    lines = [line for line in map(str.strip, text.splitlines()) if line and not _FENCE.fullmatch(line)]
    earlier, last = ["", *lines[:-1]], "".join(lines[-1:])
    if _BULLET.match(last) or _ends_a_list(earlier, last):
        return set()
    return menu.named_by(last := _unlabelled(last).strip()) or menu.copied_in(last)


def _ends_a_list(earlier: list[str], last: str) -> bool:
    """After the item before it, or after a heading that is no label of the answer."""
    if not (item := _ITEM.match(last)):
        return False
    is_headed = earlier[-1].rstrip("*_").endswith(":") and _unlabelled(earlier[-1]) == earlier[-1]
    return is_headed or any(int(each[1]) == int(item[1]) - 1 for each in map(_ITEM.match, earlier) if each)


def _unlabelled(text: str) -> str:
    return text[label.end() :] if (label := _LABEL.match(text)) else text


def _words(text: str) -> Words:
    return tuple(word for word in _WORD.findall(text) if word not in _FILLERS)


class _Menu:
    def __init__(self, moves: Mapping[int, str]) -> None:
        self._moves, self.numbered = moves, {str(i): action for i, action in enumerate(moves, 1)}
        self._names: dict[int, Words] = {}

    def named_by(self, piece: str) -> set[int]:
        """The moves that it could be: a number, a name, the start of a name, or a number and then a name."""
        if piece in self.numbered:
            return {self.numbered[piece]}
        self._names = self._names or {action: _words(name.casefold()) for action, name in self._moves.items()}
        return self._match(_words(piece))

    def copied_in(self, line: str) -> set[int]:
        """As the turn lists it, with its details in brackets."""
        listed = ((action, f"{i}. {self._moves[action].casefold()} (") for i, action in self.numbered.items())
        return {action for action, start in listed if line.startswith(start) and line.endswith(")")}

    def _match(self, words: Words) -> set[int]:
        if words[:1] == ("move",) and len(words) > 1 and words[1] in self.numbered:  # Or it is a move to a rank.
            moving = {
                action for action, name in self._names.items() if name[:1] == ("move",) and name[-1:] == words[1:]
            }
            return self._match(words[1:]) | moving
        if not words or words[0] not in self.numbered:
            return self._by_name(words)
        action, named = self.numbered[words[0]], self._by_name(words[1:])
        if len(words) == 1 or action in named:
            return {action} | (self._by_name(words) if len(words) == 1 else set())
        return {action, *named} if named else self._by_name(words)

    def _by_name(self, words: Words) -> set[int]:
        whole = {action for action, name in self._names.items() if name == words}
        return whole or {action for action, name in self._names.items() if words and name[: len(words)] == words}
