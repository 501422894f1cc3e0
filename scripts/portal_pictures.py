"""Photographs the portal on a small, made-up palace.

python -m scripts.portal_pictures           rewrites docs/portal.png
python -m scripts.portal_pictures FOLDER    puts each page there: light, dark and narrow
"""

import os
import sys
import tempfile
from pathlib import Path

import structlog

from support import shop
from support.harness import ROOT, Cortex
from support.portal import Portal, chromium, settled, visit

LOOKS = {"light": (1280, "light"), "dark": (1280, "dark"), "narrow": (375, "light")}


def opened(browser, portal, width, scheme):
    page = browser.new_page(viewport={"width": width, "height": 760}, color_scheme=scheme)
    page.goto(portal.url)
    return settled(page)


def main(folder=None):
    structlog.configure(wrapper_class=structlog.make_filtering_bound_logger("warning"))
    with tempfile.TemporaryDirectory() as scratch, chromium() as browser:
        home = Path(scratch).resolve()
        os.environ.update(HOME=str(home), HF_HOME=str(ROOT / ".cache" / "huggingface"))
        pages = shop.build(home)
        with Cortex(home / "palace") as cortex, Portal(cortex.start(), cwd=home / "shop") as portal:
            cortex.settle()
            if folder is None:
                opened(browser, portal, 1180, "light").screenshot(path=ROOT / "docs" / "portal.png")
            for look, (width, scheme) in LOOKS.items() if folder else ():
                page = opened(browser, portal, width, scheme)
                for name, path in pages.items():
                    visit(page, path).screenshot(path=Path(folder) / f"{name}-{look}.png", full_page=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
