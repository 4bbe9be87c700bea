# make           builds @NAME@.so
# make test      checks it over small and boundary sizes, and runs cases.json
# make install   deploys it, after which tilebench needs no --plugin

TILEBENCH ?= $(if $(shell command -v tilebench),tilebench,@TILEBENCH@)
CFLAGS    ?= -O2 -g -Wall -Wextra

# The headers are those that belong to this command, whether it is installed or only built.
pkg_config = $(shell bin=$$(dirname "$$(realpath "$$(command -v $(TILEBENCH))")"); \
    PKG_CONFIG_PATH="$$bin:$$bin/../lib/pkgconfig:$$PKG_CONFIG_PATH" pkg-config $1 tilebench)
PLUGINDIR ?= $(or $(shell echo "$${TILEBENCH_PLUGIN_PATH%%:*}"), \
                  $(subst \,,$(call pkg_config,--variable=plugindir)))

.PHONY: test install clean

@NAME@.so: @NAME@.c
	$(CC) -shared -fPIC -ffp-contract=off $(call pkg_config,--cflags) $(CFLAGS) -o $@ $^ -lm

test: @NAME@.so
	$(TILEBENCH) check --plugin $< --@KIND@ @NAME@
	$(TILEBENCH) test --checked --plugin $< --@KIND@ @NAME@ cases.json

install: @NAME@.so
	$(if $(PLUGINDIR),,$(error Set TILEBENCH_PLUGIN_PATH to a folder, or install tilebench))
	install -D -t "$(DESTDIR)$(PLUGINDIR)" $<

clean:
	$(RM) @NAME@.so st_report.json
