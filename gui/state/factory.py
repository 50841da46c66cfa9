"""Turns recipes into untrained runs, without freezing the window."""

from collections.abc import Callable

from cneural.datasets import Dataset, Progress
from cneural.datasets.progress import unwatched
from cneural.runs.architecture import check_feasible, count_parameters, plan_layers, preparation_for
from cneural.runs.parking import park
from cneural.study.sweep import Plan, with_best_rates
from cneural.training.splits import is_prepared, prepared
from cneural.training.starting import new_run

from ..jobs import Job, Jobs
from .entry import Entry
from .memory import bytes_in_memory, use_parked
from .notices import Notices
from .recipe import Recipe
from .runs import BUDGET

QUICK_TO_MAKE = 2_000_000  # parameters; drawing more random numbers would freeze the window
QUICK_TO_DIVIDE = 300_000  # images, over all the runs


class RunFactory:
    def __init__(self, jobs: Jobs, notices: Notices) -> None:
        self._jobs, self._notices = jobs, notices
        self._job: Job | None = None

    def make(
        self, recipes: list[Recipe], data: Dataset, then: Callable[[list[Entry]], None]
    ) -> None:
        """Small runs are there at once. Large ones are made on another thread, and parked."""
        info = data.info
        all_settings = [recipe.settings(info) for recipe in recipes]
        for settings in all_settings:
            check_feasible(settings, info, epoch_size=1)
        parameters = sum(count_parameters(plan_layers(each, info)) for each in all_settings)
        preparations = [preparation_for(each, info) for each in all_settings]
        one_for_each = dict(zip(preparations, recipes, strict=True))
        drawings = {how: recipe.drawings(info) for how, recipe in one_for_each.items()}

        def make(progress: Progress) -> list[Entry]:
            entries: list[Entry] = []
            for recipe, preparation in zip(recipes, preparations, strict=True):
                prepared(data, preparation, progress)
                progress(len(entries) / len(recipes))
                run = new_run(
                    recipe.title(info), data, recipe.settings(info), drawings[preparation]
                )
                entries.append(Entry(run.name, run, data, recipe))
                if len(entries) > 1 and sum(map(bytes_in_memory, entries)) > BUDGET / 4:
                    use_parked(entries[-1], park(run))
            return entries

        self.cancel()
        is_small = parameters <= QUICK_TO_MAKE and len(data.train) * len(recipes) <= QUICK_TO_DIVIDE
        if is_small and all(is_prepared(data, each) for each in preparations):
            then(make(unwatched))
        else:
            self._job = self._jobs.start(make, then, self._notices.report, "Preparing")

    def find_best_rates(self, plan: Plan, data: Dataset, then: Callable[[Plan], None]) -> None:
        """Search on another thread for the best learning rate of each of a sweep's values."""
        self.cancel()
        self._job = self._jobs.start(
            lambda progress: with_best_rates(plan, data, progress),
            then,
            self._notices.report,
            "Finding each value's best learning rate",
        )

    def cancel(self) -> None:
        """The user has since asked for something else."""
        if self._job:
            self._job.cancel()
