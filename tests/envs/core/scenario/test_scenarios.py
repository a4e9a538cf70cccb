import copy
import dataclasses
import pickle

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers import CLASSIC, TESTS
from questgym import QuestGymError
from questgym.envs.core.files import replacing
from questgym.envs.core.scenario.content import as_table
from questgym.envs.core.scenario.loading import MAX_BYTES, load_scenario
from questgym.envs.darkest_combat import AttackSkill, Hero, Monster, Stun
from questgym.envs.darkest_combat.game import GAME

CLEAN = 'extends = "champion"\nmonsters = ["bone_soldier"]\n\n[classes.crusader]\nhp = 40\n'
TABLE = {"extends": "champion", "monsters": ["bone_soldier"], "classes": {"crusader": {"hp": 40}}}


@pytest.fixture
def load(tmp_path):
    def load(content):
        path = tmp_path / "mine.toml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_scenario(GAME, path)

    return load


def test_tables_merge_and_lists_replace(load):
    scenario = load(CLEAN)
    assert (scenario.classes["crusader"].hp, scenario.classes["crusader"].dodge) == (40, 5)
    assert (scenario.monsters, scenario.classes["bone_soldier"].hp) == (("bone_soldier",), 30)


def test_a_file_a_dict_changes_and_the_typed_object_give_one_scenario(load):
    scenario, table = load(CLEAN), copy.deepcopy(TABLE)
    changes = ["classes.Crusader.HP=40", "monsters=[Bone Soldier]"]
    assert load_scenario(GAME, table) == load_scenario(GAME, "Champion", changes) == scenario
    assert table == TABLE
    assert load_scenario(GAME, as_table(scenario)) == pickle.loads(pickle.dumps(scenario)) == scenario
    assert gym.make(CLASSIC, scenario=scenario).unwrapped.scenario == scenario
    assert load_scenario(GAME, {**TABLE, "classes": {"crusader": {"hp": np.int32(40)}}}) == scenario


def test_the_content_model_is_frozen_and_checks_itself():
    scenario = load_scenario(GAME, "classic")
    crusader = scenario.classes["crusader"]
    assert (type(crusader), type(scenario.classes["bone_soldier"])) == (Hero, Monster)
    assert (type(crusader.skills["stunning_blow"]), crusader.skills["stunning_blow"].stun) == (AttackSkill, Stun())
    with pytest.raises(dataclasses.FrozenInstanceError):
        crusader.hp = 1
    with pytest.raises(ValueError, match="from 1 to 9999"):
        dataclasses.replace(crusader, hp=0)
    del scenario.classes["vestal"]
    with pytest.raises(QuestGymError, match="vestal"):
        load_scenario(GAME, scenario)


@pytest.mark.parametrize(
    "typed",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.encode("utf-16"),
        b"\xfe\xff" + CLEAN.encode("utf-16-be"),
        CLEAN.upper(),
        CLEAN.replace("bone_soldier", " Bone Soldier "),
        CLEAN.replace("40", "40.0"),
        CLEAN.replace("40", '"40"'),
        CLEAN.replace(" = ", "\u00a0=\u00a0"),
        CLEAN + 'kind = "Hero"',
        "format = 1\n" + CLEAN,
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(load, typed):
    assert load(typed) == load(CLEAN)


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("[classes.crusader]\nhpp = 4", "classes.crusader: unknown key 'hpp'; did you mean 'hp'"),
        ("[classes.crusder]\nhp = 4", "classes: unknown name 'crusder'; did you mean 'crusader'"),
        ("[classes.vestal.skills.mace_bsh]\naccuracy = 4", "did you mean 'mace_bash'"),
        ("classes.vestal.skills.zap.accuracy = 4", "skills.zap: kind is missing"),
        ("heros = []", "did you mean 'heroes'"),
        ('heroes = ["vestel"]', "heroes: unknown class 'vestel'; did you mean 'vestal'"),
        ('heroes = ["bone_soldier"]', "bone_soldier is a monster, not a hero"),
        ("heroes = []", "heroes: should have at least 1, not 0"),
        ('heroes = "vestal"', "should be a list"),
        (f"heroes = {['vestal'] * 5}", "heroes: should have at most 4, not 5"),
        ("classes.vestal.hp = 0", "classes.vestal.hp: should be from 1 to 9999, not 0"),
        ("classes.vestal.hp = 1e30", "classes.vestal.hp"),
        ("classes.vestal.hp = 2.5", "should be a whole number, not 2.5"),
        ("classes.vestal.hp = true", "should be a number, not true"),
        ("classes.vestal.crit = nan", "should be from -500 to 500"),
        ("classes.vestal.crit = 0.001", "a multiple of 0.01"),
        ("classes.vestal.damage = [9, 2]", r"should be \[least, most\]"),
        ("classes.vestal.damage = [9]", "too few items"),
        ("classes.vestal = 3", "classes.vestal: should be a table"),
        ('classes.vestal.kind = "villain"', "kind should be one of"),
        ('classes.vestal.name = "a\\u001b[2J"', "control characters"),
        ('classes.new = {kind = "hero"}', "classes.new: hp is missing"),
        ("classes.vestal.skills.mace_bash.slot = 1", "mace_bash and dazzling_light are both in slot 1"),
        ("classes.vestal.skills.mace_bash.from_ranks = [5]", "from 1 to 4"),
        ("[classes.vestal]\nhp = 1\nHP = 2", "'hp' and 'HP' are the same key"),
        ("max_rounds 3", "not valid TOML.*line 2"),
        ("heroes = [\u201cvestal\u201d]", "curly quote"),
        ("format = 2", "format 2.*upgrade"),
        ("heroes = " + "[" * 5000 + "]" * 5000, "nested more than"),
        ("a." * 100_000 + "a = 1", "nested more than"),
        ("heroes = [" + "1," * 50_000 + "]", "more than 20,000 values"),
        ("#" * MAX_BYTES, "larger than the limit"),
    ],
    ids=lambda text: text[:30],
)
def test_a_mistake_gets_one_line_that_names_the_file_and_the_cause(load, typed, message):
    with pytest.raises(QuestGymError, match=f"mine.toml.*{message}") as caught:
        load(f'extends = "classic"\n{typed}')
    assert "\n" not in str(caught.value)


