#!/bin/bash
# SPDX-License-Identifier: LGPL-2.1-or-later
# Sends a stream through ssh to msdagbin on another machine, and takes the result back.
#
#   remote.sh gpu-host "v4l2src ! videoconvert" "videoconvert ! autovideosink" dag="1 - in"
#
# GDP carries caps and timestamps with the raw buffers. The status is the host's, which is 255 if
# ssh itself fails. If that is 0, it is the source's, and then the sink's.
set -u

usage() {
  cat >&2 <<END
usage: $0 [OPTION...] [USER@]HOST SOURCE SINK PROPERTY=VALUE...

  SOURCE, SINK          parts of a launch line, which run here
  PROPERTY=VALUE        for msdagbin on the host, as on a launch line; files are the host's
  -e NAME=VALUE         sets a variable on the host, such as GST_PLUGIN_PATH
  -F, -i, -J, -o, -p    as for ssh, each with its value
END
  exit 2
}

# ssh hands the host's shell one line, so each word goes in single quotes.
quote() {
  local word escaped="'\\''"
  for word; do printf "'%s' " "${word//\'/"$escaped"}"; done
}

# As wait, but a signal that this script catches does not end it.
await() {
  while kill -0 "$1"; do wait "$1"; done
  wait "$1"
} 2>/dev/null

ssh_options=() variables=()
while getopts e:F:i:J:o:p: option; do
  case $option in
    e) if [[ $OPTARG == [A-Za-z_]*=* ]]; then variables+=("$OPTARG"); else usage; fi ;;
    \?) usage ;;
    *) ssh_options+=("-$option" "$OPTARG") ;;
  esac
done
shift $((OPTIND - 1))
(($# >= 4)) || usage
host=$1
# gst-launch-1.0 joins its arguments with single spaces, which gives back these very texts.
mapfile -t -d ' ' source < <(printf %s "$2")
mapfile -t -d ' ' sink < <(printf %s "$3")
shift 3

# The stream leaves by descriptor 3, so that nothing that is printed can get into it. The host is
# not quiet, since that would hide its warnings.
receive=(fdsrc blocksize=1048576 ! gdpdepay) send=(gdppay ! fdsink fd=3 sync=false)
command=$(quote env "${variables[@]}" gst-launch-1.0 "${receive[@]}" ! msdagbin "$@" ! "${send[@]}")

work=$(mktemp -d) || exit
trap 'jobs -pr | xargs -r kill 2>/dev/null; rm -rf "$work"' EXIT
mkfifo "$work/up" "$work/down" || exit

# Through setsid, Ctrl-C reaches only this script. The first ends the stream at its source, so that
# the sink can finish its file, and the second quits at once.
setsid gst-launch-1.0 --quiet --eos-on-shutdown "${source[@]}" ! "${send[@]}" \
  <&0 3>"$work/up" >&2 &
source_pid=$!
trap 'trap - INT; kill -INT $source_pid 2>/dev/null' INT
stop_source() { kill -USR1 $source_pid 2>/dev/null; }

ssh -T "${ssh_options[@]}" -- "$host" "exec $command 3>&1 >&2" <"$work/up" >"$work/down" &
host_pid=$!

# If the sink ends early, the host still gets to the end of its stream and gives its own status.
{
  setsid gst-launch-1.0 --quiet "${receive[@]}" ! "${sink[@]}"
  status=$?
  stop_source
  cat >/dev/null
  exit $status
} <"$work/down" &
sink_pid=$!

await $host_pid
host_status=$?
stop_source
await $source_pid
source_status=$?
((source_status != 128 + $(kill -l USR1))) || source_status=0
await $sink_pid
sink_status=$?
exit $((host_status ? host_status : source_status ? source_status : sink_status))
