#!/bin/sh
# Turns an installed tree, in STAGE/debian/perftape, into a Debian package in OUT.
# usage: deb.sh STAGE VERSION OUT
set -eu
cd "$1"
root=debian/perftape
strip --strip-unneeded $root/usr/bin/* $root/usr/lib/*/libperftape.so.*.*
strip --strip-debug $root/usr/lib/*/libperftape.a
gzip -9n $root/usr/share/man/*/*
mv $root/usr/share/doc/perftape/LICENSE $root/usr/share/doc/perftape/copyright

mkdir $root/DEBIAN
printf 'Source: perftape\n\nPackage: perftape\nArchitecture: any\n' >debian/control
depends=$(dpkg-shlibdeps -O $root/usr/bin/* $root/usr/lib/*/libperftape.so.*.*)
echo "libperftape 1 perftape (>= $2)" >$root/DEBIAN/shlibs
echo 'activate-noawait ldconfig' >$root/DEBIAN/triggers
cat >$root/DEBIAN/control <<END
Package: perftape
Version: $2
Architecture: $(dpkg --print-architecture)
Maintainer: ${DEBFULLNAME:-The perftape authors} <${DEBEMAIL:-root@localhost}>
Section: devel
Priority: optional
Installed-Size: $(du -sk $root | cut -f1)
Depends: ${depends#shlibs:Depends=}, libdw1
Recommends: libpfm4
Description: flight recorder for Linux performance counters
 Records perf_event counters to a compact, crash-safe file, and replays,
 compares and converts recordings on any machine. Includes libperftape.
END
chmod -R go=rX $root
dpkg-deb --root-owner-group --build $root "$3"
