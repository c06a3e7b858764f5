# SPDX-License-Identifier: MIT
# Builds the product into build/.

HEADERS	:= $(wildcard include/*.h include/*/*.h)
EXAMPLES := $(patsubst userspace/examples/%.c,build/%,$(wildcard userspace/examples/*.c))

LIBRARY		:= build/libamdgpu-perf.so.1
LIB_HEADERS	:= $(wildcard userspace/lib/*/*.h kernel/chips/*.h userspace/metrics/*) $(HEADERS)
LIB_SOURCES	:= $(wildcard userspace/lib/*/*.c kernel/chips/*.c) build/lib/tables.c
LIB_OBJECTS	:= $(patsubst %.c,build/lib/%.o,$(LIB_SOURCES:build/lib/%=%))
LIB_LIBS	:= -ldrm_amdgpu -ldrm -lm
LIB_INCLUDES	:= -Iinclude -Ikernel -Iuserspace/lib -isystem /usr/include/libdrm
# With the libraries, for the programs that compile LIB_SOURCES into themselves.
LIB_FLAGS	:= $(LIB_INCLUDES) $(LIB_LIBS)
# For programs that use it, and find it in build/ from there or one level down.
USE_LIBRARY	:= -Iinclude $(LIBRARY) -Wl,-rpath,'$$ORIGIN:$$ORIGIN/..'

.PHONY: farm module load generate

build/lib/tables.c: $(wildcard userspace/events/* tools/events/*.py) include/amdgpu-perf/config.h
	mkdir -p $(@D) && tools/gen-events userspace/events >$@

COMPILE = mkdir -p $(@D) && $(CC) $(FLAGS) $(CPPFLAGS) $(CFLAGS) $(LIB_INCLUDES) -c -o $@ $<

build/lib/tables.o: build/lib/tables.c userspace/lib/events/tables.h
	$(COMPILE) -fPIC

build/lib/%.o: %.c $(LIB_HEADERS) | build/lib/.needs
	$(COMPILE) -fPIC

$(LIBRARY): userspace/lib/libamdgpu-perf.map $(LIB_OBJECTS)
	$(LINK) $(LIB_OBJECTS) $(LIB_LIBS) -shared \
		-Wl,-soname,$(@F),--version-script,$<,--no-undefined
	ln -sf $(@F) $(basename $@)

# $(call pkg_config,INCLUDEDIR,LIBDIR,LINKER FLAGS)
pkg_config = sed -e 's|@INCLUDEDIR@|$1|; s|@LIBDIR@|$2|; s|@RPATH@ *|$(if $3,$3 )|' \
		 -e 's|@VERSION@|$(VERSION)|' userspace/lib/amdgpu-perf.pc.in

build/amdgpu-perf.pc: userspace/lib/amdgpu-perf.pc.in Makefile | $(LIBRARY)
	$(call pkg_config,$(CURDIR)/include,$(CURDIR)/build) >$@

# The libraries of the command, each as NAME:HEADER:PACKAGE.
CLI_NEEDS	:= bpf:bpf/btf.h:libbpf-dev kmod:libkmod.h:libkmod-dev \
		   jansson:jansson.h:libjansson-dev ncursesw:curses.h:libncurses-dev \
		   microhttpd:microhttpd.h:libmicrohttpd-dev m:math.h:libc6-dev
CLI_LIBS	:= $(foreach need,$(CLI_NEEDS),-l$(firstword $(subst :, ,$(need))))
CLI_HEADERS	:= $(wildcard userspace/cli/*.h userspace/cli/*/*.h) $(LIB_HEADERS)
CLI_OBJECTS	:= $(patsubst userspace/%.c,build/%.o, \
			      $(wildcard userspace/cli/*.c userspace/cli/*/*.c))
# $(call cli_flags,WHERE THE BTF SCRIPT IS, FROM THE COMMAND'S DIRECTORY)
cli_flags	= -Iuserspace/cli -DVERSION='"$(VERSION)"' -DBTF_SCRIPT='"$1"'

build/cli/.needs: NEEDS := $(CLI_NEEDS)
build/lib/.needs: NEEDS := drm_amdgpu:libdrm/amdgpu.h:libdrm-dev
build/cli/.needs build/lib/.needs:
	@for need in $(NEEDS); do need=$${need#*:}; \
		$(CC) $(CPPFLAGS) -include $${need%:*} -E -xc /dev/null >/dev/null 2>&1 || \
			missing="$$missing $${need#*:}"; \
	done; \
	test -z "$$missing" || { echo "The command needs libraries: install$$missing," \
		"or run tools/install-deps build" >&2; exit 1; }
	@mkdir -p $(@D) && touch $@

build/cli/%.o: userspace/cli/%.c $(CLI_HEADERS) | build/cli/.needs
	$(COMPILE) $(call cli_flags,../userspace/libexec/btf)

build/amdgpu-perf: $(CLI_OBJECTS) | $(LIBRARY)
	$(LINK) $(CLI_OBJECTS) $(USE_LIBRARY) $(CLI_LIBS)

MAN_PAGES	:= $(basename $(notdir $(wildcard Documentation/man/*.[1-8].rst)))
KERNEL_DOC	?= $(firstword $(wildcard /usr/lib/linux-kbuild-*/scripts/kernel-doc))
# kernel-doc prints all its pages at once, and as Linux's section 9. Each begins with .TH.
SPLIT_PAGES	= awk -F'"' '/^\.TH/ { sub(/.* /, "", $$4); page = "$(@D)/man3/" $$4 ".3"; \
		  $$0 = ".TH " $$4 " 3 \"\" \"\" \"amdgpu-perf manual\"" } { print >page }'

# whatis takes a bare name. Long names must be neither hyphenated nor spaced out.
build/man/.made: $(wildcard Documentation/man/* Documentation/library.rst) $(HEADERS)
	@command -v rst2man >/dev/null && test -x '$(KERNEL_DOC)' || { echo "The man pages need" \
		"rst2man and kernel-doc: run tools/install-deps build, or set KERNEL_DOC" >&2; exit 1; }
	rm -rf $(@D) && mkdir -p $(@D)/man1 $(@D)/man3 $(@D)/man5
	for page in $(MAN_PAGES); do \
		rst2man --strict Documentation/man/$$page.rst $(@D)/man$${page##*.}/$$page || exit; done
	$(KERNEL_DOC) -man -no-doc-sections $$(grep -l '^/\*\*' include/amdgpu-perf/*.h) >$@
	$(SPLIT_PAGES) $@
	sed -Ei 's/^(struct|enum) (\w+ \\-)/\2/; $$a .SH "SEE ALSO"\nlibamdgpu-perf(3)' \
		$(@D)/man3/amdgpu_perf_*
	sed -i '/^\.TH/a .nr HY 0\n.nh\n.ad l' $(@D)/man?/*

include userspace/libpfm4/rules.mk

build/region build/profile: build/%: userspace/examples/%.c $(HEADERS) | $(LIBRARY)
	$(LINK) $(USE_LIBRARY)

build/pfm-count: userspace/examples/pfm-count.c | $(PFM_LIBRARY)
	$(LINK) $(PFM_FLAGS) -Wl,-rpath,'$$ORIGIN/libpfm4/lib'

build/l2-hits: userspace/examples/l2-hits.c $(HEADERS)
	$(LINK) -Iinclude

NO_HEADERS = No kernel headers in $(KDIR): install linux-headers-$$(uname -r), or set KDIR

# kbuild writes beside the sources, so it gets a tree of links to them.
farm:
	@test -e $(KDIR)/Makefile || { echo "$(NO_HEADERS)" >&2; exit 1; }
	@mkdir -p $(KOUT)
	@cp -rsf $(abspath kernel include tests/standin) $(KOUT)

KBUILD = $(MAKE) -C $(KDIR) modules M=$(abspath $(KOUT))

module: farm
	+$(KBUILD)/kernel

load: build/amdgpu-perf module
	$(SUDO) build/amdgpu-perf load --module $(KOUT)/kernel/amdgpu_perf.ko

generate:
	source=$$(tools/run-vm --print source) && tools/generate "$$source" .
