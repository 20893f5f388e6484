#!/usr/bin/env bash
# Run the demo through a one-node Slurm that listens on loopback in a network namespace of its own.
# Needs root, and Debian's slurmctld, slurmd, munge and iproute2. Nothing outside the run is changed.
if [ -z "${IN_NAMESPACE:-}" ]; then
    root=$(cd "$(dirname "$0")/../.." && pwd)
    make -s -C "$root" .venv/.core
    "$root/.venv/bin/pip" install --quiet --constraint "$root/requirements.lock" --editable "$root[slurm]"
    IN_NAMESPACE=1 exec unshare --net --uts --mount --pid --fork --mount-proc bash "$0"
fi
hostname localhost
ip link set lo up
ip address add 127.0.0.2/8 dev lo # Slurm's look-ups fail while 127.0.0.1 is the only address
source "$(dirname "$0")/demo.sh"

mount -t tmpfs tmpfs /etc/slurm
mount -t tmpfs tmpfs /run
mkdir /run/munge state spool
cat >/etc/slurm/slurm.conf <<EOF
ClusterName=loopback
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
StateSaveLocation=$scratch/state
SlurmdSpoolDir=$scratch/spool
SlurmctldLogFile=$scratch/slurmctld.log
SlurmdLogFile=$scratch/slurmd.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
MinJobAge=3600
NodeName=localhost NodeAddr=127.0.0.1 CPUs=16 RealMemory=64000 State=UNKNOWN
PartitionName=main Nodes=localhost Default=YES MaxTime=INFINITE State=UP
EOF
mungekey --create --keyfile munge.key
munged --force --key-file "$scratch/munge.key" --log-file "$scratch/munge.log" --seed-file "$scratch/seed"
slurmctld
slurmd
timeout 60 bash -c 'until sinfo -h -o %t | grep -qx idle; do sleep 1; done'

PATH="$bin:$PATH" quietly snakemake --snakefile "$root/Snakefile" --directory work \
    --profile "$root/profiles/slurm" --slurm-status-command squeue \
    --slurm-init-seconds-before-status-checks 2 --seconds-between-status-checks 2
gives_the_demo work Slurm
echo "$(find work/results/store -name '*.job.json' | wc -l) jobs ran in $(squeue -h -t all | wc -l) submissions"
