"""The laws that come with evalray, one to a file."""

from evalray.stages.explore.laws.built_in.add import AddGivesOne
from evalray.stages.explore.laws.built_in.again import PlaysAgainAfresh
from evalray.stages.explore.laws.built_in.close import CloseReturns
from evalray.stages.explore.laws.built_in.count import CountFollows
from evalray.stages.explore.laws.built_in.delete import DeleteTakesOne
from evalray.stages.explore.laws.built_in.edit import EditChangesOne
from evalray.stages.explore.laws.built_in.filter import FilterKeepsMatches
from evalray.stages.explore.laws.built_in.joined import NumbersAreNotJoined
from evalray.stages.explore.laws.built_in.own_row import ActsOnOwnRow
from evalray.stages.explore.laws.built_in.pair import PairUndoes
from evalray.stages.explore.laws.built_in.pause import PauseStops
from evalray.stages.explore.laws.built_in.refuse import FormRefuses
from evalray.stages.explore.laws.built_in.reset import ResetReturns
from evalray.stages.explore.laws.built_in.saving import SavedSurvives
from evalray.stages.explore.laws.built_in.search import SearchKeepsMatches
from evalray.stages.explore.laws.built_in.slider import SliderShowsValue
from evalray.stages.explore.laws.built_in.sort import SortOrders
from evalray.stages.explore.laws.built_in.speed import SpeedStays
from evalray.stages.explore.laws.built_in.sum import SumFollows
from evalray.stages.explore.laws.built_in.tabs import TabShowsOwnPanel
from evalray.stages.explore.laws.built_in.toggle import ToggleReturns
from evalray.stages.explore.laws.built_in.undo import UndoReturns
from evalray.stages.explore.laws.built_in.value import ValueReachesResult
from evalray.stages.explore.laws.law import Law

BUILT_IN: dict[str, Law] = {
    "add": AddGivesOne(),
    "delete": DeleteTakesOne(),
    "edit": EditChangesOne(),
    "own_row": ActsOnOwnRow(),
    "search": SearchKeepsMatches(),
    "filter": FilterKeepsMatches(),
    "sort": SortOrders(),
    "count": CountFollows(),
    "sum": SumFollows(),
    "joined": NumbersAreNotJoined(),
    "pair": PairUndoes(),
    "toggle": ToggleReturns(),
    "close": CloseReturns(),
    "undo": UndoReturns(),
    "tabs": TabShowsOwnPanel(),
    "reset": ResetReturns(),
    "again": PlaysAgainAfresh(),
    "saving": SavedSurvives(),
    "pause": PauseStops(),
    "speed": SpeedStays(),
    "refuse": FormRefuses(),
    "value": ValueReachesResult(),
    "slider": SliderShowsValue(),
}
