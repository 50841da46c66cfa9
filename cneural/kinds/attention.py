"""Self-attention. Its arrays have a matrix for each head, and in that a column for each patch."""

from collections.abc import Iterator
from decimal import Decimal
from functools import cached_property, partial

from ..arrays import Floats
from ..errors import CNeuralError
from ..explain.calculator import Formula
from ..explain.named_arrays import ALL, Units
from ..explain.pen import Pen
from ..explain.quantities import Cell, Quantity, Region, Role, explained, letter
from ..explain.source import source_line
from ..explain.step import Parts, Rule, Step
from ..nn.attention import Attention, Working
from ..nn.layer import Node
from .dense import DenseKind
from .kind import Graph, Kind, Option
from .normalisation import ROOT
from .stack import Stack

QUERIES = Role(letter("q", "the queries: what each patch looks for."), "query")
KEYS = Role(letter("k", "the keys: what each patch has to offer."), "key")
VALUES = Role(letter("v", "the values: what each patch passes on if it is attended to."), "value")
SCORES = Role(letter("s", "how well each row's key matches each column's query."), "score")
SHARES = Role(
    letter("α", "alpha, the attention: the share that each column's patch takes from each row's."),
    "attention share",
)
GATHERED = Role(letter("o", "what each patch has gathered, head under head."), "gathered feature")
STACKED = explained("stack", "stack: one under the other, as the sums were cut apart.")
TURNED = ")<sup>T</sup>"


