"""What each of several processes checks: python cases.py RANK WORLD_SIZE STORE_FILE.

All draw the same whole batch, and compare their share with one process's nn.BatchNorm.
"""

import datetime
import itertools
import sys

import torch
import torch.distributed as dist
from torch import nn
from torch.testing import assert_close

import pullback.torch as pt

RANK, WORLD = int(sys.argv[1]), int(sys.argv[2])
SIZES = {2: [[1, 4], [0, 3]], 3: [[1, 3, 0], [0, 2, 5]]}[WORLD]
C = 3


def summed(tensor, group=None):
    dist.all_reduce(tensor, group=group)
    return tensor


def check_step(ours, theirs, whole, sizes, group=None):
    def share(tensor):
        return tensor.split(sizes)[dist.get_rank(group)]

    grad = torch.randn_like(whole)
    x = share(whole).clone().requires_grad_()
    y, expected = ours(x), theirs(whole.requires_grad_())
    grad_x, *grads = torch.autograd.grad(y, [x, *ours.parameters()], share(grad))
    want_x, *wanted = torch.autograd.grad(expected, [whole, *theirs.parameters()], grad)
    assert_close((y, grad_x), (share(expected), share(want_x)))
    assert_close([summed(each, group) for each in grads], wanted)
    assert_close(list(ours.buffers()), list(theirs.buffers()))


def uneven_and_empty_ranks_act_as_one_batch():
    variants = [{}, {"momentum": None}, {"affine": False}, {"track_running_stats": False}]
    formats = [torch.contiguous_format, torch.channels_last]
    for options, order, dtype in itertools.product(variants, formats, [torch.float, torch.double]):
        ours = pt.SyncBatchNorm(C, dtype=dtype, **options)
        theirs = nn.BatchNorm2d(C, dtype=dtype, **options)
        for sizes in SIZES:
            whole = torch.randn(sum(sizes), C, 2, 3, dtype=dtype) * 2 + 1
            check_step(ours, theirs, whole.contiguous(memory_format=order), sizes)


def a_rank_may_hold_one_value_per_channel():
    check_step(pt.SyncBatchNorm(C), nn.BatchNorm1d(C), torch.randn(WORLD, C), [1] * WORLD)


def a_batch_that_is_empty_everywhere_changes_no_statistic():
    check_step(pt.SyncBatchNorm(C), nn.BatchNorm1d(C), torch.randn(0, C), [0] * WORLD)


def a_subgroup_shares_with_its_members_alone():
    group = dist.new_group([0, 1])
    if RANK < 2:
        ours = pt.SyncBatchNorm(C, process_group=group)
        check_step(ours, nn.BatchNorm1d(C), torch.randn(5, C), [2, 3], group)


def each_direction_makes_one_collective_and_evaluation_none():
    def collectives(action):
        with torch.profiler.profile() as profile:
            result = action()
        return result, sum(event.name.startswith("c10d::") for event in profile.events())

    norm, x = pt.SyncBatchNorm(C), torch.randn(4, C, requires_grad=True)
    y, forward = collectives(lambda: norm(x))
    _, backward = collectives(y.sum().backward)
    _, evaluation = collectives(lambda: norm.eval()(x).sum().backward())
    assert (forward, backward, evaluation) == (1, 1, 0)


def a_count_above_2_to_the_24_is_exact():
    x = torch.ones(1, 1).expand(2**24 + 1 if RANK == 0 else 2, 1)
    *_, count = torch.ops.pullback.batch_norm_stats(
        x, None, None, None, 0.1, 1e-5, dist.group.WORLD.group_name
    )
    assert count.item() == 2**24 + 1 + 2 * (WORLD - 1)


def a_compiled_module_shares_too():
    ours = torch.compile(pt.SyncBatchNorm(C), backend="aot_eager", fullgraph=True)
    check_step(ours, nn.BatchNorm1d(C), torch.randn(sum(SIZES[0]), C, 2), SIZES[0])


class Classifier(nn.Module):
    def __init__(self):
        super().__init__()
        self.lstm, self.norm, self.score = nn.LSTM(2, C), nn.BatchNorm1d(C), nn.Linear(C, 1)

    def forward(self, x):
        return self.score(self.norm(self.lstm(x)[0][-1]))


def data_parallel_training_follows_one_process():
    theirs, ours = Classifier().double(), Classifier().double()
    ours.load_state_dict(theirs.state_dict())
    parallel = nn.parallel.DistributedDataParallel(pt.convert(ours, batch_norms=True))
    optimiser = torch.optim.SGD([*ours.parameters(), *theirs.parameters()], lr=0.01)
    for sizes in SIZES * 2:
        whole = torch.randn(4, sum(sizes), 2).double()
        optimiser.zero_grad()
        theirs(whole).sin().sum().backward()
        (parallel(whole.split(sizes, 1)[RANK]).sin().sum() * WORLD).backward()  # It averages.
        optimiser.step()
    assert_close(ours.state_dict(), theirs.state_dict())


if __name__ == "__main__":
    patience = datetime.timedelta(seconds=120)
    store = dist.FileStore(sys.argv[3], WORLD)
    dist.init_process_group("gloo", timeout=patience, world_size=WORLD, rank=RANK, store=store)
    for case in (
        uneven_and_empty_ranks_act_as_one_batch,
        a_rank_may_hold_one_value_per_channel,
        a_batch_that_is_empty_everywhere_changes_no_statistic,
        a_subgroup_shares_with_its_members_alone,
        each_direction_makes_one_collective_and_evaluation_none,
        a_count_above_2_to_the_24_is_exact,
        a_compiled_module_shares_too,
        data_parallel_training_follows_one_process,
    ):
        torch.manual_seed(0)
        case()
    dist.barrier()
    dist.destroy_process_group()
