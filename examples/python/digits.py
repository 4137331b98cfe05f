"""Trains a classifier of handwritten digits with NumPy and Pullback, and no framework.

    image   [B, 8, 8]      lstm                 reads the rows from the top and from the bottom
            [2, B, H]      confusion_transpose  puts the two readings side by side
            [B, 2H]        batch_norm           standardises them
            [B, 2H]        repeat_interleave    copies them K times, for K dropout masks
            [KB, 2H]       matmul               scores the ten digits
    scores  [KB, 10]

Each layer returns its output and its pullback: the function that takes the output's gradient to
the input's. Backpropagation calls them in reverse.

The data is "Optical Recognition of Handwritten Digits" by E. Alpaydin and C. Kaynak, from the UCI
Machine Learning Repository, as scikit-learn ships it.
"""

import time
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from sklearn.datasets import load_digits

import pullback

Array: TypeAlias = Any  # Pullback answers in the array type that it is given: here, NumPy's.
Pullback = Callable[[Array], Array]

SIDE, DIGITS = 8, 10
HIDDEN = 64
MASKS, DROPOUT = 4, 0.3
EPOCHS, BATCH, LEARNING_RATE = 20, 32, 0.01
EPS = 1e-5

rng = np.random.default_rng(0)


class Parameter:
    """A tensor that learns, by Adam."""

    def __init__(self, value: Array) -> None:
        self.value = np.array(value, np.float32)
        self.grad = np.zeros_like(self.value)
        self.mean = np.zeros_like(self.value)
        self.square = np.zeros_like(self.value)
        self.steps = 0

    def step(self, rate: float) -> None:
        self.steps += 1
        self.mean += 0.1 * (self.grad - self.mean)
        self.square += 0.001 * (self.grad**2 - self.square)
        mean, square = self.mean / (1 - 0.9**self.steps), self.square / (1 - 0.999**self.steps)
        self.value -= rate * mean / (np.sqrt(square) + 1e-8)


class Model:
    def __init__(self) -> None:
        cells = pullback.lstm_init(SIDE, HIDDEN, bidirectional=True, seed=0)
        self.cells = [Parameter(np.from_dlpack(tensor)) for tensor in cells]
        self.scale = Parameter(np.ones(2 * HIDDEN))
        self.shift = Parameter(np.zeros(2 * HIDDEN))
        self.templates = Parameter(np.zeros((2 * HIDDEN, DIGITS)))
        self.parameters = [*self.cells, self.scale, self.shift, self.templates]
        self.running_mean = np.zeros(2 * HIDDEN, np.float32)
        self.running_var = np.ones(2 * HIDDEN, np.float32)

    def __call__(self, x: Array, *, training: bool) -> tuple[Array, list[Pullback]]:
        pullbacks = []
        for layer in (self.read, self.join, self.standardise, self.drop, self.score):
            x, back = layer(x, training)
            pullbacks.append(back)
        return x, pullbacks

    def read(self, images: Array, training: bool) -> tuple[Array, Pullback]:
        params = [cell.value for cell in self.cells]
        _, last_states, _, tape = pullback.lstm(
            images, None, params, bidirectional=True, batch_first=True, keep_tape=training
        )

        def back(grad: Array) -> Array:
            grad_images, _, grads = pullback.lstm_backward(None, grad, None, images, params, tape)
            for cell, cell_grad in zip(self.cells, grads, strict=True):
                cell.grad = cell_grad
            return grad_images

        return last_states, back

    def join(self, states: Array, training: bool) -> tuple[Array, Pullback]:
        perm = (1, 0, 2)

        def back(grad: Array) -> Array:
            return pullback.confusion_transpose_backward(grad, perm, states.shape, True)

        return pullback.confusion_transpose(states, perm, (-1, 2 * HIDDEN), True), back

    def standardise(self, x: Array, training: bool) -> tuple[Array, Pullback]:
        scale, counts = self.scale.value, [len(x)]
        if training:
            # With several processes, each would gather everyone's statistics and counts here...
            mean, invstd = pullback.batch_norm_stats(x, EPS)
            mean, invstd = pullback.batch_norm_gather_stats_with_counts(
                x, mean, invstd, self.running_mean, self.running_var, 0.1, EPS, counts
            )
        else:
            mean, invstd = self.running_mean, (self.running_var + EPS) ** -0.5

        def back(grad: Array) -> Array:
            inputs = (grad, x, mean, invstd, scale)
            sums = pullback.batch_norm_backward_reduce(*inputs, True, True, True)
            sum_dy, sum_dy_xmu, self.scale.grad, self.shift.grad = sums
            # ...and add up everyone's sums here.
            return pullback.batch_norm_backward_elemt(*inputs, sum_dy, sum_dy_xmu, counts)

        return pullback.batch_norm_elemt(x, scale, self.shift.value, mean, invstd, EPS), back

    def drop(self, x: Array, training: bool) -> tuple[Array, Pullback]:
        """Multi-sample dropout: several masks for the price of one pass through the LSTM."""
        if not training:
            return x, lambda grad: grad
        copies = pullback.repeat_interleave(x, MASKS, dim=0)
        masks = (rng.random(copies.shape) >= DROPOUT) / np.float32(1 - DROPOUT)

        def back(grad: Array) -> Array:
            return pullback.repeat_interleave_backward(grad * masks, x.shape, MASKS, dim=0)

        return copies * masks, back

    def score(self, x: Array, training: bool) -> tuple[Array, Pullback]:
        def back(grad: Array) -> Array:
            grad_x, self.templates.grad = pullback.matmul_backward(grad, x, self.templates.value)
            return grad_x

        return pullback.matmul(x, self.templates.value), back


