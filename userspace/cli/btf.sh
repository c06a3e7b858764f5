#!/bin/bash
# SPDX-License-Identifier: MIT
# amdgpu-perf btf: makes the BTF that "load" needs, from the source of an amdgpu that DKMS built.
#
# The driver's structures depend on its own flags, and on headers that its build generates. So
# this follows the tree's dkms.conf in a copy of the tree, as DKMS does, after cutting the
# driver down to three objects.
set -eu

usage='usage: amdgpu-perf btf [--kernel RELEASE] [--headers DIR] [--output FILE] [SOURCE]

  SOURCE            the tree with dkms.conf (default: the one that DKMS installed)
  --kernel RELEASE  the kernel that amdgpu was built for (default: the running one)
  --headers DIR     its headers (default: /lib/modules/RELEASE/build)
  --output FILE     write FILE, not the file where amdgpu-perf load looks'

die() {
	echo "amdgpu-perf: $1" >&2
	exit "${2:-1}"
}

# Where amdgpu-perf load looks; see find_btf().
default_output() {
	local checksum

	checksum=$(/sbin/modinfo -k "$release" -F srcversion amdgpu 2>/dev/null) ||
		die "Linux $release has no amdgpu module: pass --output FILE"
	echo "/var/lib/amdgpu-perf/$release${checksum:+-$checksum}.btf"
}

default_source() {
	local installed
	installed=/var/lib/dkms/amdgpu/kernel-$release-$(uname -m)

	realpath -eq "$installed/../../source" ||
		die "DKMS has installed no amdgpu for Linux $release: name its source tree"
}

# sed replaces a symbolic link, where >> would write to the original tree.
append() {
	sed -i "\$r /dev/stdin" "$1"
}

# Two of the driver's files define the functions that the module calls. Ours adds every type.
cut_down() {
	local top=Makefile

	[ ! -e Kbuild ] || top=Kbuild
	printf '\n%s\n' 'obj-m := amd/amdgpu/' | append $top
	append amd/amdgpu/Makefile <<-'EOF'

		amdgpu-y := amdgpu_gfx.o amdgpu_rlc.o all_types.o
		amdgpu-m :=
		ccflags-y += -g $(call cc-option,-gno-split-dwarf)
		ccflags-y += $(call cc-option,-femit-struct-debug-detailed=any)
		CFLAGS_all_types.o := -fno-eliminate-unused-debug-types
	EOF
	cat >amd/amdgpu/all_types.c <<-'EOF'
		#include <linux/module.h>
		#include "amdgpu.h"
		#include "amdgpu_reset.h"
		#if __has_include("amdgpu_xcp.h")
		#include "amdgpu_xcp.h"
		#endif
		MODULE_LICENSE("GPL");
	EOF
	rm -f amd/amdgpu/amdgpu.o
}

# dkms.conf is a bash script, which may use the variables that DKMS sets. Its hooks have arguments.
# shellcheck disable=SC1091,SC2034,SC2086
build() (
	set +eu
	kernelver=$release kernel_source_dir=$headers arch=$(uname -m)
	dkms_tree=$scratch module=amdgpu module_version=btf
	export TMPDIR=$scratch KBUILD_MODPOST_WARN=1 KBUILD_MODPOST_NOFINAL=1
	unset MAKEFLAGS
	. ./dkms.conf
	make=${MAKE[0]:-make -C $kernel_source_dir M=$PWD}

	[ -z "$PRE_BUILD" ] || ./$PRE_BUILD || exit
	eval "${make/#make/make -j$(nproc) KERNELRELEASE=$kernelver}"
	[ -z "$POST_BUILD" ] || ./$POST_BUILD
)

words=$(getopt -n amdgpu-perf -o h -l kernel:,headers:,output:,help -- "$@") || exit 2
eval "set -- $words"
release=$(uname -r) headers='' output=''
while [ "$1" != -- ]; do
	case $1 in
	--kernel)	release=$2 ;;
	--headers)	headers=$2 ;;
	--output)	output=$2 ;;
	*)		echo "$usage"; exit ;;
	esac
	shift 2
done
[ $# -le 2 ] || die "it takes one source tree; see amdgpu-perf btf --help" 2

source=${2:-$(default_source)}
for file in dkms.conf amd/amdgpu/amdgpu.h; do
	[ -f "$source/$file" ] || die "$source has no $file: it is not amdgpu's tree for DKMS"
done
headers=$(realpath -m "${headers:-/lib/modules/$release/build}")
[ -e "$headers/Makefile" ] || die "no kernel headers in $headers: install linux-headers-$release"
command -v pahole >/dev/null || die "it needs pahole: install the package of that name, or dwarves"
if [ -z "$output" ]; then
	output=$(default_output)
	mkdir -p "${output%/*}" 2>/dev/null || true
fi
[ ! -d "$output" ] || die "$output is a directory"
[ -w "$(dirname "$output")" ] || die "cannot write $output: run as root, or pass --output FILE"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
tree=$scratch/amdgpu/btf/build
mkdir -p "$tree"
cp -R "$source/." "$tree"
chmod -R u+w "$tree"

# The object alone counts: the module around it lacks the rest of the driver.
(cd "$tree" && cut_down && build) </dev/null >"$scratch/log" 2>&1 || true
if [ ! -e "$tree/amd/amdgpu/amdgpu.o" ]; then
	tail -n 20 "$scratch/log" >&2
	die "$source does not build for Linux $release"
fi
pahole --btf_encode_detached="$scratch/btf" "$tree/amd/amdgpu/amdgpu.o"
install -m 644 "$scratch/btf" "$output"
echo "$output"
