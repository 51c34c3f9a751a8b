"""Erasing a media file's tags (title, author, software, prompt), which could tell a subject its origin.

Tags are overwritten with padding where they stand. No offset moves and nothing is decoded, so pixels
and sound stay as they were. A walk through a damaged file just stops.
"""

import re
import shutil
import zlib
from mmap import mmap
from pathlib import Path
from typing import Literal, TypeAlias

Content: TypeAlias = bytearray | mmap

_PNG_TAGS = (b"tEXt", b"zTXt", b"iTXt", b"tIME", b"caBX")
_JPEG_TAGS = (0xE1, *range(0xE3, 0xEE), 0xEF, 0xFE)  # all but JFIF, the colour profile and Adobe's transform
_RIFF_TAGS = (b"LIST", b"id3 ", b"ID3 ", b"bext", b"iXML", b"axml", b"_PMX", b"XMP ", b"C2PA")
_FLAC_TAGS = (2, 4, 6)  # application data, comments, pictures
_WEBM_PARENTS = (0x18538067, 0x1549A966, 0x1654AE6B, 0xAE, 0x1254C367, 0x7373, 0x67C8)
_WEBM_TAGS = (0x7BA9, 0x4D80, 0x5741, 0x536E, 0x45A3, 0x4485, 0x4487)  # title, software, track name, tags
_SVG_TAGS = re.compile(
    rb"<!--.*?-->|<(metadata|title|desc)(\s[^>]*)?(?<!/)>.*?</\1\s*>"
    rb'|(sodipodi:docname|inkscape:export-filename)="[^"]*"',
    re.DOTALL,
)
_MIRRORED_BITS = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


def copy_without_tags(source: Path, copy: Path) -> None:
    """The copy gets its name once it is whole. A film is never held in memory."""
    copy.parent.mkdir(0o700, exist_ok=True)  # systems clear out old temporary folders
    draft = shutil.copyfile(source, copy.with_suffix(".part"))
    if draft.stat().st_size:
        with draft.open("r+b") as file, mmap(file.fileno(), 0) as data:
            erase_tags(data)
    draft.replace(copy)


def erase_tags(data: Content) -> None:
    """The format is told from the content, as browsers tell it."""
    start = _id3(data)
    head = bytes(data[start : start + 64])
    if head.startswith(b"\x89PNG"):
        _png(data)
    elif head.startswith(b"\xff\xd8"):
        _jpeg(data)
    elif head.startswith(b"RIFF"):
        _riff(data)
    elif head.startswith(b"fLaC"):
        _flac(data, start + 4)
    elif head.startswith(b"OggS"):
        _ogg(data)
    elif head.startswith(b"\x1a\x45\xdf\xa3"):
        _webm(data)
    elif head[4:8] == b"ftyp":
        _mp4(data)
    elif start or head.startswith(b"\xff"):
        _mp3_ending(data)
    elif head.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
        data[:] = _SVG_TAGS.sub(lambda tag: b" " * len(tag[0]), data)


def _png(data: Content) -> None:
    at = 8
    while (end := at + 8 + _number(data, at, 4)) + 4 <= len(data):
        kind = data[at + 4 : at + 8]
        if kind in _PNG_TAGS:
            _overwrite(data, at + 4, end, b"paDd")  # a private chunk, which readers skip
        elif kind == b"eXIf":
            _exif(data, at + 8, end)
        if kind in (*_PNG_TAGS, b"eXIf"):
            data[end : end + 4] = zlib.crc32(data[at + 4 : end]).to_bytes(4)
        at = end + 4


def _jpeg(data: Content) -> None:
    at = 2
    while data[at : at + 1] == b"\xff" and (marker := _number(data, at + 1, 1)) != 0xDA:  # the picture
        end = at + 2 + _number(data, at + 2, 2)
        if data[at + 4 : at + 10] == b"Exif\0\0":
            _exif(data, at + 10, end)
        elif marker in _JPEG_TAGS:
            _overwrite(data, at + 4, end)
        at = end


def _riff(data: Content) -> None:
    """WAV and WebP."""
    at = 12
    while (end := at + 8 + _number(data, at + 4, 4, "little")) <= len(data):
        if data[at : at + 4] in _RIFF_TAGS:
            _overwrite(data, at, end, b"JUNK" + data[at + 4 : at + 8])
        elif data[at : at + 4] == b"EXIF":
            _exif(data, at + 8, end)
        at = end + end % 2


