"""A person's choices: combat's menus in a battle, and one menu for each stop on the way."""

from ...darkest_combat.state import HEROES
from ...darkest_combat.view.controls import Choices
from ...darkest_combat.view.roster import Roster, line_of
from ...kit import Match, Menu, Option
from ..scenario import Scenario
from ..state import CAMP, DOORS, FIRST_BEARER, FIRST_DOOR, LEAVE, PRESS_ON, TOUCH, Expedition, Stage
from .glossary import behind, describe, describe_curio, prize_at_stake, titled


def play(match: Match, seed: int) -> None:
    match.begin(seed)
    while not match.over:
        it, roster = match.state, Roster(match.scenario, match.state.battle)
        if it.stage == Stage.BATTLE:
            menu = Choices(roster, match.tables.combat, it.battle, match.mask).menu()
        else:
            menu = _between_battles(match.scenario, it, roster)
        match.step(match.screen.ask(menu, it))


def _between_battles(scenario: Scenario, it: Expedition, roster: Roster) -> Menu:
    if it.stage == Stage.CURIO:
        options = [
            Option(1, "Touch it", describe_curio(scenario, it, it.curio), TOUCH),
            Option(2, "Leave it", "", LEAVE),
        ]
        return Menu(f"A curio: the {scenario.curios.kinds[it.curio]}", options)
    if it.stage == Stage.CAMP:
        options = [
            Option(1, "Camp", f"{describe(scenario.camp)}, -1 firewood", CAMP),
            Option(2, "Press on", "", PRESS_ON),
        ]
        return Menu(f"A place to camp. Firewood: {it.firewood}", options)
    if it.stage == Stage.DOORS:
        rooms = [behind(scenario, it, door) for door in range(DOORS)]
        options = [
            Option(i + 1, f"Strength {room.strength}%", titled(room.prize), FIRST_DOOR + i)
            for i, room in enumerate(rooms)
        ]
        return Menu("Choose a door", options)
    options = []
    for place, hero in enumerate(line_of(it.battle, HEROES)):
        figures = roster.figures(hero)
        options.append(Option(place + 1, roster.name(hero.id), figures, FIRST_BEARER + place, hero.id))
    return Menu(f"Who wears the {titled(prize_at_stake(scenario, it))}?", options)
