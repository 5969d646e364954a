from venustas.store.folder import Folder
from venustas.store.votes import Vote
from venustas.votes import tally


def test_standing_votes_become_arrays_in_order_across_chunks(study, monkeypatch):
    monkeypatch.setattr("venustas.store.votes._CHUNK", 2)
    folder = Folder(study.path)
    forms, names = folder.forms.ids(), ["", 'Zoë "Z"', "gone", "7", "a\\b"]
    winners, sources = ["left", "tie", "left", "right", "left"], ["random", "duel"] * 3
    folder.votes.add(
        [
            Vote(f"v{9 - k}", forms[k], forms[9], winners[k], names[k], "", sources[k])
            for k in range(5)
        ],
    )
    folder.votes.retract("v7", "gone")
    _, pairs, voters = tally.tally(folder)
    assert (pairs.left.tolist(), pairs.right.tolist()) == ([0, 1, 3, 4], [9] * 4)
    assert pairs.won.tolist() == [1, 0.5, 0, 1]
    assert pairs.is_random.tolist() == [True, False, False, True]
    assert voters.tolist() == ["", 'zoë "z"', "7", "a\\b"]
    assert study.status()["voters"] == dict.fromkeys(names[:2] + names[3:], 1)
