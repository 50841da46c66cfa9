"""Tensors in memory, fused optimisers, channels last and fused attention."""

from functools import partial

import numpy as np
import torch
from torch import nn

from .common import finish, initial_weights, load, rates, recipe, timed_epochs

torch.set_flush_denormal(True)  # as we keep clear of subnormal floats, which are slow
torch.set_num_threads(recipe.threads)
torch.manual_seed(0)
(x, labels), (test_x, test_labels) = (map(torch.from_numpy, load(p)) for p in ("train", "t10k"))
classic, rng = recipe.loss == "squared-error", np.random.default_rng(0)


class Residual(nn.Sequential):
    def forward(self, a):
        return a + super().forward(a)


class Function(nn.Module):
    """A layer that is `function` of its input, and of any `parameters`."""

    def __init__(self, function, *parameters):
        super().__init__()
        self.function, self.learned = function, nn.ParameterList(parameters)

    def forward(self, a):
        return self.function(a, *self.learned)


def patches(images, size):
    squares = images.unfold(2, size, size).unfold(3, size, size)
    return squares.reshape(len(images), -1, size * size)


def attention(z, heads):
    q, k, v = z.unflatten(2, (3, heads, -1)).permute(2, 0, 3, 1, 4)
    return nn.functional.scaled_dot_product_attention(q, k, v).transpose(1, 2).flatten(2)


def started(module, layer):
    module.weight.data = torch.from_numpy(initial_weights(layer, rng))
    nn.init.zeros_(module.bias)
    return module


def build(layer):
    match layer.kind:
        case "Dense":
            return started(nn.Linear(*layer.weights[::-1]), layer)
        case "Convolution":
            filters, maps, size, _ = layer.weights
            return started(nn.Conv2d(maps, filters, size, layer.stride, layer.padding), layer)
        case "Activation":
            return nn.Sigmoid() if recipe.activation == "sigmoid" else nn.ReLU(inplace=True)
        case "MaxPool":
            return nn.MaxPool2d(2)
        case "Flatten":
            return nn.Flatten()
        case "BatchNorm":
            return (nn.BatchNorm2d if len(layer.shape) == 3 else nn.BatchNorm1d)(layer.shape[0])
        case "LayerNorm":
            return nn.LayerNorm(layer.shape[0])
        case "Residual":
            return Residual(*map(build, layer.layers))
        case "Patches":
            return Function(partial(patches, size=layer.size))
        case "Positions":
            return Function(torch.add, recipe.position_spread * torch.randn(layer.shape[::-1]))
        case "Attention":
            return Function(partial(attention, heads=layer.heads))
        case "MeanOfPatches":
            return Function(partial(torch.mean, dim=1))
    raise ValueError(layer.kind)


model = nn.Sequential(*map(build, recipe.layers), *[nn.Sigmoid()] * classic)
model = model.to(memory_format=torch.channels_last)
x, test_x = x.view(-1, *recipe.input_shape), test_x.view(-1, *recipe.input_shape)
y, loss = labels, nn.CrossEntropyLoss(label_smoothing=recipe.label_smoothing)
if classic:
    y, loss = torch.eye(10)[labels], nn.MSELoss(reduction="sum")
if recipe.optimizer == "adam":
    optimizer = torch.optim.Adam(model.parameters(), fused=True)
else:
    momentum = recipe.momentum if recipe.optimizer == "momentum" else 0
    optimizer = torch.optim.SGD(model.parameters(), momentum=momentum, fused=True)

schedule = rates(-(-len(x) // recipe.batch_size)) / (2 if classic else 1)  # MSELoss has no ½
for epoch in timed_epochs():
    order = torch.randperm(len(x)) if recipe.shuffle else slice(None)
    batches = x[order].split(recipe.batch_size), y[order].split(recipe.batch_size)
    for rate, inputs, targets in zip(schedule[epoch].tolist(), *batches, strict=True):
        optimizer.param_groups[0]["lr"] = rate
        optimizer.zero_grad()
        loss(model(inputs), targets).backward()
        optimizer.step()
model.eval()
with torch.no_grad():
    answers = torch.cat([model(part).argmax(1) for part in test_x.split(250)])
    finish((answers == test_labels).float().mean())
