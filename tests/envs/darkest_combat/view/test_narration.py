import re

import gymnasium as gym

from fight import CRIT, CRUSADER, DEFENDER, HIT, MISS, MOVE, NO_CRIT, SOLDIER, VESTAL, Fight
from helpers import CHAMPION, episode, play


def test_each_turn_is_one_line_that_says_what_came_of_it():
    fight = Fight()
    fight[CRUSADER].hp = 2
    fight.use(CRUSADER, 0, 1, MISS)
    fight.use(CRUSADER, 1, 2, HIT, NO_CRIT, 12, 0)
    fight.use(DEFENDER, 1, 1, HIT, CRIT, 100)
    fight.use(SOLDIER, 0, 1, HIT, CRIT, 0)
    fight.use(VESTAL, 2, 1, 5)
    fight.use(VESTAL, 3, 3, 1, 2, 3, 3)
    fight.use(CRUSADER, 3, 1)
    fight.use(CRUSADER, 0, 1, HIT, CRIT)
    fight.use(CRUSADER, MOVE, 4)
    fight.use(CRUSADER, 2, 3, MISS)
    assert fight.told() == [
        "Crusader #1 uses Smite on Bone Soldier #1: miss.",
        "Crusader #1 uses Stunning Blow on Bone Defender #1: hit for 3 damage (19/22 HP); stunned.",
        "Bone Defender #1 uses Dead Weight on Crusader #1: critical hit for 4 damage;"
        " Crusader #1 is at Death's Door; stun resisted.",
        "Bone Soldier #1 uses Graveyard Slash on Crusader #1: critical hit for 12 damage;"
        " Crusader #1 resists the death blow.",
        "Vestal #1 uses Divine Grace on Crusader #1: heals 5 (5/33 HP); Crusader #1 leaves Death's Door.",
        "Vestal #1 uses Divine Comfort on the whole team: Crusader #1 heals 1; Crusader #2 heals 0;"
        " Vestal #1 heals 0; Vestal #2 heals 0.",
        "Crusader #1 uses Bulwark of Faith: +20 prot for 3 rounds.",
        "Crusader #1 uses Smite on Bone Soldier #1: critical hit for 15 damage; Bone Soldier #1 dies.",
        "Crusader #1 moves from rank 1 to rank 4.",
        "Crusader #1 uses Holy Lance on Bone Defender #2: miss; Crusader #1 moves to rank 3.",
    ]


def test_the_account_ends_every_round_and_names_the_winner_and_the_living():
    env = gym.make(CHAMPION, render_mode="ansi")
    rounds = episode(env, 0)[-1][-1]["rounds"]
    text = env.render()
    assert re.findall(r"^End of Round (\d+)$", text, re.MULTILINE) == [str(n) for n in range(1, rounds)]
    assert re.search(rf"^The monsters win after {rounds} rounds\. Still alive: Bone .* HP\)\.$", text, re.MULTILINE)


def test_ansi_tells_each_turn_once_however_often_it_is_read():
    whole, parts = gym.make(CHAMPION, render_mode="ansi"), gym.make(CHAMPION, render_mode="ansi")
    whole.reset(seed=0)
    parts.reset(seed=0)
    pieces = []
    for seed in range(10):
        pieces.append(parts.render().partition("\n\n")[0])
        play(whole, seed, steps=1)
        play(parts, seed, steps=1)
    assert "\n".join([*pieces, parts.render()]) == whole.render()
