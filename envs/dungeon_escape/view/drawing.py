"""A quest as a picture: the ring and the dice, what is happening now, what he carries, and the log."""

import math
from typing import TYPE_CHECKING

from ...display.drawing.shapes import Box, Point, around, blend, oval, phase
from ...display.drawing.theme import (
    BLUE,
    EDGE,
    EMBER,
    GOLD,
    GREEN,
    MUTED,
    NIGHT,
    PANEL,
    RAISED,
    RED,
    STONE,
    TEXT,
    VIOLET,
    Colour,
    mix,
    shade,
)
from ...kit import Event, Line, Scene, plural, widgets
from ..player import Weapon, items_of
from ..scenario import LETTERS, Scenario
from ..state import NOTHING, RELIC, Alignment, Happened, Item, Outcome, Proof, Quest, Space, WeaponType, holds, name_of
from . import sprites
from .glossary import describe_spaces
from .names import SPACE_NAMES, enemy_name, ring_cells
from .narration import ending, list_weapons, missing

if TYPE_CHECKING:
    from ...kit import Canvas

WIDTH, HEIGHT = 960, 600
BOARD = Box(8, 8, 400, 400)
STAGE = Box(416, 8, 536, 204)
KIT = Box(416, 218, 536, 190)
WEAPON_RACK = Box(KIT.x + 10, KIT.y + 41, KIT.width - 20, 88)
BOTTOM = Box(8, 414, WIDTH - 16, 180)
GROUND, RIDER_X, OTHER_X = STAGE.bottom - 22, STAGE.x + 140, STAGE.x + 390
IMPACT = 0.3
BAG_CELLS = 15

_TILES = {Space.CATHEDRAL: BLUE, Space.GRAVEYARD: RED, Space.WELL: VIOLET, Space.EXIT: GOLD, Space.START: GREEN}
_PIPS = ("4", "08", "048", "0268", "02468", "023568")  # Places in a grid of three by three.
_PIP = (oval(NIGHT, 0, 0, 4.2),)


