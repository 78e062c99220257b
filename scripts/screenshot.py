"""Save a picture of a page of a running dashboard.

python scripts/screenshot.py http://localhost:8377/runs/RUN docs/images/result.png [--dark]
"""

import argparse
import shutil

from playwright.sync_api import expect, sync_playwright

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("url")
parser.add_argument("out")
parser.add_argument("--dark", action="store_true")
parser.add_argument("--height", type=int, default=1180)
options = parser.parse_args()

with sync_playwright() as playwright:
    browser = playwright.chromium.launch(
        executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
    )
    page = browser.new_page(
        viewport={"width": 1440, "height": options.height},
        device_scale_factor=1.5,
        color_scheme="dark" if options.dark else "light",
    )
    page.goto(options.url)
    page.locator(".card").first.wait_for()
    expect(page.locator(".loading")).to_have_count(0, timeout=60_000)
    page.wait_for_timeout(1000)  # A chart is drawn only once it has been measured.
    page.screenshot(path=options.out)
