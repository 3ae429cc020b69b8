"""The page's side of playing and watching. Only an app that gets there pays for these."""

from evalray.browser.scripts import Script

CAMERA = Script(__name__, "js/camera.js")
SCENE = Script(__name__, "js/scene.js")
