"""Labels as people have them: nothing is guessed, and unknown is not a no."""

import csv
import io
import random
import zipfile
from xml.sax.saxutils import escape

import pytest
from mediafile import MediaFile

from audio_files import encode, noise
from tagbag.dataset import written_tags
from tagbag.dataset.reading import label_clips, read_collection
from tagbag.dataset.spelling import lead_artist_key
from tagbag.errors import TagbagError
from tagbag.settings.dataset import DataSetSettings

FILES = ["a.wav", "b.wav", "c.wav"]


def answers(collection):
    """Return clip -> tag -> yes or no, for what is known."""
    return {
        clip.name: {
            tag: tag in clip.tags
            for at, family in enumerate(collection.families)
            for tag in family
            if at not in clip.unknown
        }
        for clip in collection.clips
    }


def brief(collection):
    return {
        name: " ".join("-" * (not yes) + tag for tag, yes in sorted(own.items()))
        for name, own in answers(collection).items()
    }


@pytest.fixture
def read(tmp_path):
    def read(*texts, files=FILES, **settings):
        paths = [tmp_path / f"tags{at}.csv" for at in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text, encoding="utf-8")
        return label_clips(files, DataSetSettings.read({"tags": paths, "min_clips": 1, **settings}))

    return read


def write_workbook(path, sheets):
    """Write the least that is an xlsx file, or an ods file."""

    def rows(sheet, row, text, number):
        cells = lambda own: ((text if isinstance(c, str) else number, str(c)) for c in own)  # noqa: E731
        return "".join(row % "".join(form % escape(c) for form, c in cells(own)) for own in sheet)

    with zipfile.ZipFile(path, "w") as book:
        if path.suffix == ".ods":
            cell = '<table:table-cell office:value-type="%s"%s</table:table-cell>'
            forms = (
                cell % ("string", "><text:p>%s</text:p>"),
                cell % ("float", ' office:value="%s">'),
            )
            tables = "".join(
                f'<table:table table:name="{name}">'
                f"{rows(sheet, '<table:table-row>%s</table:table-row>', *forms)}</table:table>"
                for name, sheet in sheets.items()
            )
            book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
            book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
            book.writestr("content.xml", f"<office:spreadsheet>{tables}</office:spreadsheet>")
            return
        listed = "".join(f'<sheet name="{name}" r:id="{name}"/>' for name in sheets)
        kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
        link = f'<Relationship Id="%s" Type="{kind}/%s" Target="%s.xml"/>'
        links = "".join(link % (name, "worksheet", f"worksheets/{name}") for name in sheets)
        main = link % ("main", "officeDocument", "xl/workbook")
        book.writestr("_rels/.rels", f"<Relationships>{main}</Relationships>")
        book.writestr(
            "xl/workbook.xml", f'<workbook xmlns:r="{kind}"><sheets>{listed}</sheets></workbook>'
        )
        book.writestr("xl/_rels/workbook.xml.rels", f"<Relationships>{links}</Relationships>")
        forms = '<c t="inlineStr"><is><t>%s</t></is></c>', "<c><v>%s</v></c>"
        for name, sheet in sheets.items():
            data = f"<sheetData>{rows(sheet, '<row>%s</row>', *forms)}</sheetData>"
            book.writestr(f"xl/worksheets/{name}.xml", f"<worksheet>{data}</worksheet>")


def shapes(truth, tags):
    """Yield the header after clip and artist, and each clip's rows."""
    for mark in ("; ", "|", ", "):
        yield ["tags"], {clip: [[mark.join(own)]] for clip, own in truth.items()}
    yield ["tags"], {clip: [[str(own)]] for clip, own in truth.items()}
    yield ["tags"], {c: [[f"[{' '.join(map(repr, own))}]"]] for c, own in truth.items()}
    yield ["tag"], {clip: [[tag] for tag in own] for clip, own in truth.items()}
    yield ["tag 1", "tag 2", "tag 3"], {c: [[*own, "", ""][:3]] for c, own in truth.items()}
    for yes, no in ((1, 0), (1, -1), ("TRUE", "FALSE"), ("x", "")):
        yield tags, {c: [[yes if tag in own else no for tag in tags]] for c, own in truth.items()}
        rows = {c: [[tag, yes if tag in own else no] for tag in tags] for c, own in truth.items()}
        yield ["tag", "value"], rows


