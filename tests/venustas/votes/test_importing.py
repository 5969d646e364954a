import csv
import json
from collections import Counter
from itertools import combinations

import pytest
from studies import command, printed
from web_fixtures import AWKWARD_NAMES, named_study

from venustas import Study, VenustasError
from venustas.cli import main
from venustas.store.votes import Question, Vote

FORMS = [f"f{k}" for k in range(10)]
HEADER = "left,right,winner\n"
MANY = [f"{a},{b},left\n" for a, b in combinations(FORMS, 2)]


def import_votes(folder, path, **options):
    return Study(folder.path).import_votes(path, **options)


def export_votes(folder, path):
    return Study(folder.path).export_votes(path)


@pytest.fixture
def folder(tmp_path_factory):
    return named_study(tmp_path_factory, FORMS)


@pytest.fixture
def load(folder, tmp_path):
    def load(text, **options):
        (tmp_path / "in.csv").write_bytes(text.encode() if isinstance(text, str) else text)
        done = import_votes(folder, tmp_path / "in.csv", **options)
        return done["imported"], done["skipped"]

    return load


def said(folder):
    return [(vote.left, vote.right, vote.winner, vote.voter) for vote in folder.votes.standing()]


@pytest.mark.parametrize(
    "text",
    [
        "left,right,winner,voter\nf0,f1,left,Zoë\nf2,f1,f1,\nf0,f2,tie,Zoë",
        "\ufeffLeft;RIGHT;Winner;Voter\r\nF0;f1;LEFT;Zoë\r\nf2;f1;F1;\r\nf0;f2;Tie;Zoë\r\n",
        "sep=\t\nvoter\twinner\tright\tleft\nZoë\tf0\tf1\tf0\n\tright\tf1\tf2\nZoë\ttie\tf2\tf0\n",
        'Our "votes, May\n,,,\n left , right , winner , voter,,\n\nf0 , f1, "left", Zoë ,,\n,,,\n'
        "f2,f1,right\nleft,right,winner,voter\nf0,f2,tie,Zoë\nf3,f4,,\n\n",
        'n,left,right,winner,voter,note\r1,f0,f1,left,Zoë,"a,\nb"\r2,f2,f1,right,,\r3,f0,f2,tie,Zoë,',
    ],
    ids=["plain", "semicolons", "tabs", "untidy", "other columns"],
)
def test_files_read_alike_however_they_were_saved(folder, load, text):
    assert load(text) == (3, 0)
    expected = [("f0", "f1", "left", "Zoë"), ("f2", "f1", "right", ""), ("f0", "f2", "tie", "Zoë")]
    assert said(folder) == expected


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("f0,nobody,left", "row 5: this study has no form 'nobody'"),
        ("f0,,left", "row 5: the right form is missing"),
        ("f0,F0,left", "row 5: 'f0' is on both sides"),
        ("f0,f1,f2", "row 5: the winner 'f2' is not"),
        ("f0,f1,left,Doe,1,Jane", "row 5 has more cells"),
        ("f0,f1,left,Ada,soon", "row 5: response_ms is 'soon'"),
        ('f0,f1,left,"Ada\nf0,f2,left,Bo', "row 5 is not CSV"),
        ('f0,f1,left,"Ada\nf0,f2,left,Bo"', "row 5 has a cell of several lines"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_imported(folder, load, row, message):
    with pytest.raises(VenustasError, match=f"in.csv: {message}"):
        load(f"Title\nleft,right,winner,voter,response_ms\nf0,f1,left\n\n{row}\n")
    assert not said(folder)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", {}, "no header row has the columns left, right, winner"),
        ("left,right,choice\n", {}, "no header row has the column winner"),
        ("left,right,winner,Winner\n", {}, "'winner' twice"),
        (HEADER, {"voter_column": "who"}, "no column 'who'"),
        (HEADER, {"right_column": "left"}, "two purposes"),
        (HEADER, {"left_wins": "1", "tie": "1"}, "different words"),
    ],
)
def test_a_bad_file_or_option_is_explained(load, text, options, message):
    with pytest.raises(VenustasError, match=message):
        load(text, **options)


