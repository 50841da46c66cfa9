"""Worksheets on A4 paper. Lengths are in points, from the corner of the margins."""

from collections.abc import Mapping, Sequence
from itertools import pairwise, product

from PySide6.QtCore import QBuffer, QMarginsF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPageLayout, QPageSize, QPainter, QPdfWriter, QPen

from cneural.explain.calculator import written
from cneural.study.worksheet import PLACES, RATE, Numbers, Step, Worksheet

from ..theme import LIGHT
from ..widgets.figure import CENTRE, LEFT, RIGHT

WIDTH, MARGIN = 515, 40
DOTS = 10  # to a point; letters are spaced in whole dots
CELL_WIDTH, GAP, LINE = 51, 14, 17
TO_WRITE_IN, TO_READ = 28, 17  # heights of a cell
ON_THE_FRONT = 3  # steps
SUBSCRIPTS = "₁₂₃₄"
RULES = (
    f"Round each answer to {PLACES} decimal places (a 5 rounds away from 0), and go on with the "
    "rounded number.",
    "⁽¹⁾ and ⁽²⁾ name the layer; they are not powers. w₁₂ is in row 1, column 2: into neuron 1, "
    "from input 2.",
    f"σ(z) = 1 / (1 + e⁻ᶻ), and its slope is σ′(z) = a (1 − a). The learning rate is η = {RATE}.",
    "⊙ multiplies two columns number by number, and ᵀ turns columns into rows.",
)


def as_pdf(sheets: Sequence[Worksheet]) -> bytes:
    """Two sides for each student, and after them all, a page of answers for each."""
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    pdf = QPdfWriter(buffer)
    pdf.setTitle("Backpropagation by hand")
    pdf.setCreator("CNeural")
    pdf.setResolution(72 * DOTS)
    pdf.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    pdf.setPageMargins(QMarginsF(MARGIN, MARGIN, MARGIN, MARGIN), QPageLayout.Unit.Point)
    pages = [*product(sheets, (Page.front, Page.back)), *product(sheets, (Page.answers,))]
    with QPainter(pdf) as painter:
        painter.scale(DOTS, DOTS)
        for number, (sheet, fill) in enumerate(pages):
            if number:
                pdf.newPage()
            fill(Page(painter, sheet))
    return bytes(buffer.data().data())


