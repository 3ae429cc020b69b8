"""The fonts that pages are drawn with. They decide how wide a text is, and so what overflows."""

import shutil
import subprocess

_FORMAT = "%{file|basename} %{fontversion}\n"
_GENERIC = ("sans-serif", "serif", "monospace")


def installed_fonts() -> frozenset[str]:
    """Each font file with its version, and the one behind each generic family. Empty where fontconfig is not used."""
    if not shutil.which("fc-list"):
        return frozenset()
    commands = [["fc-list", "-f", _FORMAT], *(["fc-match", "-f", f"{name}: {_FORMAT}", name] for name in _GENERIC)]
    outputs = (subprocess.run(command, capture_output=True, check=False).stdout for command in commands)
    return frozenset(line for output in outputs for line in output.decode(errors="replace").splitlines())
