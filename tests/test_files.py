"""read_texts: every format, files as people save them, and the limits."""

import csv
import gzip
import io
import json
import random
import warnings
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

import openpyxl
import pandas as pd
import pytest

from textnb import load_corpus, read_texts
from textnb.files.reader import read_tables
from textnb.files.table import ArgumentNeeded, Wanted

# A warning that a test does not expect is a failure.
pytestmark = pytest.mark.filterwarnings("error::UserWarning")

ROWS = [
    ["Un café, s’il vous plaît", "pos"],
    ['He said "no"; twice', "neg"],
    ["None", "007"],
    ["null", "7"],
    ["NA", "NA"],
    [" two\nlines ", "pos"],
]
CLEAN = pd.DataFrame(ROWS, columns=["text", "label"])
CSV = CLEAN.to_csv(index=False, lineterminator="\n")


@pytest.fixture
def read(tmp_path):
    def write_and_read(name, content, **options):
        path = tmp_path / name
        path.write_bytes(content.encode("utf-8") if isinstance(content, str) else content)
        return read_texts(path, **options)

    return write_and_read


def rows(table):
    return table.to_numpy().tolist()


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, grid in sheets.items():
        sheet = book.create_sheet(title)
        for cells in grid:
            sheet.append(cells)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def lay_out(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


SAME_TABLE = {
    "clean.csv": CSV,
    "UPPER.CSV": CSV,
    "index.csv": CLEAN.to_csv(),
    "marked.csv": CSV.encode("utf-8-sig"),
    "wide.csv": CSV.encode("utf-16"),
    "windows.csv": CLEAN.to_csv(index=False, lineterminator="\r\n"),
    "semicolons.csv": CLEAN.to_csv(index=False, sep=";"),
    "hint.csv": "sep=;\n" + CLEAN.to_csv(index=False, sep=";"),
    "bars.csv": CLEAN.to_csv(index=False, sep="|"),
    "quoted.csv": CLEAN.to_csv(index=False, quoting=csv.QUOTE_ALL),
    "title.csv": "Reviews of May,\n,\n" + CSV,
    "gaps.csv": CSV.replace("None", "\n,\n  \nNone") + "\n\n",
    "case.csv": CSV.replace("text,label", "Text ,LABEL"),
    "swapped.csv": CLEAN[["label", "text"]].to_csv(index=False),
    "tabs.tsv": CLEAN.to_csv(index=False, sep="\t"),
    "unicode_text.txt": CLEAN.to_csv(index=False, sep="\t").encode("utf-16"),
    "packed.csv.gz": gzip.compress(CSV.encode()),
    "lines.jsonl": CLEAN.to_json(orient="records", lines=True),
    "lines.json": CLEAN.to_json(orient="records", lines=True),
    "list.jsonl": CLEAN.to_json(orient="records", indent=2),
    "lists.json": json.dumps(CLEAN.to_dict("list")),
    **{
        f"{orient}.json": CLEAN.to_json(orient=orient)
        for orient in ["records", "columns", "index", "split", "table"]
    },
    "book.xlsx": workbook(
        Sheet=[["Reviews"], [], [None, "TEXT", "Label"], *([None, *r] for r in ROWS)]
    ),
    "table.parquet": CLEAN.to_parquet(),
    "categories.parquet": CLEAN.astype("category").to_parquet(),
}


@pytest.mark.parametrize("name", SAME_TABLE)
def test_every_form_gives_the_clean_table(read, name):
    pd.testing.assert_frame_equal(read(name, SAME_TABLE[name]), CLEAN)


def test_the_shape_is_that_of_a_corpus(read):
    corpus = load_corpus("rotten_tomatoes", "valid")
    pd.testing.assert_frame_equal(read("corpus.csv", corpus.to_csv(index=False)), corpus)


@pytest.mark.parametrize("delimiter", ",;\t")
def test_random_texts_survive_what_pandas_writes(read, delimiter):
    generator = random.Random(0)
    pieces = ["a", "é", " ", ",", ";", '"', "\n", "\r\n", "\u2028", "\\", "NA", "😀", "'"]
    for _ in range(100):
        texts = [
            "".join(generator.sample([*generator.choices(pieces, k=5), "b"], 6)) for _ in "xyx"
        ]
        table = pd.DataFrame({"text": texts, "label": ["x", "y", "x"]})
        assert rows(read("any.csv", table.to_csv(index=False, sep=delimiter))) == rows(table)


@pytest.mark.parametrize(
    "texts",
    [['"Never again', "fine"], ['"Up" is good', '"Jaws"']],
)
def test_stray_quotes_in_a_tsv_file_are_text(read, texts):
    content = "text\tlabel\n" + "".join(f"{text}\tpos\n" for text in texts)
    assert read("stray.tsv", content)["text"].tolist() == texts


def test_two_stray_quotes_in_a_tsv_file_merge_no_rows(read):
    with pytest.warns(UserWarning, match="Read lines 3, 4 as rows"):
        table = read("stray.tsv", 'text\tlabel\n"Never\tneg\nfine\tpos\nworth 12"\tpos\n')
    assert table["text"].tolist() == ['"Never', "fine", 'worth 12"']


@pytest.mark.parametrize(
    "content",
    ['text,label\n"Never,neg\nworth 12",pos\nok,neg\n', 'label,text\nneg,"Never\nneg,worth 12"\n'],
)
def test_rows_joined_by_two_stray_quotes_are_reported(read, content):
    with pytest.warns(UserWarning, match="line 2 joins what look like several rows"):
        read("stray.csv", content)


def test_spaces_after_commas_in_a_typed_file(read):
    table = read("typed.csv", 'text, label\n"Good, but long", pos\nDull, neg\n')
    assert rows(table) == [["Good, but long", "pos"], ["Dull", "neg"]]


def test_only_line_ends_end_a_line(read):
    text = "one\u2028two\x85three\x0cfour"
    record = json.dumps({"text": text, "label": 1}, ensure_ascii=False)
    assert rows(read("a.jsonl", f"{record}\r\n\r\n{record}\r\n")) == [[text, 1]] * 2
    assert rows(read("a.txt", f'{text}\r\n"a", text, b\r')) == [[text], ['"a", text, b']]


@pytest.mark.parametrize("labels", [[1, 0], [True, False]])
def test_typed_formats_keep_their_labels(read, labels):
    table = pd.DataFrame({"text": ["a", "b"], "label": labels})
    book = workbook(Sheet=[["text", "label"], ["a", labels[0]], ["b", labels[1]]])
    files = {"a.json": table.to_json(), "a.parquet": table.to_parquet(), "a.xlsx": book}
    for name, content in files.items():
        pd.testing.assert_frame_equal(read(name, content), table)


def test_columns_by_name_by_position_and_without_labels(read):
    content = "Body,Team\nlate,post\n"
    assert rows(read("a.csv", content, text="body", label="team")) == [["late", "post"]]
    assert rows(read("a.csv", content, text="body", label=False)) == [["late"]]
    assert rows(read("a.csv", "id,text\n1,late\n")) == [["late"]]
    headless = read("sms", "ham\tHi, you\nspam\tWin, now\n", text=1, label=0, format="tsv")
    assert rows(headless) == [["Hi, you", "ham"], ["Win, now", "spam"]]


@pytest.mark.parametrize(
    ("name", "content", "message", "count"),
    [
        ("a.csv", "text,label\na,x\n,y\n", "text is empty in line 3", 2),
        ("a.csv", "text,label\na,x\nb,\n", "label is missing in line 3", 2),
        ("a.csv", "text,label,note\na,x\n", "fewer cells than the 3 columns in line 2", 1),
        ("a.csv", "text,label\na,x\n\ufefftext,label\nb,y\n", "line 3, where the header", 2),
        ("a.csv", "a,x\ntext,label\nb,y\n", "line 1, above the header", 1),
        ("a.csv", "text,label\na,pos\nb,Pos \n", "'Pos ', 'pos'", 2),
        ("a.csv", "text,label\na,caf\xe9\nb,cafe\u0301\n", "look alike", 2),
        ("a.json", '[{"text": "a", "label": 1}, {"text": "b"}]', "missing in record 2", 2),
        ("a.jsonl", '{"text": "cut \\ud83d"}', "Half a character", 1),
    ],
)
def test_what_looks_wrong_is_named_in_a_warning(read, name, content, message, count):
    with pytest.warns(UserWarning, match=message):
        assert len(read(name, content)) == count


REFUSALS = [
    ("a.csv", "Title\nbody;team\na;x\n", {}, "No column is called 'text'.*'body', 'team'"),
    ("a.csv", "body,team\na,x\ntext,y\nb,x\n", {}, "The columns are 'body', 'team'"),
    ("a.csv", "text,mood\na,x\n", {}, "'text', 'mood'.*label=False"),
    ("a.csv", "text,Text,label\na,b,x\n", {}, "2 columns are called 'text'"),
    ("a.csv", "text,label\nGood, but long,pos\n", {}, "more cells.*line 2"),
    ("a.csv", 'text,label\na,x\n"Never,y\nb,x\n', {}, "line 3 is not closed"),
    ("a.csv", "text,label\n", {}, "only the header"),
    ("a.csv", "", {}, "no texts"),
    ("a.txt", b"\xef\xbb\xbf", {}, "no texts"),
    ("a.csv", CSV, {"text": 5}, "from 0 to 1"),
    ("a.csv", CSV, {"label": 0}, "both by name"),
    ("a.csv", CSV, {"label": "text"}, "both name the column"),
    ("a.csv", CSV, {"encoding": "klingon"}, "does not know"),
    ("a.csv", CSV, {"encoding": "ascii"}, "not text in the encoding"),
    ("a.csv", CSV, {"sheet": "One"}, "Excel workbooks alone"),
    ("a.csv", CSV.encode("utf-16")[:-1], {}, "not text in"),
    ("a.csv", "text,label\na,x\n".encode("utf-16-le"), {}, "utf-16-le"),
    ("a.csv", "text\nun café\n".encode() + b"\xe9", {}, "line 3"),
    ("a.csv", SAME_TABLE["book.xlsx"], {}, "format='xlsx'"),
    ("a.txt", random.Random(0).randbytes(2000), {}, "not text"),
    ("a.csv.gz", SAME_TABLE["packed.csv.gz"][:-20], {}, "cut short"),
    ("a.jsonl", '{"text": "a"}\n{"text": }\n', {}, "line 2, column 10"),
    ("a.jsonl", '{"text": "a"}\n7\n', {}, "Line 2 is 7"),
    ("a.json", '[{"text": "a", "label": [["x"]]}]', {}, "'label' holds a list"),
    ("a.json", '[{"text": ["a"], "label": "x"}]', {}, "'text' holds a list"),
    ("a.csv", "text,label\na,x\n", {"keep": ["id"]}, "No column is called 'id'"),
    ("a.csv", "text,label\na,x\n", {"keep": ["label"]}, "has already"),
    ("a.csv", "text\na\n", {"label_separator": ","}, "no column of labels"),
    ("a.json", '{"text": ["a", "b"], "label": ["x"]}', {}, "differ in length"),
    ("a.json", '{"train": [{"text": "a"}], "test": [{"text": "b"}]}', {}, "'train', 'test'"),
    ("a.json", "[" * 100_000, {}, "nested too deeply"),
    ("a.xlsx", SAME_TABLE["book.xlsx"][:500], {}, "damaged"),
    ("a.xlsx", SAME_TABLE["book.xlsx"], {"sheet": "Two"}, "The sheets are 'Sheet'"),
    ("a.parquet", CSV, {}, "not a Parquet file"),
    ("a.xls", CSV, {}, "as .xlsx"),
    ("a.dat", CSV, {}, "Pass format="),
]


@pytest.mark.parametrize(
    ("name", "content", "options", "message"), REFUSALS, ids=[case[3] for case in REFUSALS]
)
def test_a_refusal_names_the_file_and_the_cause(read, name, content, options, message):
    with pytest.raises(ValueError, match=message) as refusal:
        read(name, content, **options)
    assert str(refusal.value).startswith(name) or message == "both by name"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Отличный фильм", "cp1251"),
        ("この映画はとても面白くて、最後まで飽きませんでした。もう一度見たいです。", "shift_jis"),
        ("A mostly English review of テスト", "shift_jis"),
        ("žluťoučký kůň běží přes řeku", "cp1250"),
        ("Η ταινία ήταν πολύ καλή", "cp1253"),
        ("Bu filmi çok beğendim, oyuncuların hepsi başarılıydı", "cp1254"),
        ("הסרט היה טוב מאוד", "cp1255"),
        ("كان الفيلم رائعا جدا", "cp1256"),
        ("Labai geras filmas, ačiū už rekomendaciją", "cp1257"),
        ("หนังเรื่องนี้สนุกมาก", "cp874"),
        ("這部電影非常好看，我很喜歡", "cp950"),
        ("정말 좋은 영화가 됬다", "cp949"),
        ("Un café, s’il vous plaît", "cp1252"),
        ("A naïve film that doesn’t know when to stop", "cp1252"),
        ("这部电影很好", "gbk"),
        ("정말 좋은 영화입니다", "euc-kr"),
    ],
)
@pytest.mark.parametrize("english", [0, 300])
def test_windows_encodings_are_recognized_and_reported(read, text, encoding, english):
    texts = ["It was a dull film."] * english + [text]
    with pytest.warns(UserWarning, match=f"Guessed the encoding .* line {english + 1} reads"):
        assert read("a.txt", "\n".join(texts).encode(encoding))["text"].tolist() == texts


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((text, "cp1252") for text in ["déjà vu", "naïve", "Très bien", "è così, però", "£5"]),
        ("Çok güzel bir film, herkese teşekkür ederim, ağladım", "cp1254"),
        ("This is the best film about Wałęsa that there has ever been", "cp1250"),
        ("The only thing that he says in the whole of the film is спасибо", "cp1251"),
        ("Отличный фильм, очень понравился", "koi8-r"),
        ("Un café très bon à côté", "mac_roman"),
        ("It’s the best café in the whole of the town", "mac_roman"),
        ("Nombre de threads à utiliser", "cp1252"),
        ("Ce n'est pas une tâche valide", "cp1252"),
        ("Größe zählt für mich", "cp850"),
    ],
)
@pytest.mark.parametrize("repeats", [1, 50])
def test_a_doubtful_encoding_is_read_rightly_or_asked_for(read, text, encoding, repeats):
    content = "text,label\n" + f'"{text}",pos\n' * repeats
    try:
        with warnings.catch_warnings(action="ignore"):
            assert rows(read("a.csv", content.encode(encoding))) == [[text, "pos"]] * repeats
    except ArgumentNeeded as error:
        assert error.argument == "encoding" and "encoding=" in str(error)


