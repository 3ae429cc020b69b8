"""Small model-written projects in projects/, one of each kind, and a way to break each in the same three places."""

import re
from pathlib import Path

from evalray.formats.app_files import read_project

FOLDER = Path(__file__).with_suffix("")
# "Double" throws, "Add a cup" does nothing, and a link leads nowhere.
_DEFECTS = {
    rb"2 \* cups \+ 1": rb"2 * Object(cups).of.today",
    rb" onclick=\{\(\) => show\(cups \+ 1\)\}": rb"",
    rb"\(\) => (setCups\(cups \+ step\)|show\(cups \+ 1\))": rb"() => console.log(cups)",
    rb"cups\.value \+= step\.value": rb"console.log(step)",
    rb"this\.cups \+= 1": rb"console.log(this.cups)",
    rb"(<nav>\s*)<(Link|a) (to|href|routerLink)=": rb'\1<\2 \3="/prices">Prices</\2><\2 \3=',
}


def sound(kind):
    return read_project(FOLDER / kind)


def broken(kind):
    files = sound(kind)
    for pattern, replacement in _DEFECTS.items():
        files = {path: re.sub(pattern, replacement, body) for path, body in files.items()}
    return files