@pytest.mark.parametrize("seed", range(2))
def test_any_clean_table_reads_back_in_every_form(tmp_path, seed):
    rng = random.Random(seed)
    words = ["rock", "rêveur", "hip hop", "R&B", "Pop/Rock", "80s", "rock 'n' roll", "Über", "café"]
    truth = {f"{at} été": sorted(rng.sample(words, rng.randint(1, 3))) for at in range(12)}
    tags = sorted(set().union(*truth.values()))
    artists = {clip: rng.choice(["Björk", "Crosby, Stills", "AC/DC", 'The "Q"']) for clip in truth}
    expected = {clip: {tag: tag in own for tag in tags} for clip, own in truth.items()}
    forms = [(s, e) for s in ",;\t|" for e in ("utf-8", "utf-8-sig", "utf-16", "cp1252")]
    forms.remove(("|", "cp1252"))  # too many symbols to be told from other bytes: needs `encoding`
    for header, by_clip in shapes(truth, tags):
        rows = [[clip, artists[clip], *row] for clip, own in by_clip.items() for row in own]
        table = [["Clip", "Artist", *header], *rng.sample(rows, len(rows))]
        paths = [tmp_path / "t.xlsx", tmp_path / "t.ods"]
        for path in paths:
            write_workbook(path, {"Notes": [["About"]], "Tags": table})
        for at, (separator, encoding) in enumerate(forms):
            csv.writer(text := io.StringIO(), delimiter=separator).writerows(table)
            paths.append(tmp_path / f"{at}.csv")
            paths[-1].write_bytes(text.getvalue().encode(encoding))
        for path in paths:
            found = label_clips([f"{clip}.mp3" for clip in truth], DataSetSettings(tags=path))
            assert answers(found) == expected, (header, path)
            assert {clip.name: clip.groups[0] for clip in found.clips} == artists


def test_a_workbook_with_two_tables_is_refused(tmp_path):
    table = [["clip", "tag"], [7, "x"]]
    write_workbook(tmp_path / "t.xlsx", {"One": table})
    assert brief(label_clips(["7.wav"], DataSetSettings(tags=tmp_path / "t.xlsx"))) == {"7": "x"}
    write_workbook(tmp_path / "t.xlsx", {"One": table, "Two": table})
    with pytest.raises(TagbagError, match="'One', 'Two'"):
        label_clips(["7.wav"], DataSetSettings(tags=tmp_path / "t.xlsx"))


