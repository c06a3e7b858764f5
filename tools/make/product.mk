# SPDX-License-Identifier: MIT
# Builds the product into build/.

HEADERS	:= $(wildcard include/*.h include/*/*.h)
EXAMPLES := $(patsubst userspace/examples/%.c,build/%,$(wildcard userspace/examples/*.c))

LIBRARY		:= build/libamdgpu-perf.so.1
LIB_HEADERS	:= $(wildcard userspace/lib/*.h kernel/chips/*.h) $(HEADERS)
LIB_SOURCES	:= $(wildcard userspace/lib/*.c kernel/chips/*.c) build/lib/tables.c
LIB_OBJECTS	:= $(patsubst %.c,build/lib/%.o,$(LIB_SOURCES:build/lib/%=%))
LIB_FLAGS	:= -Iinclude -Ikernel -Iuserspace/lib
# For programs that use it, and find it in build/ from there or one level down.
USE_LIBRARY	:= -Iinclude $(LIBRARY) -Wl,-rpath,'$$ORIGIN:$$ORIGIN/..'

.PHONY: farm module load generate

build/lib/tables.c: $(wildcard userspace/events/* tools/events/*.py) include/amdgpu-perf/config.h
	mkdir -p $(@D) && tools/gen-events library >$@

COMPILE = mkdir -p $(@D) && $(CC) $(FLAGS) $(CPPFLAGS) $(CFLAGS) $(LIB_FLAGS) -fPIC -c -o $@ $<

build/lib/tables.o: build/lib/tables.c userspace/lib/tables.h
	$(COMPILE)

build/lib/%.o: %.c $(LIB_HEADERS)
	$(COMPILE)

$(LIBRARY): userspace/lib/libamdgpu-perf.map $(LIB_OBJECTS)
	$(LINK) $(LIB_OBJECTS) -shared -Wl,-soname,$(@F),--version-script,$<,--no-undefined
	ln -sf $(@F) $(basename $@)

build/amdgpu-perf.pc: userspace/lib/amdgpu-perf.pc.in Makefile | $(LIBRARY)
	sed 's|@INCLUDEDIR@|$(CURDIR)/include|; s|@LIBDIR@|$(CURDIR)/build|; s|@VERSION@|$(VERSION)|' \
		$< >$@

CLI_SOURCES := $(wildcard userspace/cli/*.[ch] userspace/cli/*/*.[ch] userspace/metrics/*) $(HEADERS)

build/amdgpu-perf: $(CLI_SOURCES) | $(LIBRARY)
	$(LINK) -DVERSION='"$(VERSION)"' $(USE_LIBRARY) -lbpf -lkmod -ljansson -lm \
		-lncursesw -lmicrohttpd

include userspace/libpfm4/rules.mk

build/region: userspace/examples/region.c $(HEADERS) | $(LIBRARY)
	$(LINK) $(USE_LIBRARY)

build/pfm-count: userspace/examples/pfm-count.c | $(PFM_LIBRARY)
	$(LINK) $(PFM_FLAGS) -Wl,-rpath,'$$ORIGIN/libpfm4/lib'

build/l2-hits: userspace/examples/l2-hits.c $(HEADERS)
	$(LINK) -Iinclude

# kbuild writes beside the sources, so it gets a tree of links to them.
farm:
	@test -e $(KDIR)/Makefile || { echo "No kernel headers in $(KDIR):" \
		"install linux-headers-$$(uname -r), or set KDIR" >&2; exit 1; }
	@mkdir -p $(KOUT)
	@cp -rsf $(abspath kernel include tests/standin) $(KOUT)

KBUILD = $(MAKE) -C $(KDIR) modules M=$(abspath $(KOUT))

module: farm
	+$(KBUILD)/kernel

load: build/amdgpu-perf module
	$(if $(filter 0,$(shell id -u)),,sudo) \
		build/amdgpu-perf load --module $(KOUT)/kernel/amdgpu_perf.ko

generate:
	rm -rf build/generated
	tools/generate build/generated
	cp -r build/generated/. .