class AttentionKind(Kind[Attention]):
    describes, role, word, title = Attention, GATHERED, "attention", "attention"
    options = {"heads": Option(1, 1, 16)}
    names_layer = True

    @staticmethod
    def plan(stack: Stack, heads: int) -> None:
        """It brings the dense layer that makes its queries, keys and values."""
        features, patches = stack.need_patches()
        if features % heads:
            raise CNeuralError(f"its {features} features cannot be shared among {heads} heads.")
        DenseKind.plan(stack, 3 * features)
        stack.owes_activation = False
        stack.add(
            Attention(heads, patches),
            (features, patches),
            multiplications=2 * features * patches**2,
            values=4 * heads * patches**2,
        )

    @staticmethod
    def export(graph: Graph, node: Node, signal: str) -> str:
        _, heads, features, patches = node.saved.q.shape
        thirds = graph.add("Reshape", signal, [-1, patches, 3, heads, features])
        by_head = graph.add("Transpose", thirds, perm=(2, 0, 3, 1, 4))
        q, k, v = (graph.add("Gather", by_head, third) for third in range(3))
        products = graph.add("MatMul", q, graph.add("Transpose", k, perm=(0, 1, 3, 2)))
        attention = graph.add("Softmax", graph.add("Div", products, features**0.5))
        gathered = graph.add("Transpose", graph.add("MatMul", attention, v), perm=(0, 2, 1, 3))
        return graph.add("Reshape", gathered, [-1, patches, heads * features])

    def output_units(self) -> Units:
        return self.new_units()

    def name_arrays(self) -> None:
        super().name_arrays()
        named = [self.own(role) for role in (QUERIES, KEYS, VALUES, SCORES, SHARES)]
        self.q, self.k, self.v, self.scores, self.attention = named
        self.features: int = self.node.saved.q.shape[2]  # of one head
        heads = Units(self.layer.heads, self.attention)
        for place, quantity in enumerate(named):
            self.arrays.add(quantity, partial(self._of_image, place), heads)
            self.arrays.add(quantity.error, partial(self._of_image, place, is_error=True))

    def side_columns(self) -> list[Quantity]:
        return [self.attention]

    def captions(self, quantity: Quantity) -> list[str]:
        return {
            self.input: ["queries, keys and values", "q, k and v", "q k v"],
            self.attention: ["attention, for each head", "attention", "α"],
            self.output: ["gathered", "o"],
        }.get(quantity, [])

    def place_name(self, cell: Cell) -> str:
        if cell.quantity.role == SHARES:
            return "head {}: from patch {} to patch {}".format(*cell.at)
        return f"feature {cell.at[0]}, patch {cell.at[1]}"

    def forward_steps(self) -> Iterator[Step]:
        q, k, v, scores, attention = self.q, self.k, self.v, self.scores, self.attention
        sentences = (
            "The first third of the sums are queries: each column says what its patch looks for.",
            "The second third are keys: each column says what its patch has to offer.",
            "The last third are values: what a patch passes on to those that attend to it.",
        )
        names = ("Queries", "Keys", "Values")
        for third, (own, name, sentence) in enumerate(
            zip((q, k, v), names, sentences, strict=True)
        ):
            rows = f"{('first', 'middle', 'last')[third]} third of"
            which = explained(rows, "These rows, shared out among the heads.")
            yield self.forward(
                f"{name} of layer {self.number}",
                (own, f"= {which}", self.input),
                sentence,
                source_line(Attention.forward, "q, k, v = "),
                partial(self._from_sums, third),
            )
        yield self.forward(
            f"Scores of layer {self.number}",
            (scores, "= (", k, f"{TURNED} ·", q, self._over_root),
            "In each head, every patch's query is multiplied by every patch's key.",
            source_line(Attention.forward, "scores = "),
            lambda pen, head, key, query: self._scaled_product(
                pen, self.part(k, head, ALL, key), self.part(q, head, ALL, query)
            ),
        )
        yield self.forward(
            f"Attention in layer {self.number}",
            (attention, "= softmax(", scores, ")"),
            "Each column becomes shares that add up to 1: how much its patch attends to each.",
            source_line(Attention.forward, "attention = "),
            lambda pen, head, key, query: pen.softmax(
                self.part(scores, head, ALL, query), key, "for patch {}".format
            ),
        )

        def gather(pen: Pen, row: int, patch: int) -> Decimal:
            head, feature = divmod(row, self.features)
            return pen.sum_of_products(
                self.part(v, head, feature), self.part(attention, head, ALL, patch)
            )

        yield self.forward(
            f"Gathering in layer {self.number}",
            (self.output, "=", v, "·", attention),
            "Each patch takes every patch's value, in the share in which it attends to that one.",
            source_line(Attention.forward, "gathered = "),
            gather,
            flows_from=attention,
        )

    def backward_steps(self) -> Iterator[Step]:
        q, k, v, scores, attention = self.q, self.k, self.v, self.scores, self.attention
        error = self.output.error

        def step(own: Quantity, parts: Parts, sentence: str, marker: str, rule: Rule) -> Step:
            line = source_line(Attention.errors, marker)
            return self.backward("", (own.error, *parts), sentence, line, rule)

        def rows(head: int) -> range:
            return range(head * self.features, (head + 1) * self.features)

        def softmax_rule(pen: Pen, head: int, key: int, query: int) -> Decimal:
            shares, errors = (
                self.part(each, head, ALL, query) for each in (attention, attention.error)
            )
            own = (
                pen.read(attention.at(head, key, query)),
                pen.read(attention.error.at(head, key, query), 7),
            )
            usual = pen.sum_of_products(shares, errors, name="the column's usual error")
            return pen.work(
                Formula("{} × ({} − {})", lambda a, e, usual: a * (e - usual)), *own, usual
            )

        def stack_rule(pen: Pen, row: int, patch: int) -> Decimal:
            third, row = divmod(row, self.units.count)
            return pen.copied((q, k, v)[third].error.at(*divmod(row, self.features), patch))

        yield step(
            v,
            ("=", error, "· (", attention, TURNED),
            "A value gets error from each patch that attended to it, in the share that was taken.",
            "v_error = ",
            lambda pen, head, feature, key: pen.sum_of_products(
                self.part(error, rows(head)[feature]), self.part(attention, head, key)
            ),
        )
        yield step(
            attention,
            ("= (", v, f"{TURNED} ·", error),
            "A share is a weight on a value, so its error is that value times the error it led to.",
            "attention_error = ",
            lambda pen, head, key, query: pen.sum_of_products(
                self.part(v, head, ALL, key), self.part(error, rows(head), query)
            ),
        )
        usual = f"− Σ {attention.symbol()} ⊙ {attention.error.symbol()})"
        yield step(
            scores,
            ("=", attention, "⊙ (", attention.error, usual),
            "A share grows only at the others' cost, so their usual error is taken from its own.",
            "score_error = ",
            softmax_rule,
        )
        yield step(
            q,
            ("=", k, "·", scores.error, self._over_root),
            "A query met every key, so it collects each key times the error of their score.",
            "q_error = ",
            lambda pen, head, feature, query: self._scaled_product(
                pen, self.part(k, head, feature), self.part(scores.error, head, ALL, query)
            ),
        )
        yield step(
            k,
            ("=", q, "· (", scores.error, f"{TURNED} {self._over_root}"),
            "A key met every query, so it collects each query times the error of their score.",
            "k_error = ",
            lambda pen, head, feature, key: self._scaled_product(
                pen, self.part(q, head, feature), self.part(scores.error, head, key)
            ),
        )
        yield self.backward(
            "",
            (self.input_error, f"= {STACKED}(", q.error, ",", k.error, ",", v.error, ")"),
            "Queries, keys and values were cut from the sums, so their errors are stacked again.",
            source_line(Attention.backward, "# BP2"),
            stack_rule,
            flows_from=attention.error,
        )

    @property
    def _over_root(self) -> str:
        return f"/ {ROOT}{self.features}"

    @cached_property
    def _errors(self) -> Working:
        return self.layer.errors(self.node.saved, self.node.delta)

    def _of_image(self, place: int, is_error: bool = False) -> Floats:
        array: Floats = (self._errors if is_error else self.node.saved)[place][0]
        return array

    def _from_sums(self, third: int, pen: Pen, head: int, feature: int, patch: int) -> Decimal:
        row = third * self.units.count + head * self.features + feature
        return pen.copied(self.input.at(row, patch))

    def _scaled_product(self, pen: Pen, left: Region, right: Region) -> Decimal:
        root = Decimal(self.features).sqrt()
        total = pen.sum_of_products(left, right, name="sum")
        return pen.work(Formula(f"{{}} / √({self.features})", lambda total: total / root), total)