def test_a_named_encoding(tmp_path):
    (tmp_path / "t.csv").write_bytes("clip,tag\na,джаз".encode("cp1251"))
    found = label_clips(FILES, DataSetSettings(tags=tmp_path / "t.csv", encoding="cp1251"))
    assert (brief(found), found.reading.sources[0].encoding) == ({"a": "джаз"}, "cp1251")
    with pytest.raises(TagbagError, match="'rot13' is no encoding"):
        DataSetSettings.read({"encoding": "rot13"})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("clip,genre,label\na,jazz,North", "in 'genre', or in 'label'"),
        ("clip,style,label\na,jazz,North", "in 'label', or in 'style'"),
        ("clip,u\na,1\nb,0\nc,-1", "'u' has both 0 and -1"),
        ("clip,tags,keywords\na,jazz,sax", "in 'tags', or in 'keywords'"),
        ("clip,genre,mood,live\na,u,v,True\nb,u,v,False", "in 'genre', 'mood', or in 'live'"),
        ("clip,style,live\na,u,1\nb,v,0", "in 'live', or in 'style'"),
        ("clip,tags,label\na,u,1\nb,v,0", "in 'tags', or in 'label'"),
        ("clip,tag,label\na,u,1\nb,v,0", "in 'tag', or in 'label'"),
        ("clip,tag,value\na,u,1\nb,v,0.67", "line 3: '0.67'"),
        ("clip,tag,score\na,u,0.9\na,v,0.1", "does 'score' say"),
        ("clip,u,v\na,1,3\nb,0,", "line 2: '3' under 'v'"),
        ("clip,u,v\na,1,0\nclip,v,u\nb,1,0", "line 3: a second header"),
        ("clip,u,v\na,1,0\nFile,V,Z\nb,1,0", "line 3: a second header"),
        ("clip,tags\na,u; v\nb,u|v", r"line 3: 'u\|v'.*--separator"),
        ("clip,tags\na,['u']\nb,['u' ... 'v']", "line 3.*not a whole list"),
        ("clip,artist,tags\na,Crosby, Stills,u", "line 2: 4 cells"),
        ("clip,artist,album artist,tag\na,1,V,u\nb,2,V,v", "'artist', 'album artist'"),
        ("id,path,tag\na,b.wav,u\nb,a.wav,v", "'path', 'id' both name clips"),
        ("clip,tag\n/one/a.wav,u\n/two/a.wav,v", "both '/one/a.wav' and '/two/a.wav'"),
    ],
)
def test_two_readings_stop_and_name_the_cause(read, text, message):
    with pytest.raises(TagbagError, match=message):
        read(text)


@pytest.mark.parametrize("columns", [{"tags": "genre"}, {"ignore": "label"}])
def test_the_option_settles_it(read, columns):
    found = read("clip,Album Artist,genre,label\na,One,u,North\nb,Two,v,South", columns=columns)
    assert brief(found) == {"a": "u -v", "b": "-u v"}
    (source,) = found.reading.sources
    assert (source.tags, source.group, source.ignored) == (("genre",), "Album Artist", ("label",))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("clip,tags\na,u\nb,v\nc,", {"a": "u -v", "b": "-u v"}),
        ("clip,tags\na,['u']\nb,v\nc,nan", {"a": "u -v", "b": "-u v"}),
        ("clip,genre,mood\na,u,m\nb,v,\nc,,n", {"a": "m -n u -v", "b": "-u v", "c": "-m n"}),
        ("clip,u,v\na,1,0\nb,0,\nc,NA,1", {"a": "u -v", "b": "-u", "c": "v"}),
        ("clip,u,v\na,x,\nb,,x\nc,,", {"a": "u -v", "b": "-u v"}),
        ("clip,tag,label\na,u,1\na,v,-1\nb,v,1\nc,u,", {"a": "u -v", "b": "v"}),
        ("clip\tartist\ttags\na\t1\tu\tv\nb\t2\tv", {"a": "u v", "b": "-u v"}),
        ("path,tag\n/disk/a.wav,u\nD:\\old\\b.mp3,v", {"a": "u -v", "b": "-u v"}),
        ("clip,tags,value\na,u,1\na,v,0\nb,v,1", {"a": "u -v", "b": "v"}),
        ("clip,label,value\na,u,1\na,v,0\nb,v,1", {"a": "u -v", "b": "v"}),
        ("clip,title,bpm,label\na,One,90,u\nb,Two,80,v", {"a": "u -v", "b": "-u v"}),
        ("clip,fold,tag\na,0,u\nb,1,v", {"a": "u -v", "b": "-u v"}),
    ],
)
def test_what_is_known(read, text, expected):
    found = read(text)
    assert (brief(found), found.reading.unlabelled) == (expected, 3 - len(expected))


def test_a_named_tag_column_keeps_its_noes(read):
    found = read("clip,sound,value\na,u,1\nb,u,0", columns={"tags": "sound"})
    assert brief(found) == {"a": "u", "b": "-u"}