@pytest.mark.parametrize("text", ["It’s très bon", "这部电影很好", "Отличный фильм"])
@pytest.mark.parametrize("damage", [b"caf\xe9\n", b"it\xe2\x80\n", b"it\xe2\x80"])
@pytest.mark.parametrize("before", [1, 1000, 3000])
def test_damage_in_utf8_is_refused_by_its_line(read, text, damage, before):
    with pytest.raises(ValueError, match=f"line {before + 1:,}"):
        read("a.txt", f"{text}\n".encode() * before + damage)


@pytest.mark.parametrize(("text", "encoding"), [("Très bon", "cp1252"), ("Отлично", "cp1251")])
def test_one_line_of_utf8_in_another_encoding_is_refused(read, text, encoding):
    lines = "".join(f"{text} {number}\n" for number in range(3000))
    with pytest.raises(ValueError, match="Some of this is UTF-8"):
        read("a.txt", lines.encode(encoding) + text.encode())


def test_real_reviews_in_windows_1252(read):
    texts = load_corpus("rotten_tomatoes")["text"].str.encode("cp1252", "ignore")
    with pytest.warns(UserWarning, match="'cp1252'"):
        table = read("a.txt", b"\n".join(texts))
    assert table["text"].tolist() == texts.str.decode("cp1252").tolist()


