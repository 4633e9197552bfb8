"""Runs each shell block of the manual that works on examples/. The arguments are the source and build folders."""
import re
import subprocess
import sys
import tempfile
from pathlib import Path

root, build = map(Path, sys.argv[1:])
for page in [root / "README.md", *sorted(root.glob("docs/*.md"))]:
    for block in re.findall(r"^```sh\n(.*?)^```", page.read_text(), re.M | re.S):
        if "examples/" not in block:
            continue
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "examples").symlink_to(root / "examples")
            Path(folder, "build").symlink_to(build)
            subprocess.run(["bash", "-exo", "pipefail", "-c", block], cwd=folder, check=True,
                           stdout=subprocess.DEVNULL)
        print(f"ran a block of {page.name}")
