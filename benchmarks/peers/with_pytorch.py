"""Tensors in memory with no DataLoader, fused optimisers, and channels last for convolution."""

import numpy as np
import torch
from torch import nn

from .common import finish, initial_weights, load, rates, recipe, shapes, timed_epochs

torch.set_num_threads(recipe.threads)
torch.manual_seed(0)
(x, labels), (test_x, test_labels) = (map(torch.from_numpy, load(p)) for p in ("train", "t10k"))
classic, rng, layers = recipe.loss == "squared-error", np.random.default_rng(0), []
for shape in shapes():
    if len(shape) == 4:
        layer = nn.Conv2d(shape[1], shape[0], recipe.kernel)
        layers += [layer, nn.MaxPool2d(2)]
    else:
        layer = nn.Linear(shape[1], shape[0])
        layers += [nn.Flatten(), layer] if recipe.conv else [layer]
    layer.weight.data = torch.from_numpy(initial_weights(shape, rng))
    nn.init.zeros_(layer.bias)
    layers.append(nn.Sigmoid() if classic else nn.ReLU(inplace=True))
model = nn.Sequential(*(layers if classic else layers[:-1]))
if recipe.conv:
    model = model.to(memory_format=torch.channels_last)
    x, test_x = x.view(-1, 1, 28, 28), test_x.view(-1, 1, 28, 28)
y, loss = labels, nn.CrossEntropyLoss(label_smoothing=recipe.label_smoothing)
if classic:
    y, loss = torch.eye(10)[labels], nn.MSELoss(reduction="sum")
if recipe.optimizer == "adam":
    optimizer = torch.optim.Adam(model.parameters(), fused=True)
else:
    momentum = 0.9 if recipe.optimizer == "momentum" else 0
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
with torch.no_grad():
    answers = torch.cat([model(part).argmax(1) for part in test_x.split(250)])
    finish((answers == test_labels).float().mean())