def test_response_times_read_as_spreadsheets_write_them(folder, load):
    cells = ["1520", "1,520", "1.520", "1 520", "1520.0", "1.520E+03", "NA", ""]
    load("left;right;winner;response_ms\n" + "".join(f"f0;f1;left;{cell}\n" for cell in cells))
    assert [vote.response_ms for vote in folder.votes.standing()] == [1520] * 6 + [None] * 2


def test_identical_rows_are_real_but_the_same_file_counts_once(folder, load):
    rows = ["f0,f1,left\n", "f0,f1,left\n", "f1,f2,tie\n"]
    assert load(HEADER + "".join(rows)) == (3, 0)
    assert load(HEADER + "".join(rows)) == (0, 3)
    assert load((HEADER + "".join(rows[::-1])).upper().replace(",", ";")) == (0, 3)
    assert load(HEADER + "".join(rows) + "f0,f1,left\nf3,f4,right\n") == (2, 3)
    assert load(HEADER + "".join(rows)) == (0, 3)
    assert Counter(said(folder))["f0", "f1", "left", ""] == 3


def test_two_people_who_answer_one_list_both_count(folder, load):
    first = "".join(MANY)
    second = "".join(MANY[:35]) + "".join(MANY[35:]).replace("left", "right")
    sheets = [(HEADER + first, "Ada"), (HEADER + second, "Bo")]
    assert [load(text, voter=name) for text, name in sheets] == [(45, 0), (45, 0)]
    assert [load(text, voter=name.upper()) for text, name in sheets] == [(0, 45), (0, 45)]
    joined = first.replace("\n", ",Ada\n") + second.replace("\n", ",Bo\n") + "f9,f0,tie,Bo\n"
    assert load("left,right,winner,voter\n" + joined) == (1, 90)


def test_equal_answers_count_twice_on_other_days(load):
    dated = "left,right,winner,time\nf5,f6,left,"
    assert load(dated + "2026-03-01T10:00:07") == (1, 0)
    assert load(dated + "2026-03-02T10:00:07") == (1, 0)
    assert load(dated + "3/1/2026 10:00") == (0, 1)


SHEET = HEADER + "".join(MANY)
CORRECTED = HEADER + "".join(MANY).replace("left", "right", 6)


@pytest.mark.parametrize(
    ("text", "voter", "matches"),
    [
        (SHEET, None, "of 45 rows with no name .* 45 repeat .* 45 with the same answer"),
        (SHEET, "Adda", "of 45 rows by 'Adda' .* 45 repeat .* 45 with the same answer"),
        (CORRECTED, "Ada", "45 repeat .* 39 with the same answer"),
        (CORRECTED, "Adda", "45 repeat .* 39 with the same answer"),
        (HEADER + "".join(MANY).replace("left", "right"), "ada", "45 repeat .* 0 with the same"),
        (HEADER + "".join(MANY[::-2]), "Ada", "23 repeat"),
        (
            HEADER + "".join(MANY[:5]) + "f9,f0,tie\n" * 30,
            "Ada",
            "of 35 rows by 'Ada' .* 5 with the same",
        ),
        (
            "id," + HEADER + "".join(f"{k},{row}" for k, row in enumerate(MANY[1:])),
            "Ada",
            "44 repeat",
        ),
        (SHEET.replace("left,right", "right,left", 1), "Ada", "45 repeat .* 0 with the same"),
        (SHEET + "".join(MANY), "Ada", "45 repeat"),
    ],
    ids=[
        "unnamed",
        "misspelt",
        "corrected",
        "both",
        "reversed",
        "part",
        "pasted",
        "given ids",
        "swapped",
        "twice",
    ],
)
def test_a_doubtful_overlap_stops_and_says_what_matches(folder, load, text, voter, matches):
    load(SHEET, voter="Ada")
    with pytest.raises(VenustasError, match=matches) as caught:
        load(text, voter=voter)
    assert "by 'Ada' in import 1 (in.csv)" in str(caught.value) and len(said(folder)) == 45


