"""What to tell a user whose system cannot show a Qt window."""

import os
import sys

from cneural.folders import RESOURCES


def explain_failure(cause: str) -> str:
    if "No module named" in cause:
        return f"{cause}. Install CNeural's dependencies: pip install ."
    if sys.platform != "linux":
        return f"Qt cannot start: {cause}"
    if "cannot open shared object" not in cause:
        display = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
        if not display or "could not connect to display" in cause:
            return (
                "there is no display to open the window on. Run this on a desktop, over `ssh -X` "
                "or under `xvfb-run`; or train without a window: cneural train"
            )
    packages = " ".join((RESOURCES / "debian-packages.txt").read_text("utf-8").split())
    return (
        f"Qt cannot start ({cause.splitlines()[0]}).\nSystem libraries are probably missing. "
        f"On Debian and Ubuntu: sudo apt-get install {packages}"
    )
