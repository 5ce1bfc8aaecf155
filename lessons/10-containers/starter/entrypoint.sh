#!/bin/sh
# An image's entrypoint: ENTRYPOINT ["/entrypoint.sh"]. The till itself stops perfectly.
set -e

till -migrate

# TODO: `docker stop` sends SIGTERM to this script's process alone, and SIGKILL 10 s later.
# Let the till hear the first, and be done before the second. A charge can take 5 s.
till -timeout 30s
