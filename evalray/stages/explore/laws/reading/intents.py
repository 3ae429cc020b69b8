"""What a button is for, from its words in English or Chinese, its symbol, or else what the code calls it."""

import re
from functools import lru_cache

# Each has the words with which a name starts, the symbols that are a whole name, and the words of code and icons.
_INTENTS = {
    "clear": (r"(clear|delete|remove) (all|completed|done|selected|history)|clear\b|清空|清除|全部删除", "", ""),
    "delete": (r"(delete|remove)\b|删除|移除", "🗑", r"delete|remove|trash\d?|del"),
    "edit": (r"(edit|rename)\b|编辑|修改|重命名", "✏✎🖊📝", r"edit|pencil|pen|rename"),
    "close": (r"(close|cancel|dismiss)( (dialog|modal|window|popup|panel|notification))?$|(关闭|取消)$", "", r"close"),
    "undo": (r"undo\b|撤销|悔棋", "↶↩", r"undo"),
    "reset": (
        r"(reset|restart|start over|new (game|text|puzzle|test))\b|重置|重新开始|新游戏|重来|复位",
        "↺⟲",
        r"reset|restart|rotate ccw",
    ),
    "start": (r"(start|play|resume|begin|run)\b(?! (again|free|your|now))|开始|启动|播放|继续", "", r"play|start"),
    "pause": (r"pause\b|暂停", "⏸❚‖", r"pause"),
    "stop": (r"stop\b|停止", "⏹■", r"stop"),
    "next": (r"next\b|下一|下个", "›❯〉→»>⟩", r"next|(chevron|arrow) right"),
    "previous": (r"prev(ious)?\b|back$|上一|上个", "‹❮〈←«<⟨", r"prev|previous|(chevron|arrow) left"),
    "plus": (r"(increase|increment)\b|增加$", "+＋➕", r"plus|increase|increment|inc"),
    "minus": (r"(decrease|decrement)\b|减少$", "-−–－➖", r"minus|decrease|decrement|dec"),
    "sort": (r"(sort|order by)\b|.{0,6}排序", "", r"sort"),
    "add": (r"(add|new|create)\b|添加|新增|新建|创建|加入", "", r"add"),
    "submit": (
        r"(submit|save|send|post|publish|update|confirm|register|sign up|book|reserve|subscribe|apply|place order)\b"
        r"|提交|保存|发送|发布|确定|确认|注册|预约",
        "",
        r"submit|send|save",
    ),
}
_CROSSES = "×✕✖✗✘❌xX"
_BY_WORDS = {intent: re.compile(words, re.I) for intent, (words, _, _) in _INTENTS.items()}
_BY_CLUES = {intent: re.compile(rf"\b({clues})\b") for intent, (_, _, clues) in _INTENTS.items() if clues}


@lru_cache(4096)
def intent_of(name: str, clues: str) -> str | None:
    """A cross that the code does not explain is "cross": it closes a dialog, and deletes a row."""
    bare = name.replace("\ufe0f", "").strip()
    if words := re.sub(r"^[\W_]+|[\W_]+$", "", "" if bare in _CROSSES else bare):
        found = next((intent for intent, pattern in _BY_WORDS.items() if pattern.match(words)), None)
        return found or ("add" if bare[0] in "+＋➕" and not words[0].isdigit() else None)
    by_symbol = next((intent for intent, (_, symbols, _) in _INTENTS.items() if bare and bare[0] in symbols), None)
    by_clue = next((intent for intent, pattern in _BY_CLUES.items() if pattern.search(clues)), None)
    crossed = (bare and bare in _CROSSES) or re.search(r"\b(lucide x|fa times|fa xmark)\b", clues)
    return by_symbol or by_clue or ("cross" if crossed else None)
