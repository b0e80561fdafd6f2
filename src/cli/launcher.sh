#!/bin/sh
# The archive's bin/restep. The program finds its libraries from its own place, which the dynamic loader reads from
# /proc. A bare chroot has no /proc, so there the loader is told.
self=$0
[ ! -L "$self" ] || self=$(readlink -f "$self")
case $self in
  /*) ;;
  *) self=$PWD/$self ;;
esac
folder=${self%/*}/../libexec
[ -e /proc/self/exe ] || export LD_ORIGIN_PATH="$folder"
exec "$folder/restep" "$@"