def test_a_folder_reports_each_guessed_encoding_once(tmp_path):
    files = {f"pos/{number}.txt": "Отличный фильм".encode("cp1251") for number in range(3)}
    with pytest.warns(UserWarning, match="pos/0.txt: Guessed the encoding 'cp1251'") as caught:
        read_texts(lay_out(tmp_path, files))
    assert len(caught) == 1


@pytest.mark.parametrize(("text", "encoding"), [("café", "mac_roman"), ("Wspaniały", "cp1250")])
def test_any_other_encoding_can_be_named(read, text, encoding):
    assert rows(read("a.txt", text.encode(encoding), encoding=encoding)) == [[text]]


def test_western_text_is_not_mistaken_for_another_encoding(read):
    texts = [
        "«\xa0Élan\xa0» — ça coûte 5\xa0€…",
        "„Größe“ zählt",
        "NÃO há ação",
        "¿Qué? ¡Sí!",
        "Hyvää yötä",
    ]
    with pytest.warns(UserWarning, match="'cp1252'"):
        assert read("a.txt", "\n".join(texts).encode("cp1252"))["text"].tolist() == texts


def test_a_missing_file_and_wrong_arguments(tmp_path):
    with pytest.raises(FileNotFoundError, match="nowhere.csv"):
        read_texts(tmp_path / "nowhere.csv")
    with pytest.raises(TypeError, match="path must be"):
        read_texts(CLEAN)
    with pytest.raises(TypeError, match="one column"):
        read_texts(tmp_path, text=["title", "body"])


