"""The base of tests that run tenure in a fresh folder, under caps on memory and time."""
import os
import resource
import subprocess
import tempfile
import unittest


class Command(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        os.chdir(folder.name)

    def tenure(self, *arguments, tool="tenure", env=None, file_bytes=None, stack_bytes=None):
        def set_limits():
            resource.setrlimit(resource.RLIMIT_CPU, (10, 10))
            # AddressSanitizer reserves terabytes.
            if "ASAN_OPTIONS" not in os.environ:
                resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
            if file_bytes:
                resource.setrlimit(resource.RLIMIT_FSIZE, (file_bytes, file_bytes))
            if stack_bytes:
                resource.setrlimit(resource.RLIMIT_STACK, (stack_bytes, stack_bytes))

        return subprocess.run([tool, *arguments], capture_output=True, text=True, errors="replace",
                              stdin=subprocess.DEVNULL, timeout=60, preexec_fn=set_limits,
                              env={**os.environ, **(env or {})})

    def refuses(self, message, *arguments, **options):
        done = self.tenure(*arguments, **options)
        self.assertEqual((done.returncode, done.stdout), (1, ""), done.stderr)
        self.assertRegex(done.stderr, message)
        self.assertLess(len(done.stderr), 1000)