def test_a_file_that_extends_nothing_says_how_to(load):
    with pytest.raises(QuestGymError, match=r"heroes is missing.*extends"):
        load("[classes.crusader]\nhp = 40")


def test_bytes_in_an_unknown_encoding_are_refused(load):
    with pytest.raises(QuestGymError, match="UTF-8"):
        load(CLEAN.encode() + 'name = "Crois\u00e9"'.encode("cp1252"))


def test_extends_may_name_a_file_beside_this_one_but_not_in_a_loop(load, tmp_path):
    (tmp_path / "base.toml").write_text(CLEAN)
    assert load('extends = "base.toml"') == load(CLEAN)
    (tmp_path / "base.toml").write_text('extends = "mine.toml"')
    with pytest.raises(QuestGymError, match=r"loop: mine\.toml -> base\.toml -> mine\.toml"):
        load('extends = "base.toml"')


def test_false_takes_a_skill_away_and_a_new_one_fills_its_slot():
    jab = {"kind": "attack", "from_ranks": [1], "target_ranks": [1], "accuracy": 50}
    table = {"extends": "classic", "classes": {"crusader": {"skills": {"stunning_blow": False, "quick jab": jab}}}}
    slots = load_scenario(GAME, table).classes["crusader"].slots
    assert [skill.name for skill in slots.values()] == ["Smite", "Quick Jab", "Holy Lance", "Bulwark of Faith"]


def test_the_sample_of_format_1_opens():
    scenario = load_scenario(GAME, TESTS / "samples" / "combat-scenario-1.toml")
    assert scenario.heroes == ("crusader", "squire")
    assert scenario.classes["squire"].slots[1].heal == (1, 2)


def paths_of(table, path=()):
    for key, value in table.items():
        yield (*path, key)
        if isinstance(value, dict):
            yield from paths_of(value, (*path, key))


anything = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["kind", "hp", "x\n"]), inner),
    max_leaves=4,
)


@settings(max_examples=150)
@given(st.sampled_from(list(paths_of(as_table(load_scenario(GAME, "classic"))))), anything)
def test_any_value_anywhere_is_accepted_or_refused_in_one_line(path, value):
    for key in reversed(path):
        value = {key: value}
    try:
        outcome = GAME.tabulate(load_scenario(GAME, {"extends": "classic", **value})).max_rounds >= 1
    except QuestGymError as error:
        outcome = len(str(error).splitlines()) == 1
    assert outcome


def test_a_failed_write_keeps_the_old_file_and_leaves_no_other(tmp_path):
    path = tmp_path / "kept"
    path.write_text("old")

    def fill_the_disk():
        with replacing(path) as file:
            file.write(b"new")
            raise OSError(28, "No space left on device")

    with pytest.raises(QuestGymError, match="kept: No space left"):
        fill_the_disk()
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("kept", "old")]