def test_the_sheet_with_the_data_is_found_or_asked_for(read):
    data = [["text", "label"], [1984, "007"], ["line_x000D_\nbreak", 7]]
    with pytest.warns(UserWarning, match="left out 'Notes'"):
        table = read("a.xlsx", workbook(Notes=[["Read me"]], May=data))
    assert rows(table) == [["1984", "007"], ["line\r\nbreak", "7"]]
    two = workbook(May=data, June=data[:2])
    with pytest.raises(ValueError, match="'May', 'June'. Choose one with sheet="):
        read("a.xlsx", two)
    assert len(read("a.xlsx", two, sheet="June")) == 1


def test_a_folder_laid_out_as_imdb_is(tmp_path):
    files = {
        "pos/1_9.txt": "Très bien\r\nindeed\r\n".encode("utf-16"),
        "neg/0_2.txt": "Bad.<br />\x85Worse.".encode(),
        "neg/3_1.txt.gz": gzip.compress(b"Dull"),
        "urls_neg.txt": b"one address a line",
        **dict.fromkeys([".DS_Store", "neg/._0_2.txt", "pos/Thumbs.db", ".git/HEAD"], b"\0\1"),
    }
    with pytest.warns(UserWarning, match="no label's folder: 'urls_neg.txt'.$"):
        table = read_texts(lay_out(tmp_path, files))
    assert table["text"].tolist() == ["Bad.<br />\x85Worse.", "Dull", "Très bien\nindeed"]
    assert table["label"].tolist() == ["neg", "neg", "pos"]
    assert list(read_texts(tmp_path / "neg")) == ["text"]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"train/pos/1.txt": b"a"}, "train/pos: This is a folder inside"),
        ({"pos/photo.png": b"\0" * 50}, "pos/photo.png: This is not text"),
        ({"train.csv": b"text\na"}, "pass its own path"),
        ({".DS_Store": b"\0"}, "no texts"),
        ({"a/1": b"a" * 600, "b/1": b"b" * 600}, "more than 1,000 bytes"),
    ],
)
def test_a_folder_that_is_something_else(tmp_path, files, message):
    with pytest.raises(ValueError, match=message):
        read_texts(lay_out(tmp_path, files), max_bytes=1000)


