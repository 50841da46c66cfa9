"""Ask uv whether all that CNeural needs comes as wheels, so that nobody needs a compiler."""

import os
import subprocess
import sys
from pathlib import Path

PROJECT = Path(__file__).parent.parent / "pyproject.toml"
PYTHONS = ("3.11", "3.12", "3.13", "3.14")
PLATFORMS = {
    "Windows, x64": "x86_64-pc-windows-msvc",
    "Windows, ARM": "aarch64-pc-windows-msvc",
    "macOS, Intel": "x86_64-apple-darwin",
    "macOS, Apple": "aarch64-apple-darwin",
    "Linux, x64": "x86_64-manylinux_2_28",
    "Linux, ARM": "aarch64-manylinux_2_36",  # Debian 12
    "Linux, newer ARM": "aarch64-manylinux_2_39",  # Ubuntu 24.04 and Debian 13
}
# There uv picks PySide6 6.8.0.2, though it says that it is not for Python 3.14.
UNSUPPORTED = {("Linux, ARM", "3.14")}


def main() -> int:
    failures = 0
    for name, platform in PLATFORMS.items():
        for python in PYTHONS:
            if (name, python) in UNSUPPORTED:
                print(f"{name}, Python {python}: not supported")
                continue
            problem = lacking(platform, python)
            print(f"{name}, Python {python}: {problem or 'all wheels'}")
            failures += bool(problem)
    return int(failures > 0)


def lacking(platform: str, python: str) -> str:
    command = [sys.executable, "-m", "uv", "pip", "compile", "--quiet", PROJECT, "--extra=onnx"]
    target = ["--only-binary=:all:", f"--python-platform={platform}", f"--python-version={python}"]
    oldest_mac = os.environ | {"MACOSX_DEPLOYMENT_TARGET": "13.0"}
    done = subprocess.run(command + target, env=oldest_mac, capture_output=True, text=True)
    return (done.stderr or "uv failed") if done.returncode else ""


if __name__ == "__main__":
    raise SystemExit(main())
