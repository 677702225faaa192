#!/bin/bash
# Runs a daemon beside a simulation that sends to the default endpoint:
#
#     sbatch phasewatch.sbatch silica python quench.py
#
#SBATCH --nodes=1
#SBATCH --cpus-per-task=8
#SBATCH --time=24:00:00
#SBATCH --signal=B:TERM@300
set -euo pipefail

model=$1
shift
sockets=$(mktemp -d /tmp/phasewatch-XXXXXX)  # a socket's path must be short, and on this node
export PHASEWATCH_ENDPOINT=ipc://$sockets/frames

NUMBA_NUM_THREADS=${PHASEWATCH_THREADS:-2} phasewatch serve --model "$model" --out "${PHASEWATCH_OUT:-runs}" \
    --dashboard off > "$sockets/ready" &
daemon=$!
# However the job ends, the daemon stores what it has and finishes the runs that have ended.
trap 'kill -TERM $daemon 2> /dev/null && wait $daemon; rm -rf "$sockets"' EXIT
until grep -q ^ready "$sockets/ready"; do
    kill -0 $daemon
    sleep 0.2
done

"$@" &
simulation=$!
trap 'kill -TERM $simulation; wait $simulation' TERM  # five minutes before the time limit
wait $simulation