def cross_entropy(scores: Array, labels: Array) -> tuple[float, Array]:
    """The mean loss, and its gradient."""
    log_chances = scores - np.logaddexp.reduce(scores, axis=1, keepdims=True)
    truth = np.eye(DIGITS, dtype=np.float32)[labels]
    loss = -float((truth * log_chances).sum()) / len(labels)
    return loss, (np.exp(log_chances) - truth) / len(labels)


def train_epoch(model: Model, images: Array, labels: Array, rate: float) -> float:
    losses = []
    for batch in np.array_split(rng.permutation(len(images)), len(images) // BATCH):
        scores, pullbacks = model(images[batch], training=True)
        loss, grad = cross_entropy(scores, labels[batch].repeat(MASKS))
        for back in reversed(pullbacks):
            grad = back(grad)
        for parameter in model.parameters:
            parameter.step(rate)
        losses.append(loss)
    return float(np.mean(losses))


def show(images: Array, guesses: Array) -> None:
    for row in range(SIDE):
        shades = (images[:, row] * 4).round().astype(int)
        print("  ".join("".join(" .o#@"[shade] * 2 for shade in pixels) for pixels in shades))
    print("  ".join(f"reads {guess}".center(2 * SIDE) for guess in guesses))


def main() -> None:
    digits = load_digits()
    images, labels = digits.images.astype(np.float32) / 16, digits.target
    held_out, seen = np.split(rng.permutation(len(images)), [len(images) // 5])
    print(f"Learning from {len(seen)} handwritten digits (UCI; E. Alpaydin and C. Kaynak)\n")

    model = Model()
    start = time.perf_counter()
    for epoch in range(EPOCHS):
        loss = train_epoch(model, images[seen], labels[seen], LEARNING_RATE * (1 - epoch / EPOCHS))
        print(f"epoch {epoch + 1:2}/{EPOCHS}  loss {loss:.4f}", flush=True)
    seconds = time.perf_counter() - start

    scores, _ = model(images[held_out], training=False)
    guesses = scores.argmax(axis=1)
    print()
    show(images[held_out[:4]], guesses[:4])
    accuracy = np.mean(guesses == labels[held_out])
    print(f"\nHeld-out accuracy: {accuracy:.1%} of {len(held_out)} digits")
    print(f"Training time: {seconds:.1f} s")


if __name__ == "__main__":
    main()