class View:
    size = (WIDTH, HEIGHT)

    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        self.spaces = [LETTERS[letter] for letter in scenario.board]
        cells = ring_cells(len(self.spaces))
        columns, rows = (max(axis) + 1 for axis in zip(*cells, strict=True))
        width, height = BOARD.width / columns, BOARD.height / rows
        self.icon = min(width / 50, 1.0)
        if columns < 7:  # A short ring would otherwise leave no room inside it for the dice.
            self.tiles = [_at_the_rim(x / (columns - 1), y / (rows - 1)) for x, y in cells]
        else:
            self.tiles = [
                Box(BOARD.x + x * BOARD.width / columns, BOARD.y + y * BOARD.height / rows, width, height)
                for x, y in cells
            ]

    def draw(self, canvas: "Canvas", scene: Scene) -> None:
        canvas.backdrop("board", self._draw_board)
        if scene.state is None:
            self._draw_title(canvas)
            widgets.menu(canvas, BOTTOM._replace(width=560), scene)
            widgets.log(canvas, Box(BOTTOM.x + 568, BOTTOM.y, BOTTOM.width - 568, BOTTOM.height), scene.log)
        else:
            _Frame(canvas, scene, self).draw()
            widgets.menu_and_log(canvas, BOTTOM, scene, scene.log)
            self._draw_tooltip(canvas, scene)

    def _draw_tooltip(self, canvas: "Canvas", scene: Scene) -> None:
        whole = Box(4, 4, WIDTH - 8, HEIGHT - 8)
        if WEAPON_RACK.holds(scene.pointer):
            widgets.tooltip(canvas, whole, WEAPON_RACK, "His weapons", list_weapons(scene.state))
        for space, tile in zip(self.spaces, self.tiles, strict=True) if BOARD.holds(scene.pointer) else ():
            if tile.holds(scene.pointer):
                facts = describe_spaces(self.scenario)
                widgets.tooltip(canvas, whole, tile, SPACE_NAMES[space], [facts.get(space, facts[Space.PLAIN])])

    def _draw_board(self, canvas: "Canvas") -> None:
        for number, (space, tile) in enumerate(zip(self.spaces, self.tiles, strict=True)):
            canvas.box(tile.inset(1.5), shade(_TILES[space], 0.68) if space in _TILES else RAISED, radius=6)
            canvas.sprite(sprites.SPACES[space], tile.centre, self.icon * 0.95)
            if space == Space.PLAIN and self.icon > 0.7:
                canvas.text(str(number), (tile.x + 6, tile.y + 10), 9, MUTED)
        canvas.box(STAGE, shade(STONE, 0.35), radius=8)
        for row in range(6):
            for column in range(8 + row % 2):
                left = max(STAGE.x + 4 + 66 * column - 33 * (row % 2), STAGE.x + 4)
                right = min(STAGE.x + 68 + 66 * column - 33 * (row % 2), STAGE.right - 4)
                stone = shade(STONE, 0.1 + 0.05 * ((row + column * column) % 4))
                canvas.box(Box(left, STAGE.y + 4 + 26 * row, right - left, 24), stone, radius=2)
        canvas.box(KIT, PANEL, radius=8)

    def _draw_title(self, canvas: "Canvas") -> None:
        x, y = BOARD.centre
        canvas.text("Riders of Fortune 2.0", (x, y - 24), 19, TEXT, style="title", align="centre")
        canvas.text("Dungeon Escape", (x, y + 14), 29, GOLD, style="title", align="centre")
        canvas.sprite(sprites.RIDERS[Alignment.GOOD], (RIDER_X, GROUND), 1.1)
        canvas.sprite(sprites.SPACES[Space.EXIT] + sprites.GATE, (OTHER_X, GROUND - 62), 3.6)
        for i, (space, text) in enumerate(describe_spaces(self.scenario).items()):
            y = KIT.y + 25 + 35 * i
            canvas.sprite(sprites.SPACES[space], (KIT.x + 28, y), 0.75)
            canvas.text(SPACE_NAMES[space], (KIT.x + 52, y), 13, _TILES.get(space, TEXT), style="bold")
            canvas.text(text, (KIT.x + 196, y), 13, MUTED, width=KIT.width - 204)


def _at_the_rim(across: float, down: float) -> Box:
    return Box(BOARD.x + across * (BOARD.width - 56), BOARD.y + down * (BOARD.height - 56), 56, 56)


