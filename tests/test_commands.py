"""`textnb train` and `textnb predict`."""

import csv
import errno
import io
import json
import os
import signal
import subprocess
import sys
import tracemalloc
from contextlib import redirect_stdout
from datetime import date
from pathlib import Path

import pandas as pd
import pytest

import textnb
from textnb.cli import main
from textnb.commands import predicting

TICKETS = pd.DataFrame(
    [
        (f"{words} {n}", label)
        for n in range(30)
        for words, label in [("my parcel is late", "post"), ("the bill is wrong", "=money")]
    ],
    columns=["text", "label"],
)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    textnb.TextClassifier().fit(TICKETS["text"], TICKETS["label"]).save(folder)
    return folder


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a command in an empty folder, and gives its status, output and lines of errors."""
    monkeypatch.chdir(tmp_path)

    def command(*words):
        try:
            status = main(list(map(str, words))) or 0
        except SystemExit as stop:
            status = stop.code
        printed = capsys.readouterr()
        return status, printed.out, printed.err.splitlines()

    return command


def write(name, content):
    Path(name).write_bytes(content.encode())
    return name


def cells(content):
    return list(csv.reader(io.StringIO(content, newline="")))


def files():
    return {path.name: path.read_bytes() for path in Path().iterdir() if path.is_file()}


def test_train_prints_the_held_out_score_and_saves_a_model_of_every_row(run):
    rows = textnb.load_corpus("rotten_tomatoes", "train").head(400)
    content = rows.to_csv(sep=";", header=["Body", "Team"], index=False) + "no label;\n;pos\n"
    options = "--text", "body", "--label", "team"
    status, report, notes = run("train", write("a.csv", content), "m", *options)
    scores = textnb.compare(rows["text"], rows["label"], "ngram")["accuracy"]
    printed = {line.split()[0]: line.split()[2] for line in report.splitlines()[2:4]}
    assert status == 0 and printed == {name: f"{score:.1%}" for name, score in scores.items()}
    assert "all 400 texts" in report and notes[-1].endswith("a text or a label: 2.")
    assert "dropna" not in "".join(notes)
    direct = textnb.TextClassifier().fit(rows["text"], rows["label"])
    assert (textnb.load("m").predict_proba(["dull"]) == direct.predict_proba(["dull"])).all()


def test_train_takes_a_model_weights_and_positions(run):
    TICKETS.assign(label=[0, 1] * 30).to_json("a.jsonl", orient="records", lines=True)
    assert run("train", "a.jsonl", "m", "--model", "bow", "--class-weight", "1=5")[0] == 0
    assert (textnb.load("m").model, textnb.load("m").class_weight) == ("bow", {1: 5})
    TICKETS.to_csv("a.csv", header=False, index=False)
    assert run("train", "a.csv", "m", "--no-header", "--text", 0, "--label", 1)[0] == 0
    assert len(cells(run("predict", "m", "a.csv", "--no-header", "--text", 0)[1])) == 61


def test_lists_that_pandas_wrote_are_pointed_out(run):
    TICKETS.assign(label=[["a"], ["b"], ["a", "b"]] * 20).to_csv("a.csv", index=False)
    assert "--label-separator" in run("train", "a.csv", "m")[2][0]


def test_several_labels_go_through_both_commands(run):
    tags = {"late parcel": "post", "wrong bill": "money", "late parcel, wrong bill": "money|post"}
    rows = [(f"{text} {n}", label) for text, label in tags.items() for n in range(30)]
    pd.DataFrame(rows, columns=["text", "label"]).to_csv("a.csv", index=False)
    assert "--label-separator" in run("train", "a.csv", "m")[2][0]
    assert "micro-F1" in run("train", "a.csv", "m", "--label-separator", "|")[1]
    found = cells(run("predict", "m", write("b.txt", "\n".join(tags)))[1])
    assert [row[1] for row in found[1:]] == ["post", "money", "money,post"]
    run("predict", "m", "b.txt", "-o", "b.jsonl")
    last = json.loads(Path("b.jsonl").read_bytes().splitlines()[-1])
    assert last["label"] == ["money", "post"]
    expected = textnb.load("m").predict_proba(list(tags))[-1]
    assert last["probability"] == pytest.approx(expected, abs=1e-4)


def test_predict_keeps_every_row_and_cell(run, model):
    given = [
        ["id", "Label", "text", "day"],
        ["007", "NA", 'my "parcel";\r\nis late', "01/02/2024"],
        ["1e3", "", "", "1.10"],
        ["-5", " x ", "la facture, très wrong bill", ""],
    ]
    csv.writer(content := io.StringIO()).writerows(given)
    status, printed, notes = run("predict", model, write("a.csv", content.getvalue()))
    found, texts = cells(printed), [row[2] for row in given[1:]]
    assert status == 0 and [row[:4] for row in found] == given
    assert found[0][4:] == ["predicted_label", "predicted_probability"]
    assert [row[4].lstrip("'") for row in found[1:]] == textnb.load(model).predict(texts).tolist()
    expected = textnb.load(model).predict_proba(texts).max(axis=1)
    assert [float(row[5]) for row in found[1:]] == pytest.approx(expected, abs=1e-4)
    assert notes == ["textnb: warning: a.csv: The text is empty in line 4."]
    run("predict", model, "a.csv", "-o", "b.csv")
    assert Path("b.csv").read_bytes() == printed.encode("utf-8-sig")


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet"])
def test_typed_cells_are_written_as_they_read(run, model, name):
    table = pd.DataFrame({"text": ["a", "b"], "zip": ["007", None], "day": [date(2024, 2, 1)] * 2})
    table["n"] = pd.array([7, None], "Int64")
    (table.to_excel if name == "a.xlsx" else table.to_parquet)(name, index=False)
    found = [row[:4] for row in cells(run("predict", model, name)[1])[1:]]
    assert found == [["a", "007", "2024-02-01", "7"], ["b", "", "2024-02-01", ""]]


def test_no_cell_is_a_formula_but_json_lines_change_nothing(run, model):
    write("a.csv", 'text,@id,@id\n=wrong bill,+A1,"\t1"\n')
    assert [row[:4] for row in cells(run("predict", model, "a.csv")[1])] == [
        ["text", "'@id", "'@id", "label"],
        ["'=wrong bill", "'+A1", "'\t1", "'=money"],
    ]
    run("predict", model, "a.csv", "-o", "b.jsonl")
    record = json.loads(Path("b.jsonl").read_bytes())
    assert list(record.values())[:4] == ["=wrong bill", "+A1", "\t1", "=money"]


@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.jsonl", "a.txt", "a.parquet"])
def test_memory_does_not_grow_with_the_file(run, model, monkeypatch, name):
    monkeypatch.setattr(predicting, "PIECE", 50_000)
    monkeypatch.setattr(predicting, "_answers", lambda _, texts, __: [[0] * len(texts)] * 2)

    def peak(count):
        table = pd.DataFrame({"id": "1", "text": [f"{n} " + "late " * 200 for n in range(count)]})
        if name == "a.parquet":
            table.to_parquet(name)
        elif name == "a.jsonl":
            table.to_json(name, orient="records", lines=True)
        elif name == "a.txt":
            write(name, "\n".join(table["text"]))
        else:
            table.to_csv(name, sep="," if name == "a.csv" else "\t", index=False)
        tracemalloc.start()
        try:
            assert run("predict", model, name, "-o", "b.csv", "--max-bytes", 100_000)[0] == 0
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    small, large = peak(1_500), peak(6_000)
    assert large < small + 1_000_000  # the file grew by 4.5 MB
    assert len(Path("b.csv").read_bytes().splitlines()) == 6_001


def test_a_note_is_given_once_however_many_pieces_have_it(run, model, monkeypatch):
    monkeypatch.setattr(predicting, "PIECE", 500)
    (note,) = run("predict", model, write("a.csv", "id,text\n" + "1,\n" * 2000))[2]
    assert "lines 2, 3" in note and note.endswith("more further on.")


def _interrupt():
    raise KeyboardInterrupt


def _fill_the_disk():
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def _terminate():
    signal.raise_signal(signal.SIGTERM)


@pytest.mark.parametrize("out", [[], ["-o", "new.csv"], ["-o", "old.csv"]])
@pytest.mark.parametrize("mishap", [_interrupt, _terminate, _fill_the_disk, None])
def test_the_output_is_whole_or_absent(run, model, monkeypatch, out, mishap):
    answers, calls = predicting._answers, []

    def failing(*arguments):
        calls.append(1)
        return mishap() if mishap and len(calls) == 3 else answers(*arguments)

    monkeypatch.setattr(predicting, "PIECE", 500)
    monkeypatch.setattr(predicting, "_answers", failing)
    write("a.csv", "id,text\n" + "1,late\n" * 1000 + "2,too,wide\n")
    write("old.csv", "last week")
    before = files()
    status, printed, errors = run("predict", model, "a.csv", *out)
    assert status == (130 if mishap in (_interrupt, _terminate) else 1)
    assert (printed, len(errors), files()) == ("", 1, before) and len(calls) >= 3


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("predict M a.csv -o a.csv", "would change the input"),
        ("predict M a.csv -o link.csv", "would change the input"),
        ("predict M . -o b.csv", "would change the input"),
        ("predict M a.csv -o b.xlsx", "ends in .csv or .jsonl"),
        ("predict M a.csv -o no/b.csv", "There is no folder"),
        ("predict M a.csv --text body", "Name yours with --text. If"),
        ("predict M a.csv --no-header", "give --text a position"),
        ("predict M a.csv --encoding nope", "--encoding cp1252"),
        ("predict M a.csv --format parquet", "not a Parquet file"),
        ("predict M missing.csv", "There is no file"),
        ("predict M empty.csv", "no texts in it"),
        ("predict a.csv M", "is not a saved textnb model"),
        ("predict counts a.csv", "not a fitted classifier"),
        ("train a.csv a.csv", "Nothing was changed"),
        ("train a.csv m --model nope", "'nope'"),
        ("train a.csv m --class-weight psot=5", "No text is labelled 'psot'"),
        ("train a.csv m --class-weight yes", "Give balanced"),
        ("train a.csv m --label team", "Name yours with --label."),
        ("train a.csv m --max-bytes 10", "a larger --max-bytes"),
        ("train one.csv m", "only one class"),
        ("train lines.txt m", "no labels"),
    ],
)
def test_bad_input_gets_one_line_and_changes_nothing(run, model, words, message):
    TICKETS.to_csv("a.csv", index=False)
    os.link("a.csv", "link.csv")
    write("empty.csv", "")
    write("lines.txt", "a\nb\n")
    write("one.csv", "text,label\na,x\nb,x\n")
    textnb.NgramVectorizer().fit(["a b"]).save("counts")
    before = files()
    status, printed, (line,) = run(*(model if word == "M" else word for word in words.split()))
    assert (status, printed, files()) == (1, "", before) and not Path("m").exists()
    assert message in line


def test_standard_output_is_not_added_to_the_input(run, model):
    path = Path(write("a.csv", "text\nlate\n"))
    with path.open("a", encoding="utf-8") as file, redirect_stdout(file):
        assert run("predict", model, "a.csv")[0] == 1
    assert files() == {"a.csv": b"text\nlate\n"}


def test_train_says_when_a_model_has_learned_nothing_or_ignores_a_rare_class(run):
    texts = [f"ticket {n}" for n in range(300)]
    for every, verdict in [(2, "not clearly better"), (10, "--class-weight balanced")]:
        labels = [n % every == 0 for n in range(300)]
        pd.DataFrame({"text": texts, "label": labels}).to_csv("a.csv")
        assert verdict in run("train", "a.csv", "m", "--model", "bow")[1]


def test_help_loads_nothing_heavy():
    code = (
        "import atexit, sys; from textnb.cli import main; "
        "atexit.register(lambda: print({'numpy', 'pandas', 'torch'} & set(sys.modules))); "
        "main(['train', '--help'])"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert "--class-weight" in done.stdout and done.stdout.endswith("set()\n")
