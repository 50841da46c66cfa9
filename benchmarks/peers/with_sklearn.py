"""MLPClassifier. It has no label smoothing and no such schedule: an epoch gets its mean rate."""

import warnings

from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits

from .common import finish, load, rates, recipe, timed_epochs

warnings.simplefilter("ignore", ConvergenceWarning)
threadpool_limits(recipe.threads)
model = MLPClassifier(
    [layer.shape[0] for layer in recipe.layers[:-1] if layer.kind == "Dense"],
    solver="adam" if recipe.optimizer == "adam" else "sgd",
    batch_size=recipe.batch_size,
    alpha=0,
    momentum=recipe.momentum if recipe.optimizer == "momentum" else 0,
    nesterovs_momentum=False,
    max_iter=1,
    warm_start=True,
    random_state=0,
)
x, labels = load("train")
for epoch in timed_epochs():
    model.set_params(learning_rate_init=rates(100)[epoch].mean())
    model.fit(x, labels)
finish(model.score(*load("t10k")))
