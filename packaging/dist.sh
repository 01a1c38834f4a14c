#!/bin/sh
# Builds tarballs and packages into $DIST, for `make dist`: dist.sh VERSION
set -eu
export VERSION="$1" ARCH
dist=${DIST:-dist}
nfpm=github.com/goreleaser/nfpm/v2/cmd/nfpm@v2.45.2
recipe=$PWD/packaging/nfpm.yaml

for platform in ${PLATFORMS:-linux/amd64 linux/arm64 darwin/amd64 darwin/arm64}; do
	os=${platform%/*} ARCH=${platform#*/}
	name=seance-$VERSION-$os-$ARCH
	tree=$dist/$name
	rm -rf "$tree"
	eval "GOOS=$os GOARCH=$ARCH $BUILD -o \"\$tree/bin/seance\" ./cmd/seance"
	packaging/share.sh resources/bin/seance "$tree/share"
	mkdir -p "$tree/share/doc/seance"
	cp -R README.md docs "$tree/share/doc/seance"
	# Otherwise the tar of macOS adds a ._ file for each that has attributes.
	COPYFILE_DISABLE=1 tar -czf "$tree.tar.gz" -C "$dist" "$name"
	if [ "$os" = linux ]; then
		for packager in deb rpm; do
			(cd "$tree" && go run "$nfpm" package --config "$recipe" --packager $packager --target ..)
		done
	fi
	rm -rf "$tree"
done