class Page:
    """Filled from the top down."""

    def __init__(self, painter: QPainter, sheet: Worksheet) -> None:
        self._painter, self._sheet, self._top = painter, sheet, 0.0

    def front(self) -> None:
        sheet = self._sheet
        self._heading("Backpropagation by hand", "Name: " + "_" * 24)
        name = sheet.class_names[sheet.label]
        self._line(f"This picture's bar is {name}. Teach that to the network, by one step.")
        self._network()
        self._top += self._tables(sheet.given, 0, TO_READ, cell_width=38) + 10
        for rule in RULES:
            self._line(rule, 9, LIGHT.muted, height=14)
        for step in sheet.steps[:ON_THE_FRONT]:
            self._step(step)

    def back(self) -> None:
        self._heading("Backpropagation by hand: the way back")
        for step in self._sheet.steps[ON_THE_FRONT:]:
            self._step(step)

    def answers(self) -> None:
        self._heading("Answers")
        for step in self._sheet.steps:
            self._step(step, solved=True)

    def _heading(self, title: str, beside: str = "") -> None:
        box = QRectF(0, 0, WIDTH, 22)
        self._write(box, title, 16, align=LEFT, bold=True)
        self._write(box, f"{beside}    Seed {self._sheet.seed}", 9, align=RIGHT)
        self._top = 28

    def _step(self, step: Step, solved: bool = False) -> None:
        self._painter.setPen(QPen(QColor(LIGHT.line), 0.6))
        self._painter.drawLine(QPointF(0, self._top + 7), QPointF(WIDTH, self._top + 7))
        self._top = top = self._top + 11
        self._line(f"{self._sheet.steps.index(step) + 1}.  {step.title}", 11, bold=True)
        if solved:
            self._line(step.working, 10)
        else:
            self._line(step.formula, 12, LIGHT.accent, height=24)
            self._line(step.first, 11)
        width = sum(each.shape[1] * CELL_WIDTH + GAP for each in step.answers.values()) - GAP
        bottom, is_beside = self._top, width < WIDTH / 3
        left, self._top = (WIDTH - width, top) if is_beside else (0, bottom + 4)
        height = TO_READ if solved else TO_WRITE_IN
        self._top += self._tables(step.answers, left, height, blank=not solved)
        self._top = max(self._top, bottom)

    def _tables(
        self,
        tables: Mapping[str, Numbers],
        left: float,
        cell_height: float,
        cell_width: float = CELL_WIDTH,
        blank: bool = False,
    ) -> float:
        """Matrices side by side, each under its symbol. Returns their height."""
        for symbol, numbers in tables.items():
            rows, columns = numbers.shape
            self._write(QRectF(left, self._top, columns * cell_width, LINE), symbol, 11)
            for row, column in product(range(rows), range(columns)):
                corner = QPointF(left + column * cell_width, self._top + LINE + row * cell_height)
                cell = QRectF(0, 0, cell_width, cell_height).translated(corner)
                self._painter.setPen(QPen(QColor(LIGHT.faint), 0.6))
                self._painter.drawRect(cell)
                if not blank:
                    self._write(cell, written(numbers[row, column]), 10)
            left += columns * cell_width + GAP
        return LINE + cell_height * max(map(len, tables.values()))

    def _network(self) -> None:
        painter, given, middle = self._painter, self._sheet.given, self._top + 82
        for index, grey in enumerate(given["x"].flat):
            pixel = QRectF(44 * (index % 2), middle + 44 * (index // 2 - 1), 44, 44)
            ground = QColor.fromHslF(0, 0, float(grey))
            painter.fillRect(pixel, ground)
            painter.setPen(QPen(QColor(LIGHT.faint), 0.6))
            painter.drawRect(pixel)
            text = f"x{SUBSCRIPTS[index]}\n{written(grey)}"
            self._write(pixel, text, 10, LIGHT.ink_on(ground).name())
        layers = {"x{}": given["x"], "a{}⁽¹⁾": given["b⁽¹⁾"], "a{}⁽²⁾": given["b⁽²⁾"]}
        centres = [
            [QPointF(150 + 145 * depth, middle + 38 * (i - (n - 1) / 2)) for i in range(n)]
            for depth, n in enumerate(map(len, layers.values()))
        ]
        for (before, after), name in zip(pairwise(centres), ("⁽¹⁾", "⁽²⁾"), strict=True):
            painter.setPen(QPen(QColor(LIGHT.faint), 0.7))
            for start, end in product(before, after):
                painter.drawLine(start, end)
            self._write(QRectF(before[0].x(), middle - 76, 145, LINE), f"w{name}, b{name}", 11)
        for symbol, neurons in zip(layers, centres, strict=True):
            for subscript, centre in zip(SUBSCRIPTS, neurons, strict=False):
                circle = QRectF(-16, -16, 32, 32).translated(centre)
                painter.setPen(QPen(QColor(LIGHT.accent), 1))
                painter.setBrush(QColor(LIGHT.card))
                painter.drawEllipse(circle)
                self._write(circle, symbol.format(subscript), 11)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for name, centre in zip(self._sheet.class_names, centres[-1], strict=True):
            self._write(QRectF(22, -8, 50, 16).translated(centre), name, 10, align=LEFT)
        self._top = middle + 80

    def _line(
        self,
        text: str,
        size: int = 10,
        colour: str = LIGHT.text,
        bold: bool = False,
        height: float = LINE,
    ) -> None:
        self._write(QRectF(0, self._top, WIDTH, height), text, size, colour, LEFT, bold)
        self._top += height

    def _write(
        self,
        box: QRectF,
        text: str,
        size: int,
        colour: str = LIGHT.text,
        align: Qt.AlignmentFlag = CENTRE,
        bold: bool = False,
    ) -> None:
        font, painter = QFont(), self._painter
        font.setPixelSize(size * DOTS)
        font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
        font.setBold(bold)
        painter.save()
        painter.setFont(font)
        painter.setPen(QColor(colour))
        box = painter.transform().mapRect(box)
        painter.resetTransform()
        painter.drawText(box, align | Qt.TextFlag.TextDontClip, text)
        painter.restore()