def _exif(data: Content, start: int, end: int) -> None:
    """Only the orientation stays, or a photograph would lie on its side."""
    order: Literal["little", "big"] = "little" if data[start : start + 2] == b"II" else "big"
    directory = start + _number(data, start + 4, 4, order)
    entries = range(directory + 2, end, 12)[: _number(data, directory, 2, order)]
    kept = [data[at : at + 12] for at in entries if _number(data, at, 2, order) == 0x0112]
    header = data[start : start + 4] + (8).to_bytes(4, order) + len(kept).to_bytes(2, order)
    _overwrite(data, start, end, b"".join([header, *kept]))


def _id3(data: Content) -> int:
    """Returns where the sound begins."""
    at = 0
    while data[at : at + 3] == b"ID3" and at + 10 < len(data):
        size = sum(byte << shift for byte, shift in zip(data[at + 6 : at + 10], (21, 14, 7, 0), strict=True))
        data[at + 5] &= 0x10  # of the flags, only that of a footer still holds
        _overwrite(data, at + 10, at + 10 + size)
        at += size + (20 if data[at + 5] else 10)
    return at


def _mp3_ending(data: Content) -> None:
    end = len(data)
    if data[-128:-125] == b"TAG":
        _overwrite(data, end - 125, end)
        end -= 128
    if data[end - 32 : end - 24] == b"APETAGEX":
        _overwrite(data, max(end - _number(data, end - 20, 4, "little"), 0), end - 32)


def _flac(data: Content, at: int) -> None:
    last = 0
    while not last and (end := at + 4 + _number(data, at + 1, 3)) <= len(data):
        last, kind = data[at] & 0x80, data[at] & 0x7F
        if kind in _FLAC_TAGS:
            _overwrite(data, at, end, bytes([last | 1]) + data[at + 1 : at + 4])  # kind 1 is padding
        at = end


def _ogg(data: Content) -> None:
    """The comments are one packet, which begins a page and may fill several."""
    at, continued = 0, False
    while data[at : at + 4] == b"OggS":
        body = at + 27 + _number(data, at + 26, 1)
        sizes = data[at + 27 : body]
        end, empty = body + sum(sizes), b""
        if data[body : body + 7] == b"\x03vorbis":
            empty = b"\x03vorbis" + bytes(8) + b"\x01"
        elif data[body : body + 8] == b"OpusTags":
            empty = b"OpusTags"
        if (empty or continued) and end <= len(data):
            full = len(sizes) - len(sizes.lstrip(b"\xff"))  # a packet ends with its first shorter segment
            _overwrite(data, body, body + sum(sizes[: full + 1]), empty)
            data[at + 22 : at + 26] = _ogg_checksum(data[at : at + 22] + bytes(4) + data[at + 26 : end])
            continued = full == len(sizes)
        at = end


def _ogg_checksum(page: bytes | bytearray) -> bytes:
    """CRC-32 with the bits in the other order, and without its inversions."""
    mirrored = zlib.crc32(page.translate(_MIRRORED_BITS), 0xFFFFFFFF) ^ 0xFFFFFFFF
    return mirrored.to_bytes(4).translate(_MIRRORED_BITS)


def _mp4(data: Content) -> None:
    at = movie_end = 0
    while at < len(data) and (size := _number(data, at, 4)):
        kind, body = data[at + 4 : at + 8], at + (16 if size == 1 else 8)
        end = max(at + (_number(data, at + 8, 8) if size == 1 else size), body)
        # Outside a movie, "meta" describes the picture of an AVIF file.
        if kind in (b"udta", b"uuid") or (kind == b"meta" and at < movie_end):
            _overwrite(data, at + 4, end, b"free" + data[at + 8 : body])
        movie_end = end if kind == b"moov" else movie_end
        at = body if kind in (b"moov", b"trak") else end


def _webm(data: Content) -> None:
    """An element is a name, a size and a body. The first byte of a name or size tells its width."""
    at = 0
    while at < len(data):
        size_at = at + 9 - _number(data, at, 1).bit_length()
        width = 9 - _number(data, size_at, 1).bit_length()
        name, body = _number(data, at, size_at - at), size_at + width
        end = body + _number(data, size_at, width) % 128**width
        if name in _WEBM_TAGS:
            _overwrite(data, body, end)
        at = body if name in _WEBM_PARENTS else end


def _number(data: Content, at: int, width: int, order: Literal["little", "big"] = "big") -> int:
    return int.from_bytes(data[at : at + width], order)


def _overwrite(data: Content, start: int, end: int, opening: bytes = b"") -> None:
    """With `opening`, and then zeros."""
    if start < end <= len(data):
        data[start:end] = opening.ljust(end - start, b"\0")[: end - start]
