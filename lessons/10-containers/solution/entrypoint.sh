#!/bin/sh
# An image's entrypoint: ENTRYPOINT ["/entrypoint.sh"]. The till itself stops perfectly.
set -e

till -migrate

# exec replaces the shell with the till, which keeps the PID and so gets the signal.
exec till -timeout 8s
