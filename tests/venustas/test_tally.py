from venustas import tally
from venustas.folder import Folder
from venustas.votes import Vote, add_votes, retract


def test_standing_votes_become_arrays_in_order_across_chunks(study, monkeypatch):
    monkeypatch.setattr(tally, "_CHUNK", 2)
    folder = Folder(study.path)
    forms, names = folder.ids(), ["", 'Zoë "Z"', "gone", "7", "a\\b"]
    winners, sources = ["left", "tie", "left", "right", "left"], ["random", "duel"] * 3
    add_votes(
        folder,
        [
            Vote(f"v{9 - k}", forms[k], forms[9], winners[k], names[k], "", sources[k])
            for k in range(5)
        ],
    )
    retract(folder, "v7", "gone")
    _, pairs, voters = tally.tally(folder)
    assert (pairs.left.tolist(), pairs.right.tolist()) == ([0, 1, 3, 4], [9] * 4)
    assert pairs.won.tolist() == [1, 0.5, 0, 1]
    assert pairs.is_random.tolist() == [True, False, False, True]
    assert voters.tolist() == names[:2] + names[3:]
    assert study.status()["voters"] == dict.fromkeys(voters, 1)
