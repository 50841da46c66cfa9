from gui.tabs.experiments.sweep import SweepPanel
from gui.tabs.experiments.sweep_result import SweepResultPanel


def test_an_optimiser_sweep_finds_and_shows_each_ones_rate(launch):
    user = launch(hidden=(8,), epochs=2, train_images=500, batch_size=50)
    user.go_to("Experiments")
    panel = user.see(SweepPanel)
    user.choose(panel.setting, "Optimiser")
    user.type(panel.values, "sgd adam")
    user.until(lambda: [each.ended for each in user.state.controller.swept[1]] == [True, True])
    user.settle()
    sgd, adam = (each.run.settings for each in user.state.controller.swept[1])
    assert sgd.learning_rate > adam.learning_rate and sgd.validation == adam.validation > 0
    assert all("learning_rate" not in each.recipe.changes for each in user.runs.all)
    slide = user.see(SweepResultPanel).plot.as_file(".svg").decode()
    assert f">adam (rate {adam.learning_rate:g})<" in slide
