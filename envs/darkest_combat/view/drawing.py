"""A battle as a picture: the turn order, the two lines, what just happened, and the log."""

import math
from collections import defaultdict
from typing import TYPE_CHECKING

from ...display.drawing.shapes import Box, Sprite, around, blend, block, oval, phase, polygon, star
from ...display.drawing.theme import (
    BLUE,
    EDGE,
    EMBER,
    GOLD,
    GREEN,
    MUTED,
    NIGHT,
    PANEL,
    RED,
    STONE,
    TEXT,
    VIOLET,
    WOOD,
    Colour,
    mix,
    shade,
)
from ...kit import Event, Line, Option, Scene, plural, widgets
from ..mechanics.turn_order import acting_unit
from ..scenario import Scenario
from ..state import HEROES, RANKS, Battle, Happened, Outcome, Unit, at_deaths_door, is_alive
from .glossary import describe_class
from .narration import TEAM_COLOURS, verdict
from .roster import Roster, line_of, order_of
from .sprites import silhouette

if TYPE_CHECKING:
    from ...kit import Canvas

WIDTH, HEIGHT = 960, 600
STAGE = Box(0, 52, WIDTH, 356)
HORIZON, GROUND = 286, 318
RANK_WIDTH, NO_MANS_LAND = 110, 80
BOTTOM = Box(8, 414, WIDTH - 16, 180)

# When things happen within a turn, as shares of its time.
IMPACT, CLOSING_UP = 0.3, 0.66

_SHADOW: Sprite = (oval(shade(STONE, 0.75), 0, 0, 38, 7),)
_RING: Sprite = (oval(GOLD, 0, 0, 46, 10), oval(shade(STONE, 0.55), 0, 0, 42, 7.5))
_ARROW: Sprite = (polygon(GOLD, -9, 10, 9, 10, 0, 0),)
_DAZE: Sprite = (star(GOLD, -17, 0, 6, 2.6), star(GOLD, 0, 6, 7, 3), star(GOLD, 17, 0, 6, 2.6))
_BURST: Sprite = (star(EMBER, 0, 0, 30, 10, 7), star(TEXT, 0, 0, 18, 6, 7))
_BLOWS = (Happened.HIT, Happened.CRITICAL_HIT)
_FLASHES: dict[int, Colour] = {
    Happened.HIT: RED,
    Happened.CRITICAL_HIT: RED,
    Happened.HEALED: GREEN,
    Happened.BUFFED: BLUE,
}


def x_of(team: int, rank: float) -> float:
    offset = NO_MANS_LAND / 2 + RANK_WIDTH * (rank - 0.5)
    return WIDTH / 2 - offset if team == HEROES else WIDTH / 2 + offset


class View:
    size = (WIDTH, HEIGHT)

    def __init__(self, scenario: Scenario) -> None:
        self._scenario = scenario

    def draw(self, canvas: "Canvas", scene: Scene) -> None:
        canvas.backdrop("crypt", draw_crypt)
        Frame(canvas, scene, Roster(self._scenario, scene.state)).draw()


