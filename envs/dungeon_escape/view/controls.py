"""A person's game: the opening menu, the board menu, the battle menu, saving and loading."""

import os
from pathlib import Path

from ...display.drawing.theme import GOLD, RED
from ...kit import Line, Mask, Match, Menu, Option, QuestGymError, Quit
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

NEW, LOAD, SAVE, QUIT, STAY = "new", "load", "save", "quit", "stay"
OPENING = Menu(
    "Welcome to Riders of Fortune 2.0: Dungeon Escape. Choose to:",
    [Option(1, "Start a New Game", value=NEW), Option(2, "Load a Saved Game", value=LOAD)],
)
LEAVING = Menu(
    "This game has not been saved. Choose to:",
    [
        Option(1, "Go on playing", value=STAY),
        Option(2, "Save and quit", value=SAVE),
        Option(3, "Quit without saving", value=QUIT),
    ],
)
_PROOFS: dict[int, str] = {Proof.UNTRIED: "", Proof.WORKS: "works", Proof.IMMUNE: "immune"}


def play(match: Match, seed: int, save_file: Path = Path("saveGame"), opening: str = "") -> dict[str, dict[str, str]]:
    """`opening` answers the first menu."""
    is_own_file = False
    while (opening or match.screen.ask(OPENING, None)) == LOAD:
        if is_own_file := _load(match, save_file):
            break
        opening = ""
    else:
        match.begin(seed)
    match.lift_limits()
    saved_at = int(match.state.steps)
    while not match.over:
        try:
            menu = _battle_menu if in_battle(match.state) else _board_menu
            choice = match.screen.ask(menu(match.state, match.tables, match.mask), match.state)
            if choice != SAVE:
                match.step(choice)
            elif _save(match, save_file, is_own_file):
                saved_at, is_own_file = int(match.state.steps), True
        except Quit:
            choice = QUIT if match.over or match.state.steps == saved_at else match.screen.offer(LEAVING)
            if choice == QUIT or (choice == SAVE and _save(match, save_file, is_own_file)):
                raise
    sequels = {"Play again": {"opening": NEW}}
    return sequels | {"Load the saved game": {"opening": LOAD}} if saves.find(save_file) else sequels


def lift_limits(tables: Tables) -> None:
    tables.max_steps = NO_LIMIT


def _save(match: Match, path: Path, is_own_file: bool) -> bool:
    """Any other game that is saved there is replaced only if the person says so."""
    if not is_own_file and os.path.isfile(path):  # noqa: PTH113 (Path.is_file can raise)
        options = [Option(1, "Keep that one", value=STAY), Option(2, "Replace it with this one", value=SAVE)]
        if match.screen.offer(Menu(f"{path} holds another game. Choose to:", options)) != SAVE:
            match.screen.tell(Line("Not saved. To keep both, move that file, and save again.", RED))
            return False
    try:
        saves.save(path, match.scenario, match.state)
    except QuestGymError as error:
        match.screen.tell(Line(f"Not saved: {error}.", RED))
        return False
    match.screen.tell(Line(f"Saved to {path}.", GOLD))
    return True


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