@pytest.mark.parametrize("repeats", [None, "skip", "keep"])
def test_a_file_may_grow_by_a_voter_who_agrees_and_stands_first(folder, load, repeats):
    load(SHEET, voter="Ada")
    rows = [row.replace("\n", f",{name}\n") for name in ("Bo", "Ada") for row in MANY]
    assert load("left,right,winner,voter\n" + "".join(rows), repeats=repeats) == (45, 45)
    assert folder.votes.counts() == {"Ada": 45, "Bo": 45}


@pytest.mark.parametrize("repeats", [None, "keep"])
def test_a_sheet_that_was_kept_can_grow(load, repeats):
    load(SHEET, voter="Ada")
    load(HEADER + "".join(MANY[:15]), voter="Bo", repeats="keep")
    assert load(SHEET, voter="Bo", repeats=repeats) == (30, 15)


def test_a_few_shared_pairs_raise_no_doubt_and_a_new_name_is_shown(folder, load, tmp_path, capsys):
    load(HEADER + MANY[0], voter="Eve"), load(HEADER + MANY[1])
    (tmp_path / "a.csv").write_text(SHEET)
    out = printed(capsys, "votes", "import", folder.path, tmp_path / "a.csv", "--voter", "Adda")
    assert "Imported 45 votes" in out and "New to this study: Adda." in out


def test_votes_that_lost_their_ids_are_known_beside_one_that_has_its_own(load):
    load("id," + HEADER + "".join(f"{k},{row}" for k, row in enumerate(MANY)))
    assert load("id," + HEADER + "".join(f",{row}" for row in MANY) + "x,f9,f0,tie\n") == (1, 45)


def test_taking_back_a_half_filled_sheet_leaves_the_finished_one_whole(folder, load):
    load(HEADER + "".join(MANY[:20])), load(SHEET)
    study = Study(folder.path)
    assert study.revert_import(1) == {"number": 1, "votes": 0, "kept": 20}
    assert len(said(folder)) == 45 and study.revert_import(2)["votes"] == 45


def test_skipping_repeats_ignores_a_misspelt_name(load):
    load(SHEET, voter="Ada")
    assert load(CORRECTED, voter="Adda", repeats="skip") == (6, 39)


@pytest.mark.parametrize("ids", [False, True])
def test_an_import_is_listed_taken_back_and_replaced(folder, load, capsys, ids):
    def sheet(text):
        rows = text.splitlines()
        return "\n".join(f"{row},{k or 'id'}" for k, row in enumerate(rows)) if ids else text

    folder.votes.add([Vote("page", "f9", "f1", "tie", "Ada")])
    load(sheet(SHEET), voter="Ada")
    mark = folder.votes.mark()
    assert "in.csv: 45 votes by Ada" in printed(capsys, "votes", "imports", folder.path)
    assert "45 votes" in printed(capsys, "votes", "revert", folder.path, 1)
    assert said(folder) == [("f9", "f1", "tie", "Ada")] and folder.votes.mark() != mark
    assert load(sheet(CORRECTED), voter="Bo") == (45, 0)
    listed = command(capsys, "votes", "imports", folder.path)
    assert [(one["number"], one["voters"], one["reverted"]) for one in listed] == [
        (1, ["Ada"], True),
        (2, ["Bo"], False),
    ]
    assert Study(folder.path).status()["voters"] == {"Ada": 1, "Bo": 45}
    for number, message in (
        (1, "taken back already"),
        (3, "does not exist"),
        (10**30, "not exist"),
    ):
        with pytest.raises(VenustasError, match=message):
            Study(folder.path).revert_import(number)


def test_taking_back_a_grown_file_leaves_the_rows_that_came_before(folder, load):
    load(HEADER + "".join(MANY[:20]))
    assert load(SHEET) == (25, 20)
    Study(folder.path).revert_import(2)
    assert len(said(folder)) == 20 and load(SHEET) == (25, 20)


