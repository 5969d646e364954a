"""Vote sheets come back whole from Excel, in any of its formats and with its rewriting of ids."""

import csv
import io
from datetime import datetime

import pytest
from damage import try_damage
from openpyxl import Workbook
from web_fixtures import named_study

from venustas import Study, VenustasError
from venustas.store.votes import Vote
from venustas.votes.cells import as_cell

IDS = ["003", "3", "007", "1e5", "1.10", "1.1", "2.50", "12", "123456789012", "1-2", "f0", "f1"]
HEADER = "left,right,winner\n"


@pytest.fixture
def folder(tmp_path_factory):
    return named_study(tmp_path_factory, IDS)


@pytest.fixture
def load(folder, tmp_path):
    def load(data, name="in.csv", into=folder):
        (tmp_path / name).write_bytes(data.encode() if isinstance(data, str) else data)
        Study(into.path).import_votes(tmp_path / name)
        return [(vote.left, vote.right, vote.winner) for vote in into.votes.standing()]

    return load


def workbook(**sheets):
    book, out = Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(out)
    return out.getvalue()


def opened(text):
    """The cells of a CSV file as a spreadsheet takes them."""

    def value(cell):
        try:
            return float(cell)
        except ValueError:
            return "02-Jan" if cell == "1-2" else cell

    return [list(map(value, row)) for row in csv.reader(io.StringIO(text))]


def saved(rows):
    return "".join(
        ",".join(f"{cell:.6G}" if isinstance(cell, float) else cell for cell in row) + "\r\n"
        for row in rows
    )


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8"])
def test_a_short_sheet_keeps_its_accents(folder, load, encoding):
    names = ["Zoë", "Søren", "Núñez", "O’Neil", "Þór", "É"]
    for name, form in zip(names, IDS, strict=False):
        text = f"left\tright\twinner\tvoter\r\nf0\t{as_cell(form)}\ttie\t{name}\r\n"
        load(text.replace("\t3\t", "\t'3\t").encode(encoding), "in.txt")
    assert [vote.voter for vote in folder.votes.standing()] == names


@pytest.mark.parametrize(
    ("encoding", "typed", "other"),
    [
        ("cp1250", "Č1", "è1"),
        ("cp1251", "в", "â"),
        ("mac_roman", "é", "ž"),
        ("cp850", "sofá", "sof"),
    ],
)
def test_another_code_page_never_gives_another_picture(
    load, tmp_path_factory, encoding, typed, other
):
    study = named_study(tmp_path_factory, [typed.lower(), other, "ü-2", *IDS])
    with pytest.raises(VenustasError, match=f"row 2: .* may stand for '{typed.lower()}'.*UTF-8"):
        load(f"{HEADER}{typed},f0,left".encode(encoding), into=study)
    assert load(f"{HEADER}ü-2,f0,left".encode("cp1252"), into=study) == [("ü-2", "f0", "left")]
    assert load(f"{HEADER}{other},f0,tie", into=study)[-1] == (other, "f0", "tie")


def test_a_line_warns_of_new_names_whose_letters_may_be_wrong(load, capsys):
    for row, encoding in [("f0,f1,tie,Иван", "utf-8"), ("f0,12,tie,Пётр", "cp1251")]:
        load(f"left,right,winner,voter\n{row}".encode(encoding))
        assert ("wrong letters" in capsys.readouterr().err) == (encoding == "cp1251")


@pytest.mark.parametrize("name", ["back.csv", "back.xlsx"])
def test_an_export_survives_a_spreadsheet(folder, load, tmp_path, tmp_path_factory, name):
    votes = [Vote(f"0{k}", form, "f1", "left", "007", "", "duel", 9) for k, form in enumerate(IDS)]
    folder.votes.add(votes[:-1])
    Study(folder.path).export_votes(tmp_path / "out.csv")
    text = (tmp_path / "out.csv").read_text()
    assert "\n12,f1," in text and "\n'3,f1," in text
    other, rows = named_study(tmp_path_factory, IDS), opened(text)
    load(saved(rows) if name == "back.csv" else workbook(votes=rows), name, other)
    assert other.votes.standing() == votes[:-1]


