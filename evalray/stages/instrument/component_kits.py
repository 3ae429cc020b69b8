"""shadcn/ui is a library that its installer copies into a project's source. Its files are not the app's own code."""

import re
from collections.abc import Mapping

_COMPONENTS = """
    accordion alert alert-dialog aspect-ratio avatar badge breadcrumb button button-group calendar card carousel chart
    checkbox collapsible command context-menu dialog drawer dropdown-menu empty field form hover-card input
    input-group input-otp item kbd label menubar navigation-menu pagination popover progress radio-group resizable
    scroll-area select separator sheet sidebar skeleton slider sonner spinner switch table tabs textarea toast toaster
    toggle toggle-group tooltip use-toast
"""
_COPIED = re.compile(rf"(^|/)(ui/({'|'.join(_COMPONENTS.split())})|hooks/use-(toast|mobile))\.[jt]sx?$")


def copied_kit_files(sources: Mapping[str, bytes]) -> set[str]:
    """Without the installer's settings file, a component of the same name is taken to be the author's."""
    settings = (body for path, body in sources.items() if path.rpartition("/")[2] == "components.json")
    return set(filter(_COPIED.search, sources)) if any(b"shadcn" in body for body in settings) else set()