@pytest.mark.parametrize(("repeats", "counts"), [("skip", (1, 44)), ("keep", (45, 0))])
def test_an_edited_copy_needs_a_decision(load, repeats, counts):
    load(HEADER + "".join(MANY))
    edited = HEADER + "f0,f1,right\n" + "".join(MANY[1:])
    with pytest.raises(VenustasError, match=r"44 with the same answer.* --repeats skip"):
        load(edited)
    assert load(edited, repeats=repeats) == counts
    assert load(edited) == (0, 45)


@pytest.mark.parametrize(("rows", "corrected"), [(3, 1), (5, 1), (9, 3), (10, 1), (15, 2)])
def test_a_short_corrected_file_is_not_doubled(folder, load, rows, corrected):
    text = "".join(MANY[:rows])
    load(HEADER + text)
    edited = HEADER + text.replace("left", "right", corrected)
    with pytest.raises(VenustasError, match="--repeats skip"):
        load(edited)
    assert load(edited, repeats="skip") == (corrected, rows - corrected)
    assert load(HEADER + MANY[0] + "".join(MANY[30:34])) == (5, 0)  # one row in common is chance


def test_a_file_imported_again_under_a_name_is_not_doubled(load):
    load(HEADER + "".join(MANY))
    with pytest.raises(VenustasError, match="45 repeat pairs that were voted on with no name"):
        load(HEADER + "".join(MANY), voter="Ada")
    assert load(HEADER + "".join(MANY), voter="Ada", repeats="keep") == (45, 0)


def test_names_that_look_alike_are_one_voter(folder, load):
    load("left,right,winner,voter\nf0,f1,left,Zoe\u0308\xa0M\nf0,f2,left,Zoë  M\n")
    assert {vote.voter for vote in folder.votes.standing()} == {"Zoë M"}
    load("left,right,winner,voter\nf0,f3,left,ZOË m\n")
    assert Study(folder.path).status()["voters"] == {"Zoë M": 3}


def test_a_misspelt_column_is_pointed_out(load, capsys):
    assert load("left,right,winner,votr,\nf0,f1,left,Ada,\n") == (1, 0)
    assert "not read: votr\n" in capsys.readouterr().err


def test_too_many_lines_are_refused(load):
    with pytest.raises(VenustasError, match="limit of 2,000,000 lines"):
        load(HEADER + "\n" * 2_000_000)


def test_rows_with_an_id_go_by_it(folder, load):
    header = "left,right,winner,id\n"
    assert load(header + "f0,f1,left,a\nf0,f1,left,b\nf0,f1,left,a\n") == (2, 1)
    assert load(header + "f0,f1,f0,A\nf0,f1,left,c\nf0,f1,left,\n") == (2, 1)
    with pytest.raises(VenustasError, match="row 3: the id 'b' belongs to another vote"):
        load(header + "f2,f3,left,d\nf0,f1,right,b\n")
    assert len(said(folder)) == 4


@pytest.mark.parametrize("text", [HEADER + "f0,f1,left", "left,right,winner,id\nf0,f1,left,a"])
def test_a_vote_that_was_taken_back_stays_so(folder, load, text):
    load(text)
    folder.votes.retract(folder.votes.standing()[0].id, "")
    assert load(text) == (0, 1)
    assert not said(folder)


def test_an_export_without_its_id_column_adds_nothing(folder, load):
    folder.votes.add([Vote("a", "f0", "f1", "left", "Ada"), Vote("b", "f1", "f2", "tie", "Bo")])
    assert load("left,right,winner,voter\nf0,f1,left,Ada\nf1,f2,tie,Bo\n") == (0, 2)


def test_a_row_takes_its_source_from_the_question_that_was_asked(folder, load):
    folder.votes.note_asked([Question("f0", "f1", "informative")])
    load("left,right,winner,source\nf1,f0,left,\nf0,f1,left,Blind\nf0,f2,left,\n")
    assert [vote.source for vote in folder.votes.standing()] == ["informative", "blind", "import"]


