"""What a person would give a page: a microphone, a camera, the clipboard and their leave."""

import io

from PIL import Image

from evalray.interaction import inputs
from evalray.stages.explore import FirstLook
from support.scripted import value

SENTENCE = "The quick brown fox jumps over the lazy dog."

LISTENER = """<script>
async function listen() {
  const audio = new AudioContext(), gain = audio.createGain(), probe = audio.createAnalyser();
  gain.connect(probe);
  window.stream = await navigator.mediaDevices.getUserMedia({ audio: true });
  audio.createMediaStreamSource(stream).connect(gain);
  const wave = new Uint8Array(probe.fftSize), spectrum = new Uint8Array(probe.frequencyBinCount), heard = [];
  for (let second = 0; second < 3; second++) {
    probe.getByteTimeDomainData(wave);
    probe.getByteFrequencyData(spectrum);
    heard.push([Math.max(...wave) - 128, (spectrum.indexOf(Math.max(...spectrum)) * audio.sampleRate) / probe.fftSize]);
    await new Promise((resolve) => setTimeout(resolve, 1000));
  }
  return heard;
}
async function record() {
  const recorder = new MediaRecorder(stream), parts = [];
  recorder.ondataavailable = (event) => parts.push(event.data);
  recorder.start(100);
  setTimeout(() => recorder.stop(), 2000);
  await new Promise((resolve) => (recorder.onstop = resolve));
  return (await new AudioContext().decodeAudioData(await new Blob(parts).arrayBuffer())).duration;
}
</script>"""

MIRROR = """<body style="margin: 0"><video id=mirror autoplay></video><script>
navigator.mediaDevices.getUserMedia({ video: { facingMode: "user" } }).then((stream) => (mirror.srcObject = stream));
mirror.onplaying = () => {
  const pen = new OffscreenCanvas(640, 480).getContext("2d");
  pen.drawImage(mirror, 0, 0);
  window.seen = [mirror.videoWidth, performance.now() < 1, ...pen.getImageData(320, 230, 1, 1).data];
};
</script>"""

ASKER = """<script>
const heard = (target, type) => new Promise((resolve) => target.addEventListener(type, resolve));
async function ask() {
  const place = await new Promise((resolve) => navigator.geolocation.getCurrentPosition(resolve));
  if ((await Notification.requestPermission()) === "granted") new Notification("Tea is ready");
  await navigator.share({ title: "My tea" });
  const words = Object.assign(new SpeechSynthesisUtterance("Hello"), { voice: speechSynthesis.getVoices()[0] });
  speechSynthesis.speak(words);
  await heard(words, "end");
  const ear = new webkitSpeechRecognition();
  ear.start();
  const said = (await heard(ear, "result")).results[0][0].transcript;
  const [opened] = await showOpenFilePicker();
  const saved = await (await showSaveFilePicker({ suggestedName: "tea.txt" })).createWritable();
  await saved.write("tea");
  await saved.close();
  const { state } = await navigator.permissions.query({ name: "camera" });
  return [Math.round(place.coords.latitude), said, (await opened.getFile()).size > 0, state];
}
</script>"""


async def test_the_microphone_hears_the_same_tune_on_every_load(open_tab):
    async with open_tab(LISTENER) as tab:
        heard = await value(tab, "listen()")
        assert all(level > 10 for level, _ in heard)
        assert all(abs(found - pitch) < 25 for (_, found), pitch in zip(heard, (220, 262, 330), strict=True))
        assert abs(await value(tab, "record()") - 2) < 0.01
        await tab.load()
        assert await value(tab, "listen()") == heard
        assert not tab.visit.journal.real_time


async def test_the_camera_sees_a_face_at_once(open_tab):
    async with open_tab(MIRROR) as tab:
        assert await value(tab, "seen") == [640, True, 0xD9, 0xA0, 0x7A, 255]
        red, _, blue = Image.open(io.BytesIO((await tab.screenshot()).jpeg)).getpixel((320, 230))
        assert red > 200 > 140 > blue


async def test_the_clipboard_has_something_to_paste_and_keeps_nothing_for_the_next_load(open_tab):
    async with open_tab("<textarea id=note autofocus>secret</textarea>") as tab:
        await value(tab, "note.select()")
        await inputs.press(tab, "Control+c")
        assert await value(tab, "navigator.clipboard.readText()") == "secret"
        await value(tab, "navigator.clipboard.writeText('mine')")
        await inputs.press(tab, "Control+v")
        assert await value(tab, "note.value") == "mine"
        await tab.load()
        await value(tab, "note.select()")
        await inputs.press(tab, "Control+v")
        assert await value(tab, "note.value") == SENTENCE
        read = "navigator.clipboard.read().then(([item]) => item.getType('text/plain')).then((blob) => blob.text())"
        assert await value(tab, read) == SENTENCE


async def test_a_person_says_yes(open_tab):
    async with open_tab(ASKER) as tab:
        assert await value(tab, "ask()") == [52, "hello world", True, "granted"]
        shown = {("dialog", "notification: Tea is ready"), ("dialog", "share: My tea"), ("download", "tea.txt")}
        assert shown <= set(tab.page.reports)


async def test_what_we_refuse_is_not_the_apps_error(explore):
    refused = """<script>
    const forecast = () => fetch("https://weather.example/today").then((reply) => reply.json());
    forecast();
    forecast().catch(() => undefined).then((today) => today.rain);
    forecast().catch(() => { throw new Error("No forecast") });
    forecast().catch(() => showTheProblem());
    showDirectoryPicker();
    document.documentElement.requestFullscreen();
    new WebSocket("wss://chat.example").send("hello");
    </script>"""
    trace = (await explore(refused, FirstLook())).trace
    assert [finding.detail for finding in trace.findings] == ["ReferenceError: showTheProblem is not defined"]
    assert sum(line.kind == "refused" for line in trace.logs) == 6
    call = (await explore("<script>new RTCPeerConnection()</script>", FirstLook())).trace
    assert "WebRTC" in call.spoiled
