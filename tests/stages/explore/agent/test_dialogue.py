from support.agents import reply, step_of, texts
from support.model_server import Completion
from support.pages import page

MISSION = "The errand: use the app."
LONG = page("".join(f"<p>Line {number} of a page that takes some room.</p>" for number in range(40)))


async def test_a_server_that_drops_old_messages_costs_the_agent_neither_its_mission_nor_the_page(play):
    window, read = [], []

    def script(request):
        """Like Ollama, it keeps the system message and as many of the newest as fit."""
        system, *rest = texts(request)
        window.append(len(system) + len(rest[0]) + 600)
        while len(rest) > 1 and len(system + "".join(rest)) > window[0]:
            del rest[0]
        read.append(seen := system + "".join(rest))
        if "Line 3 of" not in seen:
            text = reply("finish", reason="Lost.")
        else:
            text = reply("wait", seconds=1) if step_of(request) < 6 else reply("finish", reason="Done.")
        return Completion(text, prompt_tokens=len(seen) // 4)

    played = await play(LONG, script)
    assert any("Line 3 of" not in seen for seen in read)
    assert all(MISSION in seen for seen in read)
    assert played.episode.reason == "Done."