def test_only_what_a_spreadsheet_would_change_is_marked():
    changed = ["003", "1e5", "1.10", "1,5", "2024-01-02", "MAR1", "3 Sept", "12:30", "5%", "TRUE"]
    kept = ["12", "0", "a3e5", "e5", "3fa9c2d41b07", "May", "IMG_003", "2026-01-02T03:04:05"]
    changed, kept = [*changed, "feb012"], [*kept, "feb0123456789", "feb01234e6789"]  # generated ids
    assert [as_cell(text) for text in changed + kept] == ["'" + text for text in changed] + kept


def test_a_rewritten_id_finds_its_form_where_only_one_fits(load):
    text = "left;right;winner\n7;1.00E+05;100000\n2,5;1.23457E+11;2,5\n'1.10;12.0;1.1\n"
    assert load(text) == [
        ("007", "1e5", "right"),
        ("2.50", "123456789012", "left"),
        ("1.10", "12", "left"),
    ]


@pytest.mark.parametrize(
    "rows",
    [
        "1.1,f0,left",
        "f0,3,tie",
        "1.1,f0,left\n'1.10,f1,left",
        "'1.1,'1.10,1.1",
        "1.1,1.10,1.1",
        "1.1,1.1,left",
        '"1,1",f0,left',
    ],
)
def test_an_id_that_may_have_been_another_is_refused(folder, load, rows):
    with pytest.raises(VenustasError, match=r"row 2: .*(1\.10|003)"):
        load(HEADER + rows)
    assert not folder.votes.standing()


def test_a_file_that_was_plainly_not_rewritten_needs_no_marks(load):
    assert load(HEADER + "1.1,f0,left\n3,1.10,1.10\n003,f0,tie") == [
        ("1.1", "f0", "left"),
        ("3", "1.10", "right"),
        ("003", "f0", "tie"),
    ]


def test_a_workbook_tells_text_from_numbers(folder, load):
    header, when = ["Left", "Right", "Winner", "Time"], datetime(2026, 1, 2, 3, 4)
    rows = [["Our votes"], [], header, ["1.1", 12, 12, when], ["1.10", 7, "tie"]]
    with pytest.raises(VenustasError, match=r"row 6: 1\.1 may be 1\.1 or 1\.10"):
        load(workbook(votes=[*rows, [1.1, "f0", "left"]]), "a.xlsx")
    with pytest.raises(VenustasError, match="row 6: the winner '#N/A'"):
        load(workbook(votes=[*rows, ["f1", "f0", "#N/A"]]), "a.xlsx")
    with pytest.raises(VenustasError, match="'Ada' and 'Bo' both hold votes"):
        load(workbook(Ada=rows, Bo=rows), "a.xlsx")
    data = workbook(notes=[["read me"]], votes=rows)
    assert load(data, "a.XLSX") == [("1.1", "12", "right"), ("1.10", "007", "tie")]
    assert folder.votes.standing()[0].time == "2026-01-02T03:04:00"


def test_a_damaged_workbook_gets_one_line(folder, tmp_path):
    def read(path):
        Study(folder.path).import_votes(path, repeats="skip")
        assert [vote.winner for vote in folder.votes.standing()] == ["tie"]

    clean = workbook(votes=[["left", "right", "winner"], ["f0", "f1", "tie"]])
    try_damage(clean, read, 30, tmp_path / "a.xlsx")


def test_a_point_may_have_been_read_as_marking_thousands(load, tmp_path_factory):
    study = named_study(tmp_path_factory, ["1.100", "1100", *IDS[-2:]])
    with pytest.raises(VenustasError, match=r"1100 may be 1100 or 1\.100"):
        load(HEADER + "1100,f0,left", into=study)


def test_an_empty_file_gets_only_its_error(load, caplog):
    with pytest.raises(VenustasError, match="no header row"):
        load("")
    assert not caplog.records
