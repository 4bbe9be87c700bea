# Installing, uninstalling and the source archive.

PREFIX ?= /usr/local
TO      = $(DESTDIR)$(PREFIX)

# The acl and Ascend C headers have folders of their own, so they never shadow a CANN installation.
ACL_FOLDER    := include/tilebench-acl
ASCENDC_FOLDER := include/tilebench-ascendc
PLUGIN_FOLDER := lib/tilebench/plugins
PYTHON_FOLDER := lib/tilebench/python
PYTHON_FILES  := $(shell find bench/python -name __pycache__ -prune -o -type f -printf '%P\n')
HEADER_FILES  := $(wildcard tiling/include/tilebench/*.h kernels/include/tilebench/*.h)
ACL_HEADERS   := $(patsubst kernels/acl/include/%,%,$(call sources,kernels/acl/include,*.h))
ASCENDC_HEADERS := $(patsubst kernels/ascendc/include/%,%,$(call sources,kernels/ascendc/include,*.*))

# Each is SOURCE:DESTINATION, the latter below PREFIX.
LIBRARY_FILES := $(BUILD)/$(SONAME):lib/libtilebench.so.$(VERSION) \
                 $(BUILD)/libtilebench.a:lib/libtilebench.a \
                 $(BUILD)/libtb-no-udev.a:lib/libtb-no-udev.a \
                 $(foreach h,$(HEADER_FILES),$h:include/tilebench/$(notdir $h)) \
                 $(foreach h,$(ACL_HEADERS),kernels/acl/include/$h:$(ACL_FOLDER)/$h)
COMMAND_FILES := docs/tilebench.1:share/man/man1/tilebench.1 \
                 scripts/completion.bash:share/bash-completion/completions/tilebench \
                 $(foreach f,$(PYTHON_FILES),bench/python/$f:$(PYTHON_FOLDER)/$f) \
                 $(foreach h,$(ASCENDC_HEADERS),kernels/ascendc/include/$h:$(ASCENDC_FOLDER)/$h)
OTHER_FILES   := bin/tilebench lib/$(SONAME) lib/libtilebench.so lib/pkgconfig/tilebench.pc
OWN_FOLDERS   := include/tilebench $(ACL_FOLDER)/acl $(ACL_FOLDER)/aclnn $(ACL_FOLDER)/aclnnop $(ACL_FOLDER) \
                 $(PLUGIN_FOLDER) lib/tilebench

# Outside /usr, programs find the library by a run path, with no ldconfig or LD_LIBRARY_PATH.
RUN_PATH := -Wl,-rpath,$${libdir}
define PKG_CONFIG_FILE
prefix=$(subst $() ,\ ,$(PREFIX))
libdir=$${prefix}/lib
includedir=$${prefix}/include
plugindir=$${prefix}/$(PLUGIN_FOLDER)

Name: tilebench
Description: Tiled tensor operators on the CPU, behind the aclnn interface
Version: $(VERSION)
Cflags: -I$${includedir} -I$${prefix}/$(ACL_FOLDER)
Libs: -L$${libdir} $(if $(filter-out /usr /usr/,$(PREFIX)),$(RUN_PATH) )-ltilebench
Libs.private: -fopenmp $(LIB_LIBS) -ltb-no-udev
endef

define install_file
install -D -m 644 $(word 1,$(subst :, ,$1)) "$(TO)/$(word 2,$(subst :, ,$1))"

endef

ifneq ($(filter install install-lib uninstall,$(MAKECMDGOALS)),)
ifeq ($(filter /%,$(firstword $(PREFIX))),)
$(error PREFIX is '$(PREFIX)'; it must be an absolute path)
endif
endif

$(BUILD)/libtb-no-udev.a: $(BUILD)/obj/scripts/no_udev.o
	$(AR) rcs $@ $^

.PHONY: install install-lib uninstall dist

install: install-lib $(BUILD)/tilebench ## install everything under PREFIX (/usr/local), within DESTDIR
	install -D $(BUILD)/tilebench "$(TO)/bin/tilebench"
	install -d "$(TO)/$(PLUGIN_FOLDER)"
	$(foreach f,$(COMMAND_FILES),$(call install_file,$f))

install-lib: export PC_TEXT = $(PKG_CONFIG_FILE)
install-lib: $(BUILD)/$(SONAME) $(BUILD)/libtilebench.a $(BUILD)/libtb-no-udev.a ## install only the library, which needs just hwloc and inih
	$(foreach f,$(LIBRARY_FILES),$(call install_file,$f))
	ln -sf libtilebench.so.$(VERSION) "$(TO)/lib/$(SONAME)"
	ln -sf $(SONAME) "$(TO)/lib/libtilebench.so"
	printf '%s\n' "$$PC_TEXT" | install -D -m 644 /dev/stdin "$(TO)/lib/pkgconfig/tilebench.pc"

uninstall: ## remove what install put there; plug-ins stay
	$(RM) $(foreach f,$(LIBRARY_FILES) $(COMMAND_FILES) $(OTHER_FILES),"$(TO)/$(lastword $(subst :, ,$f))")
	[ ! -d "$(TO)/$(ASCENDC_FOLDER)" ] || find "$(TO)/$(ASCENDC_FOLDER)" -type d -empty -delete
	$(RM) -r "$(TO)/$(PYTHON_FOLDER)"
	for folder in $(OWN_FOLDERS); do \
	    [ ! -d "$(TO)/$$folder" ] || rmdir --ignore-fail-on-non-empty "$(TO)/$$folder"; done

DIST       := tilebench-$(VERSION)
DIST_FILES := $(wildcard Makefile pyproject.toml README.md .ci .clang-format .clang-tidy .gitignore tiling kernels \
                  bench scripts tests docs plots/gnuplot plots/reference results/reference.jsonl)

dist: ## write the sources to build/tilebench-VERSION.tar.gz
	@mkdir -p $(BUILD)
	tar -czf $(BUILD)/$(DIST).tar.gz --sort=name --owner=0 --group=0 --numeric-owner \
	    --exclude=__pycache__ --transform='s,^,$(DIST)/,S' $(DIST_FILES)
