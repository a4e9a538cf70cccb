"""The cache's key changes with whatever a kernel reaches, however it gets there, and with nothing else."""

import importlib
import sys

import pytest

from questgym.envs.core.compile.fingerprint import UnhashableError, fingerprint

HEAD = "import collections, enum, math, numba, numpy as np\nfrom questgym.envs.kit import rule\n"
HELPER = "@rule\ndef bonus(): return {}"
# A helper in another folder, in which {} is edited; how the kernel's module imports it; and how the kernel uses it.
WAYS = {
    "a rule": (HELPER, "from lib.helper import bonus", "bonus()"),
    "through its module": (HELPER, "from lib import helper", "helper.bonus()"),
    "through its package": (HELPER, "import lib.helper", "lib.helper.bonus()"),
    "under another name": (HELPER, "from lib.helper import bonus as extra", "extra()"),
    "in a comprehension": (HELPER, "from lib.helper import bonus", "[bonus() for _ in range(2)][0]"),
    "through another rule": (
        HELPER + "\n@rule\ndef outer(): return bonus()",
        "from lib.helper import outer",
        "outer()",
    ),
    "a recursive rule": ("@rule\ndef f(n): return f(n - 1) if n else {}", "from lib.helper import f", "f(2)"),
    "a jitted function": ("@numba.njit\ndef bonus(): return {}", "from lib.helper import bonus", "bonus()"),
    "its options": ("@numba.njit(fastmath={} > 1)\ndef bonus(): return 1", "from lib.helper import bonus", "bonus()"),
    "a default": ("@rule\ndef bonus(n={}): return n", "from lib.helper import bonus", "bonus()"),
    "a closure": ("bonus = (lambda n: rule(lambda: n))({})", "from lib.helper import bonus", "bonus()"),
    "a constant": ("BONUS = {}", "from lib.helper import BONUS", "BONUS"),
    "a module's constant": ("BONUS = {}", "from lib import helper", "helper.BONUS"),
    "a tuple": ("BONUS = (0, (0.5, {}))", "from lib.helper import BONUS", "BONUS[1][1]"),
    "a long array": ("BONUS = np.zeros(9999)\nBONUS[5000] = {}", "from lib.helper import BONUS", "BONUS[5000]"),
    "an enum": ("class Kind(enum.IntEnum): A = {}", "from lib.helper import Kind", "Kind.A"),
    "a named tuple": ("Pair = collections.namedtuple('Pair', 'a{} b')", "from lib.helper import Pair", "Pair(1, 2).b"),
    "a library's function": ("wave = (math.sin, math.cos)[{} - 1]", "from lib.helper import wave", "wave(1.0)"),
    "a type": ("Number = (np.int8, np.int16)[{} - 1]", "from lib.helper import Number", "Number(300)"),
}


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Gives the kernel's module, as a new process would import it."""
    (tmp_path / "lib").mkdir()
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr("sys.dont_write_bytecode", True)

    def load(helper, imports, use):
        (tmp_path / "lib" / "helper.py").write_text(HEAD + helper)
        (tmp_path / "kernel.py").write_text(f"{imports}\ndef kernel(): return {use}")
        importlib.invalidate_caches()
        try:
            return importlib.import_module("kernel")
        finally:
            for name in ("kernel", "lib", "lib.helper"):
                sys.modules.pop(name, None)

    return load


@pytest.mark.parametrize("way", WAYS)
def test_an_edit_is_noticed(load, way):
    helper, *use = WAYS[way]
    first, again, edited = (fingerprint(load(helper.format(value), *use).kernel) for value in (1, 1, 2))
    assert first == again != edited


def test_a_comment_or_a_rule_that_is_not_reached_changes_nothing(load):
    helper, *use = WAYS["a rule"]
    more = "# Why.\n@rule\ndef other(): return 7\n"
    assert fingerprint(load(helper.format(1), *use).kernel) == fingerprint(load(more + helper.format(1), *use).kernel)


@pytest.mark.parametrize(
    "way",
    [
        (
            "def stub(): pass\nnumba.extending.overload(stub)(lambda: lambda: 1)",
            "from lib.helper import stub",
            "stub()",
        ),
        ("BONUS = 1", "from lib import helper", "[helper][0].BONUS"),
    ],
    ids=["an overload", "a module as a value"],
)
def test_what_cannot_be_followed_is_not_cached(load, way):
    with pytest.raises(UnhashableError):
        fingerprint(load(*way).kernel)


def test_nor_is_a_rule_whose_constant_has_changed_since_it_may_have_been_compiled(load):
    module = load("BONUS = 1", "from lib.helper import BONUS", "BONUS")
    fingerprint(module.kernel)
    module.BONUS = 2
    with pytest.raises(UnhashableError):
        fingerprint(module.kernel)