class Frame:
    def __init__(self, canvas: "Canvas", scene: Scene, roster: Roster) -> None:
        self.canvas, self.scene, self.roster, self.progress = canvas, scene, roster, scene.progress
        self.after: Battle = scene.state
        self.before: Battle = scene.beat.before if scene.beat else scene.state
        self.now = self.after if scene.progress >= IMPACT else self.before
        self.events: list[Event[Battle]] = list(scene.beat.events) if scene.beat else []
        self.used = self.events[0] if self.events and self.events[0].kind == Happened.SKILL_USED else None
        self.choices = {option.subject: option for option in scene.menu.options} if scene.menu else {}

    def draw(self) -> None:
        self.heading()
        self.lines()
        if self.before.outcome != Outcome.UNDECIDED:
            self.ending()
        self.footer()

    def lines(self) -> None:
        """Both teams, and what is happening to them."""
        actor = acting_unit(self.before).id
        for unit_id in sorted(self.roster.keys, key=lambda each: each == actor):
            if is_alive(self.before.units[unit_id]):
                self.draw_unit(unit_id, unit_id == actor and self.before.outcome == Outcome.UNDECIDED)
        if self.used:
            self.skill_name(self.used)
        if self.progress >= IMPACT:
            self.effects()

    def footer(self) -> None:
        scene, log = self.scene, list(self.scene.log)
        if scene.beat and self.used and self.progress < IMPACT:  # Keep the log from giving the blow away.
            log = log[: -len(scene.beat.lines)]
        widgets.menu_and_log(self.canvas, BOTTOM, scene, log)
        if STAGE.holds(scene.pointer):
            self.tooltip()

    def tooltip(self) -> None:
        for unit_id in self.roster.mustered:
            box = around((self.place(unit_id), GROUND - 61), RANK_WIDTH, 222)
            if is_alive(self.after.units[unit_id]) and box.holds(self.scene.pointer):
                rows = describe_class(self.roster.figures_of(unit_id))
                widgets.tooltip(self.canvas, STAGE.inset(4), box, self.roster.name(unit_id), rows)

    def sprite_of(self, unit_id: int) -> Sprite:
        return silhouette(self.roster.keys[unit_id], unit_id < RANKS)

    def place(self, unit_id: int) -> float:
        before, after = self.before.units[unit_id], self.after.units[unit_id]
        return x_of(before.team, blend(before.rank, after.rank or before.rank, phase(self.progress, CLOSING_UP, 1)))

    def title(self, text: str) -> None:
        self.canvas.text(text, (16, 26), 22, GOLD, style="title", width=600)
        self.canvas.text(self.scene.caption, (WIDTH - 16, 26), 13, MUTED, align="right", width=250)

    def heading(self) -> None:
        canvas, battle = self.canvas, self.after
        self.title(f"Round {battle.rounds}")
        canvas.text("Turn order", (268, 26), 12, MUTED, align="right")
        for i, unit_id in enumerate(order_of(battle)):
            unit, chip = self.now.units[unit_id], Box(280 + 50 * i, 4, 46, 44)
            done = i < battle.turn or not is_alive(unit)
            colour = TEAM_COLOURS[unit.team]
            canvas.box(chip, shade(colour, 0.9 if done else 0.68), radius=6)
            at, fade = (chip.x + 18, chip.bottom - 3), 0.25 if done else 1
            canvas.sprite(self.sprite_of(unit_id), at, 0.25, flip=unit.team != HEROES, opacity=fade)
            number = self.roster.number(unit_id).lstrip("#")
            canvas.text(number, (chip.right - 8, chip.bottom - 10), 12, style="bold", align="centre", opacity=fade)
            if unit.stunned:
                canvas.sprite(_DAZE[1:2], (chip.right - 8, chip.y + 15), 0.9)
            if i == battle.turn and battle.outcome == Outcome.UNDECIDED:
                canvas.box(chip, GOLD, radius=6, outline=2)

    def draw_unit(self, unit_id: int, acting: bool) -> None:
        canvas, unit, x = self.canvas, self.now.units[unit_id], self.place(unit_id)
        forward = 1 if unit.team == HEROES else -1
        opacity = 1 if is_alive(unit) else 1 - phase(self.progress, IMPACT + 0.1, CLOSING_UP + 0.1)
        canvas.sprite(_RING if acting else _SHADOW, (x, GROUND - 1), opacity=opacity)
        shift, tint = 0.0, (RED, 0.4 if at_deaths_door(unit) else 0.0)
        flash = 1 - phase(self.progress, IMPACT, CLOSING_UP) if self.progress >= IMPACT else 0
        for event in self.events[1:]:
            if event.actor == unit_id != event.target and event.kind in (*_BLOWS, Happened.MISSED):
                shift = 44 * (phase(self.progress, 0.05, IMPACT) - phase(self.progress, IMPACT + 0.1, CLOSING_UP))
            elif event.target == unit_id and flash > 0:
                if event.kind in (*_BLOWS, Happened.MISSED):
                    shift = -(22 if event.kind == Happened.MISSED else 10) * flash
                if event.kind in _FLASHES:
                    tint = (_FLASHES[event.kind], 0.7 * flash)
        canvas.sprite(
            self.sprite_of(unit_id), (x + forward * shift, GROUND), flip=forward < 0, opacity=opacity, tint=tint
        )
        if unit.stunned:
            canvas.sprite(_DAZE, (x, GROUND - 158))
        if opacity > 0.5:
            self.gauges(unit, x)
        if unit_id in self.choices:
            self.offer(self.choices[unit_id], x)

    def gauges(self, unit: Unit, x: float) -> None:
        full, width = self.roster.max_hp(unit), RANK_WIDTH - 6
        before = self.before.units[unit.id]
        trail = blend(before.hp, unit.hp, phase(self.progress, IMPACT + 0.1, 0.9)) / full
        share, box = unit.hp / full, Box(x - 32, GROUND + 14, 80, 17)
        disc = x - 42, box.centre[1]
        self.canvas.box(around(disc, 17, 17), EDGE, radius=8.5)
        self.canvas.text(str(unit.rank or before.rank), disc, 11, style="bold", align="centre")
        colour = widgets.health_colour(share)
        widgets.bar(self.canvas, box, share, colour, f"{unit.hp}/{full}", trail if trail > share else 0)
        name = self.roster.name(unit.id)
        self.canvas.text(name, (x, GROUND + 41), 11, TEAM_COLOURS[unit.team], align="centre", width=width)
        badges = [
            *([Line("DEATH'S DOOR", RED)] if at_deaths_door(unit) else []),
            *([Line("STUNNED", GOLD)] if unit.stunned else []),
            *([Line(f"{unit.buff_prot:+} PROT ({unit.buff_rounds})", BLUE)] if unit.buff_rounds else []),
            *([Line(f"BLEED {unit.bleed[0]}", EMBER)] if unit.bleed[0] else []),
            *([Line(f"BLIGHT {unit.blight[0]}", GREEN)] if unit.blight[0] else []),
            *([Line(f"AFFLICTED {unit.stress}", VIOLET)] if unit.afflicted else []),
            *([Line(f"STRESS {unit.stress}", VIOLET)] if unit.stress and not unit.afflicted else []),
        ]
        for i, badge in enumerate(badges):  # Two fit below its name; any more stand over its legs.
            y = GROUND + 60 + 18 * i if i < 2 else GROUND + 22 - 18 * i
            widgets.badge(self.canvas, badge.text, (x, y), badge.colour, width)

    def offer(self, option: Option, x: float) -> None:
        """Mark a unit as one to click."""
        box = Box(x - RANK_WIDTH / 2 + 1, GROUND - 172, RANK_WIDTH - 2, 222)
        self.canvas.hotspots.append((box, option))
        self.canvas.box(box, TEXT if box.holds(self.scene.pointer) else shade(GOLD, 0.4), radius=8, outline=2)
        self.canvas.sprite(_ARROW, (x, box.y - 4))
        self.canvas.text(str(option.number), (x, box.y - 26), 18, GOLD, style="bold", align="centre", outlined=True)

    def skill_name(self, used: Event[Battle]) -> None:
        text = f"{self.roster.name(used.actor)}: {self.roster.skill_name(used.actor, used.amount)}"
        box = around((WIDTH / 2, STAGE.y + 22), min(self.canvas.measure(text, 16, "title") + 36, WIDTH - 20), 30)
        self.canvas.box(box, NIGHT, radius=15)
        colour = TEAM_COLOURS[used.actor // RANKS]
        self.canvas.text(text, box.centre, 16, colour, style="title", align="centre", width=box.width - 16)

    def effects(self) -> None:
        """Each blow's burst, and the words that float up from those it touched."""
        words: dict[int, list[Line]] = defaultdict(list)
        for event in self.events:
            if event.kind in _BLOWS and self.progress < CLOSING_UP:
                size = 1.5 if event.kind == Happened.CRITICAL_HIT else 1
                fade = 1 - phase(self.progress, IMPACT + 0.1, CLOSING_UP)
                self.canvas.sprite(_BURST, (self.place(event.target), GROUND - 88), size, opacity=fade)
            if word := _word_for(event):
                words[event.target if event.target >= 0 else event.actor].append(word)
        rise = 26 * math.sin(math.pi / 2 * (self.progress - IMPACT) / (1 - IMPACT))
        for unit_id, lines in words.items():
            for i, word in enumerate(lines):
                size = 26 if word.text[-1].isdigit() else 15
                at = self.place(unit_id), GROUND - 172 - rise + 23 * i
                self.canvas.text(word.text, at, size, word.colour, style="bold", align="centre", outlined=True)

    def ending(self) -> None:
        battle = self.after
        living = sum(len(line_of(battle, team)) for team in range(2))
        colour = {Outcome.HEROES_WIN: GOLD, Outcome.MONSTERS_WIN: RED}.get(Outcome(battle.outcome), MUTED)
        detail = f"after {plural(battle.rounds, 'round')}, with {living} still standing"
        box = around((WIDTH / 2, STAGE.y + 52), 400, 76)
        widgets.banner(self.canvas, box, verdict(battle), detail, colour, phase(self.progress, 0, 0.5))


def _word_for(event: Event[Battle]) -> Line | None:
    words: dict[int, Line] = {
        Happened.TURN_LOST_TO_STUN: Line("Turn lost", GOLD),
        Happened.PASSED: Line("Pass", MUTED),
        Happened.TURN_WASTED: Line("Turn wasted", MUTED),
        Happened.MISSED: Line("Miss", TEXT),
        Happened.HIT: Line(f"{-event.amount}", RED),
        Happened.CRITICAL_HIT: Line(f"CRIT {-event.amount}", GOLD),
        Happened.REACHED_DEATHS_DOOR: Line("Death's Door!", RED),
        Happened.DEATH_BLOW_RESISTED: Line("Clings to life", TEXT),
        Happened.DIED: Line("Slain", RED),
        Happened.STUNNED: Line("Stunned", GOLD),
        Happened.STUN_RESISTED: Line("Resists stun", MUTED),
        Happened.SUFFERED: Line(f"{-event.amount}", EMBER),
        Happened.BLED: Line("Bleeding", EMBER),
        Happened.BLIGHTED: Line("Blighted", GREEN),
        Happened.BLEED_RESISTED: Line("Resists bleed", MUTED),
        Happened.BLIGHT_RESISTED: Line("Resists blight", MUTED),
        Happened.SHOVE_RESISTED: Line("Stands firm", MUTED),
        Happened.CURED: Line("Cured", GREEN),
        Happened.STRESSED: Line(f"{event.amount:+} stress", VIOLET),
        Happened.AFFLICTED: Line("Afflicted!", VIOLET),
        Happened.HEART_FAILED: Line("Heart fails!", RED),
        Happened.HEALED: Line(f"+{event.amount}", GREEN),
        Happened.BUFFED: Line(f"{event.amount:+} prot", BLUE),
    }
    return words.get(event.kind)


def draw_crypt(canvas: "Canvas") -> None:
    canvas.box(Box(0, STAGE.y, WIDTH, HORIZON - STAGE.y), shade(STONE, 0.62))
    torches = (WIDTH / 2 - 260, WIDTH / 2 + 260)
    for row in range(9):
        for column in range(-1, 16):
            brick = Box(64 * column + 32 * (row % 2) + 1, STAGE.y + 26 * row + 1, 62, 24)
            distance = min(math.dist(brick.centre, (x, 110)) for x in torches)
            stone = shade(STONE, 0.3 + 0.06 * ((7 * row + 5 * column * column) % 4))
            canvas.box(brick, mix(stone, EMBER, round(max(0.16 - distance / 1100, 0), 2)), radius=2)
    arch = (
        oval(STONE, 0, 130, 52),
        block(STONE, -52, 0, 104, 130),
        oval(NIGHT, 0, 130, 40),
        block(NIGHT, -40, 0, 80, 130),
    )
    canvas.sprite(arch, (WIDTH / 2, HORIZON))
    torch = (
        polygon(WOOD, -2, -26, 2, -26, 5, 0, -5, 0),
        block(EDGE, -7, -4, 14, 5),
        polygon(EMBER, -6, 1, -9, 10, -3, 19, 0, 30, 5, 18, 9, 10, 6, 1),
        polygon(GOLD, -3, 1, -4, 8, 0, 17, 4, 8, 3, 1),
    )
    for x in torches:
        canvas.sprite(torch, (x, 112))
    canvas.box(Box(0, HORIZON, WIDTH, STAGE.bottom - HORIZON), PANEL)
    canvas.box(Box(0, HORIZON, WIDTH, GROUND + 10 - HORIZON), shade(STONE, 0.25))
    canvas.box(Box(0, HORIZON, WIDTH, 3), shade(STONE, 0.7))
