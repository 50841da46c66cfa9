"""What the monkey and the killed launches have found."""

from cneural.study.neurons import Neuron


def test_no_panel_is_told_of_a_neuron_that_the_selected_network_lacks(launch):
    user = launch(paused=True, hidden=(9, 9, 9))
    user.go_to("Network/Layers")
    user.state.focus.pick_neuron(Neuron(2, 8))
    user.settle()
    seen = []
    user.runs.changed.connect(lambda: seen.append(user.state.focus.neuron))
    user.state.lab.change("hidden", (4,))
    user.settle()
    assert seen[-1] is None and not user.problem