class _Frame:
    def __init__(self, canvas: "Canvas", scene: Scene, view: View) -> None:
        self.canvas, self.scene, self.view, self.scenario = canvas, scene, view, view.scenario
        self.quest: Quest = scene.state
        self.progress = scene.progress
        event: Event[Quest] | None = scene.beat.events[0] if scene.beat else None
        self.kind, self.target, self.amount = (event.kind, event.target, event.amount) if event else (NOTHING, 0, 0)
        self.landed = self.progress >= IMPACT
        self.flash = 1 - phase(self.progress, IMPACT, 0.8) if self.landed else 0
        # The last blow is shown before what it led to.
        self.outcome = self.quest.outcome if self.kind in (Happened.ENDED, NOTHING) else Outcome.UNDECIDED

    def draw(self) -> None:
        self.ring()
        self.dice()
        self.stage()
        self.gauges()
        self.weapons()
        self.bag()
        if self.outcome != Outcome.UNDECIDED:
            colour = GOLD if self.outcome == Outcome.ESCAPED else RED
            box = Box(KIT.x + 8, KIT.y + 34, KIT.width - 16, 98)
            widgets.banner(self.canvas, box, *ending(self.quest), colour, phase(self.progress, 0, 0.5))

    def ring(self) -> None:
        canvas, view, quest = self.canvas, self.view, self.quest
        for space, tile in zip(view.spaces, view.tiles, strict=True):
            if space == Space.EXIT and missing(self.scenario, quest):
                canvas.sprite(sprites.GATE, tile.centre, view.icon * 0.95)
        ridden = self.amount * min(max((self.progress - 0.25) / 0.7, 0), 1)
        place = self.target + ridden if self.kind == Happened.RODE else quest.position
        here, there = (view.tiles[(math.floor(place) + i) % len(view.tiles)] for i in (0, 1))
        x, y = (blend(a, b, place % 1) for a, b in zip(here.centre, there.centre, strict=True))
        canvas.box(around((x, y), here.width - 2, here.height - 2), NIGHT, radius=7, opacity=0.65)
        canvas.box(around((x, y), here.width - 2, here.height - 2), TEXT, radius=7, outline=2)
        at = x, y + view.icon * (20 - 7 * math.sin(math.pi * (place % 1)))
        heading_left = there.x < here.x or (there.x == here.x and there.y > here.y)
        canvas.sprite(sprites.RIDERS[quest.alignment], at, 0.35 * view.icon, flip=heading_left)

    def dice(self) -> None:
        canvas, quest, player, (x, y) = self.canvas, self.quest, self.scenario.player, BOARD.centre
        canvas.text("Dungeon Escape", (x, y - 112), 22, GOLD, style="title", align="centre")
        canvas.text(self.scene.attached or self.scene.caption, (x, y - 86), 12, MUTED, align="centre", width=270)
        dice = (
            ("Ride", quest.travel_roll, player.travel_die, Happened.RODE, TEXT),
            ("Attack", quest.attack_roll, player.attack_die, Happened.ATTACKED, GOLD),
            ("Enemy", quest.strike_roll, self.scenario.enemies.strike_die, Happened.STRUCK, RED),
        )
        for i, (label, roll, sides, rolled_by, colour) in enumerate(dice):
            active, centre = self.kind == rolled_by, (x + 88 * (i - 1), y - 16)
            tumbling = active and self.progress < 0.22
            face = (roll + 1 + int(self.progress * 23)) % sides + 1 if tumbling else roll
            hop = 8 if tumbling else 0
            self.die((centre[0], centre[1] - hop), face, sides, colour if active else shade(colour, 0.45))
            canvas.text(f"{label} d{sides}", (centre[0], y + 26), 12, MUTED, align="centre", width=84)
        needs = missing(self.scenario, quest)
        if quest.outcome == Outcome.UNDECIDED:
            canvas.text("To escape he needs" if needs else "The gate is open:", (x, y + 72), 13, MUTED, align="centre")
            canvas.text(needs or "land on the Exit!", (x, y + 94), 14, GOLD, style="bold", align="centre", width=270)
        canvas.text(f"{plural(quest.steps, 'step')} taken", (x, y + 124), 12, MUTED, align="centre")

    def die(self, centre: Point, face: int, sides: int, colour: Colour) -> None:
        self.canvas.box(around(centre, 54, 54), colour if face else RAISED, radius=10)
        if face and sides > len(_PIPS):
            self.canvas.text(str(face), centre, 24, NIGHT, style="bold", align="centre", width=48)
        for pip in map(int, _PIPS[face - 1] if 0 < face <= sides <= len(_PIPS) else ""):
            self.canvas.sprite(_PIP, (centre[0] + 14 * (pip % 3 - 1), centre[1] + 14 * (pip // 3 - 1)))

    def stage(self) -> None:
        canvas, quest, kind = self.canvas, self.quest, self.kind
        lunge = 120 * (phase(self.progress, 0.05, IMPACT) - phase(self.progress, IMPACT + 0.05, 0.7))
        if quest.enemy.full_hp or kind == Happened.SLEW_ENEMY:
            self.enemy(OTHER_X - lunge if kind == Happened.STRUCK else OTHER_X)
        elif kind != Happened.RODE:
            self.surroundings()
        x, y, retreat = RIDER_X, GROUND, 0.0
        if kind == Happened.ATTACKED:
            x += lunge
        elif kind in (Happened.RAN, Happened.FAILED_TO_RUN):
            retreat = 60 * math.sin(math.pi * self.progress)
            x -= retreat
        elif kind == Happened.RODE:
            y -= 6 * abs(math.sin(4 * math.pi * self.progress))
        elif self.outcome == Outcome.ESCAPED:
            x += 160 * phase(self.progress, 0, 1)
        word = self.riders_word()
        tint = (word.colour, 0.6 * self.flash) if word and word.text[0] in "+-" else (RED, 0)
        dead = self.outcome == Outcome.DEAD
        canvas.sprite(sprites.RIDERS[quest.alignment], (x, y), tint=(NIGHT, 0.6) if dead else tint, flip=retreat > 1)
        if retreat <= 1 and not dead:
            canvas.sprite(sprites.WEAPONS[quest.equipped], (x + sprites.HAND[0] + 12, y - sprites.HAND[1] - 13), 1.05)
        self.float_up(word, RIDER_X)

    def enemy(self, x: float) -> None:
        enemy, slain, hit = self.quest.enemy, self.kind == Happened.SLEW_ENEMY, self.kind == Happened.ATTACKED
        name = enemy_name(self.target if slain else enemy.full_hp)
        presence = phase(self.progress, 0, 0.4) if self.kind == Happened.MET_ENEMY else 1
        if slain:
            presence = 1 - phase(self.progress, 0, 0.6)
        tint = (RED if self.amount else VIOLET, 0.7 * self.flash if hit else 0)
        self.canvas.sprite(sprites.ENEMIES[name], (x, GROUND), flip=True, opacity=presence, tint=tint)
        if not slain:
            hp = min(enemy.hp + self.amount, enemy.full_hp) if hit and not self.landed else enemy.hp
            box = around((OTHER_X, GROUND + 11), 150, 17)
            widgets.bar(self.canvas, box, hp / enemy.full_hp, EMBER, f"{name.title()}  {hp}/{enemy.full_hp}")
        if hit:
            self.float_up(Line(f"-{self.amount}", GOLD) if self.amount else Line("Immune!", VIOLET), OTHER_X)

    def surroundings(self) -> None:
        """What he has just found, or else the space that he stands on."""
        canvas, space = self.canvas, self.view.spaces[self.quest.position]
        sprite, title, size = sprites.SPACES[space], SPACE_NAMES[space], 3.0
        if self.kind in (Happened.FOUND_ITEM, Happened.LEFT_ITEM, Happened.FOUND_WEAPON):
            item = self.kind != Happened.FOUND_WEAPON
            sprite = (sprites.ITEMS if item else sprites.WEAPONS)[self.target]
            title = name_of(Item(self.target)) if item else str(Weapon(WeaponType(self.target), self.amount))
            size = 1 + round(1.6 * phase(self.progress, 0, IMPACT), 1)
        elif space == Space.EXIT and missing(self.scenario, self.quest):
            sprite += sprites.GATE
        if sprite is not sprites.SPACES[Space.PLAIN]:
            canvas.sprite(sprite, (OTHER_X, GROUND - 54), size)
        canvas.text(title, (OTHER_X, GROUND + 11), 14, style="title", align="centre")

    def riders_word(self) -> Line | None:
        lost = (
            f"Drops a {name_of(Item(self.target))}" if self.kind == Happened.RAN and self.target >= 0 else "Gets away"
        )
        words: dict[int, Line] = {
            Happened.DRANK: Line(f"+{self.amount} HP", GREEN),
            Happened.BLESSED: Line(f"+{self.amount} HP", GREEN),
            Happened.CURSED: Line(f"-{self.amount} HP", RED),
            Happened.STRUCK: Line(f"-{self.amount} HP", RED),
            Happened.SLEW_ENEMY: Line(f"+{self.amount} XP", GOLD),
            Happened.REFLECTED: Line(f"+{self.amount} XP, now {Alignment(self.quest.alignment).name}", VIOLET),
            Happened.RAN: Line(lost, EMBER),
            Happened.FAILED_TO_RUN: Line("Cannot get away", EMBER),
            Happened.EXIT_STAYED_SHUT: Line("The gate is shut", TEXT),
            Happened.WASTED: Line("Step wasted", MUTED),
        }
        return words.get(self.kind)

    def float_up(self, word: Line | None, x: float) -> None:
        if word and self.landed:
            at = x, GROUND - 128 - 24 * phase(self.progress, IMPACT, 1)
            self.canvas.text(word.text, at, 20, word.colour, style="bold", align="centre", outlined=True)

    def gauges(self) -> None:
        canvas, quest, y = self.canvas, self.quest, KIT.y + 10
        full, goal = self.scenario.player.hp, self.scenario.spaces.exit_xp
        is_hurt = self.kind in (Happened.STRUCK, Happened.CURSED)
        lost = self.amount * (1 - phase(self.progress, IMPACT, 0.9)) if is_hurt else 0
        share, trail = quest.hp / full, (quest.hp + lost) / full if lost > 0 else 0
        widgets.bar(
            canvas, Box(KIT.x + 10, y, 226, 22), share, widgets.health_colour(share), f"HP {quest.hp}/{full}", trail
        )
        widgets.bar(
            canvas, Box(KIT.x + 244, y, 196, 22), (quest.xp / goal if goal else 1), VIOLET, f"XP {quest.xp}/{goal}"
        )
        alignment, box = Alignment(quest.alignment), Box(KIT.x + 448, y, 78, 22)
        canvas.box(box, sprites.ALIGNMENT_COLOURS[alignment], radius=11)
        canvas.text(alignment.name, box.centre, 14, NIGHT, style="bold", align="centre")

    def weapons(self) -> None:
        canvas, quest = self.canvas, self.quest
        choices = {option.subject: option for option in self.scene.menu.options} if self.scene.menu else {}
        for each in WeaponType:
            card, held = WEAPON_RACK._replace(x=WEAPON_RACK.x + 74.3 * each, width=70), holds(quest, each)
            (x, _), proof = card.centre, quest.enemy.proofs[each]
            hovered = each in choices and card.holds(self.scene.pointer)
            canvas.box(card, EDGE if hovered else RAISED if held else mix(PANEL, NIGHT, 0.4), radius=6)
            canvas.sprite(sprites.WEAPONS[each], (x, card.y + 26), opacity=1 if held else 0.2)
            canvas.text(
                name_of(each), (x, card.y + 57), 10, MUTED, align="centre", width=68, opacity=1 if held else 0.5
            )
            if held:
                canvas.text(f"+{quest.best[each]}", (x, card.y + 74), 16, style="bold", align="centre")
            if each == quest.equipped:
                canvas.box(card, GOLD, radius=6, outline=2)
            if proof != Proof.UNTRIED:
                immune = proof == Proof.IMMUNE
                widgets.badge(canvas, "IMMUNE" if immune else "WORKS", (x, card.y + 2), VIOLET if immune else GREEN, 66)
            if each in choices:
                canvas.hotspots.append((card, choices[each]))

    def bag(self) -> None:
        """Each slot, relics first; or, when there are too many to draw, a count of each item."""
        canvas, quest, y = self.canvas, self.quest, KIT.bottom - 30
        items = sorted(items_of(quest), reverse=True)
        canvas.text("Bag", (KIT.x + 12, y - 8), 13, style="bold")
        canvas.text(f"{len(items)}/{quest.bag_slots}", (KIT.x + 12, y + 9), 11, MUTED, width=44)
        if quest.bag_slots > BAG_CELLS:
            for i, item in enumerate(reversed(Item)):
                canvas.sprite(sprites.ITEMS[item], (KIT.x + 90 + 120 * i, y), 0.8)
                canvas.text(f"\u00d7 {quest.bag[item]}", (KIT.x + 112 + 120 * i, y), 15, style="bold", width=76)
            return
        for slot in range(quest.bag_slots):
            cell = around((KIT.x + 75 + 31.2 * slot, y), 29, 36)
            canvas.box(cell, shade(GOLD, 0.7) if slot < quest.bag[RELIC] else RAISED, radius=5)
            if slot < len(items):
                canvas.sprite(sprites.ITEMS[items[slot]], cell.centre, 0.72)
