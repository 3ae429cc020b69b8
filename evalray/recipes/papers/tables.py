"""The rows that the recipes add. columns.yaml says what each column means."""

from evalray.recipes import EvidenceDigest, FileDigest, Int32, TableRow


class SpecificationRow(TableRow):
    table = "paper_specifications"

    source: str
    written_by: str | None
    specification: str
    characters: Int32 | None
    characters_read: Int32 | None
    pages_seen: Int32 | None


class BuildRepairRow(TableRow):
    table = "build_repairs"

    block: Int32 | None
    round: Int32
    log: str
    before: FileDigest
    built: bool


class VariantRow(TableRow):
    table = "variants"

    block: Int32
    name: str
    variant: Int32
    temperature: float
    built: bool
    reason: str | None
    controls: Int32 | None
    responding: Int32 | None
    yes: float | None
    yes_from: str | None
    merit: float | None
    chosen: bool
    answer: FileDigest
    screenshot: EvidenceDigest | None
