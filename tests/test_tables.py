import gzip

import pytest

from tagbag.dataset.tables import as_text, read_table, write_csv
from tagbag.errors import TagbagError


def read(tmp_path, text, **options):
    (tmp_path / "t.csv").write_bytes(text.encode())
    table = read_table(tmp_path / "t.csv", **options)
    return [table.column(at) for at in range(len(table.header))]


@pytest.mark.parametrize(
    "text",
    [
        'clip,tags\na,"x, y"\nb,z',
        "\ufeffclip;tags\r\na;x, y\r\nb;z\r\n",
        "clip\ttags\ra\tx, y\rb\tz\r",
        "sep=|\nclip|tags\na|x, y\nb|z\n",
        'Tags,\nExported,Monday\n,\n Clip , TAGS\n\na, "x, y" \n,\nb ,z\n',
        '# one, two, three\nclip,tags\na,"x, y"\nclip,tags\n# one, two, three\nb,z,,\n',
        '```csv\nclip,tags\na,"x, y"\nb,z\n```\n',
    ],
)
def test_ways_to_save_one_table(tmp_path, text):
    assert read(tmp_path, text, names=["clip"]) == [["a", "b"], ["x, y", "z"]]


def test_stray_quotes_swallow_no_rows(tmp_path):
    text = 'a\t"Heroes\tx\nb\t12"\ty\nc\t"Low" live\tz\nd\t"open\tw\n'
    clips, titles, tags = read(tmp_path, text, header=False)
    assert (clips, tags) == (list("abcd"), list("xyzw"))
    assert titles == ['"Heroes', '12"', '"Low" live', '"open']


def test_a_quoted_cell_may_span_lines(tmp_path):
    assert read(tmp_path, 'clip,tags\na,"x\ny"\nb,z\n') == [["a", "b"], ["x\ny", "z"]]


def test_too_many_cells_names_the_line(tmp_path):
    with pytest.raises(TagbagError, match=r"t\.csv, line 4: 3 cells"):
        read(tmp_path, "clip,tags\na,x\n\nb,x,y\n")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "clip,tag\nфьюжн,тишина,живьём".encode("cp1251"), "--encoding"),
        ("t.csv", "clip,tag".encode("utf-16-le"), "as text in UTF-8"),
        ("t.xlsx", b"clip,tag", "cannot be read as a workbook"),
        ("t.csv", b"\n\n", "is empty"),
        ("t.csv.gz", gzip.compress(b"clip,tag\na,x")[:-9], "not a whole gzip"),
    ],
    ids=["cp1251", "utf-16-unmarked", "xlsx", "blank", "cut-off"],
)
def test_unreadable_files(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(TagbagError, match=message):
        read_table(tmp_path / name)


def test_formulas_are_inert_and_come_back(tmp_path):
    texts = ["=1+1", "-a", "@x", "+b", "'=1", "'Round", "-1.5", 'say "a, b"', "50%_&", "caf\udce9"]
    write_csv(tmp_path / "t.csv", ["=name", "n"], [(text, -2) for text in texts])
    lines = (tmp_path / "t.csv").read_text().splitlines()
    assert lines[:4] == ["'=name,n", "'=1+1,-2", "'-a,-2", "'@x,-2"]
    table = read_table(tmp_path / "t.csv")
    assert (table.header[0], table.column(0)) == ("=name", texts)
    assert [as_text(cell) for cell in (-1, -0.5, "-1e-3", None)] == [-1, -0.5, "-1e-3", None]


def test_a_failed_write_leaves_the_old_file(tmp_path):
    write_csv(tmp_path / "t.csv", ["a"], [[1]])
    with pytest.raises(ZeroDivisionError):
        write_csv(tmp_path / "t.csv", ["a"], ([1 / n] for n in (1, 0)))
    assert [path.read_text() for path in tmp_path.iterdir()] == ["a\n1\n"]
