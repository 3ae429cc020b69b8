import io

import pytest
from PIL import Image


@pytest.mark.parametrize(
    ("url", "size"),
    [
        ("https://picsum.photos/id/237/300/200", (300, 200)),
        ("https://picsum.photos/250?random=1", (250, 250)),
        ("https://placehold.co/640x480/png", (640, 480)),
        ("https://images.unsplash.com/photo-1506905925346-21bda4d32df4?w=900&q=80", (900, 600)),
        ("https://a.tile.openstreetmap.org/13/4093/2723.png", (256, 256)),
        ("https://randomuser.me/api/portraits/women/44.jpg", (128, 128)),
        ("https://placehold.co/8192x0", (2048, 1)),
        ("https://images.pexels.com/image1.png", (600, 400)),
    ],
)
async def test_an_image_has_the_size_that_its_address_asks_for(assets, url, size):
    asset = await assets.resolve(url, "Image")
    image = Image.open(io.BytesIO(asset.body))
    assert (asset.source, image.size, image.getextrema()) == ("stand_in", size, (200, 200))


@pytest.mark.parametrize(
    ("url", "kind", "content_type"),
    [
        ("https://polyfill.io/v3/polyfill.min.js?features=es6", "Script", "text/javascript"),
        ("https://fonts.googleapis.com/css2?family=Inter", "Stylesheet", "text/css"),
        ("https://fonts.gstatic.com/s/inter.woff2", "Font", "font/ttf"),
        ("https://a.example/film.mp4", "Media", "audio/wav"),
        ("https://a.example/drum.mp3", "XHR", "audio/wav"),
    ],
)
async def test_decoration_gets_a_stand_in(assets, url, kind, content_type):
    asset = await assets.resolve(url, kind)
    assert (asset.status, asset.source, asset.content_type.partition(";")[0]) == (
        200,
        "stand_in",
        content_type,
    )


async def test_data_is_never_invented_and_a_known_404_stays_one(assets, shelf):
    shelf.publish("icons", "1.0.0", {})
    assert (await assets.resolve("https://api.example.com/v1/weather", "Fetch")).source == "unavailable"
    assert (await assets.resolve("https://unpkg.com/icons@1.0.0/a.png", "Image")).source == "not_found"
