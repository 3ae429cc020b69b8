"""Why a repair turns a reply down."""


class RepairRefusal(Exception):
    """Why a reply cannot become the checkpoint, whatever it scores. The repairer reads `reason` next round."""

    def __init__(self, kind: str, reason: str) -> None:
        super().__init__(kind, reason)
        self.kind = kind
        self.reason = reason
