#!/usr/bin/env bash
# Runs a command beside a one-node Slurm of its own. The cluster lives in new network and process
# namespaces: it has only a loopback interface, and its daemons cannot outlive the command.
set -euo pipefail

if [[ ${1:-} != --inside ]]; then
    ((EUID == 0)) || { echo "slurmd and the namespaces need root" >&2 && exit 2; }
    # shellcheck source=scripts/packages.sh
    source "$(dirname "$0")/../../scripts/packages.sh"
    install_packages slurmctld slurmd slurm-client munge iproute2 bats jq
    exec unshare --net --pid --kill-child --mount-proc "$0" --inside "$@"
fi
shift

home=$(mktemp -d)
trap 'rm -rf "$home"' EXIT
chmod 755 "$home"
ip link set lo up
ip address add 127.0.0.2/8 dev lo # getaddrinfo() takes 127.0.0.1 alone for no IPv4 at all

export SLURM_CONF=$home/slurm.conf
cat >"$SLURM_CONF" <<END
ClusterName=tilebench
SlurmctldHost=$(hostname -s)(127.0.0.1)
AuthInfo=socket=$home/munge.socket
StateSaveLocation=$home/state
SlurmdSpoolDir=$home/spool
SlurmctldPidFile=$home/slurmctld.pid
SlurmdPidFile=$home/slurmd.pid
ProctrackType=proctrack/linuxproc
MailProg=/bin/true
SchedulerParameters=batch_sched_delay=0,sched_interval=1
NodeName=node NodeAddr=127.0.0.1 CPUs=$(nproc)
PartitionName=main Nodes=node Default=YES
END

mungekey --create --keyfile "$home/munge.key"
munged --key-file "$home/munge.key" --socket "$home/munge.socket" --pid-file "$home/munge.pid" \
    --log-file "$home/munge.log" --seed-file "$home/munge.seed"
mkdir "$home/state" "$home/spool"
slurmctld -D >"$home/slurmctld.log" 2>&1 &
slurmd -D -N node >"$home/slurmd.log" 2>&1 &

until [[ $(sinfo --noheader --format %t 2>/dev/null) == idle ]]; do
    ((SECONDS < 30)) || { tail "$home"/*.log >&2 && exit 1; }
    sleep 0.5
done
"$@"
