# SPDX-License-Identifier: MIT
# "make help" lists the targets.

KDIR	?= /lib/modules/$(shell uname -r)/build
# Where modules are built. run-vm gives each of its kernels a directory.
KOUT	?= build/host

CFLAGS	?= -O2 -g
FLAGS	:= -std=gnu11 -D_GNU_SOURCE -Wall -Wextra -Wno-unused-parameter \
	   -Wno-missing-field-initializers -Wshadow -Wmissing-prototypes
LINK	= mkdir -p $(@D) && $(CC) $(FLAGS) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.c,$^)
PYTHON	:= /usr/bin/python3
SANITIZE := -fsanitize=address,undefined -fno-sanitize-recover=all

VERSION	:= 0.1
# libpfm4 adds its include paths to CFLAGS, which it could not if they were overridden.
MAKEOVERRIDES := $(filter-out CFLAGS=%,$(MAKEOVERRIDES))

HEADERS	:= $(wildcard include/*.h include/*/*.h)
MODEL	:= $(filter-out %/guest.c,$(wildcard tests/gpusim/*.[ch]))
CLIENT	:= tests/gpusim/client.h tests/gpusim/mailbox.h
PROBES	:= $(patsubst tests/guest/%.c,build/tests/%,$(wildcard tests/guest/*.c))
BENCHES	:= $(patsubst tests/bench/%.c,build/bench/%,$(wildcard tests/bench/*.c))
EXAMPLES := $(patsubst userspace/examples/%.c,build/%,$(wildcard userspace/examples/*.c))

LIBRARY		:= build/libamdgpu-perf.so.1
LIB_HEADERS	:= $(wildcard userspace/lib/*.h kernel/chips/*.h) $(HEADERS)
LIB_SOURCES	:= $(wildcard userspace/lib/*.c kernel/chips/*.c) build/lib/tables.c
LIB_OBJECTS	:= $(patsubst %.c,build/lib/%.o,$(LIB_SOURCES:build/lib/%=%))
LIB_FLAGS	:= -Iinclude -Ikernel -Iuserspace/lib
# For programs that use it, and find it in build/ from there or one level down.
USE_LIBRARY	:= -Iinclude $(LIBRARY) -Wl,-rpath,'$$ORIGIN:$$ORIGIN/..'

.PHONY: all help module load demo test bench lint generate clean machine standin kunit farm
.DELETE_ON_ERROR:

all: build/amdgpu-perf build/amdgpu-perf.pc module libpfm4-if-possible

help:
	@echo 'make           build the command, the libraries, and the module for KDIR'
	@echo '               (the running kernel)'
	@echo 'make libpfm4   build only libpfm4, into build/libpfm4'
	@echo 'make load      build the command and the module, and load it on this machine'
	@echo 'make demo      count L2 hits on a simulated GPU, in QEMU'
	@echo 'make test      run the tests; TESTS="-k PATTERN" picks some'
	@echo 'make bench     run the benchmarks'
	@echo 'make lint      run the linters, and check the generated files'
	@echo 'make generate  regenerate the generated files that git keeps'
	@echo 'make clean     remove build/'

# The product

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

build/amdgpu-perf: $(wildcard userspace/cli/*.[ch] userspace/metrics/*) $(HEADERS) | $(LIBRARY)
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

# The test machine. The model sees none of the product's headers.

build/gpusim-host: $(MODEL)
	$(LINK)

build/gpusim: tests/gpusim/guest.c $(CLIENT)
	$(LINK)

build/tests/replay: tests/replay.c $(filter-out %/host.c,$(MODEL))
	$(LINK) -Itests/gpusim $(SANITIZE)

build/tests/names: tests/names.c $(LIB_SOURCES) $(LIB_HEADERS)
	$(LINK) $(LIB_FLAGS) $(SANITIZE) -O1

build/tests/fake_perf.so: tests/fake_perf.c $(HEADERS)
	$(LINK) -Iinclude -shared -fPIC

build/tests/metrics: tests/metrics.c userspace/cli/common.c \
		$(wildcard userspace/cli/formula* userspace/cli/metric* userspace/metrics/*) \
		$(HEADERS) | $(LIBRARY)
	$(LINK) $(USE_LIBRARY) $(SANITIZE) -O1 -ljansson

build/tests/library: tests/guest/library.c $(HEADERS) | $(LIBRARY)
	$(LINK) $(USE_LIBRARY)

build/bench/%: tests/bench/%.c $(HEADERS) | $(LIBRARY)
	$(LINK) -Iinclude

build/tests/%: tests/guest/%.c $(wildcard tests/guest/*.h) $(CLIENT)
	$(LINK)

machine: build/amdgpu-perf build/gpusim-host build/gpusim module

standin: farm
	+$(KBUILD)/standin
	cd $(KOUT)/standin && pahole --btf_encode_detached=amdgpu.btf amdgpu.o

kunit: farm
	+$(KBUILD)/kernel/tests

demo:
	@tools/install-deps build vm
	@tools/run-vm --copy tools/vm/demo -- demo

test:
	@tools/install-deps build vm debug test
	@$(MAKE) -s -j$$(nproc) build/amdgpu-perf build/amdgpu-perf.pc libpfm4 $(PFM)/bin/validate \
		$(EXAMPLES) $(PROBES) build/tests/fake_perf.so build/tests/replay build/tests/names \
		build/tests/metrics
	$(PYTHON) -m pytest tests $(TESTS)

bench:
	@tools/install-deps build vm bench
	@$(MAKE) -s -j$$(nproc) build/amdgpu-perf libpfm4 $(BENCHES) $(EXAMPLES) $(PROBES)
	@set -e; for bench in tests/bench/*.py; do $(PYTHON) $$bench; done

lint:
	@tools/install-deps build vm debug lint
	@$(MAKE) -s -j$$(nproc) $(PFM_LIBRARY)
	+FLAGS='$(FLAGS)' tools/lint

clean:
	rm -rf build
