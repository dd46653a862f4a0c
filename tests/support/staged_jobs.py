"""What runs on the machines in the screenshots."""

from staged_machine import Load, Process, steady


def phases(loading: float, training: float, validating: float, saving: float) -> Load:
    """Follows the epochs of the scenario two_gpus.json."""
    def load(seconds: float) -> float:
        at = seconds % 20
        return loading if at < 2 or at >= 18.5 else training if at < 13 else validating if at < 17 else saving
    return load


def taking_turns(turn: int, load: Load) -> Load:
    return lambda seconds: load(seconds) * (1 if (seconds + turn * 0.9) % 1.8 < 1.1 else 0.25)


def worker(number: int) -> Process:
    load = taking_turns(number, phases(0.98, 0.85, 0.4, 0))
    return Process(4170 + 10 * number, 4121, "python train.py", 1900 + 140 * number, {"pt_data_worker": load},
                   "pt_data_worker")


def rank(number: int) -> Process:
    """The PIDs are those of machines/server-8-gpus, where GPU 5 straggles."""
    threads = {
        "python": steady(0.99) if number == 5 else taking_turns(number, steady(0.8)),
        "pt_autograd_0": steady(0.2 if number == 5 else 0.55),
        "pt_nccl_watchdg": steady(0.02),
    }
    return Process(4121 + number, 4100, "python train.py --config llama_70b.yaml", 11_000 + 300 * number, threads)


def solver(number: int) -> Process:
    def load(thread: int) -> Load:
        return lambda seconds: 0.9 if (seconds + number * 1.3) % 9 < 2 + thread * 7 % 6 else 0.05

    threads = {"solver": steady(0.9), **{f"omp-{thread}": load(thread) for thread in range(1, 50)}}
    return Process(5000 + 100 * number, 4900, "./solver wing.mesh", 2400 + 90 * number, threads,
                   waiting=0.6 if number % 4 == 1 else 0.01)


IDLE = [
    Process(1, 0, "/sbin/init", 13, name="systemd"),
    Process(512, 1, "/lib/systemd/systemd-journald", 48, name="systemd-journal"),
    Process(731, 1, "/usr/bin/dbus-daemon --system", 5),
    Process(744, 1, "/usr/sbin/chronyd", 3),
    Process(760, 1, "/usr/sbin/cron -f", 2),
    Process(802, 1, "/usr/bin/containerd", 61, {"containerd": steady(0.01)}),
    Process(815, 1, "/usr/bin/node_exporter", 24, {"node_exporter": steady(0.02)}),
    Process(850, 1, "/usr/sbin/sshd -D", 9),
    Process(2210, 850, "sshd: ada@pts/0", 7, name="sshd"),
    Process(2216, 2210, "-bash", 5, name="bash"),
    Process(3050, 2216, "rsync -a shards/ /scratch/shards/", 38, {"rsync": steady(0.14)}),
    Process(2301, 1, "tmux new -s train", 6, name="tmux: server"),
    Process(2302, 2301, "-bash", 5, name="bash"),
]
TRAINING = [
    *IDLE,
    Process(2340, 2301, "tensorboard --logdir runs", 410, {"tensorboard": steady(0.03)}),
    Process(4121, 2302, "python train.py --config vit_large.yaml", 9400, {
        "python": phases(0.2, 0.93, 0.7, 0.35),
        "pt_autograd_0": phases(0, 0.62, 0, 0),
        "pt_autograd_1": phases(0, 0.48, 0, 0),
        "pin_memory": phases(0.5, 0.3, 0.15, 0),
        "checkpoint": phases(0, 0, 0, 0.97),
    }),
    *map(worker, range(3)),
    Process(4200, 1, "tritonserver --model-repository /models", 5200, {"tritonserver": steady(0.22)}),
]
EIGHT_RANKS = [*IDLE, Process(4100, 2302, "torchrun --nproc-per-node 8 train.py", 310), *map(rank, range(8))]
THOUSAND_THREADS = [*IDLE, Process(4900, 2302, "mpirun -n 20 ./solver wing.mesh", 22), *map(solver, range(20))]
