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

HEADERS	:= $(wildcard include/*.h include/*/*.h)
MODEL	:= $(filter-out %/guest.c,$(wildcard tests/gpusim/*.[ch]))
CLIENT	:= tests/gpusim/client.h tests/gpusim/mailbox.h
PROBES	:= $(patsubst tests/guest/%.c,build/tests/%,$(wildcard tests/guest/*.c))

.PHONY: all help module load demo test lint generate clean machine standin kunit farm
.DELETE_ON_ERROR:

all: build/amdgpu-perf module

help:
	@echo 'make           build amdgpu-perf, and the module for KDIR (the running kernel)'
	@echo 'make load      build both, and load the module on this machine'
	@echo 'make demo      count L2 hits on a simulated GPU, in QEMU'
	@echo 'make test      run the tests; TESTS="-k PATTERN" picks some'
	@echo 'make lint      run the linters, and check the generated files'
	@echo 'make generate  regenerate the generated files that git keeps'
	@echo 'make clean     remove build/'

# The product

build/amdgpu-perf: $(wildcard userspace/cli/*.[ch]) $(HEADERS)
	$(LINK) -Iinclude -lbpf -lkmod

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

load: all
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
	$(LINK) -Itests/gpusim -fsanitize=address,undefined -fno-sanitize-recover=all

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
	@$(MAKE) -s build/amdgpu-perf build/l2-hits build/tests/replay $(PROBES)
	$(PYTHON) -m pytest tests $(TESTS)

lint:
	@tools/install-deps build vm debug lint
	+FLAGS='$(FLAGS)' tools/lint

clean:
	rm -rf build
