"""A person's game: the opening menu, the board menu, the battle menu, saving and loading."""

from pathlib import Path

from ...display.drawing.theme import GOLD, RED
from ...kit import Line, Mask, Match, Menu, Option, QuestGymError
from ..player import Weapon
from ..state import (
    ATTACK,
    DRINK,
    EXPLORE,
    POTIONS,
    RUN,
    TRAVEL,
    Item,
    Proof,
    Quest,
    WeaponType,
    in_battle,
    items_held,
    name_of,
)
from ..tables import NO_LIMIT, Tables
from . import saves
from .names import enemy_name

NEW, LOAD, SAVE = "new", "load", "save"
OPENING = Menu(
    "Welcome to Riders of Fortune 2.0: Dungeon Escape. Choose to:",
    [Option(1, "Start a New Game", value=NEW), Option(2, "Load a Saved Game", value=LOAD)],
)
_PROOFS: dict[int, str] = {Proof.UNTRIED: "", Proof.WORKS: "works", Proof.IMMUNE: "immune"}


def play(match: Match, seed: int, save_file: Path = Path("saveGame")) -> None:
    while match.screen.ask(OPENING, None) == LOAD:
        if _load(match, save_file):
            break
    else:
        match.begin(seed)
    match.lift_limits()
    tables: Tables = match.tables
    while not match.over:
        menu = _battle_menu if in_battle(match.state) else _board_menu
        choice = match.screen.ask(menu(match.state, tables, match.mask), match.state)
        if choice == SAVE:
            _save(match, save_file)
        else:
            match.step(choice)


def lift_limits(tables: Tables) -> None:
    tables.max_steps = NO_LIMIT


def _save(match: Match, path: Path) -> None:
    try:
        saves.save(path, match.scenario, match.state)
    except QuestGymError as error:
        match.screen.tell(Line(f"Not saved: {error}.", RED))
    else:
        match.screen.tell(Line(f"Saved to {path}.", GOLD))


def _load(match: Match, path: Path) -> bool:
    if match.recording:
        match.screen.tell(Line("Not loaded: --save-replay keeps only a game that is played from its start.", RED))
        return False
    try:
        scenario, quest = saves.load(path)
    except QuestGymError as error:
        match.screen.tell(Line(f"Not loaded: {error}.", RED))
        return False
    match.set_up(quest, scenario)
    match.screen.attach("a saved game")  # In place of the caption, which names the command line's scenario.
    match.screen.tell(Line("The saved game is loaded. Yarra rides on.", GOLD))
    return True


def _board_menu(quest: Quest, tables: Tables, mask: Mask) -> Menu:
    spent = "" if mask[EXPLORE] else "done" if quest.explored else "at the Exit"
    return Menu(
        "Choose to:",
        [
            Option(1, "Travel to another space on the board", value=TRAVEL),
            Option(2, "Dismount and explore the current space", spent, None if spent else EXPLORE),
            Option(3, "Save your game", value=SAVE),
            _potions(4, "Drink a potion", quest, tables),
        ],
    )


def _battle_menu(quest: Quest, tables: Tables, mask: Mask) -> Menu:
    weapons = [
        Option(each + 1, str(Weapon(each, quest.best[each])), _PROOFS[quest.enemy.proofs[each]], ATTACK + each, each)
        for each in WeaponType
        if mask[ATTACK + each]
    ]
    odds = f"works {tables.run_chance}% of the time; " if tables.run_chance < 100 else ""
    return Menu(
        f"A {enemy_name(quest.enemy.full_hp)} with {quest.enemy.hp} HP. Choose to:",
        [
            Option(1, "ATTACK", f"1d{tables.attack_die} + a weapon's modifier", Menu("Attack with which?", weapons)),
            Option(2, "RUN", odds + ("lose a random item" if items_held(quest) else "nothing to lose"), RUN),
            _potions(3, "USE ITEM", quest, tables),
        ],
    )


def _potions(number: int, label: str, quest: Quest, tables: Tables) -> Option:
    potions = [
        Option(each + 1, name_of(Item(each)), f"+{tables.potion_hp[each]} HP; {quest.bag[each]} held", DRINK + each)
        for each in range(POTIONS)
        if quest.bag[each]
    ]
    return (
        Option(number, label, value=Menu("Drink which?", potions)) if potions else Option(number, label, "no potions")
    )
