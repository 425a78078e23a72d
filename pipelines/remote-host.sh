#!/bin/bash
# SPDX-License-Identifier: LGPL-2.1-or-later
# Runs a graph on the stream from remote-client.sh, and sends the result back. The client must be
# waiting already. The graph is chosen here, never by the client.
#
#   remote-host.sh 192.0.2.1:5001 192.0.2.2:5000 location=edges.msdag cuda-device-id=1
set -euo pipefail

(($# >= 3)) || { echo "usage: $0 CLIENT:PORT HOST:PORT PROPERTY=VALUE..." >&2 && exit 2; }
client=$1 host=$2
shift 2

exec gst-launch-1.0 --quiet tcpserversrc host="${host%:*}" port="${host##*:}" blocksize=1048576 \
  ! gdpdepay ! msdagbin "$@" ! gdppay \
  ! tcpclientsink host="${client%:*}" port="${client##*:}" sync=false
