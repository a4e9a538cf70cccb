"""A model's answers, and the file that keeps each one as it arrives, so that none is asked for twice."""

import hashlib
import json
from contextlib import suppress
from enum import Enum
from pathlib import Path
from typing import Any, NamedTuple

from ...envs.core.errors import QuestGymError, ServerError
from ...envs.core.files import check_format, read_bytes

FORMAT, MAX_BYTES = 1, 4_000_000_000
_MARK, _FORGET = "questgym_replies", "forget the failures above"


class Failure(Enum):
    """What a server gave in place of a whole reply, and what to change. It says nothing of how the model plays."""

    CUT_OFF = "cut off", "raise max_tokens or the server's token limit, or have the model reason less"
    EMPTY = "empty", "check the server's chat template and reasoning parser, and its token limit"
    REFUSED = "refused", "use a model that will play a game of combat"
    FILTERED = "filtered", "relax the server's content filter"
    ABORTED = "aborted", "see the server's log"


class Answer(NamedTuple):
    """The counts are over all the tries that it took."""

    reply: str | Failure
    cut_off: int = 0
    prompt_tokens: int = 0
    reply_tokens: int = 0

    def after(self, earlier: "Answer") -> "Answer":
        return Answer(self.reply, *map(sum, zip(self[1:], earlier[1:], strict=True)))


class ReplyCache:
    """A line of JSON for each answer. `model` is all that tells one model from another, so several may share a file."""

    def __init__(self, path: Path, model: Any) -> None:
        self._path, self._model, self._answers = path, model, dict[str, Answer]()
        header, *lines = (read_bytes(path, min(MAX_BYTES, path.stat().st_size)) if path.exists() else b"").split(b"\n")
        if not (header or lines):
            self._append({_MARK: FORMAT}, "")
            return
        try:
            version = json.loads(header)[_MARK]
        except (ValueError, LookupError, TypeError, RecursionError):
            raise QuestGymError(f"{path} is not a file of a model's replies; name another") from None
        check_format(str(path), version, FORMAT)
        for line in lines:
            with suppress(ValueError, LookupError, TypeError, RecursionError):  # A kill may have cut it short.
                self._read(json.loads(line))

    def _read(self, record: Any) -> None:
        if record == _FORGET:
            self._answers = {key: each for key, each in self._answers.items() if isinstance(each.reply, str)}
            return
        reply = Failure[record["failure"]] if "failure" in record else str(record["reply"])
        self._answers[record["key"]] = Answer(reply, *(int(record[name]) for name in Answer._fields[1:]))

    def __len__(self) -> int:
        return len(self._answers)

    def key_of(self, *question: Any) -> str:
        return hashlib.sha256(json.dumps([self._model, question], sort_keys=True).encode()).hexdigest()[:32]

    def get(self, key: str) -> Answer | None:
        return self._answers.get(key)

    def put(self, key: str, answer: Answer) -> None:
        if answer.reply is not Failure.ABORTED:  # That is the server's trouble, and may pass.
            record = {"key": key, **answer._asdict()}
            if isinstance(answer.reply, Failure):
                record["failure"] = record.pop("reply").name
            self._append(record)
            self._answers[key] = answer

    def forget_failures(self) -> None:
        """When there were too many for a score, and the user is told to change the server."""
        self._append(_FORGET)
        self._read(_FORGET)

    def _append(self, record: Any, start: str = "\n") -> None:
        """A line begins with its break, so that one that was cut short spoils no other."""
        try:
            with self._path.open("ab") as file:
                file.write((start + json.dumps(record)).encode())
        except OSError as error:
            raise ServerError(f"cannot keep the replies in {self._path}: {error.strerror or error}") from error