def test_the_size_limit_counts_unpacked_bytes(read):
    with zipfile.ZipFile(archive := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as book:
        book.writestr("xl/sharedStrings.xml", b" " * 10**6)
    files = {
        "a.txt.gz": gzip.compress(b"a" * 10**6),
        "a.xlsx": archive.getvalue(),
        "sparse.xlsx": workbook(Sheet=[{"A": "text", "XFD": "far"}] * 10),
        "a.parquet": pd.DataFrame({"text": ["a" * 1000] * 1000}).to_parquet(),
    }
    for name, content in files.items():
        assert len(content) < 10**5
        with pytest.raises(ValueError, match="more than 100,000 bytes"):
            read(name, content, max_bytes=10**5)


def test_a_long_text_is_read_whole_and_the_csv_module_is_left_as_it_was(read):
    before, text = csv.field_size_limit(), "word, " * 400_000
    assert rows(read("a.csv", f'text,label\n"{text}",x\n')) == [[text, "x"]]
    assert csv.field_size_limit() == before


def test_long_cells_are_read_on_several_threads(tmp_path):
    before, path = csv.field_size_limit(), tmp_path / "a.csv"
    path.write_bytes(b"text,label\n" + b'"%b",x\n' % (b"word\n" * 40_000) * 4)
    with ThreadPoolExecutor(4) as pool:
        assert [len(table) for table in pool.map(read_texts, [path] * 8)] == [4] * 8
    assert csv.field_size_limit() == before


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "a\n\nb\n\n"),
        ("a.csv", "text\na\n\nb\n\n"),
        ("a.csv", 'text\na\n""\nb\n'),
        ("a.xlsx", workbook(Sheet=[["text"], ["a"], [], ["b"]])),
    ],
    ids=["lines", "column", "quoted", "sheet"],
)
def test_an_empty_text_keeps_its_place_where_there_is_nothing_else_to_match_by(read, name, content):
    with pytest.warns(UserWarning, match="text is empty"):
        assert read(name, content)["text"].tolist() == ["a", "", "b"]


