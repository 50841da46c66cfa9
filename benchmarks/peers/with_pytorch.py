"""Tensors in memory with no DataLoader, and the fused Adam."""

import torch
from torch import nn

from .common import finish, load, recipe, timed_epochs

torch.set_num_threads(recipe.threads)
torch.manual_seed(0)
(x, labels), (test_x, test_labels) = (map(torch.from_numpy, load(p)) for p in ("train", "t10k"))
classic = recipe.loss == "squared-error"
layers = [nn.Linear(784, recipe.hidden[0]), nn.Linear(recipe.hidden[0], 10)]
for layer in layers:
    nn.init.uniform_(layer.weight, -0.5, 0.5) if classic else nn.init.xavier_normal_(layer.weight)
    nn.init.zeros_(layer.bias)
if classic:
    model = nn.Sequential(layers[0], nn.Sigmoid(), layers[1], nn.Sigmoid())
    y, loss, rate = torch.eye(10)[labels], nn.MSELoss(reduction="sum"), recipe.learning_rate / 2
else:
    model = nn.Sequential(layers[0], nn.ReLU(), layers[1])
    y, loss, rate = labels, nn.CrossEntropyLoss(), recipe.learning_rate
if recipe.optimizer == "adam":
    optimizer = torch.optim.Adam(model.parameters(), rate, fused=True)
else:
    optimizer = torch.optim.SGD(model.parameters(), rate)

for epoch in timed_epochs():
    order = torch.randperm(len(x)) if recipe.shuffle else slice(None)
    batches = zip(x[order].split(recipe.batch_size), y[order].split(recipe.batch_size), strict=True)
    for i, (inputs, targets) in enumerate(batches):
        if recipe.schedule == "decay":
            done = (epoch + i * recipe.batch_size / len(x)) / recipe.epochs
            optimizer.param_groups[0]["lr"] = rate * (1 - done)
        optimizer.zero_grad()
        loss(model(inputs), targets).backward()
        optimizer.step()
with torch.no_grad():
    finish((model(test_x).argmax(1) == test_labels).float().mean())
