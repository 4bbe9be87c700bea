# Lets plug-ins and programs build against a tilebench that is built but not installed.

all: $(BUILD)/tilebench-uninstalled.pc

$(BUILD)/tilebench-uninstalled.pc: Makefile scripts/uninstalled.mk
	@mkdir -p $(@D)
	@printf '%s\n' 'Name: tilebench' 'Description: tilebench in its source tree' \
	    'Version: $(VERSION)' "libdir=$$(cd $(@D) && pwd)" \
	    'Cflags: $(foreach i,tiling kernels kernels/acl,"-I$(CURDIR)/$i/include")' \
	    'Libs: "-L$${libdir}" "-Wl,-rpath,$${libdir}" -ltilebench' >$@
