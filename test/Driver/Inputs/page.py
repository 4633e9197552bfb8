"""The page of tenure explain --html, as a browser lays it out."""
import html
import json
import os
import re
import subprocess
import sys
import unittest
from pathlib import Path

from command import Command

EXAMPLE = Path(__file__).resolve().parents[3] / "examples/edges.mlir"
LARGE_MODEL = Path(__file__).resolve().parents[2] / "Codegen/Inputs/large_model.py"
PROBE = """<script>
const all = selector => [...document.querySelectorAll(selector)];
const visible = selector => all(selector).filter(node => node.getBoundingClientRect().height > 0).length;
document.title = JSON.stringify({
  overflow: document.documentElement.scrollWidth - document.documentElement.clientWidth,
  lines: visible('.line'), notes: visible('.note'), groups: visible('.groups li'),
  timelines: visible('path.before'), tasks: visible('rect'), scripts: all('script, img').length - 1,
  brokenLinks: all('a').map(a => a.getAttribute('href')).filter(href => !document.querySelector(href)),
  fetched: performance.getEntriesByType('resource').length, text: document.body.innerText.slice(0, 2000)});
</script>"""


class Page(Command):
    def show(self, source, width=1200, name="in.mlir"):
        Path(name).write_text(source)
        done = self.tenure("explain", name, "--html", "page.html")
        self.assertEqual(done.returncode, 0, done.stderr)
        Path("probed.html").write_text(Path("page.html").read_text() + PROBE)
        dom = subprocess.run(
            ["chromium", "--headless", "--disable-gpu", "--no-first-run", "--disable-background-networking",
             "--disable-component-update", "--disable-sync", f"--user-data-dir={Path.cwd()}/profile",
             *["--no-sandbox"] * (os.geteuid() == 0), f"--window-size={width},900", "--dump-dom",
             Path("probed.html").resolve().as_uri()], capture_output=True, text=True, timeout=120, check=True).stdout
        page = json.loads(html.unescape(re.search(r"<title>(.*?)</title>", dom, re.S)[1]))
        self.assertEqual([page[key] for key in ("overflow", "scripts", "brokenLinks", "fetched")], [0, 0, [], 0])
        self.assertEqual(page["lines"], len(source.rstrip().splitlines()))
        return page

    def test_every_part_shows_in_a_narrow_window(self):
        page = self.show(EXAMPLE.read_text(), width=500)
        for part in ("notes", "groups", "timelines", "tasks"):
            self.assertGreater(page[part], 0, part)

    def test_large_model(self):
        self.assertGreater(self.show(subprocess.check_output([sys.executable, LARGE_MODEL], text=True))["notes"], 10)

    def test_names_stay_text(self):
        name = "<img src=x><script>document.body.remove()</script>"
        page = self.show(EXAMPLE.read_text().replace("@main", f'@"{name}"'), name="<img src=y>.mlir")
        self.assertIn(name, page["text"])
        self.assertIn("<img src=y>.mlir", page["text"])


if __name__ == "__main__":
    unittest.main()
