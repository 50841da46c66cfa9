import re
from pathlib import Path

from PySide6.QtWidgets import QLabel

ARCHITECTURE = Path(__file__).parents[2] / "docs" / "architecture.md"


def test_the_example_tab_follows_the_run(launch, qtbot):
    (source,) = re.findall(r"```python\n(.*?)```", ARCHITECTURE.read_text("utf-8"), re.DOTALL)
    exec(source, tab := {"__package__": "gui.tabs.example"})
    user = launch(paused=True, init="zeros")
    qtbot.addWidget(panel := tab["build"](user.state))
    panel.show()
    assert "0.000" in [each.text() for each in panel.findChildren(QLabel)]
