"""A data set in a few figures."""

from typing import Any

import numpy as np

from .dataset import Dataset


def summarise(data: Dataset) -> dict[str, Any]:
    """Counts, sizes and the mean level (0-255) of both splits together, ready for JSON."""
    splits = (data.train, data.test)
    if data.space:
        labels = np.concatenate([split.strata for split in splits])
        return {
            "name": data.name,
            "points": len(labels),
            "train_points": len(data.train),
            "test_points": len(data.test),
            "inputs": [axis.name for axis in data.space.inputs],
            "class_counts": dict(zip(data.class_names, np.bincount(labels).tolist(), strict=False)),
            "notes": list(data.notes),
        }
    images = len(data.train) + len(data.test)
    height, width = data.train.images.shape[1:3]
    counts = np.bincount(
        np.concatenate([split.labels for split in splits]), minlength=len(data.class_names)
    )
    brightness = sum(int(split.images.sum(dtype=np.uint64)) for split in splits)
    return {
        "name": data.name,
        "images": images,
        "train_images": len(data.train),
        "test_images": len(data.test),
        "height": height,
        "width": width,
        "colour": data.is_in_colour,
        "class_counts": dict(zip(data.class_names, counts.tolist(), strict=True)),
        "pixel_mean": brightness / (images * data.train.images[0].size),
        "notes": list(data.notes),
    }
