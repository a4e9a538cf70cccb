"""An expedition as a picture: the way down, and under it a battle or a stop in the corridor."""

import math
from dataclasses import replace
from typing import TYPE_CHECKING

from ...darkest_combat.state import Outcome
from ...darkest_combat.view import drawing as combat
from ...darkest_combat.view.drawing import GROUND, IMPACT, STAGE, WIDTH
from ...darkest_combat.view.roster import Roster
from ...darkest_combat.view.sprites import silhouette
from ...display.drawing.shapes import Box, around, phase
from ...display.drawing.theme import EDGE, EMBER, GOLD, GREEN, MUTED, NIGHT, PANEL, RED, TEXT, VIOLET, WOOD, shade
from ...kit import Scene, widgets
from ..scenario import Scenario
from ..state import DOORS, Befell, Expedition, Stage
from . import sprites
from .glossary import behind, describe, is_good, known_effect, prize_at_stake
from .narration import in_battle, progress, verdict

if TYPE_CHECKING:
    from ...kit import Canvas

MAP = 44
SPOT = 720
"""The middle of the monsters' side, where the corridor's things stand."""
_DOOR_COLOURS = (GREEN, GOLD, RED)


class View:
    size = (WIDTH, MAP + combat.HEIGHT)

    def __init__(self, scenario: Scenario) -> None:
        self._scenario = scenario

    def draw(self, canvas: "Canvas", scene: Scene) -> None:
        """The map is below combat's own picture, whose places on the canvas are then the same."""
        canvas.backdrop("crypt", combat.draw_crypt)
        it, beat = scene.state, scene.beat
        beat = beat and replace(beat, events=in_battle(beat.events))
        frame = combat.Frame(canvas, replace(scene, state=it.battle, beat=beat), Roster(self._scenario, it.battle))
        kind = scene.beat.events[0].kind if scene.beat else None
        if it.stage == Stage.BATTLE and kind != Befell.OPENED_DOOR:
            frame.heading()
        else:
            frame.title(Corridor(canvas, scene, self._scenario).draw())
        frame.lines()
        if kind == Befell.EXPEDITION_ENDED or (kind is None and _is_over(it)):
            box, colour = around((WIDTH / 2, STAGE.y + 52), 440, 76), GOLD if it.stage == Stage.VICTORY else RED
            widgets.banner(
                canvas, box, verdict(it), progress(self._scenario, it), colour, phase(scene.progress, 0, 0.5)
            )
        self._map(canvas, it, Box(8, combat.HEIGHT, WIDTH - 16, MAP - 6))
        frame.footer()

    def _map(self, canvas: "Canvas", it: Expedition, box: Box) -> None:
        scenario, y = self._scenario, box.centre[1]
        canvas.box(box, PANEL, radius=8)
        rooms = len(scenario.rooms)
        pitch = min(30, 360 / rooms)
        for room in range(rooms):  # As steps that go down.
            step = Box(box.x + 12 + pitch * room, box.y + 4 + 12 * room / rooms, pitch - 2, 18)
            is_here = room == it.cleared
            canvas.box(step, GOLD if is_here else shade(GREEN, 0.5) if room < it.cleared else EDGE, radius=3)
            if pitch > 16:
                canvas.text(str(room + 1), step.centre, 11, NIGHT if is_here else TEXT, style="bold", align="centre")
        canvas.sprite(sprites.WOODPILE, (box.x + 400, y + 11), 0.6)
        canvas.text(str(it.firewood), (box.x + 418, y), 15, style="bold")
        for kind, name in enumerate(scenario.curios.kinds):
            x, effect = box.x + 476 + 120 * kind, known_effect(scenario, it, kind)
            canvas.sprite(sprites.CURIOS[kind], (x, y + 15), 0.2)
            canvas.text(name, (x + 20, y - 8), 11, MUTED, width=80)
            colour = MUTED if effect is None else GREEN if is_good(it, kind) else RED
            word = "?" if effect is None else effect.name or describe(effect)
            canvas.text(word, (x + 20, y + 7), 12, colour, style="bold", width=80)


def _is_over(it: Expedition) -> bool:
    return it.stage == Stage.VICTORY or it.battle.outcome in (Outcome.MONSTERS_WIN, Outcome.OUT_OF_ROUNDS)


