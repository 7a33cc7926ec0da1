#!/usr/bin/env bash
# Runs a command beside a single-node Slurm with two fake GPUs. Needs root, and Debian's
# slurmctld, slurmd, slurm-client, munge and iproute2.
#
# Slurm lives in network, mount and process namespaces of its own. So it has only a loopback
# device, the machine's /etc/slurm stays as it is, and every daemon ends with this script.
set -euo pipefail

if [[ "${1:-}" != --inside ]]; then
    exec unshare --net --mount --pid --fork --kill-child --mount-proc bash "$0" --inside "$@"
fi
shift

scratch=$(mktemp -d)
trap 'kill $(cat "$scratch"/*.pid) 2>/dev/null; sleep 1; rm -rf "$scratch"' EXIT
chmod 755 "$scratch"
mkdir "$scratch"/{etc,state,spool}
# Job steps ignore SLURM_CONF, so the files must be in the default folder.
mount --bind "$scratch/etc" /etc/slurm
ip link set lo up
# With a single address, Slurm resolves no host at all.
ip address add 127.0.0.2/8 dev lo
mknod "$scratch/gpu0" c 1 3
mknod "$scratch/gpu1" c 1 5
host=$(hostname -s)

cat >/etc/slurm/slurm.conf <<CONF
ClusterName=test
SlurmctldHost=$host(127.0.0.1)
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket=$scratch/munge.socket
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation=$scratch/state
SlurmdSpoolDir=$scratch/spool
SlurmctldPidFile=$scratch/slurmctld.pid
SlurmdPidFile=$scratch/slurmd.pid
SlurmctldLogFile=$scratch/slurmctld.log
SlurmdLogFile=$scratch/slurmd.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
AccountingStorageType=accounting_storage/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
DefMemPerCPU=500
ReturnToService=2
MinJobAge=3600
GresTypes=gpu
NodeName=$host NodeAddr=127.0.0.1 CPUs=2 RealMemory=8000 Gres=gpu:fake:2
PartitionName=main Nodes=ALL Default=YES MaxTime=INFINITE State=UP
CONF
echo "Name=gpu Type=fake File=$scratch/gpu[0-1]" >/etc/slurm/gres.conf
echo "CgroupPlugin=cgroup/v1" >/etc/slurm/cgroup.conf

mungekey --create --keyfile "$scratch/munge.key"
munged --force --key-file "$scratch/munge.key" --socket "$scratch/munge.socket" \
    --pid-file "$scratch/munged.pid" --log-file "$scratch/munged.log" --seed-file "$scratch/seed"
slurmctld
slurmd
for _ in $(seq 60); do
    if [[ "$(sinfo --noheader --format %t)" == idle ]]; then
        "$@"
        exit
    fi
    sleep 1
done
tail "$scratch"/*.log
echo "The Slurm node did not come up." >&2
exit 1
