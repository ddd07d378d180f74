"""Usage: repair_wheel.py WHEEL FOLDER

Writes a wheel to FOLDER that brings along the libraries that WHEEL needs, with their licence
notices. auditwheel copies the libraries, and the notices are those of their Debian packages.
"""

import base64
import hashlib
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

COMMON_LICENCES = Path("/usr/share/common-licenses")


def package_of(library: str) -> str:
    name = re.sub(r"-[0-9a-f]{8}(?=\.)", "", library)  # auditwheel has added a hash
    found = subprocess.run(["dpkg-query", "-S", f"*/{name}"], stdout=subprocess.PIPE, check=False)
    if found.returncode:
        sys.exit(
            f"{name} has no Debian package to take a notice from; add that to the wheel yourself"
        )
    return found.stdout.decode().partition(":")[0]


def notices_of(libraries: list[str]) -> dict[str, bytes]:
    """By their paths in the wheel. Debian keeps the texts of the common licences apart."""
    notices = {}
    for package in sorted(set(map(package_of, libraries))):
        notice = notices[package] = Path("/usr/share/doc", package, "copyright").read_bytes()
        for text in COMMON_LICENCES.iterdir():
            if bytes(text) in notice:
                notices[f"{COMMON_LICENCES.name}/{text.name}"] = text.read_bytes()
    return notices


def line_of_record(name: str, data: bytes) -> bytes:
    digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(data)}\r\n".encode()


def add_file(wheel: ZipFile, name: str, data: bytes) -> None:
    item = ZipInfo(name)
    item.external_attr = 0o100644 << 16  # a plain file that anyone may read
    wheel.writestr(item, data, ZIP_DEFLATED)


def add_notices(wheel: Path, target: Path) -> None:
    with ZipFile(wheel) as old:
        files = [Path(item.filename) for item in old.infolist() if not item.is_dir()]
        notices = notices_of([file.name for file in files if file.parent.name == "pixfuse.libs"])
        (record,) = (file for file in files if file.name == "RECORD")
        lines = old.read(str(record))
        with ZipFile(target, "w") as new:
            for item in old.infolist():
                if item.filename != str(record):
                    new.writestr(item, old.read(item))
            for path, text in notices.items():
                name = f"{record.parent}/licenses/bundled/{path}"
                add_file(new, name, text)
                lines += line_of_record(name, text)
            add_file(new, str(record), lines)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    if not shutil.which("dpkg-query"):
        sys.exit("The notices come from Debian's packages, so this needs Debian or Ubuntu")
    with tempfile.TemporaryDirectory() as scratch:
        repair = [sys.executable, "-m", "auditwheel", "repair", sys.argv[1], "-w", scratch]
        if status := subprocess.call(repair):
            sys.exit(status)
        (repaired,) = Path(scratch).iterdir()
        Path(sys.argv[2]).mkdir(parents=True, exist_ok=True)
        add_notices(repaired, Path(sys.argv[2], repaired.name))
