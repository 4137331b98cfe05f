"""Trains a classifier of handwritten digits in several processes, on the CPU:

    torchrun --nproc-per-node 2 examples/python/digits_distributed.py

The model is plain PyTorch. One line gives it Pullback's LSTM, and a batch norm that takes its
statistics from the batches of all the processes.

The data is "Optical Recognition of Handwritten Digits" by E. Alpaydin and C. Kaynak, from the UCI
Machine Learning Repository, as scikit-learn ships it.
"""

import torch
import torch.distributed as dist
from sklearn.datasets import load_digits
from torch import Tensor, nn

import pullback.torch

SIDE, DIGITS, HIDDEN = 8, 10, 64
EPOCHS, BATCH, LEARNING_RATE = 10, 64, 0.01  # The batch is shared among the processes.


class Classifier(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.read = nn.LSTM(SIDE, HIDDEN, batch_first=True, bidirectional=True)
        self.score = nn.Sequential(nn.BatchNorm1d(2 * HIDDEN), nn.Linear(2 * HIDDEN, DIGITS))

    def forward(self, images: Tensor) -> Tensor:
        _, ((from_top, from_bottom), _) = self.read(images)
        scores: Tensor = self.score(torch.cat([from_top, from_bottom], dim=1))
        return scores


def main() -> None:
    dist.init_process_group("gloo")
    rank, world = dist.get_rank(), dist.get_world_size()
    torch.manual_seed(0)  # Every process shuffles alike, and takes its own part of each batch.
    digits = load_digits()
    images, labels = torch.tensor(digits.images).float() / 16, torch.tensor(digits.target)
    held_out, seen = torch.randperm(len(images)).tensor_split([len(images) // 5])

    model = pullback.torch.convert(Classifier(), batch_norms=True)
    parallel = nn.parallel.DistributedDataParallel(model)
    optimiser = torch.optim.Adam(model.parameters(), LEARNING_RATE)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, EPOCHS)
    for epoch in range(EPOCHS):
        total = torch.zeros(())
        for batch in seen[torch.randperm(len(seen))].split(BATCH):
            mine = batch[rank::world]
            loss = nn.functional.cross_entropy(
                parallel(images[mine]), labels[mine], reduction="sum"
            )
            optimiser.zero_grad()
            torch.autograd.backward(loss * world / len(batch))  # The gradients are averaged.
            optimiser.step()
            total += loss.detach()
        schedule.step()
        dist.all_reduce(total)
        if rank == 0:
            print(f"epoch {epoch + 1:2}/{EPOCHS}  loss {total / len(seen):.4f}", flush=True)

    if rank == 0:
        guesses = model.eval()(images[held_out]).argmax(dim=1)
        accuracy = (guesses == labels[held_out]).float().mean()
        print(f"Held-out accuracy: {accuracy:.1%} of {len(held_out)} digits")
    dist.destroy_process_group()


if __name__ == "__main__":
    main()