@pytest.mark.parametrize("name", ["a.txt", "cooking.train", "a.ft.txt"])
def test_fasttext_lines_are_labelled_texts(read, name):
    content = "__label__a good food\n__label__007\ttext, label\ncold soup __label__b\n"
    assert rows(read(name, content)) == [
        ["good food", "a"],
        ["text, label", "007"],
        ["cold soup", "b"],
    ]
    several = read(name, "__label__a __label__b both\n__label__a one\n")
    assert rows(several) == [["both", ["a", "b"]], ["one", ["a"]]]
    assert rows(read(name, "__label__a __label__b both\n", label=False)) == [["both"]]


def test_one_column_of_a_tsv_file_keeps_its_empty_lines_and_stray_quotes(read):
    texts = ['"Never again', "", "Gut, aber teuer", 'Worth every 12"']
    with pytest.warns(UserWarning) as caught:
        assert read("a.tsv", "\n".join(["text", *texts, ""]))["text"].tolist() == texts
    assert "empty in line 3" in str(caught[-1].message)
    with pytest.raises(ValueError, match="more cells"):
        read("a.tsv", "text\na\tpos\nb\tneg\n")


def test_one_column_keeps_its_delimiters(read):
    texts = ["Gut, aber teuer", "eins; zwei | drei,", "two\nlines, quoted"]
    content = f'Text\n{texts[0]}\n{texts[1]}\n"{texts[2]}"\n'
    assert read("a.csv", content)["text"].tolist() == texts


@pytest.mark.parametrize("text", ["\x1b[31mred\x1b[0m", "\x1b[1mé", "GIF89a is a format"])
def test_texts_that_look_like_binary_data(read, text):
    assert rows(read("a.txt", f"{text}\n" * 20)) == [[text]] * 20
    assert rows(read("a.csv", "text,label\n" + f"{text},x\n" * 20)) == [[text, "x"]] * 20


def test_errors_in_a_workbook_are_missing_values(read):
    grid = [["text", "label"], ["a", "#N/A"], ["#NAME?", "x"], ["#REF!", "#DIV/0!"]]
    with pytest.warns(UserWarning) as caught:
        table = read("a.xlsx", workbook(Sheet=grid))
    assert table["text"].tolist() == ["a", "", ""]
    assert table["label"].isna().tolist() == [True, False, True]
    assert "rows 3, 4" in str(caught[0].message) and "rows 2, 4" in str(caught[1].message)


@pytest.mark.parametrize("labels", [["007", "7", "a/b c=é"], [0, 2, 10]])
def test_a_partitioned_parquet_folder(tmp_path, labels):
    table = pd.DataFrame({"text": ["a", "b", "c"], "label": labels, "year": 2020})
    table.to_parquet(tmp_path, partition_cols=["year", "label"])
    (tmp_path / "_SUCCESS").touch()
    assert sorted(rows(read_texts(tmp_path))) == rows(table[["text", "label"]])


def test_parquet_parts_keep_their_order_and_share_the_limit_but_splits_stay_apart(tmp_path):
    texts = [str(number) * 5000 for number in range(12)]
    for number, text in enumerate(texts):
        pd.DataFrame({"text": [text] * 5}).to_parquet(tmp_path / f"train.{number}.parquet")
    assert read_texts(tmp_path)["text"].tolist()[::5] == texts
    with pytest.raises(ValueError, match="more than 200,000 bytes"):
        read_texts(tmp_path, max_bytes=200_000)
    CLEAN.to_parquet(tmp_path / "test.parquet")
    with pytest.raises(ValueError, match="splits 'test', 'train'"):
        read_texts(tmp_path)