class Corridor:
    """What the party has before it, between battles."""

    def __init__(self, canvas: "Canvas", scene: Scene, scenario: Scenario) -> None:
        self.canvas, self.scene, self.scenario = canvas, scene, scenario
        self.it: Expedition = scene.state
        self.kind = scene.beat.events[0].kind if scene.beat else None

    def draw(self) -> str:
        """Returns its title."""
        it, arriving = self.it, self.kind in (Befell.FOUND_CURIO, Befell.REACHED_CAMP, Befell.CLEARED_ROOM)
        opacity = phase(self.scene.progress, 0, 0.4) if arriving else 1
        if self.kind in (Befell.LEFT_CURIO, Befell.PRESSED_ON):
            opacity = 1 - phase(self.scene.progress, 0.2, 1)
        if self.kind == Befell.SET_OUT:
            return "The way down"
        if it.stage == Stage.CURIO:
            return self.curio(opacity)
        if it.stage == Stage.CAMP:
            return self.camp(opacity)
        if it.stage in (Stage.TRINKET, Stage.VICTORY):
            return self.prize(opacity)
        return self.doors()

    def label(self, name: str, detail: str, opacity: float) -> None:
        self.canvas.text(name, (SPOT, GROUND + 28), 17, GOLD, style="title", align="centre", width=420, opacity=opacity)
        self.canvas.text(detail, (SPOT, GROUND + 54), 13, align="centre", width=440, opacity=opacity)

    def curio(self, opacity: float) -> str:
        it, tint = self.it, (TEXT, 0.0)
        effect = known_effect(self.scenario, it, it.curio)
        if self.kind == Befell.TOUCHED_CURIO:
            glow = math.sin(math.pi * phase(self.scene.progress, 0, 2 * IMPACT))
            tint = GREEN if is_good(it, it.curio) else VIOLET, 0.8 * glow
        self.canvas.sprite(sprites.CURIOS[it.curio], (SPOT, GROUND), 1.1, opacity=opacity, tint=tint)
        name = self.scenario.curios.kinds[it.curio]
        if effect is None:
            self.label(name, "Only a touch will tell what it does", opacity)
        else:
            self.label(f"{name}: {effect.name}" if effect.name else name, describe(effect), opacity)
        return "A curio"

    def camp(self, opacity: float) -> str:
        self.canvas.sprite(sprites.TENT, (SPOT + 90, GROUND - 6), opacity=opacity)
        if self.kind == Befell.CAMPED:
            flicker = phase(self.scene.progress, 0, IMPACT) * (1 + 0.08 * math.sin(40 * self.scene.progress))
            self.canvas.sprite(sprites.FLAME, (SPOT - 80, GROUND - 10), max(flicker, 0.1))
        self.canvas.sprite(sprites.HEARTH, (SPOT - 80, GROUND), opacity=opacity)
        self.label("Camp, for one firewood", describe(self.scenario.camp), opacity)
        return "A place to camp"

    def prize(self, opacity: float) -> str:
        prize = prize_at_stake(self.scenario, self.it)
        gone = phase(self.scene.progress, 0, 0.5) if self.kind == Befell.WORE_TRINKET else 0
        self.canvas.sprite(sprites.CHEST, (SPOT, GROUND), opacity=opacity)
        x: float = SPOT
        if self.scene.beat and self.kind == Befell.WORE_TRINKET:
            bearer = self.it.battle.units[self.scene.beat.events[0].target]
            x += gone * (combat.x_of(bearer.team, bearer.rank) - SPOT)
        self.canvas.sprite(sprites.token_of(prize), (x, GROUND - 92 - 72 * gone), 1.6 - 0.6 * gone, opacity=opacity)
        self.label(prize.name, describe(prize), opacity)
        return f"Room {self.it.cleared} is cleared"

    def doors(self) -> str:
        for door in range(DOORS):
            box = Box(497 + 153 * door, 128, 147, 274)
            self.door(door, box)
            if self.kind == Befell.OPENED_DOOR and door != self.it.opened:
                self.canvas.box(box, NIGHT, 8, opacity=0.8 * self.scene.progress)
        return f"Three doors to room {self.it.cleared + 1}"

    def door(self, door: int, box: Box) -> None:
        canvas, room, x = self.canvas, behind(self.scenario, self.it, door), box.centre[0]
        canvas.box(box, PANEL, radius=8)
        canvas.sprite(sprites.DOORWAY, (x, box.y + 138))
        for i, key in reversed(list(enumerate(room.monsters))):
            at = x + 27 * (i - (len(room.monsters) - 1) / 2), box.y + 136
            canvas.sprite(silhouette(key, False), at, 0.46, flip=True)
        widgets.badge(canvas, f"STRENGTH {room.strength}%", (x, box.y + 44), _DOOR_COLOURS[door], box.width - 30)
        for i, key in enumerate(room.monsters):
            name = self.scenario.classes[key].name
            canvas.text(name, (x, box.y + 152 + 16 * i), 11, EMBER, align="centre", width=box.width - 8)
        canvas.sprite(sprites.token_of(room.prize), (box.x + 24, box.bottom - 12), 0.85)
        canvas.text(room.prize.name, (box.x + 48, box.bottom - 38), 13, GOLD, style="bold", width=box.width - 52)
        canvas.text(describe(room.prize), (box.x + 48, box.bottom - 20), 12, width=box.width - 52)
        menu = self.scene.menu if self.it.stage == Stage.DOORS else None
        if menu:
            canvas.hotspots.append((box, menu.options[door]))
            canvas.text(str(door + 1), (x, box.y - 14), 18, GOLD, style="bold", align="centre", outlined=True)
        canvas.box(box, TEXT if menu and box.holds(self.scene.pointer) else WOOD, radius=8, outline=2)
