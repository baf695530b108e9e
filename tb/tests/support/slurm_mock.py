#!/usr/bin/env python3
"""Stands in for sbatch, scontrol and scancel, by the name of the link that runs it.

It has what the private cluster of slurm_cluster.sh lacks: an accounting limit, and a file system that is slow
to show results. It works in the current folder, and notes in `arrays` each array that it accepts.
    MAX_SUBMIT_JOBS  how many jobs may be in the queue
    HIDE_POINTS      if set, a job's results go to the folder `hidden`, for the test to bring back
"""
import os
import shutil
import subprocess
import sys
from pathlib import Path

QUEUE = Path("queue")  # a file for each job


def run_job(command, index):
    if "HIDE_POINTS" not in os.environ:
        return subprocess.run(command, env=os.environ | {"SLURM_ARRAY_TASK_ID": str(index)}, check=True)
    _, script, program, batch, first = command
    copy = Path("hidden/slurm/1")
    for folder in (copy, Path("hidden/points")):
        folder.mkdir(parents=True, exist_ok=True)
    shutil.move(Path(batch, f"{int(first) + index}.task"), copy / "0.task")
    return subprocess.run([program, "sweep-task", copy / "0.task"], check=True)


def sbatch(words):
    array = next(word for word in words if word.startswith("--array=")).removeprefix("--array=")
    jobs = [QUEUE / f"{os.getpid()}_{index}" for index in range(int(array.split("%")[0].split("-")[1]) + 1)]
    QUEUE.mkdir(exist_ok=True)
    if len(os.listdir(QUEUE)) + len(jobs) > int(os.environ.get("MAX_SUBMIT_JOBS", 1000)):
        sys.exit("sbatch: error: AssocMaxSubmitJobLimit\nsbatch: error: Batch job submission failed: Job "
                 "violates accounting/QOS policy (job submit limit, user's size and/or time limits)")
    with open("arrays", "a") as log:
        print(array, file=log)
    for job in jobs:
        job.touch()
    print(os.getpid(), flush=True)
    if os.fork() == 0:  # jobs outlive their sbatch
        for index, job in enumerate(jobs):
            run_job(["sh", *words[-4:]], index)
            job.unlink()
        os._exit(0)
    os.wait()


if Path(sys.argv[0]).name == "scontrol":
    print("MaxArraySize = 1001")
elif Path(sys.argv[0]).name == "sbatch":
    sbatch(sys.argv[1:])