@pytest.mark.parametrize(
    ("name", "content", "argument", "choices"),
    [
        ("a.csv", "body,team\na,x\n", "text", ["body", "team"]),
        ("a.csv", "text,team\na,x\n", "label", ["text", "team"]),
        ("a.xlsx", workbook(May=[["text"], ["a"]], June=[["text"]]), "sheet", ["May", "June"]),
    ],
    ids=["text", "label", "sheet"],
)
def test_an_error_says_which_argument_cures_it(read, name, content, argument, choices):
    with pytest.raises(ArgumentNeeded) as refusal:
        read(name, content)
    error = refusal.value
    assert (error.argument, error.choices) == (argument, choices)
    assert error.problem.startswith(name) and "=" not in error.problem


TAGS = [["billing", "urgent"], ["007"], [], ["it's", "billing"]]
TAGGED = pd.DataFrame({"id": ["01", "02", "03", "1e3"], "text": list("abcd"), "tags": TAGS})
JOINED = TAGGED.assign(tags=["billing, urgent,", "007", " , ", "it's,billing,billing"])
SEVERAL = {
    "joined.csv": JOINED.to_csv(index=False),
    "joined.tsv": JOINED.to_csv(index=False, sep="\t"),
    "joined.xlsx": workbook(Sheet=[list(JOINED), *rows(JOINED)]),
    "joined.jsonl": JOINED.to_json(orient="records", lines=True),
    "joined.parquet": JOINED.to_parquet(),
    "python.csv": TAGGED.to_csv(index=False),
    "numpy.csv": pd.read_parquet(io.BytesIO(TAGGED.to_parquet())).to_csv(index=False),
    "json.csv": TAGGED.assign(tags=list(map(json.dumps, TAGS))).to_csv(index=False),
    "lists.json": TAGGED.to_json(orient="records"),
    "lists.jsonl": TAGGED.to_json(orient="records", lines=True),
    "lists.parquet": TAGGED.to_parquet(),
}


@pytest.mark.parametrize("name", SEVERAL)
def test_several_labels_and_a_kept_column_in_every_format(read, name):
    with pytest.warns(match="no labels") if name.startswith("joined") else nullcontext():
        table = read(name, SEVERAL[name], label="tags", label_separator=",", keep=["id"])
    assert table.equals(TAGGED.rename(columns={"tags": "label"})[["text", "label", "id"]])
    if name.startswith("lists"):
        assert read(name, SEVERAL[name], label="tags")["label"].tolist() == TAGS


def test_lists_of_labels_are_of_one_kind_and_an_empty_cell_is_reported(read):
    def labels(*cells):
        return read("a.json", json.dumps([{"text": "a", "label": c} for c in cells]))["label"]

    assert labels([1, 2], 3).tolist() == [[1, 2], [3]]
    assert labels([1, 2], ["x"]).tolist() == [["1", "2"], ["x"]]
    with pytest.warns(UserWarning, match="no labels: record 2"):
        assert labels(["x"], None).tolist() == [["x"], []]


def test_kept_columns_stay_as_they_were(read, tmp_path):
    content = '{"text": "a", "n": 9007199254740993, "who": {"id": 1}}\n{"text": "b"}\n'
    assert rows(read("a.jsonl", content, keep=["n", "who"])) == [
        ["a", 9007199254740993, {"id": 1}],
        ["b", None, None],
    ]
    assert rows(read("a.csv", "007,a\n", text=1, keep=[0])) == [["a", "007"]]
    folder = lay_out(tmp_path / "mail", {"spam/1.txt": b"Win"})
    assert rows(read_texts(folder, keep=["file"])) == [["Win", "spam", "spam/1.txt"]]
    with pytest.raises(TypeError, match="keep must be a list"):
        read("a.csv", "id,text\n1,a\n", keep="id")


def test_a_workbook_keeps_the_zeros_that_it_shows(read):
    book = openpyxl.load_workbook(io.BytesIO(workbook(Sheet=[["text", "zip"], ["a", 123]])))
    book["Sheet"]["B2"].number_format = "00000"
    book.save(saved := io.BytesIO())
    assert rows(read("a.xlsx", saved.getvalue(), keep=["zip"])) == [["a", "00123"]]


