"""MLPClassifier. It has no linear decay, so each epoch gets that epoch's mean rate."""

import warnings

from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits

from .common import finish, load, recipe, timed_epochs

warnings.simplefilter("ignore", ConvergenceWarning)
threadpool_limits(recipe.threads)
model = MLPClassifier(
    recipe.hidden,
    solver=recipe.optimizer,
    batch_size=recipe.batch_size,
    alpha=0,
    momentum=0,
    nesterovs_momentum=False,
    max_iter=1,
    warm_start=True,
    random_state=0,
)
x, labels = load("train")
for epoch in timed_epochs():
    model.set_params(learning_rate_init=recipe.learning_rate * (1 - (epoch + 0.5) / recipe.epochs))
    model.fit(x, labels)
finish(model.score(*load("t10k")))
