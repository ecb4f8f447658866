import gzip
import io
import plistlib
import quopri
import subprocess
import sys
import zipfile

import pytest

from eventfold.read import ReadOptions, Unreadable, distinct, read, read_bytes
from eventfold.read.limits import MAX_DOCUMENT_CHARACTERS

ARTICLE = "A fire destroyed a bakery in Graz on Friday, the city's fire brigade said. " * 3
PAGE = f"""<html><head><meta charset="windows-1252"><title>Bakery burns</title>
<meta property="article:published_time" content="2021-03-05T10:00:00Z"></head><body>
<nav><a href="/">Home</a> <a href="/sport">Sport</a></nav>
<article><h1>Bakery burns</h1><p>{ARTICLE}</p>
<p>The café next door stayed open, and nobody was hurt in the blaze.</p></article>
<footer>Copyright 2024. Subscribe now.</footer></body></html>"""


def items(data, name):
    return list(read_bytes(data, name, ReadOptions()))


def zipped(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return file.getvalue()


def pdf(*pages):
    """Each page is a line of text, or None for a picture."""
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{' '.join(f'{3 + 2 * n} 0 R' for n in range(len(pages)))}]>>",
    ]
    for n, text in enumerate(pages):
        stream = (
            f"BT /F 10 Tf 20 700 Td ({text}) Tj ET" if text else "9 0 0 9 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI"
        )
        fonts = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
        objects += [f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources{fonts}/Contents {4 + 2 * n} 0 R>>"]
        objects += [f"<</Length {len(stream)}>>stream\n{stream}\nendstream"]
    body = "".join(f"{n} 0 obj\n{content}\nendobj\n" for n, content in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode()


def test_a_web_page_gives_its_article_and_date_without_menus():
    (document,) = items(PAGE.encode("cp1252"), "page.html")
    assert document.text.startswith("Bakery burns\nA fire destroyed")
    assert "café" in document.text
    assert "Sport" not in document.text and "Subscribe" not in document.text
    assert document.date == "2021-03-05"


def test_a_copyright_year_is_no_date():
    (document,) = items(
        PAGE.replace("article:published_time", "x").replace("2021-03-05T10:00:00Z", "").encode("cp1252"), "page.html"
    )
    assert document.date is None


TEASER = '<a href="/other">Mayor resigns</a> <time class="date" datetime="2024-02-03">3 Feb 2024</time>'


@pytest.mark.parametrize(
    "elsewhere",
    [
        f"<aside>{TEASER}</aside>",
        f"<ul><li>{TEASER}</li></ul>",
        f"<article>{TEASER}</article>",
        f'<div class="Related-Stories">{TEASER}</div>',
        '<header><span class="date">3 February 2024</span></header>',
        '<div id="comments"><p>So sad.</p><time datetime="2024-02-03">3 Feb 2024</time></div>',
    ],
)
@pytest.mark.parametrize(
    ("byline", "date"),
    [("", None), ('<header><time datetime="2021-03-05">5 March</time></header>', "2021-03-05"),
     ("<span>Published 05.03.2021</span>", "2021-03-05")],
)  # fmt: skip
def test_a_date_from_around_the_article_is_not_its_own(elsewhere, byline, date):
    article = f'<article class="has-comments"><h1>Bakery burns</h1>{byline}<p>{ARTICLE}</p></article>'
    (document,) = items(f"<html><body>{elsewhere}{article}</body></html>".encode(), "page.html")
    assert document.date == date


def test_a_page_saved_as_one_file_is_the_same_page():
    html, url = PAGE.encode("cp1252"), "https://example.org/bakery"
    chrome = (
        b'MIME-Version: 1.0\r\nContent-Type: multipart/related; type="text/html"; boundary="B"\r\n\r\n--B\r\n'
        b"Content-Type: text/html\r\nContent-Transfer-Encoding: quoted-printable\r\nContent-Location: %b\r\n\r\n"
        b"%b\r\n--B\r\nContent-Type: text/css\r\n\r\np {}\r\n--B--\r\n"
    ) % (url.encode(), quopri.encodestring(html))
    safari = plistlib.dumps(
        {"WebMainResource": {"WebResourceData": html, "WebResourceURL": url}}, fmt=plistlib.FMT_BINARY
    )
    (plain,) = items(html, "page.html")
    for data, name in ((chrome, "page.mhtml"), (safari, "page.webarchive")):
        (saved,) = items(data, name)
        assert (saved.text, saved.date, saved.url) == (plain.text, plain.date, url)
        assert isinstance(items(b"not a page", name)[0], Unreadable)


def test_pdf_text_and_scans():
    assert items(pdf("First page.", "Second page."), "x.pdf")[0].text == "First page.\nSecond page."
    (problem,) = items(pdf(None), "x.pdf")
    assert "scan" in problem.reason
    document, problem = items(pdf("Text.", None), "x.pdf")
    assert (document.text.strip(), problem.where) == ("Text.", "x.pdf, page 2")


def test_word_paragraphs_tables_and_tracked_insertions():
    def run(text):
        return f"<w:r><w:t>{text}</w:t></w:r>"

    schemas = "http://schemas.openxmlformats.org"
    body = f"<w:p>{run('One.')}<w:ins>{run('Two.')}</w:ins></w:p>"
    body += f"<w:tbl><w:tr><w:tc><w:p>{run('Three.')}</w:p></w:tc></w:tr></w:tbl>"
    data = zipped({
        "_rels/.rels": f'<Relationships xmlns="{schemas}/package/2006/relationships"><Relationship Id="r" '
        f'Type="{schemas}/officeDocument/2006/relationships/officeDocument" '
        'Target="word/document.xml"/></Relationships>',
        "word/_rels/document.xml.rels": f'<Relationships xmlns="{schemas}/package/2006/relationships"/>',
        "word/document.xml": f'<w:document xmlns:w="{schemas}/wordprocessingml/2006/main" '
        f'xmlns:r="{schemas}/officeDocument/2006/relationships"><w:body>{body}</w:body></w:document>',
    })  # fmt: skip
    assert items(data, "x.docx")[0].text.split() == ["One.Two.", "Three."]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
def test_a_plain_file_is_untouched(encoding):
    text = (
        "  警方周五在上海逮捕了三名嫌疑人，案件仍在进一步调查之中。\r\n\r\n当地居民表示，事发时听到了巨大的声响。\r\n"
    )
    assert items(text.encode(encoding), "x.txt")[0].text == text


@pytest.mark.parametrize(
    ("top", "date"),
    [
        ("Title\nMarch 4, 2021\n", "2021-03-04"),
        ("---\ndate: 2021-03-04\n---\n", "2021-03-04"),
        ("On March 4, 2021 it rained.\n", None),
    ],
)
def test_a_date_line_at_the_top_dates_a_text(top, date):
    assert items(f"{top}Text.".encode(), "x.md")[0].date == date


def test_a_zip_is_a_folder():
    data = zipped(
        {
            "b/x.txt": "one",
            "__MACOSX/b/._x.txt": "\0",
            "in.zip": zipped({"y.jsonl.gz": gzip.compress(b'{"text": "two"}')}),
        }
    )
    assert [(d.id, d.text) for d in items(data, "all.zip")] == [
        ("all.zip/b/x.txt", "one"),
        ("all.zip/in.zip/y.jsonl.gz#1", "two"),
    ]


def test_a_folder(tmp_path):
    for name in ("a.txt", "sub/b.md", ".hidden.txt", "p_files/x.js", "out/eventfold.db", "out/events.csv", "photo.jpg"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("text")
    (tmp_path / "p.html").write_bytes(PAGE.encode("cp1252"))
    (tmp_path / "sub/loop").symlink_to(tmp_path)
    assert [item.where if isinstance(item, Unreadable) else item.id for item in read([tmp_path])] == [
        "a.txt",
        "p.html",
        "photo.jpg",
        "sub/b.md",
    ]


def test_two_folders_with_one_file_name_are_two_documents(tmp_path):
    for name in "ab":
        (tmp_path / name).mkdir()
        (tmp_path / name / "1.txt").write_text(name)
    found = list(distinct(read([tmp_path / "a", tmp_path / "b", tmp_path / "a"])))
    assert [document.text for document in found] == ["a", "b"]
    assert found[0].id == "1.txt" != found[1].id


def test_limits_on_length_and_nesting():
    assert "limit for one document" in items(b"a" * (MAX_DOCUMENT_CHARACTERS + 1), "x.txt")[0].reason
    data = b"text"
    for _ in range(4):
        data = gzip.compress(data)
    assert "nested more than 3" in items(data, "x.txt.gz.gz.gz.gz")[0].reason


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory is Linux's")
@pytest.mark.parametrize("name", ["x.txt.gz", "x.zip", "x.xlsx", "x.docx"])
def test_a_file_that_expands_without_end_is_refused_under_a_cap(tmp_path, name):
    path, block = tmp_path / name, b"a" * (1 << 24)
    if name.endswith(".gz"):
        path.write_bytes(gzip.compress(block) * 200)  # 3 GB
    else:
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive, archive.open("x.txt", "w") as member:
            for _ in range(10):
                member.write(block)
    program = (
        "import resource, sys, pathlib; resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30));"
        "resource.setrlimit(resource.RLIMIT_CPU, (20, 20));"
        "from eventfold.read import read; print(*read([pathlib.Path(sys.argv[1])]))"
    )
    assert (
        "expands to more than"
        in subprocess.run([sys.executable, "-c", program, path], capture_output=True, text=True).stdout
    )
