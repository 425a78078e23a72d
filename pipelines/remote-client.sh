#!/bin/bash
# SPDX-License-Identifier: LGPL-2.1-or-later
# Sends a stream to a GPU host, and takes the result back. Start this first, then remote-host.sh.
#
#   remote-client.sh 192.0.2.1:5001 192.0.2.2:5000 "v4l2src ! videoconvert" "videoconvert ! autovideosink"
#
# GDP carries caps and timestamps with the raw buffers, and TCP makes the sender wait for the host.
# Nothing is encrypted or authenticated, so use a network that you trust.
set -euo pipefail

(($# == 4)) || { echo "usage: $0 CLIENT:PORT HOST:PORT SOURCE SINK" >&2 && exit 2; }
client=$1 host=$2
read -ra source <<<"$3"
read -ra sink <<<"$4"

gst-launch-1.0 --quiet tcpserversrc host="${client%:*}" port="${client##*:}" blocksize=1048576 \
  ! gdpdepay ! "${sink[@]}" &
receiver=$!
trap 'kill $receiver 2>/dev/null || true' EXIT

echo "Waiting for $host"
until problem=$(LC_ALL=C gst-launch-1.0 --quiet "${source[@]}" ! gdppay \
  ! tcpclientsink host="${host%:*}" port="${host##*:}" sync=false 2>&1); do
  [[ $problem == *"Connection refused"* ]] || { echo "$problem" >&2 && exit 1; }
  kill -0 $receiver 2>/dev/null || exit 1
  sleep 0.2
done
wait $receiver
