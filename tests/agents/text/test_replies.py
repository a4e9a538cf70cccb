"""A reply is read as models write them, and never guessed at."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import TESTS
from questgym import QuestGymError
from questgym.agents import make_text, read_move
from questgym.agents.text.replies import read_reply

MOVES = {0: "Smite on Bone Soldier #1", 1: "Smite on Bone Soldier #2", 4: "Stunning Blow on Bone Soldier #1"}
MOVES |= {12: "Bulwark of Faith", 17: "Move to rank 2"}
PROSE = [
    "Answer: ",
    "\n",
    "**Smite**",
    "<move>1</move>",
    "<move>",
    "\\boxed{2}",
    '{"move": 4}',
    "I choose 5",
    "```",
    "{",
]


@pytest.mark.parametrize(
    "reply",
    [
        "3",
        " 3.\n",
        "(3)",
        "[3]",
        "#3",
        "Option 3",
        "Move 3",
        "stunning blow",
        "STUNNING_BLOW",
        "Use Stunning Blow on the Bone Soldier #1!",
        "3. Stunning Blow on Bone Soldier #1 (80% to hit for 2-5, then 75% to stun)",
        "<move>3</move>",
        "Smite deals more, 1 or 2 would do.\n<ANSWER>\nStunning Blow\n</ANSWER>",
        "<think>\n1\n<move>2</move></think>\n3",
        "So it is \\boxed{3}.",
        "$\\boxed{\\text{Stunning Blow}}$",
        "$\\boxed{3.\\ \\text{Stunning Blow}}$",
        "**Answer:** 3",
        "**Final answer: Stunning Blow**",
        "Smite is weak.\nThe answer is 3.",
        "Final answer:\n\nStunning Blow",
        "1. **Bulwark of Faith** is slow.\n2. **Smite** may miss.\n\n3",
        "```\n3\n```",
        "```text\nStunning Blow\n```",
        '{"reason": "it has 5 HP", "move": "Stunning Blow"}',
        '{"move": 3, "reason": "x"}',
        '```json\n{\n  "move": "3",\n  "avoid": {"move": 1}\n}\n```',
        "Answer: <move>3</move>",
        "Best damage move: Smite. But a stun is safer.\n<move>3</move>",
        "<move>3</move>\nReason for this choice: tempo.",
        "<move>1</move> No, rather <move>3</move>",
        "<move>Stunning Blow (80% to hit)</move>",
        "<answer>\\boxed{3}</answer>",
        "Answer: \\boxed{3}",
        "I must end with <move>your move</move>. <move>3",
        "[THINK]**1**[/THINK]3",
        "analysis**1**assistantfinal3",
        "<move>1</move></think>3",
        "<move>3</move><think>Or <move>1</move>?</think>",
        "<|channel|>analysis<|message|><move>1</move><|end|><|start|>assistant<|channel|>final<|message|>3<|return|>",
        "[Reasoning]\nStun is best.\n[Answer]\n<move>3</move>",
        "<move>3</move>\nI put it in <move> tags as asked.",
        "My move:\n3. Stunning Blow",
        "Analysis: it is healthy.\n<move>3</move>",
    ],
)
def test_a_move_is_found(reply):
    assert read_reply(reply, MOVES).action == 4


@pytest.mark.parametrize(
    ("reply", "why"),
    [
        ("", "no legal"),
        ("0", "no legal"),
        ("6", "no legal"),
        ("-1", "no legal"),
        ("1.5", "no legal"),
        ("1 or 3", "no legal"),
        ("9" * 5000, "no legal"),
        ("Holy Lance", "no legal"),
        ("Not Stunning Blow.", "no legal"),
        ("He has 3 HP left.", "no legal"),
        ("**Stunning Blow** is weak.\nAnswer: Holy Lance", "no legal"),
        ("**Stunning Blow** is weak, so I choose Holy Lance.", "no legal"),
        ("<move>your move</move>", "no legal"),
        ("Best move: Stunning Blow.\nAlternative move: Bulwark", "no legal"),
        ("I won't use **Bulwark of Faith**.", "no legal"),
        ("I choose Stunning Blow since it stuns.", "no legal"),
        ("Stunning Blow\nis a poor idea.", "no legal"),
        ("Stunning Blow?", "no legal"),
        ("~~Stunning Blow~~", "no legal"),
        ("Stunning Blow (too risky)", "no legal"),
        ("Avoid:\n3. Stunning Blow", "no legal"),
        ("**2) Smite**\n   It may miss.\n**3) Stunning Blow**", "no legal"),
        ("To avoid:\n- Stunning Blow", "no legal"),
        ("**Stunning Blow** or **Bulwark of Faith**", "no legal"),
        ("<move>3</move> No: <move>Holy Lance</move>", "no legal"),
        ("<move>not 3</move>", "no legal"),
        ('{"move": [3], "reason": "x"}', "no legal"),
        ('{"move": true}', "no legal"),
        ("\n".join(f"{i}. {name}" for i, name in enumerate(MOVES.values(), 1)), "no legal"),
        ("Smite", "more than one"),
        ("Move 2", "more than one"),
        ("1. Bulwark of Faith", "more than one"),
        ("<move>3 (Bulwark of Faith)</move>", "more than one"),
        ("<think>It could be\n3", "reasoning"),
        ("[THINK]<move>3</move>", "reasoning"),
    ],
    ids=lambda value: value[:30],
)
def test_what_is_unclear_is_refused_with_the_reason(reply, why):
    action, complaint = read_reply(reply, MOVES)
    assert (action, why in complaint) == (None, True)


@given(st.text(), st.sampled_from(list(MOVES)))
def test_any_text_is_read_and_any_reasoning_leaves_the_answer_as_it_is(noise, action):
    assert read_reply(noise, MOVES).action in (None, *MOVES)
    assert read_reply(f"<think>{noise}</think><move>{MOVES[action]}</move>", MOVES).action == action


@given(st.lists(st.sampled_from(PROSE)), st.sampled_from(list(MOVES)))
def test_whatever_comes_before_the_tag_that_the_prompt_asks_for_is_ignored(prose, action):
    assert read_reply(f"{''.join(prose)}<move>{MOVES[action]}</move>", MOVES).action == action


@pytest.mark.parametrize(
    "piece",
    ["<move>", "\\boxed{", "*", "`", "[", " ", "\n", "answer:", "1 ", "{", '{"a":', "<think></think>", "\ud800\x00"],
)
def test_a_long_reply_of_openings_is_refused(piece):
    assert read_reply(piece * 100_000, MOVES).action is None


def test_a_model_is_asked_again_and_then_the_turn_is_wasted():
    env = make_text("DarkestCombatDuel-v0", retries=1)
    env.reset(seed=0)
    before = env.get_state()["state"].copy()
    text, reward, _, _, info = env.step("flee")
    assert (text.startswith("Your reply names no legal move."), "\n1. Smite" in text) == (True, True)
    assert (reward, info["invalid_reply"], env.get_state()["state"]) == (0, True, before)
    text, *_, info = env.step("flee")
    assert (info["invalid_reply"], "The turn is wasted.\nCrusader makes no legal move" in text) == (True, True)
    assert "wasted" not in env.step("flee")[0]
    with pytest.raises(QuestGymError, match="a reply is text, not 1"):
        env.step(1)


def test_real_replies_are_read_as_they_were_labelled():
    """Two small models wrote them: freely, up to 40 tokens, or held to a JSON schema. The moves are model-labelled."""
    rows = list(map(json.loads, (TESTS / "samples" / "real-replies.jsonl").read_text().splitlines()))
    assert [read_move(row["reply"], row["moves"]) for row in rows] == [row["move"] for row in rows]
    assert {row["move"] for row in rows} == {None, 0, 1, 2}
