"""What a page quotes of `--explain` is still printed. docs/contributing.md describes the mark."""

import re
import subprocess

import pytest
from manual_pages import PAGES

QUOTE = re.compile(r"^<!-- explain: (\w+) (.+) -->\n```text\n((?s:.*?))^```$", re.MULTILINE)
QUOTES = [quote for page in PAGES for quote in QUOTE.findall(page.read_text())]


def plain(text):
    """Without indents, or numbers other than those of types, since they vary with the device."""
    text = re.sub(r"(\b[iuf](?:8|16|32|64)\b(?![,\n]| =))|\d+", lambda found: found[1] or "", text)
    return "".join(f"{line.strip()}\n" for line in text.splitlines())


def pixfuse(*arguments):
    done = subprocess.run(["pixfuse", *arguments], capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    return done


@pytest.mark.parametrize(("device", "code", "quote"), QUOTES, ids=[quote[0] for quote in QUOTES])
def test_quotes(device, code, quote, readers_folder):
    if not re.search(rf"^{device}\S* +(?! |not usable)", pixfuse("devices").stdout, re.MULTILINE):
        pytest.skip(f"no {device} device")
    run = pixfuse("run", code, "frame.png", "-o", "out.npy", "--explain", "--device", device)
    rest = plain(run.stderr)
    for part in plain(quote).split("...\n"):
        assert part in rest
        rest = rest.partition(part)[2]
