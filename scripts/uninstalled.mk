# Lets a plug-in's Makefile find the headers beside a command that is built but not installed.

all: $(BUILD)/tilebench-uninstalled.pc

$(BUILD)/tilebench-uninstalled.pc: Makefile
	@mkdir -p $(@D)
	@printf '%s\n' 'Name: tilebench' 'Description: The headers in the source tree' \
	    'Version: $(VERSION)' 'Cflags: "-I$(CURDIR)/tiling/include" "-I$(CURDIR)/kernels/include"' >$@
