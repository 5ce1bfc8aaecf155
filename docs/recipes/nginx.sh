#!/bin/sh
# nginx reads no variables, so this writes its configuration into the folder $1.
set -e
sed "s/PORT/$PORT/" nginx.conf >"$1/nginx.conf"
exec nginx -e stderr -p "$1" -c nginx.conf