def long_files():
    rng = random.Random(0)
    bits = ["café ", "s’il vous plaît ", "très ", '"', ",", ";", "\t", "\n", "\r\n", "word "]
    texts = ["a" + "".join(rng.choices(bits, k=rng.randrange(8))) for _ in range(400)]
    table = pd.DataFrame({"id": [f"{n:04}" for n in range(400)], "text": texts})
    plain, lines = table.to_csv(index=False), [" ".join(text.split()) for text in texts]
    records = table.to_json(orient="records", lines=True, force_ascii=False)
    return {
        "plain.csv": plain,
        "joined.csv": "A title\n\n" + plain + "\n" * 300 + plain + ",\n" * 300,
        "wide.csv": plain.encode("utf-16"),
        "late_accents.csv": ("id,text\n" + "1,a\n" * 999 + plain).encode("cp1252"),
        "packed.csv.gz": gzip.compress(plain.encode()),
        "mac.csv": "id,text\r" + "1,é\r" * 400,
        "quoted.tsv": table.to_csv(index=False, sep="\t"),
        "late_strays.tsv": "id\ttext\n" + "1\ta\n" * 1200 + '2\t"b\n3\tc"\n',
        "late_quoting.tsv": "id\ttext\n" + "1\ta\n" * 1200 + '2\t"b\nc"\n',
        "one_column.csv": "text\n" + "a, b\n\n\n" * 200 + "\n" * 300,
        "lines.txt": "\r\n\r\n".join(lines) + "\r\n" * 300,
        "marked.ft": "\n".join(f"__label__a {line}" for line in lines),
        "late_key.jsonl": records + '{"TEXT": "b", "more": 1}\n{"id": "9"}\n',
        "lists.jsonl": "\n".join(map(json.dumps, [["id", "text"], *rows(table)])),
        "document.json": table.to_json(orient="records", indent=1),
        "groups.parquet": table.to_parquet(row_group_size=150),
    }


def cells_in(path, piece, wanted=None):
    tables = list(read_tables(path, wanted or Wanted(label=False), piece=piece))
    assert all(table.names == tables[0].names for table in tables)
    columns = range(len(tables[0].names))
    found = [row for table in tables for row in zip(table.places, *map(table.column, columns))]
    return tables[0].names, found, len(tables)


@pytest.mark.parametrize(("name", "content"), long_files().items(), ids=long_files())
def test_a_file_read_in_pieces_is_the_file_read_whole(tmp_path, name, content):
    (path := tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    *whole, _ = cells_in(path, None)
    assert len(whole[1]) >= 400
    for piece in (7, 64, 501):
        *joined, count = cells_in(path, piece)
        assert joined == whole
        assert count > 1 or name == "document.json"


def test_pieces_of_a_parquet_folder_and_of_a_file_with_no_header(tmp_path):
    table = pd.DataFrame({"text": list("abcdef"), "year": [9, 10] * 3})
    table.to_parquet(tmp_path / "parts", partition_cols=["year"])
    assert cells_in(tmp_path / "parts", 1)[:2] == cells_in(tmp_path / "parts", None)[:2]
    (path := tmp_path / "a.csv").write_text("1,a\n" * 300, encoding="utf-8")
    assert cells_in(path, 50, Wanted(1))[:2] == cells_in(path, None, Wanted(1))[:2]


@pytest.mark.parametrize(
    ("name", "start", "line", "bad"),
    [
        ("a.csv", b"id,text\n", b"1,a\n", b"2,b,c\n"),
        ("a.csv", b"id,text\r\n", b"1,a\r\n", b'2,"b\r\n'),
        ("a.txt", b"\n", "It’s très bon\n".encode(), b"caf\xe9\n"),
        ("a.jsonl", b"\n", b'{"text": "a"}\n', b"{oops\n"),
    ],
)
def test_a_fault_in_a_later_piece_is_given_its_line(tmp_path, name, start, line, bad):
    (tmp_path / name).write_bytes(start + line * 500 + bad + line)
    with pytest.raises(ValueError, match="line 502"):
        cells_in(tmp_path / name, 101)