def test_blank_can_mean_no_but_not_for_a_file_without_a_row(read):
    found = read("clip,genre,mood\na,u,m\nb,,", blank="negative")
    assert brief(found) == {"a": "m u", "b": "-m -u"}


def test_a_clip_known_only_for_tags_that_are_not_kept_is_unlabelled(read):
    text = "clip,genre,mood\na,u,m\nb,v,m\nc,z,"
    assert list(brief(read(text, min_clips=2))) == ["a", "b"]
    assert brief(read(text, vocabulary=["u"])) == {"a": "u", "b": "-u", "c": "-u"}


def test_several_files_add_up(read):
    genres = "Song,Style,label\na,U,North\nb,v,South"
    sheet = "clip,tags,guesses,artist\nb,,p,Two\nc,U; m,p; q,Three"
    columns = {"clip": "Song", "tags": "Style"}
    found = read(genres, sheet, "clip,tags,guesses\nc,,p", columns=columns)
    assert brief(found) == {"a": "U -v", "b": "-U v", "c": "U m"}
    assert [clip.groups for clip in found.clips] == [(), ("Two",), ("Three",)]
    with pytest.raises(TagbagError, match="Did you mean 'Style'"):
        read(genres, sheet, columns={"tags": "Stile"})


def test_the_end_of_a_path_must_be_the_whole_of_the_files(read):
    files = ["x/1.wav", "y/1.wav", "z/2.wav"]
    found = read("clip,tag\n/m/x/1.wav,p\n/m/y/1.wav,q\n/m/w/2.wav,p", files=files)
    assert brief(found) == {"x/1": "p -q", "y/1": "-p q"}


def test_folders(read):
    found = read(
        files=["Jazz/live/a.wav", "jazz/b.wav", "jazz/c.wav", "rock/a.wav", "z.wav"], folders=True
    )
    assert list(brief(found).values()) == ["jazz -rock"] * 3 + ["-jazz rock"]
    assert found.reading.skipped == (("z", "unlabelled"),)


def test_metadata_without_the_tags_that_tagbag_wrote(tmp_path):
    files = {
        "a.mp3": (["x; y"], ["m"], "One"),
        "b.flac": (["x", "guess"], [], "One feat. Two"),
        "c.m4a": (["y"], ["n"], None),
        "d.ogg": (["guess"], [], "Two"),
    }
    for name, (genres, moods, artist) in files.items():
        media = MediaFile(encode(tmp_path / name, noise(0.1)))
        media.genres, media.artist = genres, artist
        written_tags.FIELDS["mood"].__set__(media, moods)
        if "guess" in genres:
            record = written_tags.record_of(
                [written_tags.Write(time="", field="genre", tags=("guess",))]
            )
            written_tags.FIELDS[written_tags.RECORD].__set__(media, record)
        media.save()
    (tmp_path / "e.mp3").write_text("not audio")
    found = read_collection(
        DataSetSettings(audio=tmp_path, metadata=["Genre", "mood"], min_clips=1)
    )
    assert brief(found) == {"a": "m -n x y", "b": "x -y", "c": "-m n -x y"}
    assert [clip.groups for clip in found.clips] == [("One",), ("One feat. Two",), ()]
    assert found.reading.skipped == (("d", "unlabelled"), ("e", "its metadata cannot be read"))
    with pytest.raises(TagbagError, match="Did you mean 'genre'"):
        read_collection(DataSetSettings(audio=tmp_path, metadata="genr"))


@pytest.mark.parametrize("lead", ["Trio 1", "Little Feat", "Daft Punk", "Ft. Worth Five"])
@pytest.mark.parametrize(
    "guest", [" feat. Y", " (ft. Y & Z)", " Featuring Y", " [feat Y]", ", FT.Y"]
)
def test_guests_do_not_make_another_artist(lead, guest):
    assert lead_artist_key(lead + guest) == lead_artist_key(lead) == lead.lower().replace(" ", "")
