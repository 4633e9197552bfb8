"""A long build shows its progress on a terminal, and nothing in a pipe."""
import contextlib
import os
import subprocess
import time
import unittest

from command import Command

CLEAR_LINE = b"\r\033[K"


class Progress(Command):
    def build_slowly(self, reader, writer):
        """What a build writes to standard error when its input is long in coming."""
        with subprocess.Popen(["tenure", "build", "-", "-o", "out"], stdin=subprocess.PIPE, stderr=writer) as build:
            os.close(writer)
            # More than a pipe holds, so the build has started once this is written.
            build.stdin.write(b"\n" * (1 << 20))
            time.sleep(0.4)
            build.communicate(b"func.func @main() { return }")
        self.assertEqual(build.returncode, 0)
        written = b""
        with contextlib.suppress(OSError):  # A terminal ends with an error.
            while more := os.read(reader, 4096):
                written += more
        os.close(reader)
        return written

    def test_terminal(self):
        written = self.build_slowly(*os.openpty())
        self.assertIn(CLEAR_LINE + b"tenure: generating code", written)
        self.assertTrue(written.endswith(CLEAR_LINE))
        self.assertNotIn(b"\n", written)

    def test_pipe(self):
        self.assertEqual(self.build_slowly(*os.pipe()), b"")


if __name__ == "__main__":
    unittest.main()
