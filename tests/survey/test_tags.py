"""Subjects get the same pixels and sound, without the tags.

The files in tagged/ are FFmpeg's `sine` and `testsrc` sources, with title, artist and comment "Telltale".
"""

import base64
import io
import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, PngImagePlugin

from nofluke.collect.survey.tags import erase_tags

TAGGED = sorted(Path(__file__).with_name("tagged").iterdir())
ORIENTATION, ARTIST = 0x0112, 0x013B
SAMPLES = """async (bytes) => {
  const sound = await new OfflineAudioContext(1, 1, 16000).decodeAudioData(new Uint8Array(bytes).buffer);
  return [...sound.getChannelData(0)];
}"""
FIRST_FRAME = """async (bytes) => {
  const film = document.createElement("video");
  film.src = URL.createObjectURL(new Blob([new Uint8Array(bytes)]));
  film.muted = true;
  await new Promise((shown, failed) => { film.requestVideoFrameCallback(shown); film.onerror = failed; });
  const pen = document.createElement("canvas").getContext("2d");
  pen.drawImage(film, 0, 0);
  return [...pen.getImageData(0, 0, 32, 16).data];
}"""


def erased(content):
    data = bytearray(content)
    erase_tags(data)
    return bytes(data)


def picture(kind):
    exif, texts, file = Image.Exif(), PngImagePlugin.PngInfo(), io.BytesIO()
    exif.update({ORIENTATION: 6, ARTIST: "Telltale"})
    texts.add_text("parameters", "Telltale")
    texts.add_itxt("prompt", "Telltale", zip=True)
    pixels = np.random.default_rng(0).integers(0, 256, (8, 12, 3), np.uint8)
    tags = {"exif": exif, "pnginfo": texts, "comment": "Telltale", "xmp": b"<x>Telltale</x>"}
    Image.fromarray(pixels).save(file, kind, icc_profile=b"colours", **tags)
    return file.getvalue()


@pytest.mark.parametrize("kind", ["png", "jpeg", "webp"])
def test_a_picture_keeps_only_its_pixels_colours_and_orientation(kind):
    content = erased(picture(kind))
    before, after = Image.open(io.BytesIO(picture(kind))), Image.open(io.BytesIO(content))
    assert after.tobytes() == before.tobytes()
    assert (dict(after.getexif()), after.info["icc_profile"]) == ({ORIENTATION: 6}, b"colours")
    assert b"Telltale" not in content + str(after.info).encode()


def test_a_drawing_loses_its_title_and_comments():
    shapes = b"<title/><text>kept</text></svg>"
    tags = b"<!-- Telltale --><title id='t'>Telltale</title><metadata>\n<x>Telltale</x></metadata>"
    content = erased(b'<svg sodipodi:docname="Telltale.svg">' + tags + shapes)
    assert content.replace(b" ", b"") == b"<svg>" + shapes


@pytest.mark.parametrize("path", TAGGED, ids=lambda path: path.name)
def test_sound_and_film_lose_their_tags(path):
    assert b"Telltale" in path.read_bytes()
    assert b"Telltale" not in erased(path.read_bytes())


def test_sound_and_film_play_as_before(open_page):
    page = open_page("about:blank")
    for path in TAGGED:
        if path.suffix not in (".aac", ".m4a"):  # not every build of Chromium decodes AAC
            decode, content = SAMPLES if path.stem == "tone" else FIRST_FRAME, path.read_bytes()
            before, after = (page.evaluate(decode, list(each)) for each in (content, erased(content)))
            assert any(before)
            assert after == before, path.name


def test_a_damaged_file_keeps_its_length():
    rng = np.random.default_rng(1)
    for content in [*(path.read_bytes() for path in TAGGED), *map(picture, ["png", "jpeg", "webp"])]:
        for _ in range(200):
            damaged = np.frombuffer(content, np.uint8)[: rng.integers(1, len(content))].copy()
            damaged[rng.integers(0, len(damaged), 4)] = rng.choice([0, 1, 255], 4)
            assert len(erased(damaged.tobytes())) == len(damaged)


def test_neither_the_page_nor_paper_carries_tags(server, open_page, cli, tmp_path):
    for kind in ("png", "jpeg"):
        (tmp_path / f"x.{kind}").write_bytes(picture(kind))
    (tmp_path / "s.toml").write_text('[objects]\nx = "x.png"\ny = "x.jpeg"', encoding="utf-8")
    page = open_page(server("survey", tmp_path / "s.toml").address)
    page.click(".primary")
    page.wait_for_selector(".grades:enabled")
    addresses = page.eval_on_selector_all("img", "all => all.map(each => each.src)")
    sent = [page.request.get(address).body() for address in addresses]
    cli("survey", tmp_path / "s.toml", "--paper", tmp_path)
    printed = re.findall('base64,(.*?)"', (tmp_path / "questionnaires.html").read_text(encoding="utf-8"))
    assert [b"Telltale" in each for each in (*sent, *map(base64.b64decode, printed))] == [False] * 4
    assert (tmp_path / "x.png").read_bytes() == picture("png")