def test_export_then_import_loses_nothing_and_runs_no_formula(folder, tmp_path, tmp_path_factory):
    names = ["=cmd|' /C x'!A0", "+1", "-", "@home", "'=a", "'tis", 'a;"b",c', "Zoë", ""]
    votes = [
        Vote(f"={k}", form, "f0", "tie", name, "2026-01-02T03:04:05.678+00:00", "duel", k or None)
        for k, (name, form) in enumerate(zip(names, AWKWARD_NAMES * 2, strict=False))
    ]
    folder.votes.add([*votes, Vote("undone", "f0", "f1", "left")])
    folder.votes.retract("undone", "")
    assert export_votes(folder, tmp_path / "out.csv")["votes"] == len(votes)
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        assert not [cell for row in csv.reader(file) for cell in row if cell[:1] in set("=+-@")]
    other = named_study(tmp_path_factory, FORMS)
    import_votes(other, tmp_path / "out.csv")
    assert other.votes.standing() == votes
    assert import_votes(folder, tmp_path / "out.csv")["imported"] == 0


@pytest.mark.parametrize("name", ["study.sqlite", "study.toml", "pictures/a.csv", "pictures", "."])
def test_export_leaves_the_study_alone(folder, name):
    def contents():
        return {path: path.read_bytes() for path in folder.path.rglob("*") if path.is_file()}

    before = contents()
    with pytest.raises(VenustasError):
        export_votes(folder, folder.path / name)
    assert contents() == before


def test_the_command_takes_another_layout(folder, tmp_path, capsys):
    (tmp_path / "in.csv").write_text("id,Item A,Item B,pick\n7,f0,f1,1\n7,f0,f1,0\n7,f0,f1,=\n")
    options = ["--left-column", "item a", "--right-column", "Item B", "--winner-column", "pick"]
    options += ["--left-wins", "1", "--right-wins", "0", "--tie", "=", "--id-column", "none"]
    words = ["votes", "import", str(folder.path), str(tmp_path / "in.csv"), "--voter", "Ada"]
    assert main([*words, *options, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["imported"] == 3
    assert said(folder) == [("f0", "f1", winner, "Ada") for winner in ("left", "right", "tie")]


def public_rows(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_the_tone_mapping_votes_import(shared, tmp_path_factory):
    """Votes by 18 observers, published with pwcmp (MIT licence)."""
    path = shared / "votes/tonemapping/ex3_tmo_cmp_data.csv"
    expected = [
        (
            r["condition_A"],
            r["condition_B"],
            ["right", "left"][int(r["is_A_selected"])],
            r["observer"],
        )
        for r in public_rows(path)
    ]
    folder = named_study(tmp_path_factory, {name for row in expected for name in row[:2]})
    options = {"left_column": "condition_A", "right_column": "condition_B", "left_wins": "1"}
    options |= {"winner_column": "is_A_selected", "voter_column": "observer", "right_wins": "0"}
    assert [import_votes(folder, path, **options)["imported"] for _ in "12"] == [1213, 0]
    assert said(folder) == expected


def test_the_llmfao_votes_import(shared, tmp_path_factory):
    """Votes by the crowd workers of Ustalov's LLMFAO (CC BY 4.0). Its ids name pairs, not votes."""
    path = shared / "votes/llmfao/crowd-comparisons.csv"
    expected = [(r["left"], r["right"], r["winner"], r["worker"]) for r in public_rows(path)]
    folder = named_study(tmp_path_factory, {name for row in expected for name in row[:2]})
    with pytest.raises(VenustasError, match="--id-column none"):
        import_votes(folder, path, voter_column="worker")
    import_votes(folder, path, voter_column="worker", id_column="none")
    assert said(folder) == expected


def test_export_spares_an_answer_sheet_and_another_studys_votes(
    folder, load, tmp_path, tmp_path_factory
):
    load(SHEET)
    with pytest.raises(VenustasError, match="--force"):
        export_votes(folder, tmp_path / "in.csv")
    assert (tmp_path / "in.csv").read_text() == SHEET
    assert [export_votes(folder, tmp_path / "out.csv")["votes"] for _ in "12"] == [45, 45]
    other = named_study(tmp_path_factory, FORMS)
    with pytest.raises(VenustasError, match="from this study"):
        export_votes(other, tmp_path / "out.csv")
    assert Study(folder.path).export_votes(tmp_path / "in.csv", force=True)["votes"] == 45
