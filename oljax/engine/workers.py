"""Where tiles are played: on threads of this process, or on a Dask cluster."""

import itertools
import threading
import warnings
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import jax

from oljax.core import checks
from oljax.engine.jobs import Job, Report
from oljax.engine.loading import Unfinished
from oljax.engine.tiling import cores


class Threads:
    """A thread for each core, or for each accelerator. Compiled code releases the GIL."""

    seconds = 0.15
    """How long a task lasts, and so how soon Ctrl-C is obeyed."""

    def __init__(self, count: Any, devices: Any) -> None:
        self._devices = _check_devices(devices)
        self.device = self._devices[0]
        if count is None:
            count = cores() if self.device.platform == "cpu" and len(self._devices) == 1 else len(self._devices)
        self.count = checks.count("workers", count, 1, 4096)

    def start(self, jobs: Sequence[Job]) -> None:
        devices, self._mine = itertools.cycle(self._devices), threading.local()
        self._pool = ThreadPoolExecutor(self.count, "oljax", lambda: setattr(self._mine, "device", next(devices)))

    def submit(self, job: Job, tiles: Sequence[range], unfinished: Unfinished | None) -> Future[Report]:
        return self._pool.submit(lambda: job.play(tiles, unfinished, self.seconds, self._mine.device))

    def stop(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)


class Cluster:
    """Each thread of each Dask worker plays on that worker's first device. Dask redoes the tasks of a lost worker."""

    def __init__(self, client: Any) -> None:
        if not (hasattr(client, "get_executor") and hasattr(client, "nthreads")):
            raise TypeError(f"executor must be a dask.distributed.Client, not {type(client).__name__}")
        self._client, self.device = client, jax.local_devices()[0]
        self._count_threads()

    @property
    def seconds(self) -> float:
        """How long a task lasts: this process takes in every one, so at most 50 should end in a second."""
        return max(1.5, self.count / 50)

    def start(self, jobs: Sequence[Job]) -> None:
        import cloudpickle

        self._places = {job: place for place, job in enumerate(jobs)}
        # Sent as a task and not scattered: the scheduler keeps a task, so it outlives the workers that hold its result.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            self._jobs = self._client.submit(cloudpickle.loads, cloudpickle.dumps(jobs), pure=False)
        self._executor, self._submitted = self._client.get_executor(pure=False), 0

    def submit(self, job: Job, tiles: Sequence[range], unfinished: Unfinished | None) -> Future[Report]:
        self._submitted += 1
        if self._submitted % max(8, self.count) == 0:
            self._count_threads()  # a cluster can grow while it runs
        # In an object that Dask does not search for futures, nor rebuild.
        order = _Order(self._places[job], tiles, unfinished, self.seconds, self.device.platform)
        return self._executor.submit(_play_remotely, self._jobs, order)

    def stop(self) -> None:
        self._executor.shutdown(wait=False)
        self._jobs.release()

    def _count_threads(self) -> None:
        self.count = max(1, sum(self._client.nthreads().values()))


class _Order:
    def __init__(self, *fields: Any) -> None:
        self.fields = fields


def _play_remotely(jobs: Sequence[Job], order: _Order) -> Report:
    place, tiles, unfinished, seconds, platform = order.fields
    device = jax.local_devices()[0]
    if device.platform != platform:
        raise RuntimeError(f"tiles were shaped for this process's {platform}, but a worker has a {device.platform}")
    report = jobs[place].play(tiles, unfinished, seconds, device)
    return report._replace(unfinished=report.unfinished and report.unfinished.on_host())


Workers = Threads | Cluster


def choose_workers(count: Any, devices: Any, executor: Any) -> Workers:
    if executor is None:
        return Threads(count, devices)
    if count is not None or devices is not None:
        raise ValueError("with executor=, the cluster decides the workers and devices; leave those two out")
    return Cluster(executor)


def _check_devices(devices: Any) -> list[Any]:
    if devices is None:
        local = jax.local_devices()
        return local[:1] if local[0].platform == "cpu" else local
    devices = list(devices) if isinstance(devices, list | tuple) else [devices]
    if not devices or not all(isinstance(device, jax.Device) for device in devices):
        raise TypeError(f"devices must be a list of JAX devices, such as jax.devices()[:1], not {devices!r}")
    if len({device.device_kind for device in devices}) > 1:
        raise ValueError("devices must be of one model, or the result would depend on which plays a tile")
    return devices
