# SPDX-License-Identifier: MIT
# Debian's libpfm4 with our backend, built in $(PFM_TREE) and installed under $(PFM).

PFM		:= build/libpfm4
PFM_TREE	:= build/libpfm4-source
PFM_LIBRARY	:= $(PFM)/lib/libpfm.so.4
PFM_TOOLS	:= $(PFM)/bin/showevtinfo $(PFM)/bin/check_events
PFM_PROGRAMS	:= $(PFM_TOOLS) $(PFM)/bin/validate
PFM_BACKEND	:= $(wildcard userspace/libpfm4/pfmlib_*.[ch])
PFM_PATCHED	:= $(PFM_TREE)/.patched
PFM_TABLES	:= build/lib/amdgpu_events.h
# For a recipe, which fetches it the first time.
PFM_SOURCE	= $(or $(abspath $(LIBPFM4_SOURCE)),$$(tools/debian-source libpfm4))
# For programs that use it.
PFM_FLAGS	:= -isystem $(PFM)/include -L$(PFM)/lib -lpfm

.PHONY: libpfm4 libpfm4-if-possible

libpfm4: $(PFM_LIBRARY) $(PFM_TOOLS)

libpfm4-if-possible: $(LIBRARY)
	+@if $(MAKE) -s $(PFM_PATCHED) 2>build/libpfm4.log; then $(MAKE) -s libpfm4; else \
		sed '/^make.*\*\*\*/d' build/libpfm4.log; \
		echo "libpfm4 is left out, since its source cannot be had; nothing else needs it."; \
		echo "To add it, run: make libpfm4 [LIBPFM4_SOURCE=DIRECTORY]"; \
	fi >&2

$(PFM_PATCHED): userspace/libpfm4/register.patch
	rm -rf $(PFM_TREE) && mkdir -p $(PFM_TREE)
	source=$(PFM_SOURCE) && \
		cp -R "$$source"/* $(PFM_TREE)
	patch --silent --force -p1 -d $(PFM_TREE) <$< >&2
	touch $@

build/lib/gen-tables: userspace/libpfm4/gen-tables.c $(LIB_OBJECTS)
	$(LINK) $(LIB_FLAGS) $(LIB_OBJECTS) $(LIB_LIBS)

$(PFM_TABLES): build/lib/gen-tables
	$< >$@

# Only the shared library, and with upstream's flags but for -Werror: that takes seconds.
$(PFM_LIBRARY): $(PFM_PATCHED) $(PFM_BACKEND) $(PFM_TABLES) include/amdgpu-perf/config.h
	cp -p $(PFM_BACKEND) $(PFM_TREE)/lib
	cp -p $(PFM_TABLES) $(PFM_TREE)/lib/events
	cp -p include/amdgpu-perf/config.h $(PFM_TREE)/lib/pfmlib_amdgpu_config.h
	cp -p userspace/libpfm4/libpfm_amdgpu.3 $(PFM_TREE)/docs/man3
	+cd $(PFM_TREE)/lib && $(MAKE) -s ALIBPFM= DBG=
	mkdir -p $(@D) $(PFM)/include/perfmon
	cp $(PFM_TREE)/include/perfmon/*.h $(PFM)/include/perfmon
	install $(PFM_TREE)/lib/$(@F) $@
	ln -sf $(@F) $(@D)/libpfm.so

$(PFM_TOOLS): private SOURCES = $(PFM_TREE)/examples/$(@F).c
$(PFM)/bin/validate: private SOURCES = $(addprefix $(PFM_TREE)/tests/validate,.c _perf.c _x86.c)

$(PFM_PROGRAMS): $(PFM_PATCHED) | $(PFM_LIBRARY)
	mkdir -p $(@D)
	$(CC) -D_GNU_SOURCE $(LDFLAGS) -o $@ $(SOURCES) $(PFM_FLAGS) -Wl,-rpath,'$$ORIGIN/../lib'
