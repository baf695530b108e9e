#!/usr/bin/env bash
# Usage: slurm_cluster.sh COMMAND...
# Runs a command beside a private one-node Slurm cluster, which listens on loopback only, takes arrays of at most
# 3 jobs, and keeps its files in ./cluster. It has no authentication, so it is for a test only.
# Exits with 77 for a user other than root.
set -euo pipefail
PATH=$PATH:/usr/sbin
((EUID == 0)) || exit 77
hash slurmctld slurmd sbatch

state=$PWD/cluster
mkdir -p "$state/controller" "$state/node"
read -r controller_port node_port < <(python3 -c '
import socket
print(*[each.getsockname()[1] for each in [socket.create_server(("127.0.0.1", 0)) for _ in range(2)]])')

unset "${!SLURM_@}" "${!SBATCH_@}"
export SLURM_CONF=$state/slurm.conf
cat >"$SLURM_CONF" <<EOF
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=$controller_port
SlurmdPort=$node_port
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthType=auth/none
CredType=cred/none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SlurmUser=root
StateSaveLocation=$state/controller
SlurmdSpoolDir=$state/node
SlurmctldPidFile=$state/controller.pid
SlurmdPidFile=$state/node.pid
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
ReturnToService=2
MaxArraySize=3
NodeName=node NodeHostname=localhost NodeAddr=127.0.0.1 CPUs=4
PartitionName=main Nodes=node Default=YES State=UP
EOF

daemons=()
stop() {
  timeout 5 scancel --partition=main || true
  for _ in {1..100}; do
    [[ -n $(timeout 5 squeue --noheader) ]] || break
    sleep 0.1
  done
  kill "${daemons[@]}" || true
  wait
}
trap stop EXIT
setpriv --pdeathsig TERM slurmctld -D >"$state/controller.log" 2>&1 &
daemons+=($!)
setpriv --pdeathsig TERM slurmd -D -N node >"$state/node.log" 2>&1 &
daemons+=($!)

until [[ $(sinfo --noheader --format=%t 2>/dev/null) == idle ]]; do
  if ((SECONDS > 60)); then
    tail "$state"/*.log >&2
    exit 1
  fi
  sleep 0.2
done
"$@"
