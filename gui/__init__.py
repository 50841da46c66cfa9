"""The window. Imports run one way: app → window → panels → widgets, state → worker, jobs."""

import os

os.environ["PYQTGRAPH_QT_LIB"] = "PySide6"  # pyqtgraph would otherwise prefer PyQt6
