"""The benchmarks' cards as one self-contained HTML page."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ...agents.evaluation.jobs import Job
from ...agents.reviewing.reviews import review_episode
from ...agents.text.agent import TextAgent
from ...agents.text.dialogue import RETRIES
from ...agents.text_suite.cards import Blunder, TextCard, TextStandings
from ...envs.core.errors import QuestGymError
from ...envs.core.task import Task
from ...envs.display.player.page import player_element, player_script
from ...train.suite.plots import curves_plot, profile_plot, scores_plot
from ...train.suite.standings import Standings
from .report import Reword, both_widths, render, without_folders_of


def page_of_cards(standings: Standings | TextStandings, specs: Sequence[str], command: str) -> str:
    private = without_folders_of(specs)
    values: dict[str, Any] = {"title": standings.title, "answer": standings.answer, "tables": standings.tables()}
    values |= {"command": command, "rows": len(standings.cards), "cards": standings.cards}
    if isinstance(standings, TextStandings):
        worst = [_reviewed(card, each, private) for card in standings.cards for each in card.worst]
        return render("text_cards", private, **values, worst=worst, player=player_element, script=player_script())
    return render(
        "scorecards",
        private,
        **values,
        scores=both_widths(scores_plot, standings.cards),
        curves=standings.has_curves and both_widths(curves_plot, standings.cards),
        profile=both_widths(profile_plot, standings.cards),
    )


def _reviewed(card: TextCard, blunder: Blunder, private: Reword) -> dict[str, Any]:
    """Its episode is played again from the replies on the card, so no model is asked."""
    replies = list(blunder.replies)

    def generate(chats: object) -> list[str]:
        if not replies:
            raise QuestGymError(f"the replies on the card of {card.model} no longer play their episode to its end")
        return [replies.pop(0)]

    agent = TextAgent(generate, history=0, retries=card.settings.get("retries", RETRIES))
    vars(agent)["__name__"] = private(card.model)  # For the caption.
    task = Task.from_record({"env": blunder.env, "scenario": blunder.scenario})
    story = review_episode(Job(replace(task, named=(blunder.task,)), agent, [blunder.seed]), True, False)
    move = next((each for each in story.decisions if each.step == blunder.step), story.decisions[0])
    labels = {"chosen": move.label, "better": move.labels[move.best], "packed": story.packed(False)}
    return {"model": card.model, "task": blunder.task, "step": blunder.step, "regret": blunder.regret, **labels}
