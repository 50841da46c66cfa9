"""The networks that a learner's pieces can train."""

from dataclasses import replace

from ..runs.settings import Settings

BOOK = Settings.of(
    hidden=(64,), activation="sigmoid", loss="squared-error", init="xavier", fit_and_centre=True
)
MODERN = replace(BOOK, activation="relu", loss="cross-entropy", optimizer="momentum", init="he")
# One for each part of the workshop.
NETWORKS = {
    "original": replace(BOOK, batch_size=1, learning_rate=0.6, epochs=2),
    "batches": replace(BOOK, batch_size=16, learning_rate=4, epochs=4),
    "modern": replace(MODERN, batch_size=32, learning_rate=0.08, epochs=4),
    "convolution": MODERN.changing(
        conv=(4,), batch_size=8, learning_rate=0.02, epochs=1, train_images=3000
    ),
}
