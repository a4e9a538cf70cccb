"""From the content model to the tables that the rules read."""

from ..darkest_combat.build_tables import build_tables as build_combat_tables
from ..kit import blank
from . import scenario as model
from .features import GIFT_PROT_SCALE, GIFT_SCALE
from .tables import Effect, Gift, Tables


def build_tables(scenario: model.Scenario) -> Tables:
    tables: Tables = blank(Tables)
    tables.combat = build_combat_tables(scenario)
    tables.combat.embedded = True
    tables.combat.dread, tables.combat.dread_round = scenario.dread.stress, scenario.dread.from_round
    tables.room_count, tables.prize_count = len(scenario.rooms), len(scenario.prizes)
    tables.rooms[: len(scenario.rooms)] = scenario.rooms
    tables.firewood, tables.forgetful = scenario.firewood, scenario.forgetful
    for row, effect in zip([tables.camp, *tables.effects], [scenario.camp, *scenario.curios.effects], strict=True):
        _write_effect(row, effect)
    for kind, door in zip(tables.doors, scenario.doors.each.values(), strict=True):
        kind.strength, kind.prize_count = door.strength, len(door.prizes)
        kind.prizes[: len(door.prizes)] = [list(scenario.prizes).index(key) for key in door.prizes]
    for entry, prize in zip(tables.prizes, scenario.prizes.values(), strict=False):
        entry.firewood = entry.seen.firewood = prize.firewood
        _write_gift(entry.trinket, prize)
        entry.seen.damage, entry.seen.speed = prize.damage / GIFT_SCALE, prize.speed / GIFT_SCALE
        entry.seen.prot = prize.prot / GIFT_PROT_SCALE
    return tables


def _write_effect(row: Effect, effect: model.Effect) -> None:
    row.heal, row.stress = effect.heal, effect.stress
    _write_gift(row.gift, effect)


def _write_gift(row: Gift, source: model.Effect | model.Prize) -> None:
    row.damage, row.prot, row.speed = source.damage, source.prot, source.speed
